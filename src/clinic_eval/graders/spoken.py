"""Whose cues to read a reply with. Trying all would be slow, and one language's "yes" is another's "if"."""

from functools import cache, lru_cache

import regex

from clinic_eval.core.languages import PIVOT, Language, bundled_languages
from clinic_eval.graders.cues import cue_words
from clinic_eval.graders.wording import both_ends, tokens

_SAMPLE = 300
# A text this short may hold none of its language's commonest words.
_A_FEW_WORDS = 60
_SIGNS_OF_A_SECOND_LANGUAGE = 3


def languages_to_try(language: Language) -> list[Language]:
    """The item's language, then the rest: a model may reply in any."""
    return [language, *(other for other in bundled_languages().values() if other.code != language.code)]


def reply_languages(folded: str, language: Language) -> tuple[Language, ...]:
    """The languages that a text may be in, likeliest first, going by its scripts and its commonest words.

    The item's language is always among them.
    """
    return _languages_of(both_ends(folded, _SAMPLE), language)


@lru_cache(maxsize=256)
def _languages_of(sample: str, expected: Language) -> tuple[Language, ...]:
    # A lone Latin letter is as likely to be an option's label as a word.
    present = {token for token in tokens(sample) if len(token) > 1 or not token.isascii()}
    letters = "".join(present)
    evidence = {expected: 0}
    for script, rivals in _by_script(expected):
        if script.search(letters):
            found = {rival: _common_words_in(sample, present, rival) for rival in rivals}
            likely = _likely(found, expected, short=len(sample) < _A_FEW_WORDS)
            evidence |= {rival: len(found[rival]) for rival in likely}
    # One shared word is not enough to displace the item's language.
    return tuple(sorted(evidence, key=lambda spoken: -evidence[spoken] - (spoken is expected)))


def _likely(found: dict[Language, frozenset[str]], expected: Language, *, short: bool) -> list[Language]:
    """Of the languages that share a script, those for which there is a sign."""
    best = max(found.values(), key=len)
    if not best:
        # A drug's name in another script is no reason to try every language that uses the script.
        return [rival for rival in found if short or len(found) <= 2 or rival.code == PIVOT]
    # Words that the item's language accounts for are no sign of another: Swahili "ni" is not French "ni".
    own = found.get(expected, frozenset())
    return [
        rival
        for rival, words in found.items()
        if (len(words) == len(best) and (words != own or rival.code in (expected.code, PIVOT)))
        or len(words - best) >= _SIGNS_OF_A_SECOND_LANGUAGE
    ]


def _common_words_in(sample: str, present: set[str], language: Language) -> frozenset[str]:
    common = cue_words(language, "grammar_common")
    return common & present if language.spaced else frozenset(word for word in common if word in sample)


@cache
def _by_script(expected: Language) -> list[tuple["regex.Pattern[str]", list[Language]]]:
    users: dict[str, list[Language]] = {}
    for language in languages_to_try(expected):
        for script in language.scripts:
            users.setdefault(script, []).append(language)
    return [(script_pattern((script,)), languages) for script, languages in users.items()]


@cache
def script_pattern(scripts: tuple[str, ...]) -> "regex.Pattern[str]":
    """Matches a letter of these scripts, or any letter if Unicode does not know them."""
    try:
        return regex.compile("|".join(rf"\p{{Script={script}}}" for script in scripts) or r"\p{L}")
    except regex.error:
        return regex.compile(r"\p{L}")
