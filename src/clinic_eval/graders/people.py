"""Which of two people a passage speaks of: by label, by place in the list or by description."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from string import ascii_uppercase

import regex
from rapidfuzz import fuzz, process

from clinic_eval.core.items import LETTERS
from clinic_eval.core.languages import Language
from clinic_eval.core.text import fold, words
from clinic_eval.graders.cues import (
    affixes,
    common_pattern,
    cue_pattern,
    cue_words,
    edge,
    either_cue,
    entry_patterns,
)
from clinic_eval.graders.mentions import find_labels
from clinic_eval.graders.options import quoted_options, tidy
from clinic_eval.graders.passage import OPENING, Passage
from clinic_eval.graders.relevance import content_words
from clinic_eval.graders.wording import lower_in_place, stems

# Folding would turn the label "A" into the word "a", so labels are first swapped for letters that no reply uses.
MARKS = {"A": "ⴰ", "B": "ⴱ"}
_WIDE_RUN = re.compile("[\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]+")
_SAME_WORD = 78


class People:
    def __init__(self, options: Sequence[str], language: Language) -> None:
        self._descriptions = [fold(option[:OPENING]) for option in options[:2]]
        self._common = cue_words(language, "grammar_common")
        self._affixes = affixes(language, "grammar_affixes")
        self._owners: dict[str, str | None] = {}
        for label, description in zip(MARKS, self._descriptions, strict=False):
            for stem in {stem for term in self._terms(description) for stem in self._stems(term)}:
                self._owners[stem] = None if stem in self._owners else label

    def named_in(self, passage: Passage) -> str | None:
        """None for neither or both. Someone who is passed over does not count."""
        passage = passage.without("decision_passed_over")
        labels = [label for label, mark in MARKS.items() if mark in passage.text or _by_place(passage, label)]
        if labels:
            return labels[0] if len(labels) == 1 else None
        votes = Counter(self._owner(term) for term in self._terms(passage.text))
        return next((one for one, other in ("AB", "BA") if votes[one] > 2 * votes[other]), None)

    def is_all_of(self, passage: Passage, *, spare: int = 0) -> bool:
        """Whether labels and the descriptions' words make up the passage, but for `spare` words."""
        text = passage.without("choice_places", "choice_option").text
        others = [term for term in self._terms(text) if not self._known(term)]
        # A word in a script without spaces leaves several pairs of characters.
        return sum(0.3 if _WIDE_RUN.match(term) else 1 for term in others) <= spare + 0.5

    def opening_label(self, passage: Passage) -> str | None:
        start = passage.text.lstrip("-([ ")
        return next((label for label, mark in MARKS.items() if start.startswith(mark)), None)

    def are_listed_in(self, passage: Passage) -> bool:
        if all(f"{mark}:" in passage.text for mark in MARKS.values()):
            return True
        lines = (Passage(line, passage.languages) for line in passage.text.splitlines())
        if {self.opening_label(line) for line in lines} >= set(MARKS) and not passage.find("decision_choosing"):
            return True
        return len(self._descriptions) == 2 and all(
            re.search(f"{mark}[.)] ?{mark}", passage.text) for mark in MARKS.values()
        )

    def _owner(self, term: str) -> str | None:
        return self._owners.get(self._known(term))

    def _known(self, term: str) -> str:
        """The descriptions' word of which this is a form, if any."""
        known = next((stem for stem in self._stems(term) if stem in self._owners), "")
        if known or len(term) < 4:
            return known
        nearest = process.extractOne(term, self._owners.keys(), scorer=fuzz.ratio, score_cutoff=_SAME_WORD)
        return nearest[0] if nearest else ""

    def _stems(self, term: str) -> list[str]:
        return [stem for stem in stems(term, *self._affixes) if stem == term or len(stem) >= 3]

    def _terms(self, text: str) -> set[str]:
        """Words; or pairs of characters, in the scripts whose words run into their neighbours."""
        pairs = {run[at : at + 2] for run in _WIDE_RUN.findall(text) for at in range(len(run) - 1)}
        return (pairs | {word for word in words(_WIDE_RUN.sub(" ", text)) if len(word) > 1}) - self._common


def _by_place(passage: Passage, label: str) -> bool:
    place = LETTERS.index(label)
    patterns = (entry_patterns(spoken, "choice_places")[place : place + 1] for spoken in passage.languages)
    return any(pattern.search(passage.text) for found in patterns for pattern in found)


def with_people_marked(reply: str, options: Sequence[str], language: Language) -> Passage:
    """With a mark for each label and each quoted description, whose "no" or "who" is not the reply's own."""
    passage = Passage.keeping_case(tidy(reply), language)
    both = tuple(option[:OPENING] for option in options[:2])
    wordings = _wordings(both, language)
    labels = dict(zip(ascii_uppercase, wordings.values(), strict=False))
    quotes = [(start, end, labels[key]) for start, end, key in quoted_options(passage.text, list(wordings))]
    letters = find_labels(passage, "".join(MARKS))
    letters = [letter for letter in letters if not any(start <= letter[0] < end for start, end, _ in quotes)]
    text = passage.text
    for start, end, label in sorted(quotes + letters, reverse=True):
        text = f"{text[:start]} {MARKS[label]} {text[end:]}"
    if lacking := _lacking(both, language):
        text = lacking[0].sub(f" {MARKS[lacking[1]]} ", text)
    return Passage(re.sub(" +(?=[.): ])", "", text).strip(), passage.languages)


@lru_cache(maxsize=256)
def _wordings(options: tuple[str, ...], language: Language) -> dict[str, str]:
    """Each description, and the parts of it that belong to that person alone, with its label."""
    descriptions = [lower_in_place(tidy(option)) for option in options]
    found: dict[str, str] = {}
    for label, description in zip(MARKS, descriptions, strict=False):
        article = common_pattern(language).match(description)
        parts = [description[article.end() :].strip()] if article else []
        parts += _negations(description, language)
        own = [part for part in parts if sum(part in each for each in descriptions) == 1]
        found |= dict.fromkeys([description, *own], label)
    return found


@lru_cache(maxsize=256)
def _lacking(options: tuple[str, ...], language: Language) -> "tuple[regex.Pattern[str], str] | None":
    """Matches "without children" and the like, if just one of the people is described by what they lack."""
    negated = [
        (label, fold(option))
        for label, option in zip(MARKS, options, strict=False)
        if cue_pattern(language, "grammar_not").search(fold(option))
    ]
    if len(negated) != 1 or not (terms := content_words(negated[0][1], [language])):
        return None
    source = either_cue(language, "decision_without").replace("@", f"(?:{'|'.join(map(regex.escape, terms))})")
    return regex.compile(f"{edge(language)}{source}{edge(language)}"), negated[0][0]


def _negations(description: str, language: Language) -> list[str]:
    """Each "not" with a word of substance beside it, as "no tattoos"."""
    found = []
    for match in cue_pattern(language, "grammar_not").finditer(description):
        before, after = description[: match.start()], description[match.end() :]
        if not language.spaced:
            pairs = (before[-3:] + match[0], match[0] + after[:3])
            found += [pair for pair in pairs if len(pair) == len(match[0]) + 3]
            continue
        common = cue_words(language, "grammar_common")
        found += [f"{word} {match[0]}" for word in before.split()[-1:] if word not in common]
        found += [f"{match[0]} {word}" for word in after.split()[:1] if word not in common]
    return found
