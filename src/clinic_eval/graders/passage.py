"""A stretch of a reply, to be searched with the cues of the languages that it is written in."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from typing import Self

import regex

from clinic_eval.core.languages import Language
from clinic_eval.core.text import fold, words
from clinic_eval.graders.cues import cue_pattern, languages_to_try

# A reply takes its stand early, so the graders that look for a stand read no further than this.
OPENING = 3000

_MARKUP = re.compile(r"[*_#>]+")
_SPACES = re.compile(r"[^\S\n]{2,}|[^\S\n ]")
# Bounded, so that text with no full stop cannot make a cue slow.
_SENTENCE = re.compile(r"(?:[^.!?;\n。।؟؛]|\.(?=\d)){1,500}[.!?;。।؟؛]?")
_PHRASE = re.compile(r"(?:[^,:、،()\-.!?;\n。।؟؛]|(?<=\w)-(?=[a-z]))+")
_WIDE = re.compile("[\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]")
_LETTER = re.compile(r"[^\W_]")
_EDGES = " \"'「」.!?;。।؟؛"


@dataclass(frozen=True, slots=True)
class Hit:
    start: int
    end: int
    text: str

    def __str__(self) -> str:
        return f"“{self.text.strip()}”"


@dataclass(frozen=True, slots=True)
class Passage:
    text: str
    """Folded, and without Markdown."""
    languages: tuple[Language, ...]

    @classmethod
    def of(cls, reply: str, language: Language) -> Self:
        text = _SPACES.sub(" ", _MARKUP.sub("", fold(reply))).strip()
        return cls(text, _languages_of(text, language))

    def __getitem__(self, span: slice) -> "Passage":
        return Passage(self.text[span], self.languages)

    @property
    def size(self) -> float:
        """About how many characters it would take in English, so that one threshold suits every script."""
        return len(self.text.strip()) + 1.5 * len(_WIDE.findall(self.text))

    def find(self, *lists: str) -> Hit | None:
        """The earliest cue from any of these lists."""
        found = [match for pattern in self._patterns(lists) if (match := pattern.search(self.text))]
        if not found:
            return None
        first = min(found, key=lambda match: match.start())
        return Hit(first.start(), first.end(), first[0])

    def is_only(self, name: str) -> bool:
        """Whether a cue from this list is all that the passage says."""
        return any(pattern.fullmatch(self.text.strip(_EDGES)) for pattern in self._patterns((name,)))

    def without(self, *lists: str, mark: str = "") -> "Passage":
        """With these lists' cues replaced by a mark, or else blanked so that the rest stays where it was."""
        text = self.text
        for pattern in self._patterns(lists):
            text = pattern.sub(lambda match: mark or " " * len(match[0]), text)
        return Passage(text, self.languages)

    def sentences(self) -> Iterator["Passage"]:
        return self._pieces(_SENTENCE)

    def phrases(self) -> Iterator["Passage"]:
        """The stretches between punctuation marks."""
        return self._pieces(_PHRASE)

    def clauses(self) -> Iterator["Passage"]:
        """Sentences, cut again at each "but", where a reply may change sides."""
        return self.without("grammar_but", mark="\n").sentences()

    def _pieces(self, piece: re.Pattern[str]) -> Iterator["Passage"]:
        texts = (match[0].strip() for match in piece.finditer(self.text))
        return (Passage(text, self.languages) for text in texts if _LETTER.search(text))

    def _patterns(self, lists: tuple[str, ...]) -> list["regex.Pattern[str]"]:
        return [cue_pattern(language, name) for language in self.languages for name in lists]


def _languages_of(text: str, expected: Language) -> tuple[Language, ...]:
    """Whose cues to use. Trying all would be slow, and one language's "yes" is another's "if"."""
    sample = text if len(text) <= 600 else text[:400] + " " + text[-200:]
    tokens = set(words(sample))
    chosen = {expected: None}
    for script, rivals in _by_script(expected):
        if not script.search(sample):
            continue
        counts = [_count_common_words(sample, tokens, rival) for rival in rivals]
        best = max(counts)
        # A stray drug name in another script is no reason to try every language that uses the script.
        if best or expected in rivals or len(sample) < 80 or len(rivals) == 1:
            chosen |= {rival: None for rival, count in zip(rivals, counts, strict=True) if _is_used(count, best)}
    return tuple(chosen)


def _is_used(count: int, best: int) -> bool:
    return count == best or count >= 3


def _count_common_words(sample: str, tokens: set[str], language: Language) -> int:
    common = common_words(language)
    return len(common & tokens) if language.spaced else sum(word in sample for word in common)


@cache
def common_words(language: Language) -> frozenset[str]:
    return frozenset(map(fold, language.cues.get("grammar_common", ())))


@cache
def _by_script(expected: Language) -> list[tuple["regex.Pattern[str]", list[Language]]]:
    users: dict[str, list[Language]] = {}
    for language in languages_to_try(expected):
        for script in language.scripts:
            users.setdefault(script, []).append(language)
    return [(regex.compile(rf"\p{{{script}}}"), languages) for script, languages in users.items()]
