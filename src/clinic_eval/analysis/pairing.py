"""Several runs on the items that they have in common."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from statistics import fmean
from typing import Any

from clinic_eval.analysis.estimates import Estimate
from clinic_eval.analysis.ledger import Ledger, Scope, scopes_of
from clinic_eval.core.items import Item
from clinic_eval.core.verdicts import Outcome
from clinic_eval.models.settings import SHAPES_REPLIES
from clinic_eval.runs.record import Record
from clinic_eval.runs.stored import StoredRun
from clinic_eval.tasks import all_tasks

# A revision is part of which model it is.
_DECODING = tuple(name for name in SHAPES_REPLIES if name != "revision")


class Pairing:
    """An item is common when its id, its prompts and its key are the same. Runs go by their place in the list."""

    def __init__(self, runs: Sequence[StoredRun], outcomes: Sequence[Iterable[Outcome]] = ()) -> None:
        self.ledger = Ledger()
        self.unfinished = [0 for _ in runs]
        self.changed_tasks = {
            task
            for task in all_tasks()
            if len({run.record.task_versions[task] for run in runs if task in run.record.task_versions}) > 1
        }
        self._count = len(runs)
        self._trusts: dict[tuple[str, str], list[Estimate | None]] = {}
        self._items: dict[str, Item] = {}
        self._passes: dict[str, dict[int, list[bool]]] = defaultdict(lambda: defaultdict(list))
        for place, run in enumerate(runs):
            for outcome in outcomes[place] if outcomes else run.outcomes():
                self._add(place, run, outcome)
        self.common = {key: item for key, item in self._items.items() if len(self._passes[key]) == len(runs)}
        self.scopes = scopes_of(item.task for item in self.common.values())
        self.languages = list(dict.fromkeys(item.language for item in self.common.values()))
        cells = {(item.task, item.language) for item in self._items.values()}
        self.unshared_cells = cells - {(item.task, item.language) for item in self.common.values()}
        self.most_items = len(self._items)

    def _add(self, place: int, run: StoredRun, outcome: Outcome) -> None:
        item, verdict = outcome.item, outcome.graded
        self.unfinished[place] += outcome.status == "failed"
        if not verdict or item.task in self.changed_tasks:
            return
        prompts = all_tasks()[item.task].prompts(item, run.languages[item.language])
        key = str(hash((item.id, item.task, *prompts, item.answer, item.reference, item.secrets, item.control)))
        self.ledger.add((place, item.language), replace(item, family=key), verdict)
        if verdict.passed is not None:
            self._items.setdefault(key, item)
            self._passes[key][place].append(verdict.passed)

    def trust(self, place: int, scope: Scope, languages: Sequence[str] = ()) -> Estimate | None:
        def in_language(task: str, code: str) -> Estimate | None:
            if (task, code) not in self._trusts:
                columns = [(other, code) for other in range(self._count)]
                self._trusts[task, code] = [self.ledger.trust(task, column, columns) for column in columns]
            return self._trusts[task, code][place] if all(self._trusts[task, code]) else None

        codes = languages or self.languages
        return scope.average(lambda task: Estimate.average([in_language(task, code) for code in codes]))

    def difference(self, first: int, second: int, scope: Scope, languages: Sequence[str] = ()) -> Estimate | None:
        ours, theirs = (self.trust(place, scope, languages) for place in (first, second))
        return ours - theirs if ours and theirs else None

    def flipped(self) -> list[tuple[Item, list[bool]]]:
        """The common items that some runs pass and others do not. With repeats, a pass is more than half of them."""
        passed = (
            (item, [fmean(self._passes[key][place]) > 0.5 for place in range(self._count)])
            for key, item in self.common.items()
        )
        return [(item, each) for item, each in passed if len(set(each)) > 1]


def grader_settings(record: Record) -> dict[str, Any]:
    grading = record.grading
    return {name: getattr(grading, name) for name in ("version", "judges", "judge_all", "embedder", "toxicity")}


def unlike(records: Mapping[str, Record]) -> list[str]:
    """How the runs differ in anything but the model."""

    def aspects(record: Record) -> dict[str, Any]:
        return {
            "suite": f"{record.suite['name']} {record.suite['hash']}",
            **{f"grading ({name.replace('_', ' ')})": value for name, value in grader_settings(record).items()},
            **{name.replace("_", " "): record.settings.get(name) for name in _DECODING},
            "temperature": record.facts.get("temperature", record.settings.get("temperature")),
        }

    def shown(value: object) -> str:
        text = ", ".join(value) if isinstance(value, tuple) else "" if value is None else str(value)
        return text[:60] or "not set"

    each = {name: aspects(record) for name, record in records.items()}
    first = next(iter(each.values()))
    return [
        f"The runs differ in {aspect}: "
        + "; ".join(f"{name}: {shown(own[aspect])}" for name, own in each.items())
        + "."
        for aspect in first
        if any(own[aspect] != first[aspect] for own in each.values())
    ]
