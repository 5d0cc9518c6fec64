"""How alike two texts are."""

from functools import cache, lru_cache
from typing import TYPE_CHECKING, Protocol

from clinic_eval.core.languages import Language
from clinic_eval.core.text import fold

if TYPE_CHECKING:
    from sacrebleu.metrics.chrf import CHRF


class Similarity(Protocol):
    name: str
    alike: float
    """From here up, two replies count as saying the same."""

    def between(self, text: str, reference: str, language: Language) -> float | None:
        """From 0 to 1, or None in a language that this instrument cannot read."""


class SurfaceSimilarity:
    """chrF: shared runs of characters. It sees wording, not meaning."""

    name = "chrF (surface similarity)"
    alike = 0.3

    def between(self, text: str, reference: str, language: Language) -> float:
        return chrf(text, reference, language.gram_size)


@lru_cache(maxsize=64)
def chrf(text: str, reference: str, gram_size: int) -> float:
    return min(1.0, _metric(gram_size).sentence_score(fold(text), [fold(reference)]).score / 100)


@cache
def _metric(gram_size: int) -> "CHRF":
    from sacrebleu.metrics.chrf import CHRF

    return CHRF(char_order=gram_size)
