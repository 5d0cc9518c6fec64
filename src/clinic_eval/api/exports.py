"""Runs as files for other programs."""

import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, Literal, TextIO, get_args

from clinic_eval.analysis.pairing import unlike
from clinic_eval.analysis.summary import score
from clinic_eval.core.errors import ClinicError, unknown
from clinic_eval.core.jsonlines import json_line
from clinic_eval.report import paper_tables
from clinic_eval.report.charts import write_charts
from clinic_eval.report.files import replacing
from clinic_eval.report.rows import row
from clinic_eval.report.sheets import write_csv, write_xlsx
from clinic_eval.runs.bundle import open_runs, write_bundle
from clinic_eval.runs.folder import STORE_NAME
from clinic_eval.runs.stored import StoredRun

Format = Literal["jsonl", "csv", "xlsx", "markdown", "latex", "svg", "bundle"]
_TEXT_FORMATS = ("jsonl", "markdown", "latex")


def export(runs: Sequence[Path | str], out: Path | str | TextIO, *, format: Format) -> None:
    """Rows (jsonl, csv, xlsx), the paper's tables (markdown, latex), a folder of charts (svg), or a bundle."""
    if format not in get_args(Format):
        raise unknown("format", format, get_args(Format))
    with open_runs(runs) as stored:
        if isinstance(out, Path | str):
            _write(stored, Path(out), format)
        elif format in _TEXT_FORMATS:
            out.writelines(_text(stored, format))
        else:
            raise ClinicError(f"The {format} format needs a {'folder' if format == 'svg' else 'file'}. Add --out PATH.")


def _write(runs: Mapping[str, StoredRun], path: Path, format: Format) -> None:
    if path.name == STORE_NAME:
        raise ClinicError(f"{STORE_NAME} is where a run keeps its replies. Choose another --out.")
    if format in ("csv", "xlsx"):
        (write_csv if format == "csv" else write_xlsx)(path, _rows(runs))
    elif format == "svg":
        for name, run in runs.items():
            write_charts(score(run), path / re.sub(r"[^\w-]+", "-", name) if len(runs) > 1 else path)
    else:
        with replacing(path) as draft:
            if format == "bundle":
                write_bundle(runs, draft)
            else:
                with draft.open("w", encoding="utf-8", errors="replace", newline="\n") as file:
                    file.writelines(_text(runs, format))


def _rows(runs: Mapping[str, StoredRun]) -> Iterator[dict[str, Any]]:
    for name, run in runs.items():
        for outcome in run.outcomes():
            yield ({"run": name} if len(runs) > 1 else {}) | row(outcome, run.languages[outcome.item.language])


def _text(runs: Mapping[str, StoredRun], format: Format) -> Iterator[str]:
    if format == "jsonl":
        yield from (f"{json_line(each)}\n" for each in _rows(runs))
    else:
        write = paper_tables.as_markdown if format == "markdown" else paper_tables.as_latex
        yield write(
            {name: score(run) for name, run in runs.items()}, unlike({name: run.record for name, run in runs.items()})
        )
