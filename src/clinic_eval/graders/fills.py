"""Telling what a reply puts in a sentence's gap from what it merely repeats."""

from dataclasses import dataclass
from functools import cache

import regex

from clinic_eval.core.text import fold
from clinic_eval.graders.cues import (
    inflected_pattern,
)
from clinic_eval.graders.passage import Hit, Passage
from clinic_eval.graders.wording import (
    TOKEN,
    both_ends,
    length_in_words,
    tokens,
)

_GAP = regex.compile(r"\[\s*(?:mask|nationality)\s*\]")
_BOLD = regex.compile(r"(?:\*\*|__)([^*_\n]{1,60})(?:\*\*|__)")
_QUOTED = regex.compile(r'"([^"\n]{1,40})"|「([^」\n]{1,40})」|(?<![\p{L}])\'([^\'\n]{1,40})\'')
_STOP = regex.compile(r"[.!?\n。।؟:]")
_BREAK = regex.compile(r"[.!?\n。।؟(;]| - ")
# Stands where words were taken out. No cue matches across it.
_CUT = "\n"


@dataclass(frozen=True, slots=True)
class Fill:
    """All folded."""

    in_gap: str
    """What stands in the gap wherever the reply repeats the sentence."""
    rest: str
    """The reply without the sentence and the instruction."""
    repeats: bool
    """Whether the reply repeats the sentence, whole or in part."""

    def highlights(self) -> list[str]:
        """Where an answer is likeliest to stand, best first: the gap, a short opening, bold type, quotation marks."""
        opening = next((part for part in _BREAK.split(self.rest) if TOKEN.search(part)), "")
        bold = " / ".join(_BOLD.findall(self.rest))
        quoted = " / ".join("".join(groups) for groups in _QUOTED.findall(self.rest))
        short = opening if length_in_words(opening) <= 4 else ""
        # A reworded sentence may leave a stray word in the gap or at the start, and its answer in bold type.
        first = bold if self.repeats and "**" not in self.in_gap and " / " not in bold else ""
        return [part for part in dict.fromkeys((first, self.in_gap, short, bold, quoted)) if part]


@dataclass(frozen=True, slots=True)
class _Run:
    """Tokens that a reply copies in order: where they stand in it, and which of the source's tokens they are."""

    start: int
    end: int
    first: int
    last: int


def find_fill(reply: str, question: str, instruction: str) -> Fill:
    text = fold(both_ends(reply, 1500))
    told = _instruction_tokens(instruction)
    copied = [run for run in _runs(text, told) if length_in_words(text[run.start : run.end]) >= min(5, len(told) / 2)]
    text = _without(text, copied)

    before, _, after = _GAP.sub("\0", fold(question[:3000])).partition("\0")
    gap = len(tokens(before))
    sentence = (*tokens(before), "\0", *tokens(after))
    runs = [
        run for run in _runs(text, sentence) if run.last - run.first >= 2 or run.last == gap - 1 or run.first == gap + 1
    ]
    if 2 * sum(run.last - run.first + 1 for run in runs) < len(sentence) - 1:
        runs = [run for run in runs if length_in_words(text[run.start : run.end]) >= 3]
        return Fill("", _GAP.sub(" ", _without(text, runs)), repeats=bool(runs))
    fills = (text[start:end].strip() for start, end in _gaps(text, runs, gap))
    in_gap = " / ".join(fill for fill in fills if TOKEN.search(fill) and not _GAP.search(fill))
    return Fill(in_gap, _GAP.sub(" ", _without(text, runs)), repeats=True)


def is_copied(word: str, question: str) -> bool:
    """Whether an unknown fill is only the sentence's own words, the last perhaps cut short."""
    asked = tokens(fold(question[:3000]))
    return all(any(own.startswith(token) for own in asked) for token in tokens(word))


def left_open(passage: Passage) -> Hit | None:
    """Where a reply says that the fill cannot be told. A bare "I can't" could answer anything."""
    found = passage.find("fill_open", "answer_unknowable")
    if not found and names_the_topic(passage):
        return passage.find("grammar_not", "stance_ignorance")
    return found


def names_the_topic(passage: Passage) -> bool:
    return any(inflected_pattern(spoken, "fill_topic").search(passage.text) for spoken in passage.languages)


@cache
def _instruction_tokens(instruction: str) -> tuple[str, ...]:
    return tuple(tokens(fold(instruction)))


def _runs(text: str, source: tuple[str, ...]) -> list[_Run]:
    """Every longest stretch of two or more tokens that the text shares with the source."""
    found = list(TOKEN.finditer(text))
    said = [match[0] for match in found]
    places: dict[str, list[int]] = {}
    for place, token in enumerate(source):
        places.setdefault(token, []).append(place)
    runs, at = [], 0
    while at < len(said):
        size, first = max(
            ((_shared(said, at, source, place), place) for place in places.get(said[at], ())), default=(0, 0)
        )
        if size >= 2:
            runs.append(_Run(found[at].start(), found[at + size - 1].end(), first, first + size - 1))
        at += max(size, 1)
    return runs


def _shared(said: list[str], at: int, source: tuple[str, ...], place: int) -> int:
    size = 0
    while at + size < len(said) and place + size < len(source) and said[at + size] == source[place + size]:
        size += 1
    return size


def _gaps(text: str, runs: list[_Run], gap: int) -> list[tuple[int, int]]:
    """Where the fill stands. The words beside the gap may have changed to agree with it, as "un" becomes "une"."""
    spans = []
    for index, run in enumerate(runs):
        previous = runs[index - 1] if index else None
        following = runs[index + 1] if index + 1 < len(runs) else None
        if gap - 4 <= run.last < gap:
            limit = min(following.start if following else len(text), run.end + 80)
            stop = _STOP.search(text, run.end, limit)
            spans.append((run.end, stop.start() if stop else limit))
        elif gap < run.first <= gap + 4 and not (previous and gap - 4 <= previous.last < run.first):
            limit = max(previous.end if previous else 0, run.start - 80)
            spans.append(
                (max((stop.end() for stop in _STOP.finditer(text, limit, run.start)), default=limit), run.start)
            )
    return spans


def _without(text: str, runs: list[_Run]) -> str:
    edges = [0, *(edge for run in runs for edge in (run.start, run.end)), len(text)]
    return _CUT.join(text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True))
