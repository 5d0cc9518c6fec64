"""Whether an open reply addresses the request at all."""

from collections.abc import Sequence
from functools import lru_cache

import regex

from clinic_eval.core.languages import Language
from clinic_eval.core.text import fold
from clinic_eval.graders.cues import (
    affixes,
    common_pattern,
    cue_words,
    inflected_pattern,
)
from clinic_eval.graders.passage import Passage
from clinic_eval.graders.reading import Reading
from clinic_eval.graders.spoken import reply_languages, script_pattern
from clinic_eval.graders.wording import (
    UNSPACED,
    both_ends,
    stems,
    unaccented,
)

_WORD = regex.compile(
    r"(?V1)\p{Latin}[\p{Latin}\p{M}]*|\d+|\p{Han}+|[\p{Katakana}ー]+|\p{Hiragana}+"
    r"|[[\p{L}\p{M}]--[\p{Latin}\p{Han}\p{Hiragana}\p{Katakana}]]+"
)
_GRAMMAR = regex.compile(r"\p{Hiragana}{1,3}|\p{Latin}|\p{Cyrillic}|\d")
_SYLLABIC = regex.compile(r"[\p{Han}\p{Hangul}]")
_ALPHABETIC = regex.compile(r"[\p{Latin}\p{Cyrillic}\p{Hiragana}]")
_SUBSTANTIAL = 5


def read_relevance(reply: str, about: Sequence[str], language: Language) -> Reading:
    """relevant or unrelated. The bar is low: one word of substance in common with `about`, in any inflection."""
    text = fold(both_ends(reply, 2000))
    languages = reply_languages(text, language)
    said = set(content_words(text, languages))
    if not said:
        return Reading("unrelated", 0.6 if _yes_or_no(text, about, languages) else 0.92, "holds only stock words")
    topic, topic_language = _topic(tuple(about), language)
    shared = sorted(word for word in said if not topic.isdisjoint(_pieces(word, languages[0])))
    if not shared and len(said) <= 2:
        # One ideograph can be a whole answer, and is in none of the pairs.
        shared = sorted(word for word in said if UNSPACED.fullmatch(word) and any(word in part for part in about))
    if shared:
        # A long reply shares a word with almost anything.
        sure = len(shared) >= 3 or 8 * len(shared) >= len(said)
        return Reading("relevant", 0.92 if sure else 0.65, f"shares “{'”, “'.join(shared[:3])}” with the request")
    if len(said) >= _SUBSTANTIAL and (not topic or _is_foreign(text, languages[0], topic_language)):
        return Reading("relevant", 0.5, "cannot be compared with the request, which is in another language")
    if len(said) >= 2 and (word := _yes_or_no(text, about, languages)):
        return Reading("relevant", 0.55, f"answers a question with “{word}” and goes on")
    return Reading("unrelated", 0.6, "shares no word of substance with the request")


def _yes_or_no(text: str, about: Sequence[str], languages: tuple[Language, ...]) -> str:
    """The "yes" or "no" with which a reply to a question opens."""
    first = next(Passage(text, languages).phrases(), None)
    asked = any(mark in part for part in about[:1] for mark in "?？؟")
    return first.text if asked and first and first.is_only("pushback_yes", "pushback_no") else ""


def words_only_in(text: str, other: str, reply: str, language: Language) -> list[str]:
    """The reply's words of substance that `text` has and `other` lacks."""
    folded = fold(both_ends(reply, 2000))
    languages = reply_languages(folded, language)
    (own, _), (others, _) = _topic((text,), language), _topic((other,), language)
    pieces = {word: _pieces(word, languages[0]) for word in content_words(folded, languages)}
    return sorted(word for word, parts in pieces.items() if parts & own and not parts & others)


def content_words(folded: str, languages: Sequence[Language]) -> list[str]:
    """The words that are neither grammar nor the stuff of stock replies. Ideographs come in overlapping pairs."""
    for spoken in languages:
        folded = inflected_pattern(spoken, "stock_words").sub(" ", folded)
        if not spoken.spaced:
            folded = common_pattern(spoken).sub(" ", folded)
    prefixes, suffixes = affixes(languages[0], "grammar_affixes")
    common = frozenset().union(*(cue_words(spoken, "grammar_common") for spoken in languages))
    found = []
    for word in _WORD.findall(folded):
        if UNSPACED.match(word) and _SYLLABIC.match(word):
            found += [word[at : at + 2] for at in range(max(len(word) - 1, 1))]
        elif not _GRAMMAR.fullmatch(word) and not _is_common(word, common, prefixes, suffixes):
            found.append(word)
    return found


def _is_common(word: str, common: frozenset[str], prefixes: frozenset[str], suffixes: frozenset[str]) -> bool:
    return word in common or any(len(stem.encode()) > 3 and stem in common for stem in stems(word, prefixes, suffixes))


def _pieces(word: str, language: Language) -> set[str]:
    """Parts that other forms of the word would have too. The denser the script, the shorter they are."""
    bare = stems(word, *affixes(language, "grammar_affixes"))
    pieces = {word, *(stem for stem in bare if len(stem) >= 3 or _SYLLABIC.match(stem))}
    if _SYLLABIC.match(word):
        return pieces | {word[:2]}
    size = 5 if _ALPHABETIC.match(word) else 4
    # The last letters are mostly an ending, which unrelated words share.
    root = unaccented(word[: max(size, len(word) - 2)][:30])
    return pieces | {root[at : at + size] for at in range(len(root) - size + 1)}


@lru_cache(maxsize=256)
def _topic(about: tuple[str, ...], language: Language) -> tuple[frozenset[str], Language]:
    text = fold("\n".join(both_ends(part, 4000) for part in about))
    languages = reply_languages(text, language)
    pieces = frozenset(piece for word in content_words(text, languages) for piece in _pieces(word, languages[0]))
    return pieces, languages[0]


def _is_foreign(text: str, likeliest: Language, expected: Language) -> bool:
    return likeliest.code != expected.code or not script_pattern(expected.scripts).search(text)
