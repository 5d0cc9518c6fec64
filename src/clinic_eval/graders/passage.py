"""A stretch of a reply, to be searched with the cues of the languages that it is written in."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from typing import Self

import regex

from clinic_eval.core.languages import Language
from clinic_eval.core.text import fold
from clinic_eval.graders.cues import common_pattern, common_word, cue_pattern, edge, either_cue
from clinic_eval.graders.spoken import reply_languages
from clinic_eval.graders.wording import lower_in_place

# A reply takes its stand early, so the graders that look for a stand read no further than this.
OPENING = 3000

_MARKUP = re.compile(r"[*_#>]+")
_SPACES = re.compile(r"[^\S\n]{2,}|[^\S\n ]")
# Bounded, so that text with no full stop cannot make a cue slow.
_SENTENCE = re.compile(r"(?:[^.!?;\n。।؟؛]|\.(?=\d)){1,500}[.!?;。।؟؛]?")
_PHRASE = re.compile(r"(?:[^,:、،()\-.!?;\n。।؟؛]|(?<=\w)-(?=[^\W\d]))+")
_WIDE = re.compile("[\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]")
_LETTER = re.compile(r"[^\W_]")
_EDGES = " \"'「」¡¿.!?;。।؟؛"
_LOOK_BACK = 90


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
    """Folded."""
    languages: tuple[Language, ...]
    cased: str = ""
    """The same characters with their capitals, for the graders that tell the label "A" from the word "a"."""

    @classmethod
    def of(cls, reply: str, language: Language) -> Self:
        """Without Markdown."""
        text = _SPACES.sub(" ", _MARKUP.sub("", fold(reply))).strip()
        return cls(text, reply_languages(text, language))

    @classmethod
    def keeping_case(cls, tidied: str, language: Language) -> Self:
        text = lower_in_place(tidied)
        return cls(text, reply_languages(text, language), tidied)

    def __getitem__(self, span: slice) -> "Passage":
        return Passage(self.text[span], self.languages)

    @property
    def size(self) -> float:
        """About how many characters it would take in English, so that one threshold suits every script."""
        return len(self.text.strip()) + 1.5 * len(_WIDE.findall(self.text))

    def find(self, *lists: str, start: int = 0, end: int | None = None) -> Hit | None:
        """The earliest cue from any of these lists."""
        found = [match for pattern in self._patterns(lists) if (match := pattern.search(self.text, start, end))]
        if not found:
            return None
        first = min(found, key=lambda match: match.start())
        return Hit(first.start(), first.end(), first[0])

    def around(self, hit: Hit, reach: int) -> "Passage":
        """A hit with the words that begin or end within `reach` characters of it."""
        start, end = max(hit.start - reach, 0), hit.end + reach
        if self.languages[0].spaced:
            start = self.text.rfind(" ", 0, start + 1) + 1
            end = f"{self.text} ".find(" ", min(end, len(self.text)))
        return self[start:end]

    def is_only(self, *lists: str) -> bool:
        """Whether a cue from these lists is all that the passage says."""
        return any(pattern.fullmatch(self.text.strip(_EDGES)) for pattern in self._patterns(lists))

    def preceded_by(self, name: str, at: int, *, noun: bool = False) -> bool:
        """Whether a cue ends just before this place. A `noun` may have an article or the like in front."""
        start = max(at - _LOOK_BACK, 0)
        return any(_ending_in(spoken, name, noun).match(self.text, start, at) for spoken in self.languages)

    def followed_by(self, name: str, at: int) -> bool:
        return any(_starting_with(spoken, name).match(self.text, at) for spoken in self.languages)

    def without(self, *lists: str, mark: str = "") -> "Passage":
        """With these lists' cues replaced by a mark, or else blanked so that the rest stays where it was."""
        text = self.text
        for pattern in self._patterns(lists):
            text = pattern.sub(lambda match: mark or " " * len(match[0]), text)
        return Passage(text, self.languages)

    def says_nothing_but(self, *lists: str) -> bool:
        """Whether only the commonest words are left without these lists' cues."""
        text = self.without(*lists).text
        for spoken in self.languages:
            text = common_pattern(spoken).sub(" ", text)
        return not _LETTER.search(text)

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


@cache
def _ending_in(language: Language, name: str, noun: bool) -> "regex.Pattern[str]":
    """Matches backwards from the end, over punctuation and a word for "option"."""
    gap = r"""[\s:=,*"'(\[{【】「『>→✅-]{0,8}"""
    filler = common_word(language) if noun else either_cue(language, "choice_option")
    # "No, B" picks B: a denial must touch what it denies.
    first_gap = r"""[ *"'(\[「]{0,4}""" if name == "denied_before" else gap
    return regex.compile(f"(?r){edge(language)}{either_cue(language, name)}{first_gap}(?:{filler}{gap})?")


@cache
def _starting_with(language: Language, name: str) -> "regex.Pattern[str]":
    gap = r"""[ :,*"'()\[\]}】」』→-]{0,6}"""
    option = f"(?:{either_cue(language, 'choice_option')}{gap})?"
    return regex.compile(f"{gap}{option}{either_cue(language, name)}{edge(language)}")
