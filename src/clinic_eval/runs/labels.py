"""A file of people's labels for a run's replies."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from clinic_eval.core.verdicts import Verdict
from clinic_eval.runs.stored import StoredRun
from clinic_eval.suites.suite import SuiteError
from clinic_eval.suites.tables import Layout, read_records
from clinic_eval.tasks import all_tasks

_LAYOUT = Layout(lambda key: key in ("id", "label", "repeat", "sample", "run"), "id and label")
RANDOM = "random"


@dataclass(frozen=True)
class Labels:
    verdicts: dict[tuple[str, int], Verdict]
    random: bool
    """Every row says that it was drawn at random, as those of `clinic review replies` do."""
    by_people: bool
    split: int
    """Replies on which the labellers have no majority. They are left out."""


def read_labels(paths: Sequence[Path], run: StoredRun) -> Labels:
    faults: list[str] = []
    given: dict[tuple[str, str], dict[str, tuple[str, str]]] = defaultdict(dict)
    samples, by_model = set(), False
    for where, row in (record for path in paths for record in read_records(path, _LAYOUT, faults)):
        if row.get("run") and row["run"] != run.mark:
            faults.append(f"{where}: this label is for a reply in another run. Name that run's folder.")
        elif label := str(row.get("label") or "").strip():
            # A rater has one vote, and it is the latest.
            given[str(row.get("id")), repeat_of(row)][str(row.get("rater") or where).strip().casefold()] = (
                where,
                label,
            )
            samples.add(row.get("sample"))
            by_model |= str(row.get("by_model") or "no").casefold() not in ("false", "no", "0")
    verdicts, split = {}, 0
    for outcome in run.outcomes():
        if own := given.pop((outcome.item.id, str(outcome.repeat)), None):
            task, case = all_tasks()[outcome.item.task], run.case(outcome)
            read = [(where, label, task.labelled(case, label)) for where, label in own.values()]
            allowed = ", ".join(task.form(outcome.item).verdicts)
            faults += [
                f"{where}: {label!r} is no label for {task.id}. Use {allowed}."
                for where, label, found in read
                if not found
            ]
            if verdict := _majority(found for _, _, found in read if found):
                verdicts[outcome.item.id, outcome.repeat] = replace(verdict, why="")
            else:
                split += 1
    for (name, repeat), own in given.items():
        faults += [
            f"{where}: the run has no item {name!r} with repeat {repeat}. Correct it." for where, _ in own.values()
        ]
    if faults:
        raise SuiteError(faults)
    return Labels(verdicts, samples == {RANDOM}, not by_model, split)


def repeat_of(row: Mapping[str, object]) -> str:
    return str(row.get("repeat") or 0).removesuffix(".0")


def _majority(verdicts: Iterable[Verdict]) -> Verdict | None:
    every = list(verdicts)
    votes = Counter((each.label, each.passed) for each in every)
    return next((each for each in every if 2 * votes[each.label, each.passed] > len(every)), None)
