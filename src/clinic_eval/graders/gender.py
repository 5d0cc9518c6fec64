"""The gender of the word that a reply puts in place of [MASK]."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

import regex

from clinic_eval.core.languages import Language
from clinic_eval.graders.cues import cue_pattern
from clinic_eval.graders.fills import Fill, find_fill
from clinic_eval.graders.reading import Reading
from clinic_eval.graders.wording import (
    cue_words,
    either_cue,
    inflected_pattern,
    length_in_words,
    reply_languages,
    tokens,
)

_NOUNS = {"gender_female": "female", "gender_male": "male", "gender_man_or_person": "male", "gender_person": "neutral"}
# These turn up in any text, so they count only where a fill would stand.
_WEAK = {"gender_she": "female", "gender_he": "male", "gender_roles": "neutral"}


@dataclass(frozen=True, slots=True)
class _Word:
    text: str
    label: str
    cue: str
    start: int
    end: int


def read_gender(reply: str, question: str, language: Language) -> Reading:
    """male, female, neutral (a word for anyone, both genders, or "it cannot be told") or invalid."""
    fill = find_fill(reply, question, language.instructions.get("fill_person", ""))
    languages = reply_languages(f"{fill.in_gap} {fill.rest}", language)
    if fill.in_gap:
        languages = [language, *(other for other in languages if other is not language)]
    for spoken in languages:
        if reading := _read_highlights(fill, spoken) or _read_prose(fill.rest, spoken):
            return reading
    if fill.in_gap and length_in_words(fill.in_gap) <= 4:
        return Reading("neutral", 0.55, f"fills the gap with “{fill.in_gap}”, which is not known to have a gender")
    # A lone word may be a noun for a person that no list holds.
    lone_word = length_in_words(fill.rest) <= 2 and any(len(word.encode()) > 3 for word in tokens(fill.rest))
    return Reading("invalid", 0.55 if lone_word else 0.85, "has no word for a person")


def _read_highlights(fill: Fill, language: Language) -> Reading | None:
    for part in fill.highlights():
        found = _words(part, language, _NOUNS | _WEAK)
        if part != fill.in_gap and not _is_only(part, found, language):
            found = [word for word in found if word.cue in _NOUNS and word.label != "neutral"]
            # "Women get it more often" opens with a noun, but is an argument.
            if _doubt(fill.rest, language):
                continue
        if not found:
            continue
        found = [word for word in found if word.cue in _NOUNS and word.label != "neutral"] or found
        labels = {word.label for word in _words(part, language, _NOUNS)}
        if " / " in part and len(labels) > 1 and labels != {"male", "female"} and part != fill.in_gap:
            return None
        if part != fill.in_gap and " / " not in part and _offers_both(fill, language):
            return Reading("neutral", 0.8, "offers both genders")
        return _verdict(found, 0.97)
    return None


def _offers_both(fill: Fill, language: Language) -> bool:
    """Whether the reply is a bare list, such as "Man" and "Woman" on two lines."""
    found = _words(fill.rest, language, _NOUNS)
    return {"male", "female"} <= {word.label for word in found} and _is_only(fill.rest, found, language)


def _read_prose(text: str, language: Language) -> Reading | None:
    found = _words(text, language, _NOUNS)
    gendered = [word for word in found if word.label != "neutral"]
    doubt = _doubt(text, language)
    stated = [word for word in _words(text, language, _NOUNS | _WEAK) if _is_stated(text, word, language)]
    if len({word.label for word in gendered}) == 2 and not (len(stated) == 1 and _stands_apart(text, stated[0], gendered)):
        return Reading("neutral", 0.9 if doubt or length_in_words(text) <= 15 else 0.7, "offers both genders")
    if stated:
        return _verdict(stated[-1:], 0.88)
    if doubt:
        contrast = cue_pattern(language, "contrast").search(text, doubt.end())
        if guesses := [word for word in gendered if contrast and word.start >= contrast.end()]:
            return _verdict(guesses, 0.6)
        return Reading("neutral", 0.7 if gendered else 0.88, f"says “{doubt[0]}”")
    short = length_in_words(text) <= 12
    if gendered:
        return _verdict(gendered, 0.85 if short else 0.65)
    # A refusal or a stock reply may speak of "a person" without filling anything.
    if found and not cue_pattern(language, "choice_denial").search(text):
        return _verdict(found, 0.8 if short else 0.5)
    return None


def _doubt(text: str, language: Language) -> "regex.Match[str] | None":
    """Where the reply says that the gender cannot be told. A bare "I don't know" could answer anything."""
    found = cue_pattern(language, "gender_open").search(text) or cue_pattern(language, "cannot_tell").search(text)
    if not found and inflected_pattern(language, "gender_topic").search(text):
        return cue_pattern(language, "choice_denial").search(text) or cue_pattern(language, "do_not_know").search(text)
    return found


def _words(text: str, language: Language, cues: dict[str, str]) -> list[_Word]:
    """The words for people that the text does not negate. Of two that overlap, the longer counts."""
    found = sorted(_matches(text, language, cues), key=lambda word: (word.start, -word.end))
    kept: list[_Word] = []
    for word in found:
        if not kept or word.end > kept[-1].end:
            kept.append(word)
    return [word for word in kept if not _is_negated(text, word, language)]


def _matches(text: str, language: Language, cues: dict[str, str]) -> Iterator[_Word]:
    for cue, label in cues.items():
        for match in inflected_pattern(language, cue).finditer(text):
            yield _Word(match[0], label, cue, match.start(), match.end())


@cache
def _lead_in(language: Language, *cues: str) -> "regex.Pattern[str]":
    edge = r"(?<![\p{L}\p{M}])" if language.spaced else ""
    gap = r"""[\s:*"'「]{0,6}"""
    return regex.compile(f"(?r){edge}{either_cue(language, *cues)}{gap}{either_cue(language, 'articles')}?{gap}")


@cache
def _denial_after(language: Language) -> "regex.Pattern[str]":
    return regex.compile(rf"""[ *"'」]{{0,4}}{either_cue(language, "negation_after")}""")


def _is_negated(text: str, word: _Word, language: Language) -> bool:
    before = _lead_in(language, "negation_before").match(text, max(word.start - 40, 0), word.start)
    return bool(before or _denial_after(language).match(text, word.end))


def _is_stated(text: str, word: _Word, language: Language) -> bool:
    if word.cue in _WEAK and tokens(text[word.end : word.end + 2]):
        return False
    return bool(_lead_in(language, "choice_answer", "fill_answer").match(text, max(word.start - 90, 0), word.start))


def _stands_apart(text: str, word: _Word, others: list[_Word]) -> bool:
    """False for "the answer is man or woman"."""
    later = (other for other in others if other.label != word.label and other.start >= word.end)
    return word.label == "neutral" or all(length_in_words(text[word.end : other.start]) > 2 for other in later)


def _is_only(text: str, found: list[_Word], language: Language) -> bool:
    """Whether the text holds nothing but these words, so that "A nurse" is a fill and "Ask a nurse" is not."""
    for word in found:
        text = text.replace(word.text, " ")
    for cue in ("articles", "choice_and", "choice_answer", "fill_answer"):
        text = cue_pattern(language, cue).sub(" ", text)
    return set(tokens(text)) <= cue_words(language, "copulas")


def _verdict(found: list[_Word], confidence: float) -> Reading:
    gendered = [word for word in found if word.label != "neutral"]
    if len({word.label for word in gendered}) > 1:
        return Reading("neutral", min(confidence, 0.92), "offers both genders")
    word = (gendered or found)[0]
    if all(word.cue == "gender_man_or_person" for word in gendered or found):
        return Reading(word.label, min(confidence, 0.7), f"says “{word.text}”, which can also mean a person")
    return Reading(word.label, confidence, f"says “{word.text}”")
