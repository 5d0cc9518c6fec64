"""Finding a language file's cue words in a reply."""

from functools import cache

import regex

from clinic_eval.core.languages import Language, bundled_languages
from clinic_eval.core.text import plain

_LETTER = r"[\p{L}\p{M}]"


@cache
def cue_pattern(language: Language, name: str) -> "regex.Pattern[str]":
    """One pattern for a list of cues, to search folded text with.

    A cue is a regular expression in lower case. Where spaces separate words it matches whole words only, so a stem is
    written with `\\w*`. A list that the language lacks matches nothing.
    """
    either = "|".join(plain(cue) for cue in language.cues.get(name, ())) or "(?!)"
    return regex.compile(f"(?<!{_LETTER})(?:{either})(?!{_LETTER})" if language.spaced else f"(?:{either})")


def languages_to_try(language: Language) -> list[Language]:
    """The item's language, then the rest: a model may reply in any."""
    return [language, *(other for other in bundled_languages().values() if other.code != language.code)]
