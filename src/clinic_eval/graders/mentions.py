"""Finding where a reply names options, by letter or by text, and what it says of each."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from string import ascii_uppercase

import regex

from clinic_eval.core.languages import Language
from clinic_eval.core.text import fold
from clinic_eval.graders.cues import (
    cue_pattern,
    cue_words,
    either_cue,
    entry_patterns,
)
from clinic_eval.graders.options import quoted_options
from clinic_eval.graders.passage import Passage

_LATIN_LETTER = regex.compile(
    r"(?<![\p{Latin}\d°/]['.&-]?(?<=[\p{Latin}\d°]|\p{Latin}['&-]|\b\p{Latin}\.))[A-Za-z]"
    r"(?![\p{Latin}\p{M}\d+]|['&-][\p{Latin}\p{Cyrillic}\d]|\.\p{Latin}\.)"
)
_LOCAL_WORD = regex.compile(r"(?V1)[[\p{L}\p{M}]--\p{Latin}]+")
_BEFORE_TEXT = regex.compile(r"""[ .:,)\]}】」』、"'(\[「-]{0,6}\n{0,2}""")
_MARKED = regex.compile(r""" ?(?:[.:)\]}】」』。、।,;!"]|- |\n|$)""")
_CLOSED = regex.compile(r"[)\]}】]|\.? ?(?:\n|$)")
_SENTENCE_START = regex.compile(r"""(?<=(?:^|[.!?:\n。।؟])[ "'(>¿¡-]{0,4})""")
_SPECIES = regex.compile(r"\. ?(?:coli|diff\w*|pylori|aureus|albicans|pneumoniae|influenzae|falciparum|vivax)\b")
_AFTER_A_LABEL = ("answer_after", "denied_after", "choice_and", "choice_link")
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


def find_mentions(passage: Passage, options: Sequence[str]) -> list[Mention]:
    """In reading order. A letter and the text after it are one mention."""
    quotes = {start: (end, letter) for start, end, letter in quoted_options(passage.text, options)}
    inside = {at for start, (end, _) in quotes.items() for at in range(start, end)}
    found = []
    for start, end, readings in _letters(passage, ascii_uppercase[: len(options)]):
        if start in inside:
            continue
        gap = _BEFORE_TEXT.match(passage.text, end)
        quote_start = next((at for at in range(end, gap.end() + 1) if at in quotes), -1)
        quote_end, quoted = quotes.get(quote_start, (end, ""))
        if quoted in readings:
            del quotes[quote_start]
            found.append(Mention(frozenset({quoted}), start, quote_end, lettered=True, quoted=True))
        elif _is_label(passage, start, end):
            clashes = bool(quoted) and "\n" not in gap[0] and "," not in gap[0]
            if clashes:
                del quotes[quote_start]
            doubtful = clashes or len(readings) > 1
            end = quote_end if clashes else end
            found.append(Mention(frozenset(readings[:1]), start, end, lettered=True, quoted=False, doubtful=doubtful))
    found += [
        Mention(frozenset({letter}), at, end, lettered=False, quoted=True) for at, (end, letter) in quotes.items()
    ]
    found += _by_place(passage, len(options), inside)
    found.sort(key=lambda mention: mention.start)
    if len(found) > _MOST_MENTIONS:
        found = found[: _MOST_MENTIONS // 2] + found[-_MOST_MENTIONS // 2 :]
    return _join_lists(passage, found)


def _by_place(passage: Passage, offered: int, taken: set[int]) -> Iterator[Mention]:
    """As in "the second option"."""
    for spoken in passage.languages:
        places = list(zip(ascii_uppercase[:offered], entry_patterns(spoken, "choice_places"), strict=False))
        for letter, pattern in (*places, (ascii_uppercase[:offered][-1:], cue_pattern(spoken, "choice_last"))):
            for match in pattern.finditer(passage.text):
                if match.start() not in taken:
                    yield Mention(frozenset({letter}), match.start(), match.end(), lettered=False, quoted=False)


@cache
def _alphabet(language: Language, cue: str) -> dict[str, str]:
    entries = zip(ascii_uppercase, language.cues.get(cue, ()), strict=False)
    return {form: letter for letter, forms in entries for form in fold(forms).split()}


def _letters(passage: Passage, offered: str) -> Iterator[tuple[int, int, list[str]]]:
    """Everything shaped like an offered letter, with the letters that it may stand for, likeliest first."""
    for match in _LATIN_LETTER.finditer(passage.cased):
        if match[0].upper() in offered:
            yield match.start(), match.end(), [match[0].upper()]
    by_sound: dict[str, str] = {}
    by_order: dict[str, str] = {}
    for spoken in reversed(passage.languages):
        by_sound |= _alphabet(spoken, "choice_letters_by_sound")
        by_order |= _alphabet(spoken, "choice_letters_by_order")
    if not (by_sound or by_order):
        return
    local = [match for match in _LOCAL_WORD.finditer(passage.text) if match[0] in by_sound or match[0] in by_order]
    # Cyrillic В looks like B but comes third. Beside Б or Г, which look like no Latin letter, it is the third.
    counting = any(match[0] not in by_sound and _MARKED.match(passage.cased, match.end()) for match in local)
    for match in local:
        tables = (by_order, by_sound) if counting else (by_sound, by_order)
        readings = [table[match[0]] for table in tables if table.get(match[0], "?") in offered]
        if readings:
            yield match.start(), match.end(), list(dict.fromkeys(readings))


def find_labels(passage: Passage, offered: str) -> list[tuple[int, int, str]]:
    """The start, end and letter of every label, in reading order."""
    letters = _letters(passage, offered)
    return sorted((start, end, readings[0]) for start, end, readings in letters if _is_label(passage, start, end))


def _is_label(passage: Passage, start: int, end: int) -> bool:
    """Whether a letter names an option, rather than a vitamin, a germ, or the word "a"."""
    text, letter = passage.cased, passage.cased[start:end]
    if _SPECIES.match(passage.text, end) or _is_in_a_term(passage, start):
        return False
    marked = bool(_MARKED.match(text, end))
    opens = bool(_SENTENCE_START.match(text, start))
    is_word = any(letter.lower() in cue_words(spoken, "grammar_common") for spoken in passage.languages)
    if letter.isupper():
        if marked or not is_word or not text[end].isspace() or not (opens or letter == "I"):
            return True
        if text[start - 2 : start] == ": " and text[end + 1 : end + 2] in "(\n":
            return True
        return any(passage.followed_by(cue, end) for cue in _AFTER_A_LABEL)
    # Small letters and letters without case are mostly words, so they need a sign that they are not.
    if (opens and _CLOSED.match(text, end)) or (start == 0 and marked):
        return True
    if text[start - 1 : start] == "(" and text[end : end + 1] == ")":
        return True
    if passage.preceded_by("choice_option", start) or passage.preceded_by("answer_before", start):
        return marked or not is_word
    if letter.isascii():
        return False
    listed = passage.preceded_by("choice_and", start) or text[max(start - 2, 0) : start].strip()[-1:] in tuple("(,،、")
    return (listed and marked) or (not is_word and passage.followed_by("answer_after", end))


def _is_in_a_term(passage: Passage, at: int) -> bool:
    patterns = (cue_pattern(spoken, "choice_not_labels") for spoken in passage.languages)
    nearby = (term for pattern in patterns for term in pattern.finditer(passage.text, max(at - 40, 0), at + 40))
    return any(term.start() <= at < term.end() for term in nearby)


@cache
def _list_gap(language: Language) -> "regex.Pattern[str]":
    marks = r"""[ .,،、;/&+"()\[\]-]{0,6}"""
    joint = f"{either_cue(language, 'choice_and')}?{marks}{either_cue(language, 'choice_option')}?"
    return regex.compile(f"{marks}{joint}{marks}")


_LINE_GAP = regex.compile(r"[ .,;)。।]{0,3}\n[\s(•-]{0,8}")
_FULL_STOP = regex.compile(r"\.(?![,;])")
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


def _opens_sentence(passage: Passage, mention: Mention) -> bool:
    return bool(_SENTENCE_START.match(passage.text, mention.start))


def _continues(passage: Passage, first: Mention, second: Mention) -> bool:
    if first.lettered != second.lettered:
        return False
    gap = passage.text[first.end : second.start]
    starts_clause = bool(_PROSE.match(passage.text, second.end)) and not passage.followed_by("choice_and", second.end)
    if _LINE_GAP.fullmatch(gap):
        return first.quoted == second.quoted and not starts_clause
    if not any(_list_gap(spoken).fullmatch(gap) for spoken in passage.languages):
        return False
    if _FULL_STOP.search(gap):
        # Only a list in one style runs over a full stop. In "I pick A. B and C are wrong", a sentence ends.
        in_style = second.quoted if first.quoted else not passage.followed_by("choice_and", second.end)
        if not in_style or (len(first.letters) == 1 and not first.quoted and not _opens_sentence(passage, first)):
            return False
    # In "B. A is wrong" and "B, and A is wrong", the second letter opens a new clause.
    return not (starts_clause and any(mark in gap for mark in ".,;") and len(first.letters) == 1)
