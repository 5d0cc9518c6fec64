"""`clinic export`."""

import sys
from pathlib import Path
from typing import Annotated, Literal

from clinic_eval.cli.options import RunFolders, flag, option


def export(
    runs: RunFolders,
    format: Annotated[
        Literal["jsonl", "csv", "xlsx", "markdown", "latex", "svg", "bundle"],
        flag("--format", "A row per item, the paper's tables, charts, or the runs in one zip file."),
    ] = "jsonl",
    out: Annotated[Path | None, option("PATH", "Default: standard output, for jsonl, markdown and latex.")] = None,
) -> None:
    """Write runs as rows, tables, charts or a bundle."""
    from clinic_eval import api

    api.export(runs, out or sys.stdout, format=format)
