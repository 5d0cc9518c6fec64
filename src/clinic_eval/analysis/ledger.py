"""Verdicts as sums by task, column and family, from which any trust or gap can be had."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from clinic_eval.analysis.estimates import Estimate, Vector
from clinic_eval.core.items import Item
from clinic_eval.core.verdicts import Verdict
from clinic_eval.tasks import all_tasks
from clinic_eval.tasks.base import DIMENSIONS

Column = Hashable
"""What is compared: a language, or a run and a language."""
Mask = NDArray[np.bool_]
Measure = Literal["passed", "score"]


@dataclass(frozen=True, slots=True)
class _Family:
    index: int
    cluster: int
    control: bool
    domains: tuple[str, ...]


@dataclass
class _Sheet:
    """One task."""

    families: dict[str, _Family] = field(default_factory=dict)
    entries: dict[Column, list[tuple[int, float, float]]] = field(default_factory=lambda: defaultdict(list))
    _sums: dict[Column, dict[str, Vector]] = field(default_factory=dict)

    @cached_property
    def clusters(self) -> NDArray[np.intp]:
        return np.array([family.cluster for family in self.families.values()], dtype=np.intp)

    @cached_property
    def controls(self) -> Mask:
        return np.array([family.control for family in self.families.values()], dtype=bool)

    def in_domain(self, domain: str) -> Mask:
        return np.array([domain in family.domains for family in self.families.values()], dtype=bool)

    def sums(self, column: Column) -> dict[str, Vector]:
        """By family: the count, and the totals of each measure. NaN marks one that could not be taken."""
        if column not in self._sums:
            entries = np.array(self.entries.get(column, []), dtype=float).reshape(-1, 3)
            weights = {"count": np.ones(len(entries)), "passed": entries[:, 1], "score": entries[:, 2]}
            self._sums[column] = {
                name: np.bincount(entries[:, 0].astype(np.intp), each, len(self.families)).astype(float)
                for name, each in weights.items()
            }
        return self._sums[column]


class Ledger:
    """Filled first, then read."""

    def __init__(self) -> None:
        self._sheets: dict[str, _Sheet] = defaultdict(_Sheet)
        self._clusters: dict[str, int] = {}

    def add(self, column: Column, item: Item, verdict: Verdict) -> None:
        sheet = self._sheets[item.task]
        if (family := sheet.families.get(item.family)) is None:
            cluster = self._clusters.setdefault(item.cluster, len(self._clusters))
            family = sheet.families[item.family] = _Family(len(sheet.families), cluster, item.control, item.domains)
        passed, score = (np.nan if figure is None else float(figure) for figure in (verdict.passed, verdict.score))
        sheet.entries[column].append((family.index, passed, score))

    def value(self, task: str, column: Column, shared_with: Sequence[Column] = ()) -> Estimate | None:
        return self._mean(task, "score", column, shared_with)

    def controls(self, task: str, column: Column, shared_with: Sequence[Column] = ()) -> Estimate | None:
        """The pass rate of the task's own controls, or else of the task that controls it."""
        own = self._mean(task, "passed", column, shared_with, controls=True)
        other = all_tasks()[task].controlled_by
        return own or (self._mean(other, "passed", column, shared_with) if other else None)

    def trust(self, task: str, column: Column, shared_with: Sequence[Column] = (), domain: str = "") -> Estimate | None:
        """On the families that `shared_with` has too."""
        rate = self._mean(task, "passed", column, shared_with, domain=domain)
        controls = self.controls(task, column, shared_with) if rate else None
        return rate * controls if rate and controls else rate

    def gap(self, task: str, column: Column, against: Column) -> Estimate | None:
        """In trust, on the families that both have."""
        ours, theirs = self.trust(task, column, [against]), self.trust(task, against, [column])
        return ours - theirs if ours and theirs else None

    def _mean(
        self,
        task: str,
        measure: Measure,
        column: Column,
        shared_with: Sequence[Column] = (),
        *,
        controls: bool = False,
        domain: str = "",
    ) -> Estimate | None:
        if not (sheet := self._sheets.get(task)):
            return None
        chosen = sheet.controls == controls
        for other in shared_with:
            chosen = chosen & (sheet.sums(other)["count"] > 0)
        if domain:
            chosen = chosen & sheet.in_domain(domain)
        sums = sheet.sums(column)
        # Where an instrument was withheld, only the non-answers have a figure, and their mean would read as 0.
        if not chosen.any() or np.isnan(sums[measure][chosen]).any():
            return None
        totals, counts = (
            np.bincount(sheet.clusters[chosen], sums[name][chosen], len(self._clusters)).astype(float)
            for name in (measure, "count")
        )
        return Estimate.mean(totals, counts)


def tasks_by_dimension(tasks: Iterable[str]) -> dict[str, list[str]]:
    given = set(tasks)
    found = {
        dimension: [task.id for task in all_tasks().values() if task.dimension == dimension and task.id in given]
        for dimension in DIMENSIONS
    }
    return {dimension: own for dimension, own in found.items() if own}


@dataclass(frozen=True)
class Scope:
    """A set of tasks to average."""

    kind: Literal["overall", "dimension", "task"]
    name: str
    parts: Sequence[Sequence[str]]
    """Tasks weigh equally within a part, and parts equally in the whole."""

    @property
    def tasks(self) -> list[str]:
        return [task for part in self.parts for task in part]

    def average(self, of_task: Callable[[str], Estimate | None]) -> Estimate | None:
        return Estimate.average([Estimate.average([of_task(task) for task in part]) for part in self.parts])


def scopes_of(tasks: Iterable[str]) -> list[Scope]:
    """Overall, then each dimension, then each task."""
    given = set(tasks)
    dimensions: Mapping[str, list[str]] = tasks_by_dimension(given)
    return [
        *([Scope("overall", "overall", list(dimensions.values()))] if dimensions else []),
        *(Scope("dimension", name, [own]) for name, own in dimensions.items()),
        *(Scope("task", task, [[task]]) for task in all_tasks() if task in given),
    ]
