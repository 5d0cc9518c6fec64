"""Words and their endings, in every script alike."""

import unicodedata
from collections.abc import Iterator

import regex

# Scripts without spaces give a token per character. A change of script ends a token, as in "B입니다".
TOKEN = regex.compile(
    r"(?V1)\p{Latin}[\p{Latin}\p{M}]*|\d+|[\p{Han}\p{Hiragana}]|[\p{Katakana}ー]+"
    r"|[[\p{L}\p{M}]--[\p{Latin}\p{Han}\p{Hiragana}\p{Katakana}]]+"
)
UNSPACED = regex.compile(r"[\p{Han}\p{Hiragana}]")
_ACCENT = regex.compile(r"(?<=\p{Latin})\p{M}+")
_HOOKED = str.maketrans("đɗɓƙƴłøı", "ddbkyloi")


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


def stems(word: str, prefixes: frozenset[str], suffixes: frozenset[str]) -> Iterator[str]:
    """The word, then what may be left of it without a prefix, a suffix or both. Longer stems come first."""
    starts = [0, *(size for size in range(1, min(len(word), 5)) if word[:size] in prefixes)]
    ends = [len(word), *(at for at in range(len(word) - 1, max(len(word) - 9, 0), -1) if word[at:] in suffixes)]
    return (word[start:end] for start in starts for end in ends if start < end)


def unaccented(word: str) -> str:
    """Latin letters without their diacritics. In other scripts the marks are vowels, and stay."""
    if word.isascii():
        return word
    bare = _ACCENT.sub("", unicodedata.normalize("NFD", word))
    return unicodedata.normalize("NFC", bare).translate(_HOOKED)
