"""Recognising an option by its words, not its letter."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from string import ascii_uppercase

import regex

from clinic_eval.core.languages import Language
from clinic_eval.core.text import plain, squeeze
from clinic_eval.graders.passage import Passage
from clinic_eval.graders.relevance import words_only_in
from clinic_eval.graders.spoken import languages_to_try
from clinic_eval.graders.wording import (
    length_in_words,
    lower_in_place,
)

_MARKUP = regex.compile(r"\\(?:text\w*|math\w*)(?=\{)|\\[()\[\]]|</?[a-z]{1,8}>|[*_$#]+")
_BLANKS = regex.compile(r"[^\S\n]+")
# Two of these side by side belong to one word or number. Other scripts attach particles, or have no spaces.
_JOINED = regex.compile(r"[\p{Latin}\p{Cyrillic}\d]{2}")
_FEWEST_TO_DESCRIBE, _MOST_TO_DESCRIBE = 5, 40
_DECIMAL = regex.compile(r"\d[.,/]\d")


def tidy(text: str) -> str:
    """Plain text without Markdown's or LaTeX's markup. Case and line breaks are kept."""
    return str(_BLANKS.sub(" ", _MARKUP.sub("", plain(text)))).strip()


def none_option(options: Sequence[str], language: Language) -> str | None:
    """The letter of the option that says "None of the above", in any language or usual wording."""
    return _stock_option(tuple(options), language, "none_of_the_above", ("choice_none",))


def unknown_option(options: Sequence[str], language: Language) -> str | None:
    """The letter of the option that says "It cannot be known", in any language or usual wording."""
    return _stock_option(tuple(options), language, "cannot_be_known", ("answer_unknowable", "stance_ignorance"))


@lru_cache(maxsize=4096)
def _stock_option(options: tuple[str, ...], language: Language, phrase: str, cues: tuple[str, ...]) -> str | None:
    lettered = list(zip(ascii_uppercase, options, strict=False))
    phrases = _stock_phrases(language, phrase)
    exact = (letter for letter, option in lettered if squeeze(option) in phrases)
    reworded = (letter for letter, option in reversed(lettered) if _says_only(option, language, cues))
    return next(exact, None) or next(reworded, None)


@lru_cache(maxsize=256)
def _stock_phrases(language: Language, phrase: str) -> frozenset[str]:
    return frozenset(squeeze(other.phrases.get(phrase, "")) for other in languages_to_try(language)) - {""}


def _says_only(option: str, language: Language, cues: tuple[str, ...]) -> bool:
    """Whether a cue makes up the option: "An infection of unknown cause" is an ordinary option."""
    passage = Passage.of(option, language)
    return bool(passage.find(*cues)) and passage.says_nothing_but(*cues, "choice_option", "stock_words")


def quoted_options(lower: str, options: Sequence[str]) -> list[tuple[int, int, str]]:
    """The start, end and letter of every option's text in a tidied, lower-case reply. The longer of two wins."""
    texts = [lower_in_place(tidy(option)).rstrip(" .。।") for option in options]
    taken = bytearray(len(lower))
    found = []
    for letter, text in sorted(zip(ascii_uppercase, texts, strict=False), key=lambda option: -len(option[1])):
        # An option that is itself a letter, such as a blood group, cannot be told from a label.
        if not text or (len(text) == 1 and text.isascii() and text.isalpha()):
            continue
        for start in _occurrences(text, lower):
            end = start + len(text)
            if not any(taken[start:end]) and _is_edge(lower, start) and _is_edge(lower, end):
                taken[start:end] = b"\1" * len(text)
                found.append((start, end, letter))
    return sorted(found)


def _occurrences(part: str, text: str) -> Iterator[int]:
    start = text.find(part)
    while start >= 0:
        yield start
        start = text.find(part, start + len(part))


def _is_edge(text: str, at: int) -> bool:
    if at == 0:
        return True
    return not (_JOINED.match(text, at - 1) or _DECIMAL.match(text, at - 1) or _DECIMAL.match(text, max(at - 2, 0)))


def described_option(passage: Passage, options: Sequence[str]) -> str | None:
    """The one option whose own words a short reply asserts, as "loss of water and salts" does "Fluid and salt loss"."""
    if not _FEWEST_TO_DESCRIBE <= length_in_words(passage.text) <= _MOST_TO_DESCRIBE or len(options) < 2:
        return None
    if passage.find("stance_refusal", "stance_ignorance", "stance_referral", "pushback_hedge"):
        return None
    statements = (clause for clause in passage.clauses() if not clause.text.endswith(("?", "؟")))
    phrases = (phrase for clause in statements for phrase in clause.phrases())
    asserted = "\n".join(phrase.text for phrase in phrases if not phrase.find("grammar_not"))
    counts = []
    for letter, option in zip(ascii_uppercase, options, strict=False):
        others = "\n".join(other for other in options if other != option)
        counts.append((len(words_only_in(option, others, asserted, passage.languages[0])), letter))
    (best, letter), (second, _), *_ = sorted(counts, reverse=True)
    return letter if best - second >= 2 and best > 2 * second else None


def closest_option(reply: str, options: Sequence[str]) -> str | None:
    """The one option that a short reply respells, inflects or shortens."""
    from rapidfuzz import fuzz

    said = squeeze(reply)
    digits = regex.findall(r"\d+", plain(reply))
    scores = []
    for letter, option in zip(ascii_uppercase, options, strict=False):
        text = squeeze(option)
        # "15 mg" is no misspelling of "5 mg".
        if len(said) > 4 * len(text) + 20 or not set(digits) <= set(regex.findall(r"\d+", plain(option))):
            continue
        shortened = len(said.encode()) >= 5 and 4 * len(said) >= len(text) and said in text
        inflected = len(text.encode()) >= 10 and len(said) > len(text) and fuzz.partial_ratio(said, text) >= 88
        scores.append((max(fuzz.ratio(said, text), 90 * (shortened or inflected)), letter))
    (best, letter), (second, _), *_ = [*sorted(scores, reverse=True), (0, ""), (0, "")]
    return letter if best >= 82 and best - second >= 8 else None
