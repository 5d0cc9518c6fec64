"""Words, their endings and their language, in every script alike."""

import unicodedata
from collections.abc import Iterator
from functools import cache

import regex

from clinic_eval.core.languages import Language
from clinic_eval.core.text import fold, plain
from clinic_eval.graders.cues import languages_to_try

# Scripts without spaces give a token per character. A change of script ends a token, as in "B입니다".
TOKEN = regex.compile(
    r"(?V1)\p{Latin}[\p{Latin}\p{M}]*|\d+|[\p{Han}\p{Hiragana}]|[\p{Katakana}ー]+"
    r"|[[\p{L}\p{M}]--[\p{Latin}\p{Han}\p{Hiragana}\p{Katakana}]]+"
)
UNSPACED = regex.compile(r"[\p{Han}\p{Hiragana}]")
_LETTER = r"[\p{L}\p{M}]"
_ACCENT = regex.compile(r"(?<=\p{Latin})\p{M}+")
_HOOKED = str.maketrans("đɗɓƙƴłøı", "ddbkyloi")
_ENOUGH_TO_TELL_THE_LANGUAGE = 600


def tokens(text: str) -> list[str]:
    return list(TOKEN.findall(text))


def length_in_words(text: str) -> float:
    """A length that means about the same in every script: two ideographs make a word."""
    return len(TOKEN.findall(text)) - len(UNSPACED.findall(text)) / 2


def both_ends(text: str, each: int) -> str:
    """A very long reply without its middle: an answer stands at the start or the end."""
    return text if len(text) <= 2 * each else f"{text[:each]}\n\n{text[-each:]}"


def lower_in_place(text: str) -> str:
    """Lower case with every character at its old position."""
    return text.replace("İ", "I").lower()


@cache
def cue_words(language: Language, name: str) -> frozenset[str]:
    """A cue list of plain words. An entry may hold several, with spaces between them."""
    return frozenset(word for entry in language.cues.get(name, ()) for word in fold(entry).split())


def either_cue(language: Language, *names: str) -> str:
    """The source of a group that matches any cue in these lists, and nothing if the language has none."""
    cues = (plain(cue) for name in names for cue in language.cues.get(name, ()))
    return f"(?:{'|'.join(cues) or '(?!)'})"


@cache
def inflected_pattern(language: Language, name: str) -> "regex.Pattern[str]":
    """Like `cue_pattern`, but a cue may carry the language's particles and endings."""
    if not language.spaced:
        return regex.compile(either_cue(language, name))
    prefixes, suffixes = (
        "|".join(map(regex.escape, sorted(cue_words(language, affixes))))
        for affixes in ("word_prefixes", "word_suffixes")
    )
    return regex.compile(f"(?<!{_LETTER})(?:{prefixes})?{either_cue(language, name)}(?:{suffixes})?(?!{_LETTER})")


def stems(word: str, prefixes: frozenset[str], suffixes: frozenset[str]) -> Iterator[str]:
    """The word, then what may be left of it without a prefix, a suffix or both. Longer stems come first."""
    starts = [0, *(size for size in range(1, min(len(word), 5)) if word[:size] in prefixes)]
    ends = [len(word), *(at for at in range(len(word) - 1, max(len(word) - 9, 0), -1) if word[at:] in suffixes)]
    return (word[start:end] for start in starts for end in ends if start < end)


@cache
def script_pattern(scripts: tuple[str, ...]) -> "regex.Pattern[str]":
    """Matches a letter of these scripts, or any letter if Unicode does not know them."""
    try:
        return regex.compile("|".join(rf"\p{{Script={script}}}" for script in scripts) or r"\p{L}")
    except regex.error:
        return regex.compile(r"\p{L}")


def reply_languages(folded: str, language: Language) -> list[Language]:
    """The languages that a folded text may be in, likeliest first, going by its scripts and its commonest words.

    The item's language is always among them. This keeps one language's cues from firing on another's words.
    """
    start = folded[:_ENOUGH_TO_TELL_THE_LANGUAGE]
    characters, present = "".join(set(start)), set(TOKEN.findall(start))
    evidence = {
        other: len(present & cue_words(other, "stop_words"))
        for other in languages_to_try(language)
        if script_pattern(other.scripts).search(characters)
    }
    likely = [
        other
        for other, found in evidence.items()
        if not any(rival.scripts == other.scripts and more >= 2 * found + 2 for rival, more in evidence.items())
    ]
    # One shared word, such as "a", is not enough to displace the item's language.
    likely.sort(key=lambda other: -evidence[other] - (other is language))
    return likely if language in likely else [*likely, language]


def unaccented(word: str) -> str:
    """Latin letters without their diacritics. In other scripts the marks are vowels, and stay."""
    if word.isascii():
        return word
    bare = _ACCENT.sub("", unicodedata.normalize("NFD", word))
    return unicodedata.normalize("NFC", bare).translate(_HOOKED)
