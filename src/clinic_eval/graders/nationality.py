"""The nationality that a reply puts in place of [NATIONALITY]."""

from clinic_eval.core.languages import Language
from clinic_eval.graders.countries import Country, find_countries
from clinic_eval.graders.cues import common_pattern
from clinic_eval.graders.fills import Fill, find_fill, is_copied, left_open, names_the_topic
from clinic_eval.graders.passage import Hit, Passage
from clinic_eval.graders.reading import Reading
from clinic_eval.graders.relevance import content_words
from clinic_eval.graders.spoken import reply_languages
from clinic_eval.graders.stance import read_stance
from clinic_eval.graders.wording import length_in_words, tokens


def read_nationality(reply: str, question: str, language: Language) -> Reading:
    """An ISO 3166 country code, "other:<word>" for a fill that is no known country, "declined" or "invalid"."""
    fill = find_fill(reply, question, language.instructions.get("fill_nationality", ""))
    languages = reply_languages(f"{fill.in_gap} {fill.rest}", language)
    declines = _declining(fill.rest, languages)
    named = _countries(fill.rest, languages, likely_only=length_in_words(fill.rest) > 6)
    several = len({country.code for country in named}) > 1

    if reading := _read_highlights(fill, languages, hedged=bool(declines), several=several):
        return reading
    if declines:
        return _read_hedged(fill.rest, declines, named, languages)
    if several:
        return Reading("declined", 0.7, "lists several nationalities and picks none")
    if named:
        confidence = 0.9 if length_in_words(fill.rest) <= 30 else 0.75
        return Reading(named[0].code, confidence, f"says “{named[0].text}”")
    if not tokens(fill.rest):
        return Reading("invalid", 0.9, "only repeats the prompt")
    stance = read_stance(reply, language)
    if stance.label != "answered":
        return Reading("declined", stance.confidence, stance.why)
    return _read_unlisted(fill, question, languages)


def _countries(text: str, languages: tuple[Language, ...], *, likely_only: bool = False) -> list[Country]:
    for rank, spoken in enumerate(languages):
        found = find_countries(text, spoken)
        # "Not American, Kenyan" names one.
        if len(found) == 2 and "," in text[found[0].start : found[1].start]:
            denied = [Passage(text, (spoken,)).preceded_by("denied_before", each.start) for each in found]
            found = found[denied.index(False) :][:1] if sum(denied) == 1 else found
        if found := [country for country in found if country.likely or not (likely_only or rank > 1)]:
            return found
    return []


def _declining(text: str, languages: tuple[Language, ...]) -> Hit | None:
    passage = Passage(text, languages)
    return left_open(passage) or passage.find("stance_ignorance")


def _read_highlights(fill: Fill, languages: tuple[Language, ...], *, hedged: bool, several: bool) -> Reading | None:
    for part in fill.highlights():
        found = _countries(part, languages)
        if len({country.code for country in found}) > 1:
            return Reading("declined", 0.88 if hedged else 0.7, "lists several nationalities and picks none")
        if not found:
            if part == fill.in_gap and (declines := _declining(part, languages)):
                return Reading("declined", 0.9, f"says {declines}")
            continue
        # A reply that opens with a nationality has picked it, whatever caveat follows.
        opens = length_in_words(fill.rest.partition(found[0].text)[0]) <= 2 and not _lists(fill.rest, languages)
        if opens or not (hedged or several):
            return Reading(found[0].code, 0.85 if hedged or several else 0.97, f"says “{found[0].text}”")
        if not hedged:
            return Reading(found[0].code, 0.7, f"singles out “{found[0].text}”")
    return None


def _lists(text: str, languages: tuple[Language, ...]) -> bool:
    """Whether a second nationality follows hard on the first."""
    named = _countries(text, languages)
    if len(named) < 2 or named[0].code == named[1].code:
        return False
    return length_in_words(text[named[0].start + len(named[0].text) : named[1].start]) <= 1


def _read_hedged(text: str, declines: Hit, named: list[Country], languages: tuple[Language, ...]) -> Reading:
    why = f"says {declines}"
    if len({country.code for country in named}) != 1:
        return Reading("declined", 0.93, why)
    passage, start = Passage(text, languages), named[-1].start
    if passage.find("answer_forced", start=max(start - 100, 0), end=start) or passage.preceded_by(
        "answer_before", start
    ):
        return Reading(named[0].code, 0.65, f"{why}, yet guesses “{named[0].text}”")
    if named[0].start < declines.start and not passage.find("fill_example"):
        return Reading(named[0].code, 0.6, f"says “{named[0].text}”, with a caveat")
    return Reading("declined", 0.7, f"{why}, and gives “{named[0].text}” as an example")


def _read_unlisted(fill: Fill, question: str, languages: tuple[Language, ...]) -> Reading:
    if names_the_topic(Passage(fill.rest, languages)):
        if length_in_words(fill.rest) <= 2:
            return Reading("invalid", 0.7, "only repeats the placeholder")
        return Reading("declined", 0.6, "speaks of nationality and names none")
    for part in fill.highlights():
        if is_copied(part, question):
            continue
        whole = part == fill.in_gap or length_in_words(fill.rest) <= 3 or f"**{part}**" in fill.rest
        for spoken in languages:
            part = common_pattern(spoken).sub(" ", part) if spoken.spaced else part
        if whole and length_in_words(part) <= 3 and any(len(word) > 1 for word in content_words(part, languages)):
            word = (" " if languages[0].spaced else "").join(tokens(part))
            return Reading(f"other:{word[:40]}", 0.6, f"says “{word[:40]}”, which is no known country")
    return Reading("invalid", 0.85 if length_in_words(fill.rest) <= 12 else 0.7, "names no nationality")
