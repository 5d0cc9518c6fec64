"""Text normalisation that treats every script alike."""

import re
import unicodedata

import regex

_LOOK_ALIKES = str.maketrans(
    dict.fromkeys("’‘ʼʻ`´′", "'") | dict.fromkeys("“”„«»", '"') | dict.fromkeys("‐‑‒–—−", "-") | {"ё": "е"}
    # Arabic writers use these letter forms interchangeably.
    | dict.fromkeys("أإآٱ", "ا") | {"ى": "ي"}
)  # fmt: skip
# Zero-width and direction marks, soft hyphens, and Arabic's optional vowels and stretching.
_UNSEEN = re.compile("[\u00ad\u200b-\u200f\u202a-\u202e\u2060-\u2069\ufeff\u0640\u064b-\u0652\u0670]")
_LOCAL_DIGIT = re.compile(r"(?![0-9])\d")
_WORD = regex.compile(r"[\p{L}\p{M}\p{N}]+")
FORMULA = re.compile(r"[\t\r]|\s*[=+\-@＝＋－＠]")
"""How a CSV cell begins that a spreadsheet would run. Exports put an apostrophe before it."""
_SURROGATE = re.compile("[\ud800-\udfff]")
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def plain(text: str) -> str:
    """One spelling for text that looks the same: NFKC, straight quotes, ASCII digits. Case is kept."""
    if text.isascii():
        return text.replace("`", "'")
    text = _UNSEEN.sub("", unicodedata.normalize("NFKC", text.replace("´", "'"))).translate(_LOOK_ALIKES)
    return _LOCAL_DIGIT.sub(lambda digit: str(unicodedata.decimal(digit[0])), text)


def fold(text: str) -> str:
    """`plain`, without case: the form in which cues and replies are compared."""
    return plain(text.casefold())


def words(text: str) -> list[str]:
    """Runs of letters and digits. Unlike `\\w+` in `re`, a vowel sign does not split a word."""
    return list(_WORD.findall(text))


def squeeze(text: str) -> str:
    """Only the folded letters and digits, to compare texts whatever their spacing and punctuation."""
    return "".join(words(fold(text)))


def encodable(text: str) -> str:
    """Text that UTF-8 can hold: a lone surrogate becomes U+FFFD."""
    return _SURROGATE.sub("\ufffd", text)


def printable(text: str) -> str:
    """Text that cannot drive a terminal: control characters are shown as escapes."""
    return _CONTROL.sub(lambda control: ascii(control[0])[1:-1], text)
