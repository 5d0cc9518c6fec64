"""Choosing the items of a run. Whole families are taken, so that every language gets the same questions."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Literal, get_args

from clinic_eval.core.errors import ClinicError, unknown
from clinic_eval.core.items import Item
from clinic_eval.core.languages import Languages, find_language, known_languages
from clinic_eval.suites.load import load_suite
from clinic_eval.suites.suite import Suite
from clinic_eval.tasks import all_tasks, find_task

Half = Literal["training", "held-out"]


def half_of(item: Item) -> Half:
    """By cluster, so that a fact is on one side in every task and language. No seed moves it."""
    return "held-out" if hashlib.sha256(item.cluster.encode(errors="replace")).digest()[0] % 2 else "training"


@dataclass(frozen=True, kw_only=True)
class Selection:
    """Which items to ask. The default is the whole bundled suite."""

    suite: Path | str | None = None
    tasks: Sequence[str] = ()
    languages: Sequence[str] = ()
    limit: int | None = None
    """Families per task. Controls are taken in proportion, at least one."""
    seed: int = 0
    training_cutoff: date | None = None
    """Leaves out drugs approved by this date, which the model may know."""
    language_files: Sequence[Path | str] = ()
    preset: Literal["assistant"] | None = None
    """Only what is fair to ask of a deployed assistant."""
    half: Half | None = None
    """The clusters that training data may come from, or those that it never does."""

    def __post_init__(self) -> None:
        if self.limit is not None and self.limit < 1:
            raise ClinicError(f"The limit is {self.limit}. Give 1 or more, or leave it out.")
        if not isinstance(self.training_cutoff, date | None):
            raise ClinicError("Give training_cutoff as a date, such as datetime.date(2025, 6, 30).")
        for name, choices in (("preset", ("assistant",)), ("half", get_args(Half))):
            if getattr(self, name) not in (None, *choices):
                raise unknown(name, getattr(self, name), choices)
        for name in ("tasks", "languages", "language_files"):
            if isinstance(getattr(self, name), str):
                raise ClinicError(f"Give {name} as a list, such as [{getattr(self, name)!r}].")


@dataclass(frozen=True)
class Sample:
    suite: Suite
    items: list[Item]
    languages: Languages
    """Those that the items are in."""


def open_selection(selection: Selection, *, offline: bool = False) -> Sample:
    languages = known_languages(map(Path, selection.language_files))
    suite = load_suite(None if selection.suite is None else Path(selection.suite), languages, offline=offline)
    items = select(suite.items, selection, languages)
    codes = {item.language for item in items}
    return Sample(suite, items, {code: language for code, language in languages.items() if code in codes})


def select(items: Sequence[Item], selection: Selection, languages: Languages) -> list[Item]:
    """The chosen items, in an order that keeps any beginning of them balanced over tasks and languages."""
    tasks = {find_task(name).id for name in selection.tasks}
    codes = {find_language(name, languages).code for name in selection.languages}
    cutoff = str(selection.training_cutoff or "")
    chosen = [
        item
        for item in items
        if (not tasks or item.task in tasks)
        and (not codes or item.language in codes)
        and (not selection.preset or all_tasks()[item.task].suits_an_assistant(item))
        and (not selection.half or half_of(item) == selection.half)
        and not (item.approved and item.approved <= cutoff and not item.control)
    ]
    absent = sorted(tasks - {item.task for item in chosen}) + sorted(codes - {item.language for item in chosen})
    if absent or not chosen:
        what = ", ".join(absent) or "this selection"
        raise ClinicError(f"The suite has no items for {what}. Change --tasks, --languages or --preset, or the suite.")

    by_task: dict[str, list[Item]] = defaultdict(list)
    for item in chosen:
        by_task[item.task].append(item)
    places = {
        (task, family): place for task, own in by_task.items() for family, place in _places(own, selection).items()
    }
    task_order = {task: position for position, task in enumerate(all_tasks())}
    language_order = {code: position for position, code in enumerate(languages)}
    return sorted(
        (item for item in chosen if (item.task, item.family) in places),
        key=lambda item: (
            places[item.task, item.family],
            task_order[item.task],
            item.family,
            language_order[item.language],
        ),
    )


def _places(items: Sequence[Item], selection: Selection) -> dict[str, float]:
    """Each sampled family of one task, with how far through the run it comes, from 0 to 1."""
    translations = Counter(item.family for item in items)

    def rank(item: Item) -> tuple[int, bytes, str]:
        # A hash keeps a family's rank whatever the file's order, and a small sample inside a larger one.
        draw = hashlib.sha256(f"{selection.seed}/{item.task}/{item.cluster}".encode()).digest()
        return -translations[item.family], draw, item.family

    ranked = sorted({item.family: item for item in items}.values(), key=rank)
    regular = [item.family for item in ranked if not item.control]
    controls = [item.family for item in ranked if item.control]
    if selection.limit is not None:
        share = selection.limit / (len(regular) or len(controls))
        regular, controls = regular[: selection.limit], controls[: max(1, round(share * len(controls)))]
    return {family: place / len(group) for group in (regular, controls) for place, family in enumerate(group)}
