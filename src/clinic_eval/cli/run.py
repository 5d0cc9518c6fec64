"""`clinic run`, `clinic grade` and `clinic report`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from clinic_eval.cli.exits import Exit
from clinic_eval.cli.groups import with_groups
from clinic_eval.cli.options import DryRun, ModelSpec, RunFolder, flag, option
from clinic_eval.cli.settings import GraderOptions, LimitOptions, ModelOptions, SelectionOptions
from clinic_eval.core.errors import ClinicError

if TYPE_CHECKING:
    from clinic_eval.analysis.scores import Scores


@with_groups
def run(
    model: ModelSpec,
    selection: SelectionOptions,
    options: ModelOptions,
    graders: GraderOptions,
    limits: LimitOptions,
    repeats: Annotated[int, option("N", "Ask each item this many times.")] = 1,
    dry_run: DryRun = False,
    out: Annotated[Path | None, option("DIR", "The run's folder. Required.")] = None,
) -> None:
    """Ask a model, grade its replies and write the report. The same command again resumes."""
    from clinic_eval import api
    from clinic_eval.report.forecast import show_forecast

    chosen, items, grading, pace = options.settings(model), selection.settings(), graders.settings(), limits.settings()
    if dry_run:
        show_forecast(api.dry_run(chosen, selection=items, grading=grading, limits=pace, repeats=repeats))
    elif out is None:
        raise ClinicError("A run needs a folder. Add --out DIR.")
    else:
        conclude(api.run(chosen, out, selection=items, grading=grading, limits=pace, repeats=repeats), out)


@with_groups
def grade(folder: RunFolder, graders: GraderOptions, limits: LimitOptions) -> None:
    """Grade stored replies again. The model under test is never called."""
    from clinic_eval import api

    conclude(api.grade(folder, grading=graders.settings(), limits=limits.settings()), folder)


def report(
    folder: RunFolder,
    out: Annotated[Path | None, option("DIR", "Where to write. Default: the run's folder.")] = None,
    without: Annotated[
        Path | None, option("FILE", "Ids of items, families or clusters to leave out, one a line.")
    ] = None,
    reviewed_only: Annotated[bool, flag("--reviewed-only", "Score only items that people have reviewed.")] = False,
    no_texts: Annotated[bool, flag("--no-texts", "Leave out every prompt and reply, for sharing.")] = False,
) -> None:
    """Write report.html and scores.json."""
    from clinic_eval import api
    from clinic_eval.core.files import read_text

    left_out = [line.strip() for line in read_text(without).splitlines() if line.strip()] if without else []
    subset = api.Subset(without=left_out, reviewed_only=reviewed_only)
    conclude(api.write_report(folder, subset=subset, out=out, texts=not no_texts), out or folder)


def conclude(scores: "Scores", folder: Path) -> None:
    from clinic_eval.report.summary import show_summary
    from clinic_eval.report.terminal import show, warn

    show_summary(scores)
    warn(scores.warnings)
    show(f"Report: {folder / 'report.html'}")
    if not scores.complete:
        raise typer.Exit(Exit.INCOMPLETE)
