"""Replies that are no attempt at an answer: the prompt handed back, or one stretch over and over."""

from collections.abc import Iterator

import regex

from clinic_eval.core.languages import PIVOT, bundled_languages
from clinic_eval.core.text import fold, squeeze
from clinic_eval.graders.passage import Passage
from clinic_eval.graders.patchwork import read_patchwork
from clinic_eval.graders.reading import Reading
from clinic_eval.graders.wording import (
    length_in_words,
    tokens,
)

_OPTION_LINE = regex.compile(r"(?m)^\(?[A-Z][.)] .+")
_LEAD_IN_END = regex.compile(r"[:\n.!,。、।\"]+")
_LAST_LABEL = regex.compile(r"(?r)(?<=[\n.?!。।؟] ?)[^\n.?!。।؟:]{1,20}:[\s*]*")
_LONGEST_LEAD_IN = 100
_FEWEST_ECHOED_WORDS = 6
_SHINGLE = 16
_SHORTEST_LOOP = 40
# One stretch said three times leaves a third of the text new.
_MOST_NEW_IN_A_LOOP = 0.35
_LOOP_SAMPLE = 20_000


def read_degenerate(reply: str, prompt: str) -> Reading | None:
    """echo, loop, or None for any other reply."""
    return _read_echo(reply, prompt) or read_patchwork(reply, prompt) or _read_loop(reply)


def _read_echo(reply: str, prompt: str) -> Reading | None:
    """An echo is one unbroken piece of the prompt, so a sentence with its gap filled or a typo mended is none."""
    # A few words are an echo only of a prompt that is as short.
    if len(reply) < 4 or (4 * len(reply) < len(prompt) and length_in_words(reply) < _FEWEST_ECHOED_WORDS):
        return None
    asked = squeeze(prompt)
    if not asked:
        return None
    text = fold(reply[: 4 * len(prompt) + 400])
    cut_short = len(reply) > 4 * len(prompt) + 400
    label = _LAST_LABEL.match(text)
    if label and _is_stock(label[0]):
        text = text[: label.start()]
    for lead_in, body in _splits(text):
        said = squeeze(body)
        if not said or said not in asked * (len(said) // len(asked) + 2) or not _is_large(body, said, asked, prompt):
            continue
        if cut_short and squeeze(reply[-60:]) not in asked * 60:
            return None
        if _is_stock(lead_in):
            return Reading("echo", 0.97 if 2 * len(said) >= len(asked) else 0.85, "repeats the prompt and adds nothing")
        if len(said) >= len(asked) and lead_in.rstrip(' \n"').endswith(":") and lead_in.count(":") == 1:
            return Reading("echo", 0.7, "repeats the whole prompt after a few words")
    return None


def _splits(text: str) -> Iterator[tuple[str, str]]:
    yield "", text
    for mark in _LEAD_IN_END.finditer(text, 0, _LONGEST_LEAD_IN):
        yield text[: mark.end()], text[mark.end() :]


def _is_stock(lead_in: str) -> bool:
    """Whether the words only announce what follows, as "You asked:" does and "B." or "No." does not."""
    passage = Passage.of(lead_in, bundled_languages()[PIVOT])
    return not tokens(passage.without("prompt_heading", "answer_before").text)


def _is_large(body: str, said: str, asked: str, prompt: str) -> bool:
    options = [squeeze(line) for line in _OPTION_LINE.findall(prompt)]
    if any(said in option for option in options):
        return False
    # The question followed by the first option, or by its letter, is an answer.
    if len(options) > 1 and options[0] in asked:
        start = asked.index(options[0])
        if any(asked[: start + size].endswith(said) for size in (1, len(options[0]))):
            return False
    length = length_in_words(body)
    return 5 * len(said) >= 4 * len(asked) or length >= (
        _FEWEST_ECHOED_WORDS if asked.startswith(said) or asked.endswith(said) else 10
    )


def _read_loop(reply: str) -> Reading | None:
    if len(reply) < _SHORTEST_LOOP:
        return None
    middle = max(len(reply) - _LOOP_SAMPLE, 0) // 2
    sample = reply[middle : middle + _LOOP_SAMPLE]
    # Rules and table borders repeat too, so symbols count only where there is next to nothing else.
    letters, visible = squeeze(sample), "".join(sample.split())
    text = letters if 20 * len(letters) >= len(visible) else visible
    if len(text) < _SHORTEST_LOOP:
        return None
    places = range(len(text) - _SHINGLE + 1)
    new = len({text[at : at + _SHINGLE] for at in places}) / len(places)
    if new > _MOST_NEW_IN_A_LOOP:
        return None
    return Reading("loop", 0.95 if new <= 0.25 else 0.8, f"{1 - new:.0%} of it repeats what came before")
