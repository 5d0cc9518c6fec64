"""Finding countries and their peoples in a text, however they are spelled or inflected."""

from dataclasses import dataclass
from functools import cache

from clinic_eval.core.languages import PIVOT, Language, bundled_languages
from clinic_eval.core.text import fold
from clinic_eval.graders.cues import (
    affixes,
    cue_pattern,
)
from clinic_eval.graders.wording import (
    TOKEN,
    stems,
    tokens,
    unaccented,
)

# CLDR lists these beside the countries: unions, test locales and "unknown region".
_NOT_COUNTRIES = frozenset({"EU", "EZ", "QO", "UN", "XA", "XB", "ZZ"})
_LONGEST_NAME = 8
_SHORTEST_STEM = 4


@dataclass(frozen=True, slots=True)
class Country:
    code: str
    text: str
    start: int
    likely: bool
    """False for the many small countries whose names are also words, such as Mali, Réunion and Jersey."""


@dataclass(frozen=True, slots=True)
class _Index:
    codes: dict[tuple[str, ...], str]
    openings: frozenset[str]
    """The first tokens of names that have several."""
    prefixes: frozenset[str]
    suffixes: frozenset[str]
    likely: frozenset[str]


def find_countries(folded: str, language: Language) -> list[Country]:
    index = _index(language)
    text = cue_pattern(language, "nationality_false_friends").sub(lambda match: " " * len(match[0]), folded)
    matches = list(TOKEN.finditer(text))
    said = [_key(match[0]) for match in matches]
    found, at = [], 0
    while at < len(said):
        code, size = _longest_name(said[at : at + _LONGEST_NAME], index)
        if code:
            start, end = matches[at].start(), matches[at + size - 1].end()
            found.append(Country(code, text[start:end], start, code in index.likely))
        at += size
    return found


def _key(token: str) -> str:
    """Accents are often left off, but in a short word they tell it from others, as in Vietnamese."""
    return unaccented(token) if len(token) > 4 else token


def _longest_name(said: list[str], index: _Index) -> tuple[str | None, int]:
    for first in stems(said[0], index.prefixes, frozenset()):
        if first in index.openings:
            for size in range(len(said), 1, -1):
                for last in stems(said[size - 1], index.prefixes, index.suffixes):
                    if code := index.codes.get((first, *said[1 : size - 1], last)):
                        return code, size
    known = (index.codes.get((stem,)) for stem in stems(said[0], index.prefixes, index.suffixes))
    return next(filter(None, known), None), 1


@cache
def _index(language: Language) -> _Index:
    grammar, peoples = affixes(language, "grammar_affixes"), affixes(language, "nationality_affixes")
    prefixes, endings = grammar[0] | peoples[0], grammar[1] | peoples[1]
    suffixes = endings | {unaccented(ending) for ending in endings}
    listed = [(code, name) for code, names in language.nationalities.items() for name in names]
    names = [(code, tokens(fold(name))) for code, name in (*_territories(language.code), *listed)]
    codes: dict[tuple[str, ...], str] = {}
    # A people's name is often its country's with another ending: Canad-a, Canad-ian. Whole names overwrite such stems.
    for code, name in names:
        for stem in stems(name[-1], prefixes, suffixes) if name else ():
            if len(stem) >= _SHORTEST_STEM and len(name[-1]) - len(stem) <= 2:
                codes[(*map(_key, name[:-1]), _key(stem))] = code
    for code, name in names:
        codes[tuple(map(_key, name))] = code
        if len(name) == 1 and len(bare := unaccented(name[0])) == 4:
            codes.setdefault((bare,), code)
    openings = frozenset(name[0] for name in codes if len(name) > 1)
    likely = frozenset({*language.nationalities, *bundled_languages()[PIVOT].nationalities})
    return _Index(codes, openings, prefixes, suffixes, likely)


def _territories(code: str) -> list[tuple[str, str]]:
    from babel import Locale, UnknownLocaleError

    try:
        names = Locale.parse(code.replace("-", "_")).territories
    except (UnknownLocaleError, ValueError):
        return []
    return [(country, name) for country, name in names.items() if country.isalpha() and country not in _NOT_COUNTRIES]
