"""`clinic compare`."""

from pathlib import Path
from typing import Annotated

import typer

from clinic_eval.cli.options import RunFolders, option, pairs


def compare(
    runs: RunFolders,
    out: Annotated[Path | None, option("DIR", "Gets comparison.html, comparison.json and flips.csv.")] = None,
    classes: Annotated[
        list[str] | None,
        typer.Option("--class", metavar="RUN=CLASS", help="A run's class and size, as 'ours=medical 8B'. Repeatable."),
    ] = None,
) -> None:
    """Rank runs on their common items, with ties shown as ties."""
    from clinic_eval import api
    from clinic_eval.report.leaderboard import show_comparison
    from clinic_eval.report.terminal import show

    show_comparison(api.compare(runs, out=out, classes=pairs(classes, "--class ours=medical")))
    if out:
        show(f"Report: {out / 'comparison.html'}")
