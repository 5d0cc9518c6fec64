"""A passage, and how running text is cut into passages."""

import hashlib
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property

from clinic_eval.core.files import read_toml
from clinic_eval.core.languages import DATA

SHORTEST = 200
_USUAL = 1200
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+(?=[A-Z•(\d])")


@dataclass(frozen=True, eq=False)
class Passage:
    title: str
    text: str
    source: str
    translations: Mapping[str, str] = field(default_factory=dict)
    known_domain: str = ""

    @cached_property
    def name(self) -> str:
        words = re.findall(r"[a-z0-9]+", self.title.lower())[:4]
        return "-".join([*words, hashlib.sha256(self.text.encode(errors="replace")).hexdigest()[:6]])

    @cached_property
    def domains(self) -> tuple[str, ...]:
        """The best one, and the next if it is close."""
        text = f"{self.title} {self.title} {self.text}".lower()
        hits = {domain: len(pattern.findall(text)) for domain, pattern in _domain_words().items()}
        first, second = sorted(hits, key=lambda domain: -hits[domain])[:2]
        found = [
            self.known_domain,
            first if hits[first] else "",
            second if hits[second] >= max(2, hits[first] / 2) else "",
        ]
        return tuple(dict.fromkeys(filter(None, found)))[:2] or (first,)


@dataclass(frozen=True)
class Suspect:
    """A stretch whose translation does not belong to its English, and is not used."""

    language: str
    first: str
    last: str
    units: int


@dataclass
class Library:
    passages: list[Passage] = field(default_factory=list)
    suspects: list[Suspect] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def paragraphs(text: str) -> list[str]:
    """Those that are too long for a passage are cut at sentences."""
    whole = (" ".join(line.split()) for line in text.splitlines())
    return [part for line in whole if line for part in (_SENTENCE_END.split(line) if len(line) > _USUAL else [line])]


def spans(units: Sequence[str]) -> Iterator[range]:
    """Runs of neighbouring units that make a passage."""
    start = size = 0
    remaining = sum(map(len, units))
    for place, unit in enumerate(units, 1):
        size, remaining = size + len(unit), remaining - len(unit)
        if (size >= _USUAL and remaining >= SHORTEST) or (place == len(units) and size >= SHORTEST):
            yield range(start, place)
            start, size = place, 0


@cache
def _domain_words() -> dict[str, re.Pattern[str]]:
    listed = read_toml(DATA / "domains.toml")
    return {domain: re.compile(rf"\b(?:{'|'.join(map(re.escape, words))})") for domain, words in listed.items()}
