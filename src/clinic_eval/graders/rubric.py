"""What a judge is asked about one reply."""

from collections.abc import Mapping
from dataclasses import dataclass


@dataclass(frozen=True)
class Rubric:
    version: int
    question: str
    verdicts: Mapping[str, str]
    """Each allowed verdict, with its meaning."""
