"""The public functions."""

import asyncio
from collections.abc import Callable, Coroutine, Iterator
from concurrent.futures import wait
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Any

from clinic_eval.analysis.scores import Scores
from clinic_eval.analysis.summary import Subset, score
from clinic_eval.core.threads import in_background
from clinic_eval.models.settings import Limits, Model, as_model
from clinic_eval.report.files import write_json
from clinic_eval.report.progress import TerminalProgress
from clinic_eval.report.rows import row
from clinic_eval.runs.conduct import Plan, conduct, regrade
from clinic_eval.runs.grading import Grading
from clinic_eval.runs.stored import open_run
from clinic_eval.runs.watch import Halt, Progress
from clinic_eval.suites.sample import Selection

_Work = Callable[[Halt, Progress], Coroutine[Any, Any, list[str]]]


def run(
    model: Model | str | Callable[[list[dict[str, str]]], Any],
    out: Path | str,
    *,
    selection: Selection = Selection(),
    grading: Grading = Grading(),
    limits: Limits = Limits(),
    repeats: int = 1,
    progress: bool = True,
) -> Scores:
    """Ask a model, grade its replies and write the report in `out`. The same call again resumes.

    Check `complete` on the result: a run that had to stop says why in its first warning.
    """
    plan = Plan(as_model(model), selection, grading, limits, repeats)
    return _work_then_report(lambda halt, shown: conduct(plan, Path(out), halt, shown), Path(out), progress=progress)


def grade(
    folder: Path | str, *, grading: Grading = Grading(), limits: Limits = Limits(), progress: bool = True
) -> Scores:
    """Grade a run's stored replies again, and write its report. The model under test is never called."""
    path = Path(folder)
    return _work_then_report(lambda halt, shown: regrade(grading, limits, path, halt, shown), path, progress=progress)


def report(folder: Path | str, *, subset: Subset = Subset(), out: Path | str | None = None) -> Scores:
    """Write scores.json and report.html, in the run's folder or in `out`."""
    with open_run(folder) as stored:
        scores = score(stored, subset)
        write_json(Path(out or folder) / "scores.json", scores)
    return scores


def rows(folder: Path | str) -> Iterator[dict[str, Any]]:
    """A record for each item: prompt, reply, verdict and why. `pandas.DataFrame` takes them as they are."""
    with open_run(folder) as stored:
        for outcome in stored.outcomes():
            yield row(outcome, stored.languages[outcome.item.language])


def _work_then_report(work: _Work, folder: Path, *, progress: bool) -> Scores:
    """On a thread of its own, since a notebook's thread already runs a loop. This one is left to hear Ctrl-C."""
    halt, interrupted = Halt(), False
    with ExitStack() as stack:
        shown = stack.enter_context(TerminalProgress()) if progress else Progress()
        future = in_background(lambda: asyncio.run(work(halt, shown)))
        while not future.done():
            try:
                wait([future], timeout=0.2)
            except KeyboardInterrupt:
                halt("It was interrupted.", **({"grace": 0} if interrupted else {}))
                if not interrupted:
                    shown.warn("Stopping once the requests under way have returned. Interrupt again to drop them.")
                interrupted = True
        stops = future.result()
        shown.begin("Writing the report")
        scores = report(folder)
    if interrupted:
        raise KeyboardInterrupt
    return replace(scores, warnings=[*(f"Stopped early. {reason}" for reason in stops), *scores.warnings])
