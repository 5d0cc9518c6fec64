"""Means over clustered items, their products, averages and differences, with intervals. See docs/scoring.md."""

import math
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np
from numpy.typing import NDArray

Vector = NDArray[np.float64]
# A factor of a product that was seen to be 0 might not be, so the other factor's items keep some weight.
_LEAST_FACTOR = 0.3
# Made-up observations that keep a sample without any spread from looking certain, in units of one cluster's square.
_SPREAD_OF_A_RATE = 0.25
_SPREAD_OF_A_DIFFERENCE = 2.0
_LEAST_SWING = 0.25


@dataclass(frozen=True, slots=True)
class Interval:
    value: float
    low: float
    high: float

    def __neg__(self) -> "Interval":
        return Interval(0 - self.value, 0 - self.high, 0 - self.low)


@dataclass(frozen=True, slots=True)
class Estimate:
    """A figure with each cluster's part in it. Figures that share clusters then combine with their covariance."""

    value: float
    influence: Vector
    """How far each cluster pulls the figure. The squares add up to its variance."""
    weight: Vector
    """How far each cluster could pull it."""
    scatter: Vector
    """The square of that, if the cluster's observations went each its own way."""

    @classmethod
    def mean(cls, totals: Vector, counts: Vector) -> "Estimate | None":
        """From each cluster's sum and number of observations."""
        if not (n := counts.sum()):
            return None
        value = totals.sum() / n
        return cls(float(value), (totals - value * counts) / n, counts / n, counts / n**2)

    @classmethod
    def average(cls, parts: Sequence["Estimate | None"]) -> "Estimate | None":
        """Equal weight for each part that exists."""
        if not (known := [part for part in parts if part]):
            return None
        count = len(known)
        influence, weight, scatter = np.sum([(part.influence, part.weight, part.scatter) for part in known], axis=0)
        return cls(
            math.fsum(part.value for part in known) / count, influence / count, weight / count, scatter / count**2
        )

    def __mul__(self, other: "Estimate") -> "Estimate":
        ours, theirs = max(other.value, _LEAST_FACTOR), max(self.value, _LEAST_FACTOR)
        return Estimate(
            self.value * other.value,
            self.influence * other.value + other.influence * self.value,
            self.weight * ours + other.weight * theirs,
            self.scatter * ours**2 + other.scatter * theirs**2,
        )

    def __sub__(self, other: "Estimate") -> "Estimate":
        return Estimate(
            self.value - other.value,
            self.influence - other.influence,
            np.maximum(self.weight, other.weight),
            np.maximum(self.scatter, other.scatter),
        )

    def interval(self, lowest: float = 0.0) -> Interval:
        """95%, for a figure from `lowest` to 1: Agresti–Coull on the effective sample size."""
        span = 1 - lowest
        rate = min(1.0, max(0.0, (self.value - lowest) / span))
        clusters, step = self._sizes()
        spread = _SPREAD_OF_A_RATE * step
        n = (rate * (1 - rate) + spread * clusters) / (float(self.influence @ self.influence) / span**2 + spread)
        z = critical_value()
        centre = (rate * n + z**2 / 2) / (n + z**2)
        half = z * math.sqrt(centre * (1 - centre) / (n + z**2))
        low, high = max(0.0, min(rate, centre - half)), min(1.0, max(rate, centre + half))
        return Interval(self.value, min(self.value, lowest + span * low), max(self.value, lowest + span * high))

    def difference_interval(self, comparisons: int = 1) -> Interval:
        """95% for all the comparisons together: Bonett and Price's interval for pairs, on clusters."""
        clusters, _ = self._sizes()
        centre, half = (
            self.value * clusters / (clusters + self._padding()),
            critical_value(comparisons) * self.padded_error(),
        )
        return Interval(self.value, max(-1.0, min(self.value, centre - half)), min(1.0, max(self.value, centre + half)))

    def padded_error(self) -> float:
        """The standard error of a difference, with made-up clusters that go each way."""
        (clusters, step), padding = self._sizes(), self._padding()
        return math.sqrt(self.influence @ self.influence + padding * step * clusters / (clusters + padding))

    def _padding(self) -> float:
        """Two clusters, or fewer where each is an average of many observations and so seldom swings all the way."""
        return _SPREAD_OF_A_DIFFERENCE * max(_LEAST_SWING, float(self.scatter.sum() / (self.weight @ self.weight)))

    def _sizes(self) -> tuple[float, float]:
        """The effective number of clusters, and the squared weight of a typical one."""
        squares = self.weight**2
        return float(1 / squares.sum()), float(squares @ squares / squares.sum())


def critical_value(comparisons: int = 1) -> float:
    """Bonferroni's correction, which holds however the comparisons depend on each other."""
    return NormalDist().inv_cdf(1 - 0.025 / max(1, comparisons))


def clustered_mean(values: Sequence[float], clusters: Sequence[Hashable]) -> Estimate | None:
    places = {cluster: place for place, cluster in enumerate(dict.fromkeys(clusters))}
    indexes = np.array([places[cluster] for cluster in clusters], dtype=np.intp)
    return Estimate.mean(
        np.bincount(indexes, np.array(values, dtype=float)).astype(float), np.bincount(indexes).astype(float)
    )


def clustered_interval(by_cluster: Sequence[tuple[str, float]]) -> Interval | None:
    """Of the mean of figures, each given with its cluster."""
    mean = clustered_mean([figure for _, figure in by_cluster], [cluster for cluster, _ in by_cluster])
    return mean.interval() if mean else None


def corrected_interval(graded: Estimate, error: Estimate) -> Interval:
    """For a grader's rate less its mean error on a sample. A sample without errors leaves room for some."""
    corrected = graded - error
    value, half = min(1.0, max(0.0, corrected.value)), critical_value() * corrected.padded_error()
    return Interval(value, max(0.0, value - half), min(1.0, value + half))
