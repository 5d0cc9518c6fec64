"""Rows as CSV and xlsx that a spreadsheet opens with every script intact and no cell read as a formula."""

import csv
import json
import sys
from collections.abc import Iterable, Mapping
from itertools import chain
from pathlib import Path
from typing import Any

from clinic_eval.core.errors import ClinicError
from clinic_eval.core.jsonlines import json_line
from clinic_eval.core.text import FORMULA, encodable
from clinic_eval.report.files import replacing, write_text

Rows = Iterable[Mapping[str, Any]]
_EXCEL_CELL = 32_767
_EXCEL_ROWS = 1_048_576
_CUT = " […cut here; the JSON Lines export has it all]"


def write_rows(path: Path | None, rows: Rows) -> None:
    """In the form that the file's name asks for, or to standard output. A file is never overwritten."""
    if path is None:
        sys.stdout.writelines(f"{json_line(row)}\n" for row in rows)
        return
    if path.exists():
        raise ClinicError(f"{path} exists already. Delete it, or choose another --out.")
    if path.suffix.lower() == ".jsonl":
        write_text(path, "".join(f"{json_line(row)}\n" for row in rows))
        return
    if not (write := {".csv": write_csv, ".xlsx": write_xlsx}.get(path.suffix.lower())):
        raise ClinicError(f"{path} is of no known kind. End its name with .jsonl, .csv or .xlsx.")
    listed = list(rows)
    blank = dict.fromkeys(name for row in listed for name in row)
    write(path, (blank | dict(row) for row in listed))


def write_csv(path: Path, rows: Rows) -> None:
    # Excel needs the byte-order mark to read UTF-8.
    with replacing(path) as draft, draft.open("w", encoding="utf-8-sig", newline="") as file:
        csv.writer(file).writerows([_defused(cell) for cell in line] for line in _lines(rows))


def write_xlsx(path: Path, rows: Rows) -> None:
    import xlsxwriter

    with (
        replacing(path) as draft,
        xlsxwriter.Workbook(draft, {"constant_memory": True, "tmpdir": draft.parent}) as book,
    ):
        sheet, bold = book.add_worksheet(), book.add_format({"bold": True})
        sheet.freeze_panes(1, 1)
        sheet.set_column(0, 63, 18)
        for number, line in enumerate(_lines(rows)):
            if number == _EXCEL_ROWS:
                raise ClinicError("There are more rows than a worksheet holds. Use csv or jsonl.")
            for column, cell in enumerate(line):
                if isinstance(cell, str) and cell:
                    _write_text(sheet, number, column, cell, None if number else bold)
                elif cell not in (None, ""):
                    sheet.write(number, column, cell)


def _write_text(sheet: Any, row: int, column: int, text: str, style: object) -> None:
    if len(text.encode("utf-16-le")) > 2 * _EXCEL_CELL:
        text = text.encode("utf-16-le")[: 2 * (_EXCEL_CELL - len(_CUT))].decode("utf-16-le", "ignore") + _CUT
    # XlsxWriter would take such a text for its own markup, and write it unescaped.
    if text.startswith("<r>") and text.endswith("</r>"):
        text += " "
    sheet.write_string(row, column, text, style)


def _lines(rows: Rows) -> Iterable[list[Any]]:
    remaining = iter(rows)
    if (first := next(remaining, None)) is not None:
        yield list(first)
        yield from ([_flat(row.get(name)) for name in first] for row in chain([first], remaining))


def _flat(value: object) -> object:
    if isinstance(value, list | dict):
        value = json.dumps(value, ensure_ascii=False) if value else ""
    return encodable(value) if isinstance(value, str) else value


def _defused(cell: object) -> object:
    if not isinstance(cell, str):
        return cell
    cell = cell.replace("\0", "\ufffd")
    return f"'{cell}" if FORMULA.match(cell) else cell
