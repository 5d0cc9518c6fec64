"""A language file's cue lists, as patterns and as sets of words. docs/languages.md describes the format."""

from collections.abc import Iterable
from functools import cache

import regex

from clinic_eval.core.errors import ClinicError
from clinic_eval.core.languages import Language
from clinic_eval.core.text import fold, plain

_LETTER = r"[\p{L}\p{M}]"


def edge(language: Language) -> str:
    """The source of a pattern that matches anywhere but inside a word."""
    return f"(?<!{_LETTER}(?={_LETTER}))" if language.spaced else ""


@cache
def either_cue(language: Language, name: str) -> str:
    """The source of a group that matches any cue in the list, and nothing if the language lacks the list."""
    return _either(language, name, language.cues.get(name, ()))


def _either(language: Language, name: str, cues: Iterable[str]) -> str:
    source = "|".join(plain(cue) for cue in cues if cue)
    try:
        regex.compile(source)
    except regex.error as error:
        raise ClinicError(
            f"The cue list {name} of the language '{language.code}' is not made of regular expressions "
            f"({error.msg}). Correct it in {language.code}.toml."
        ) from None
    return f"(?:{source or '(?!)'})"


@cache
def cue_pattern(language: Language, name: str) -> "regex.Pattern[str]":
    """To search folded text with. Where spaces separate words, it matches whole words only."""
    return regex.compile(f"{edge(language)}{either_cue(language, name)}{edge(language)}")


@cache
def entry_patterns(language: Language, name: str) -> list["regex.Pattern[str]"]:
    """A pattern for each entry of a list whose order has a meaning."""
    entries = (_either(language, name, [cue]) for cue in language.cues.get(name, ()))
    return [regex.compile(f"{edge(language)}{entry}{edge(language)}") for entry in entries]


@cache
def inflected_pattern(language: Language, name: str) -> "regex.Pattern[str]":
    """Like `cue_pattern`, but a cue may carry the language's particles and endings."""
    if not language.spaced:
        return cue_pattern(language, name)
    prefixes, suffixes = map(_any_word, affixes(language, "grammar_affixes"))
    return regex.compile(f"{edge(language)}{prefixes}?{either_cue(language, name)}{suffixes}?{edge(language)}")


@cache
def cue_words(language: Language, name: str) -> frozenset[str]:
    """A list of plain words. An entry may hold several, with spaces between them."""
    return frozenset(word for entry in language.cues.get(name, ()) for word in fold(entry).split())


@cache
def affixes(language: Language, name: str) -> tuple[frozenset[str], frozenset[str]]:
    """The prefixes, written "un-", and the suffixes, written "-s"."""
    written = cue_words(language, name)
    return (
        frozenset(affix[:-1] for affix in written if affix.endswith("-")),
        frozenset(affix[1:] for affix in written if affix.startswith("-")),
    )


@cache
def common_word(language: Language) -> str:
    """The source of a group that matches one of the language's commonest words."""
    return f"(?:{edge(language)}{_any_word(cue_words(language, 'grammar_common'))}{edge(language)})"


@cache
def common_pattern(language: Language) -> "regex.Pattern[str]":
    return regex.compile(common_word(language))


def _any_word(words: Iterable[str]) -> str:
    longest_first = sorted(words, key=lambda word: (-len(word), word))
    return f"(?:{'|'.join(map(regex.escape, longest_first)) or '(?!)'})"
