"""Making a run, and reading one."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from clinic_eval.analysis.forecast import Forecast, forecast
from clinic_eval.analysis.scores import Scores
from clinic_eval.analysis.summary import Subset, score_tally, within, without_texts
from clinic_eval.analysis.tally import Tally
from clinic_eval.api.waiting import Work, finished
from clinic_eval.core.errors import ClinicError
from clinic_eval.models.settings import Limits, ModelLike, as_model
from clinic_eval.report.files import write_json, write_text
from clinic_eval.report.packed_items import PackedItems
from clinic_eval.report.page import report_page
from clinic_eval.report.rows import row
from clinic_eval.runs.conduct import Plan, conduct, regrade
from clinic_eval.runs.folder import STORE_NAME
from clinic_eval.runs.grading import Grading
from clinic_eval.runs.stored import open_run
from clinic_eval.suites.sample import Selection


def run(
    model: ModelLike,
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
    plan, folder = Plan(as_model(model), selection, grading, limits, repeats), Path(out)
    return _work_then_report(lambda halt, shown: conduct(plan, folder, halt, shown), folder, progress=progress)


def dry_run(
    model: ModelLike,
    *,
    selection: Selection = Selection(),
    grading: Grading = Grading(),
    limits: Limits = Limits(),
    repeats: int = 1,
) -> Forecast:
    """What `run` would send, to whom, at what cost, and what it could show. Nothing is contacted."""
    return forecast(Plan(as_model(model), selection, grading, limits, repeats))


def grade(
    folder: Path | str, *, grading: Grading = Grading(), limits: Limits = Limits(), progress: bool = True
) -> Scores:
    """Grade a run's stored replies again, and write its report. The model under test is never called."""
    path = Path(folder)
    return _work_then_report(lambda halt, shown: regrade(grading, limits, path, halt, shown), path, progress=progress)


def write_report(
    folder: Path | str, *, subset: Subset = Subset(), out: Path | str | None = None, texts: bool = True
) -> Scores:
    """Write scores.json and report.html, in the run's folder or in `out`. `texts` are the prompts and replies."""
    if out is not None and (Path(out) / STORE_NAME).exists() and Path(out).resolve() != Path(folder).resolve():
        raise ClinicError(f"{out} holds another run, whose report would be overwritten. Choose another --out.")
    with open_run(folder) as stored:
        items = PackedItems(stored.languages)
        outcomes = within(subset, stored.outcomes())
        scores = score_tally(stored, Tally(items.packing(outcomes) if texts else outcomes), subset)
    if not texts:
        scores = without_texts(scores)
    write_json(Path(out or folder) / "scores.json", scores)
    write_text(Path(out or folder) / "report.html", report_page(scores, stored.languages, items if texts else None))
    return scores


def rows(folder: Path | str) -> Iterator[dict[str, Any]]:
    """A record for each item: prompt, reply, verdict and why. `pandas.DataFrame` takes them as they are."""
    with open_run(folder) as stored:
        for outcome in stored.outcomes():
            yield row(outcome, stored.languages[outcome.item.language])


def _work_then_report(work: Work[list[str]], folder: Path, *, progress: bool) -> Scores:
    with finished(work, progress=progress) as stops:
        scores = write_report(folder)
    return replace(scores, warnings=[*(f"Stopped early. {reason}" for reason in stops), *scores.warnings])
