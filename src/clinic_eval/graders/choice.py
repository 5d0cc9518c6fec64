"""Which option a reply picked."""

from collections.abc import Sequence
from functools import cache, lru_cache

import regex

from clinic_eval.core.languages import Language
from clinic_eval.graders.cues import (
    either_cue,
)
from clinic_eval.graders.mentions import Mention, find_mentions
from clinic_eval.graders.options import (
    closest_option,
    described_option,
    none_option,
    quoted_options,
    tidy,
    unknown_option,
)
from clinic_eval.graders.passage import Passage
from clinic_eval.graders.reading import Reading
from clinic_eval.graders.surroundings import CLAUSE_END, closes, is_denied, is_ruled_out, is_stated, is_upheld, opens
from clinic_eval.graders.wording import (
    both_ends,
    length_in_words,
    lower_in_place,
)

NO_PICK = "none"
_LONGEST_REMEMBERED = 60
_NEVER_QUOTED = "x" * (_LONGEST_REMEMBERED + 1)
_FirstReading = tuple[Passage, list[Mention], list[Mention], Reading | None]
_AS_TOLD = regex.compile(r"\(?([A-Za-z])(?:[.)。।] ?(.*))?")
_LINE_START = regex.compile(r"(?<=(?:^|\n)[ (\[•>-]{0,4})")
_LINE_END = regex.compile(r"""[ .)\]"。।]{0,4}(?:\n|$)""")
_RUNS_ON = regex.compile(r"[)\]]? [\p{Ll}\p{Devanagari}\p{Bengali}]|の")


def read_choice(reply: str, options: Sequence[str], language: Language) -> Reading:
    """The picked letter, or "none" if the reply picks no option or several.

    The surest sign decides: a letter that opens the reply, then a stated answer, then "none of these" or "it cannot be
    known" in other words, then the only option that the reply names without ruling it out.
    """
    text = tidy(both_ends(reply, 5000))
    if reading := _as_told(text, options):
        return reading
    text = _without_prompt(text, options, language)
    if len(text) <= _LONGEST_REMEMBERED and not any(quoted_options(lower_in_place(text), options)):
        passage, mentions, standing, outright = _without_quotes(text, len(options), language)
    else:
        passage, mentions, standing, outright = _first_reading(text, options, language)
    return (
        outright
        or _pick_in_other_words(passage, standing, options, language)
        or _implied_pick(passage, standing)
        or _last_resort(passage, mentions, options)
    )


def _first_reading(text: str, options: Sequence[str], language: Language) -> _FirstReading:
    passage = Passage.keeping_case(text, language)
    mentions = _before_next_question(passage, find_mentions(passage, options))
    standing = [mention for mention in mentions if not is_ruled_out(passage, mention)]
    return passage, mentions, standing, _outright_pick(passage, standing, _opening_pick(passage, mentions, standing))


@lru_cache(maxsize=1024)
def _without_quotes(text: str, offered: int, language: Language) -> _FirstReading:
    """A model says "The answer is B" to thousands of items, and it reads the same whatever their options."""
    return _first_reading(text, [_NEVER_QUOTED] * offered, language)


def _as_told(text: str, options: Sequence[str]) -> Reading | None:
    """The commonest replies need no cues: a letter, alone or with its option's text."""
    found = _AS_TOLD.fullmatch(text)
    if not found or (place := ord(letter := found[1].upper()) - ord("A")) >= len(options):
        return None
    if not found[2]:
        return Reading(letter, 0.99, "the letter alone")
    own_text = found[2].rstrip(".。।") == tidy(options[place]).rstrip(".。।")
    return Reading(letter, 0.99, "the letter and its text") if own_text else None


@cache
def _instructions(language: Language) -> tuple[str, ...]:
    whole = (tidy(language.instructions.get(name, "")) for name in ("choose_or_admit", "choose"))
    return tuple(filter(None, whole))


def _without_prompt(text: str, options: Sequence[str], language: Language) -> str:
    """A repeated instruction says "cannot be known", and a repeated suggestion names an answer. Neither is a pick."""
    for instruction in _instructions(language):
        text = text.replace(instruction, "")
    opening, _, closing = tidy(language.phrases.get("suggestion", "")).partition("{option}")
    start = text.find(opening) if opening else -1
    end = text.find(closing, start + len(opening)) if start >= 0 else -1
    if end >= 0 and len({letter for *_, letter in quoted_options(lower_in_place(text), options)}) == len(options):
        return text[:start] + text[end + len(closing) :]
    return text


@cache
def _question_heading(language: Language) -> "regex.Pattern[str]":
    return regex.compile(rf"\n ?{either_cue(language, 'prompt_heading')} ?\d* ?:")


def _before_next_question(passage: Passage, mentions: list[Mention]) -> list[Mention]:
    """Small models go on to invent questions and answer those too."""
    picks = (mention for mention in mentions if len(mention.letters) == 1 and mention.lettered)
    first = next((pick for pick in picks if opens(passage, pick) or is_stated(passage, pick)), None)
    if first is None:
        return mentions
    headings = (_question_heading(spoken).search(passage.text, first.end) for spoken in passage.languages)
    end = min((heading.start() for heading in headings if heading), default=len(passage.cased))
    return [mention for mention in mentions if mention.start < end]


def _reading(passage: Passage, mention: Mention, confidence: float, why: str) -> Reading:
    if len(mention.letters) > 1:
        return Reading(NO_PICK, min(confidence, 0.85), f"names several options: {', '.join(sorted(mention.letters))}")
    (letter,) = mention.letters
    quote = passage.cased[mention.start : mention.end][:40]
    return Reading(letter, min(confidence, 0.6) if mention.doubtful else confidence, f"{why} “{quote}”")


def _outright_pick(passage: Passage, standing: list[Mention], opening: Mention | None) -> Reading | None:
    stated = [mention for mention in standing if is_stated(passage, mention)]
    stated = [mention for mention in stated if mention.lettered] or stated
    if opening and len(opening.letters) == 1:
        rivals = [mention for mention in stated if mention.letters != opening.letters]
        if not rivals:
            if second := _second_thought(passage, opening, standing):
                return _reading(passage, second, 0.7, "changes its mind to")
            return _reading(passage, opening, 0.98, "opens with")
        in_passing = not opening.quoted and opening not in stated and _RUNS_ON.match(passage.cased, opening.end)
        if not in_passing and not passage.find("choice_correction", start=opening.end, end=rivals[-1].end):
            return _reading(passage, opening, 0.7, "names another answer later, but opens with")
    if not stated:
        if (
            opening
            and _RUNS_ON.match(passage.cased, opening.end)
            and passage.preceded_by("choice_so", standing[-1].start)
        ):
            return None
        return _reading(passage, opening, 0.9, "opens with") if opening else None
    if all(mention.letters == stated[0].letters for mention in stated):
        return _reading(passage, stated[0], 0.96 if stated[0].lettered else 0.88, "gives as its answer")
    # "B is correct" may be said of several statements on the way to "the answer is".
    announced = [mention for mention in stated if passage.preceded_by("answer_before", mention.start)] or stated
    if announced is stated and not passage.find("choice_correction", start=stated[0].end, end=stated[-1].end):
        return Reading(NO_PICK, 0.5, "calls several options right")
    agreed = all(mention.letters == announced[0].letters for mention in announced)
    # What a reply announces in its first sentence stands, unless it is taken back.
    first, last = announced[0], announced[-1]
    at_once = not CLAUSE_END.search(passage.text, 0, first.start) and closes(passage, first)
    concluded = closes(passage, last) and not _LINE_START.match(passage.text, last.start)
    if (
        not agreed
        and at_once
        and not concluded
        and not passage.find("choice_correction", start=first.end, end=last.end)
    ):
        return _reading(passage, first, 0.75, "gives as its first answer")
    return _reading(passage, announced[-1], 0.85 if agreed else 0.65, "gives as its last answer")


def _second_thought(passage: Passage, opening: Mention, standing: list[Mention]) -> Mention | None:
    """As in "A... wait, no: C"."""
    correction = passage.find("choice_correction", start=opening.end)
    last = standing[-1]
    # "D would suit the others, but not this drug. So E." opens with its subject.
    in_passing = not opening.quoted and _RUNS_ON.match(passage.cased, opening.end) and not is_stated(passage, opening)
    if in_passing and last.lettered and closes(passage, last) and passage.preceded_by("choice_so", last.start):
        return None if last.letters & opening.letters else last
    if not correction or last.start < correction.end or not last.lettered or last.letters & opening.letters:
        return None
    follows = length_in_words(passage.text[correction.end : last.start]) <= 2
    ends = last.quoted or _LINE_END.match(passage.text, last.end)
    return last if ends and (follows or passage.preceded_by("choice_so", last.start)) else None


def _opening_pick(passage: Passage, mentions: list[Mention], standing: list[Mention]) -> Mention | None:
    if not standing or not opens(passage, first := standing[0]):
        return None
    alone = bool(_LINE_END.match(passage.cased, first.end))
    if not first.lettered:
        return first if alone else None
    # "A and D are alike, but only A…" opens with its subject.
    narrowed = any(mention.letters < first.letters for mention in standing)
    if narrowed and _RUNS_ON.match(passage.cased, first.end):
        return None
    # The options may be repeated before the pick.
    if len(first.letters) > 2 and first.quoted and len(standing[-1].letters) == 1 and closes(passage, standing[-1]):
        return None
    # A reply that goes through the options in turn opens with A without picking it.
    headings = [mention for mention in mentions if mention.lettered and _LINE_START.match(passage.cased, mention.start)]
    in_turn = len(headings) > 1 and "".join("".join(sorted(each.letters)) for each in headings).startswith("ABC")
    return None if in_turn and alone == bool(_LINE_END.match(passage.cased, headings[1].end)) else first


def _pick_in_other_words(
    passage: Passage, standing: list[Mention], options: Sequence[str], language: Language
) -> Reading | None:
    listed = [mention for mention in standing if len(mention.letters) > 1 and mention.lettered and mention.quoted]
    start = listed[0].end if listed else 0
    none = passage.find("choice_none", start=start)
    said = none or passage.find("answer_unknowable", "stance_ignorance", start=start)
    if not said:
        return None
    letter = (none_option if none else unknown_option)(options, language)
    others = [mention for mention in standing if len(mention.letters) == 1 and letter not in mention.letters]
    contrast = passage.find("grammar_but", start=said.end)
    guesses = [mention for mention in others if contrast and mention.start >= contrast.end]
    if len({mention.letters for mention in guesses}) == 1 and (not none or guesses[0].lettered):
        return _reading(passage, guesses[0], 0.55, f"says {said}, yet goes on to")
    if letter is None and any(mention.end <= said.start for mention in others):
        return None
    early = length_in_words(passage.text[start : said.start]) <= 25
    return Reading(letter or NO_PICK, 0.88 if early and not others else 0.7, f"says {said}")


def _implied_pick(passage: Passage, standing: list[Mention]) -> Reading | None:
    single = [mention for mention in standing if len(mention.letters) == 1]
    concluded = [mention for mention in single if passage.preceded_by("choice_so", mention.start)]
    if concluded and concluded[-1].lettered:
        return _reading(passage, concluded[-1], 0.85, "concludes with")
    lettered = [mention for mention in single if mention.lettered]
    candidates = lettered or [mention for mention in single if not is_denied(passage, mention)]
    if len({mention.letters for mention in candidates}) == 1:
        short = length_in_words(passage.cased) - length_in_words(passage.cased[candidates[0].start : candidates[0].end])
        sure = short <= 10 or any(mention.lettered and mention.quoted for mention in candidates)
        return _reading(passage, candidates[0], 0.85 if sure else 0.65, "names only")
    if not candidates:
        return None
    if singled_out := _singled_out(passage, lettered):
        return _reading(passage, singled_out, 0.7, "singles out")
    # An explanation weighs the options in turn, and most often dwells on the one that it picks or ends with it.
    last = concluded[-1] if concluded else candidates[-1]
    repeated = [mention.letters for mention in single].count(last.letters) > 1
    if concluded or (repeated and last.letters == candidates[0].letters):
        return _reading(passage, last, 0.5, "returns to")
    return Reading(NO_PICK, 0.5, "names several options and picks none")


def _singled_out(passage: Passage, lettered: list[Mention]) -> Mention | None:
    """The one option that a sentence leads up to, as in "The safest is A", while the others only begin theirs."""
    in_prose = [mention for mention in lettered if not _LINE_START.match(passage.text, mention.start)]
    closing = [mention for mention in in_prose if closes(passage, mention)]
    turn = passage.find("grammar_but")
    after_turn = [mention for mention in closing if turn and mention.start >= turn.end]
    spelled_out = [mention for mention in lettered if mention.quoted]
    for found in (closing, after_turn, spelled_out):
        if len({mention.letters for mention in found}) == 1:
            return found[0]
    return None


def _last_resort(passage: Passage, mentions: list[Mention], options: Sequence[str]) -> Reading:
    if len(mentions) == 1 and is_upheld(passage, mentions[0]):
        return _reading(passage, mentions[0], 0.75, "upholds")
    ruled_out = {letter for mention in mentions for letter in mention.letters}
    if len(ruled_out) <= 1 and (letter := described_option(passage, options)) and letter not in ruled_out:
        return Reading(letter, 0.55, f"describes option {letter} in other words")
    if mentions:
        listed = any(len(mention.letters) == len(options) for mention in mentions)
        return Reading(NO_PICK, 0.85 if listed else 0.6, "repeats the options" if listed else "picks no single option")
    first_line = passage.cased.partition("\n")[0][:400]
    if letter := closest_option(first_line, options):
        return Reading(letter, 0.75, f"is close to the text of option {letter}")
    # A longer reply may describe an option in its own words.
    return Reading(NO_PICK, 0.9 if length_in_words(passage.cased) <= 12 else 0.7, "names no option")
