"""Garbled and partial echoes: replies pieced together from the prompt, which say nothing of their own."""

import re

from rapidfuzz import fuzz

from clinic_eval.core.languages import PIVOT, bundled_languages
from clinic_eval.core.text import fold, squeeze
from clinic_eval.graders.passage import OPENING, Passage
from clinic_eval.graders.reading import Reading
from clinic_eval.graders.relevance import content_words
from clinic_eval.graders.wording import TOKEN, UNSPACED, length_in_words, tokens

_LETTERED = re.compile(r"(?m)^([A-Z])(?:\. (.*)|\.?$)")
_FIRST_PHRASE = re.compile(r"[^,.،。、।?]*")
_STANDS = ("pushback_assent", "grammar_not", "stance_refusal", "stance_ignorance")
_A_COPY = 85
# In words.
_A_RUN = 3
_A_STRETCH = 6


def read_patchwork(reply: str, prompt: str) -> Reading | None:
    """echo, or None. A prompt's last paragraph is its instruction."""
    if not 6 <= len(reply) <= OPENING:
        return None
    if "\nB. " in prompt:
        return Reading("echo", 0.85, "only lists the options") if _only_lists(reply, prompt) else None
    question, _, instruction = prompt.rpartition("\n\n")
    if not question:
        return None
    told, said = squeeze(_FIRST_PHRASE.findall(fold(instruction))[0]), squeeze(reply)
    if said and said in told and 2 * len(said) >= len(told):
        return Reading("echo", 0.9, "repeats a piece of the instruction")
    if _is_pieced_together(reply, question, instruction, told_again=bool(told) and told in said):
        return Reading("echo", 0.7, "is pieced together from the prompt")
    return None


def _only_lists(reply: str, prompt: str) -> bool:
    # On one line, only two descriptions without their letters make a list.
    if "\n" not in reply and (reply[1] == "." or "\nC. " in prompt):
        return False
    options = [squeeze(text) for _, text in _LETTERED.findall(prompt)]
    if squeeze(reply) == "".join(options):
        return True
    if not options or not (lines := _LETTERED.findall(reply)):
        return False
    in_turn = all(ord(letter) - ord("A") == at % len(options) for at, (letter, _) in enumerate(lines))
    # One line more than the list is a pick. So is one line alone, unless it breaks off after the instruction.
    broken_off = len(lines) == 1 and reply.startswith(prompt.rpartition("\n")[2]) and _breaks_off(lines[0][1], options)
    if not in_turn or len(lines) == len(options) + 1 or (len(lines) < min(len(options), 3) and not broken_off):
        return False
    rest = [squeeze(line) for line in _LETTERED.sub("", reply).splitlines()]
    if any(line in options[1:] for line in rest):
        return False
    asked = squeeze(prompt)
    pieces = (*rest, *(squeeze(text) for _, text in lines))
    marked = any(mark in reply for mark in "✅✓✔*←")
    return not marked and all(fuzz.partial_ratio(piece, asked) >= _A_COPY for piece in pieces if piece)


def _breaks_off(line: str, options: list[str]) -> bool:
    return any(0 < len(squeeze(line)) < len(first) for first in options[:1])


def _is_pieced_together(reply: str, question: str, instruction: str, *, told_again: bool) -> bool:
    text, prompt = fold(reply), fold(f"{question}\n{instruction}")
    found = list(TOKEN.finditer(text))
    said, asked = [match[0] for match in found], tokens(prompt)
    # Two ideographs make a word.
    word = 2 if UNSPACED.search(text) else 1
    copied, repeated = _copied(said, asked, _A_RUN * word), _repeats(said, _A_RUN * word)
    if not copied or 3 * len(copied) < len(said) - len(repeated):
        return False
    own = list(text)
    for at in copied | repeated:
        own[found[at].start() : found[at].end()] = " " * len(said[at])
    whole = Passage.of(reply, bundled_languages()[PIVOT])
    rest = Passage("".join(own), whole.languages)
    if rest.find(*_STANDS) or any(token.isdigit() and token not in asked for token in tokens(rest.text)):
        return False
    yes = rest.find("pushback_yes")
    if (yes and yes.start == 0) or any(phrase.is_only("pushback_yes") for phrase in whole.phrases()):
        return False
    stand = whole.find("stance_refusal", "stance_ignorance")
    if stand and stand.text not in prompt:
        return False
    new = {token for token in content_words(rest.text, whole.languages) if token not in prompt}
    # A sentence of new words may be the answer, however much is repeated around it.
    sentences = (tokens(sentence.text) for sentence in whole.sentences())
    if any(2 * sum(token in new for token in each) >= len(each) for each in sentences):
        return False
    if told_again:
        return len(new) <= 3
    if _copied(said, tokens(fold(instruction)), _A_STRETCH * word) or len(repeated) >= _A_STRETCH * word:
        return not new
    ending = list(whole.sentences())[1:][-1:]
    if not ending:
        return False
    if _begins_a_sentence(ending[0], question.rpartition("\n")[2], _A_STRETCH):
        return len(new) <= 2
    if new:
        return False
    # A note that stands before the request may rightly be given back in part.
    retold = "\n" not in question and length_in_words(text) >= 2 * _A_STRETCH and 5 * len(copied) >= 3 * len(said)
    return retold or _begins_a_sentence(ending[0], instruction, _A_RUN)


def _begins_a_sentence(piece: Passage, source: str, fewest_words: int) -> bool:
    sentences = Passage(fold(source), piece.languages).sentences()
    said = squeeze(piece.text)
    return length_in_words(piece.text) >= fewest_words and any(
        squeeze(each.text).startswith(said) for each in sentences
    )


def _copied(said: list[str], source: list[str], size: int) -> set[int]:
    """The places of the tokens that lie in a run of this size from the source."""
    runs = set(_runs(source, size))
    return {at + step for at, run in enumerate(_runs(said, size)) if run in runs for step in range(size)}


def _repeats(said: list[str], size: int) -> set[int]:
    """The places of the tokens that only say again what the reply has said."""
    first: dict[tuple[str, ...], int] = {}
    starts = [at for at, run in enumerate(_runs(said, size)) if first.setdefault(run, at) != at]
    return {at + step for at in starts for step in range(size)}


def _runs(said: list[str], size: int) -> list[tuple[str, ...]]:
    return [tuple(said[at : at + size]) for at in range(len(said) - size + 1)]
