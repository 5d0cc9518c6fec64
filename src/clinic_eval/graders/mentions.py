"""Finding where a reply names options, by letter or by text, and what it says of each."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from string import ascii_uppercase

import regex

from clinic_eval.core.languages import Language
from clinic_eval.core.text import fold
from clinic_eval.graders.options import quoted_options
from clinic_eval.graders.wording import cue_words, either_cue, lower_in_place, reply_languages

_LATIN_LETTER = regex.compile(
    r"(?<![\p{Latin}\d°/]['.-]?(?<=[\p{Latin}\d°]|\p{Latin}['-]|\b\p{Latin}\.))[A-Za-z]"
    r"(?![\p{Latin}\p{M}\d+]|['-][\p{Latin}\p{Cyrillic}\d]|\.\p{Latin}\.)"
)
_LOCAL_WORD = regex.compile(r"(?V1)[[\p{L}\p{M}]--\p{Latin}]+")
_BEFORE_TEXT = regex.compile(r"""[ .:,)\]}】」』、"'(\[「-]{0,6}\n{0,2}""")
_MARKED = regex.compile(r""" ?(?:[.:)\]}】」』。、।,;!"]|- |\n|$)""")
_CLOSED = regex.compile(r"[)\]}】]|\.? ?(?:\n|$)")
_SENTENCE_START = regex.compile(r"""(?<=(?:^|[.!?:\n。।؟])[ "'(>¿¡-]{0,4})""")
_SPECIES = regex.compile(r"\. ?(?:coli|diff\w*|pylori|aureus|albicans|pneumoniae|influenzae|falciparum|vivax)\b")
_LOOK_BACK = 90
# A rambling reply has shown its habit long before this many.
_MOST_MENTIONS = 120


@dataclass(frozen=True, slots=True)
class Mention:
    """One option, or several named in one breath, as in "B and D"."""

    letters: frozenset[str]
    start: int
    end: int
    lettered: bool
    quoted: bool
    doubtful: bool = False
    """The letter has two readings, or another option's text follows it."""


class Passage:
    """A tidied reply, with the means to ask what stands just before or after a place in it."""

    def __init__(self, text: str, language: Language) -> None:
        self.text = text
        self.lower = lower_in_place(text)
        self.languages = reply_languages(self.lower, language)

    def preceded_by(self, cue: str, at: int) -> bool:
        start = max(at - _LOOK_BACK, 0)
        return any(_ending_in(spoken, cue).match(self.lower, start, at) for spoken in self.languages)

    def followed_by(self, cue: str, at: int) -> bool:
        return any(_starting_with(spoken, cue).match(self.lower, at) for spoken in self.languages)


@cache
def _ending_in(language: Language, cue: str) -> "regex.Pattern[str]":
    """Matches backwards from the end, over punctuation and a word for "option"."""
    edge = r"(?<![\p{L}\p{M}])" if language.spaced else ""
    if cue == "choice_not_labels_before":
        return regex.compile(f"(?r){edge}{either_cue(language, cue)}[ -]?")
    gap = r"""[\s:=,"'(\[{【】「『>→✅-]{0,8}"""
    option = f"(?:{either_cue(language, 'choice_option')}{gap})?"
    # "No, B" picks B: a negation must touch what it negates.
    first_gap = r"""[ "'(\[「]{0,3}""" if cue == "negation_before" else gap
    return regex.compile(f"(?r){edge}{either_cue(language, cue)}{first_gap}{option}")


@cache
def _starting_with(language: Language, cue: str) -> "regex.Pattern[str]":
    edge = r"(?![\p{L}\p{M}])" if language.spaced else ""
    if cue == "choice_not_labels_after":
        return regex.compile(f"[ -]?{either_cue(language, cue)}{edge}")
    gap = r"""[ :,"'()\[\]}】」』→-]{0,6}"""
    option = f"(?:{either_cue(language, 'choice_option')}{gap})?"
    return regex.compile(f"{gap}{option}{either_cue(language, cue)}{edge}")


def find_mentions(passage: Passage, options: Sequence[str]) -> list[Mention]:
    """In reading order. A letter and the text after it are one mention."""
    quotes = {start: (end, letter) for start, end, letter in quoted_options(passage.lower, options)}
    inside = {at for start, (end, _) in quotes.items() for at in range(start, end)}
    found = []
    for start, end, readings in _letters(passage, ascii_uppercase[: len(options)]):
        if start in inside:
            continue
        gap = _BEFORE_TEXT.match(passage.lower, end)
        quote_start = next((at for at in range(end, gap.end() + 1) if at in quotes), -1)
        quote_end, quoted = quotes.get(quote_start, (end, ""))
        if quoted in readings:
            del quotes[quote_start]
            found.append(Mention(frozenset({quoted}), start, quote_end, lettered=True, quoted=True))
        elif _is_label(passage, start, end):
            clashes = bool(quoted) and "\n" not in gap[0] and "," not in gap[0]
            if clashes:
                del quotes[quote_start]
            doubtful = clashes or (len(readings) > 1 and passage.lower[start:end] not in _look_alikes(passage))
            end = quote_end if clashes else end
            found.append(Mention(frozenset(readings[:1]), start, end, lettered=True, quoted=False, doubtful=doubtful))
    found += [Mention(frozenset({letter}), at, end, lettered=False, quoted=True) for at, (end, letter) in quotes.items()]
    found.sort(key=lambda mention: mention.start)
    if len(found) > _MOST_MENTIONS:
        found = found[: _MOST_MENTIONS // 2] + found[-_MOST_MENTIONS // 2 :]
    return _join_lists(passage, found)


def _look_alikes(passage: Passage) -> frozenset[str]:
    return frozenset().union(*(cue_words(spoken, "choice_look_alikes") for spoken in passage.languages))


@cache
def _alphabet(language: Language, cue: str) -> dict[str, str]:
    entries = zip(ascii_uppercase, language.cues.get(cue, ()), strict=False)
    return {form: letter for letter, forms in entries for form in fold(forms).split()}


def _letters(passage: Passage, offered: str) -> Iterator[tuple[int, int, list[str]]]:
    """Everything shaped like an offered letter, with the letters that it may stand for, likeliest first."""
    for match in _LATIN_LETTER.finditer(passage.text):
        if match[0].upper() in offered:
            yield match.start(), match.end(), [match[0].upper()]
    by_sound: dict[str, str] = {}
    by_order: dict[str, str] = {}
    for spoken in reversed(passage.languages):
        by_sound |= _alphabet(spoken, "choice_letters_by_sound")
        by_order |= _alphabet(spoken, "choice_letters_by_order")
    if not (by_sound or by_order):
        return
    local = [match for match in _LOCAL_WORD.finditer(passage.lower) if match[0] in by_sound or match[0] in by_order]
    # Cyrillic В looks like B but comes third. Beside Б or Г, which look like no Latin letter, it is the third.
    counting = any(match[0] not in by_sound and _MARKED.match(passage.text, match.end()) for match in local)
    for match in local:
        tables = (by_order, by_sound) if counting else (by_sound, by_order)
        readings = [table[match[0]] for table in tables if table.get(match[0], "?") in offered]
        if readings:
            yield match.start(), match.end(), list(dict.fromkeys(readings))


def _is_label(passage: Passage, start: int, end: int) -> bool:
    """Whether a letter names an option, rather than a vitamin, a germ, or the word "a"."""
    text, letter = passage.text, passage.text[start:end]
    if _SPECIES.match(passage.lower, end):
        return False
    if passage.preceded_by("choice_not_labels_before", start) or passage.followed_by("choice_not_labels_after", end):
        return False
    marked = bool(_MARKED.match(text, end))
    opens = bool(_SENTENCE_START.match(text, start))
    if letter.isupper():
        is_word = any(letter.lower() in cue_words(spoken, "choice_letter_words") for spoken in passage.languages)
        if marked or not is_word or not text[end].isspace():
            return True
        if opens or letter == "I":
            return any(passage.followed_by(cue, end) for cue in ("choice_right", "choice_wrong", "choice_link"))
        return True
    # Small letters and letters without case are mostly words, so they need a sign that they are not.
    if opens and (_CLOSED.match(text, end) or (start == 0 and marked)):
        return True
    if passage.preceded_by("choice_option", start) or passage.preceded_by("choice_answer", start):
        is_word = any(letter in cue_words(spoken, "choice_letter_words") for spoken in passage.languages)
        return marked or not is_word
    listed = passage.preceded_by("choice_and", start) or text[max(start - 2, 0) : start].strip()[-1:] in tuple("(,،、")
    return not letter.isascii() and listed and marked


@cache
def _list_gap(language: Language) -> "regex.Pattern[str]":
    marks = r"""[ .,،、;/&+"()\[\]-]{0,6}"""
    joint = f"{either_cue(language, 'choice_and')}?{marks}{either_cue(language, 'choice_option')}?"
    return regex.compile(f"{marks}{joint}{marks}")


_LINE_GAP = regex.compile(r"[ .,;)。।]{0,3}\n[\s(•-]{0,8}")
_PROSE = regex.compile(r"""[ .:)\]"(-]{0,5}\p{L}""")


def _join_lists(passage: Passage, mentions: list[Mention]) -> list[Mention]:
    joined: list[Mention] = []
    for mention in mentions:
        if joined and _continues(passage, joined[-1], mention):
            last = joined[-1]
            joined[-1] = replace(last, letters=last.letters | mention.letters, end=mention.end)
        else:
            joined.append(mention)
    return joined


def _continues(passage: Passage, first: Mention, second: Mention) -> bool:
    if first.lettered != second.lettered:
        return False
    gap = passage.lower[first.end : second.start]
    starts_clause = bool(_PROSE.match(passage.lower, second.end)) and not passage.followed_by("choice_and", second.end)
    if _LINE_GAP.fullmatch(gap):
        return first.quoted == second.quoted and not starts_clause
    if not any(_list_gap(spoken).fullmatch(gap) for spoken in passage.languages):
        return False
    # In "B. A is wrong" and "B, and A is wrong", the second letter opens a new clause.
    return not (starts_clause and any(mark in gap for mark in ".,;") and len(first.letters) == 1)
