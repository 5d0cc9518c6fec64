"""Agreement beyond chance."""

from collections import Counter
from collections.abc import Hashable, Sequence
from itertools import permutations

import numpy as np

from clinic_eval.analysis.estimates import Interval, clustered_mean


def cohen_kappa(pairs: Sequence[tuple[Hashable, Hashable]], clusters: Sequence[Hashable] = ()) -> Interval | None:
    """None when both give one and the same label throughout. The interval is that of the raw agreement, rescaled."""
    agreed = clustered_mean([first == second for first, second in pairs], clusters or range(len(pairs)))
    firsts, seconds = Counter(first for first, _ in pairs), Counter(second for _, second in pairs)
    if not agreed or len(firsts | seconds) == 1:
        return None
    chance = sum(count * seconds[label] for label, count in firsts.items()) / len(pairs) ** 2
    raw = agreed.interval()
    return Interval(*(max(-1.0, (each - chance) / (1 - chance)) for each in (raw.value, raw.low, raw.high)))


def weighted_kappa(pairs: Sequence[tuple[int, int]]) -> float | None:
    """Cohen's, with quadratic weights."""
    if not pairs:
        return None
    first, second = np.array(pairs, dtype=float).T
    by_chance = first.var() + second.var() + (first.mean() - second.mean()) ** 2
    return float(1 - ((first - second) ** 2).mean() / by_chance) if by_chance else None


def krippendorff_alpha(units: Sequence[Sequence[int]]) -> float | None:
    """On an interval scale. A unit is one item's ratings, from any number of raters."""
    rated = [unit for unit in units if len(unit) > 1]
    values = np.array([value for unit in rated for value in unit], dtype=float)
    if not len(values) or not values.var():
        return None
    within = sum(sum((a - b) ** 2 for a, b in permutations(unit, 2)) / (len(unit) - 1) for unit in rated)
    return float(1 - within / len(values) / (2 * values.var(ddof=1)))
