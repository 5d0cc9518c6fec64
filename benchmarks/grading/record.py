"""The figures that the package ships, by which reports mark a cell or a gap as indicative."""

from argparse import Namespace
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from statistics import fmean

from pydantic import TypeAdapter

from clinic_eval.core.languages import DATA
from clinic_eval.runs.record import Agreement
from clinic_eval.tasks.refusal import RefusalTask
from grading.public import refusal_trials
from grading.replies import reply_trials
from grading.tally import Trial, kappa

SHIPPED = Path(str(DATA / "agreement.json"))


def write(options: Namespace) -> None:
    """Write the held-out and fresh figures of every language to the package's agreement.json."""
    rows = [*_against_people(options), *_against_models(options)]
    options.out.write_bytes(TypeAdapter(list[Agreement]).dump_json(rows, indent=1) + b"\n")
    print(f"Wrote {len(rows)} rows to {options.out}.")


def _against_people(options: Namespace) -> Iterator[Agreement]:
    for (source, code, labelled_by), trials in sorted(refusal_trials(options).items()):
        if labelled_by == "people" and kappa(trials) is not None:
            yield _row(RefusalTask.grader, code, f"{source}, held-out rows", trials, by_people=True)


def _against_models(options: Namespace) -> Iterator[Agreement]:
    for language in options.languages:
        groups: dict[str, list[Trial]] = defaultdict(list)
        for grader, trial in reply_trials("fresh", language):
            groups[grader].append(trial)
        for grader, trials in sorted(groups.items()):
            yield _row(grader, language.code, "fresh model-labelled replies", trials, by_people=False)


def _row(grader: str, code: str, data: str, trials: list[Trial], *, by_people: bool) -> Agreement:
    found = kappa(trials)
    return Agreement(
        grader=f"rules:{grader}",
        language=code,
        by_people=by_people,
        data=data,
        n=len(trials),
        accuracy=round(fmean(trial.right for trial in trials), 4),
        kappa=None if found is None else round(found, 4),
    )
