"""CSV and its relatives. Every cell is text: "NA" and "0.50" stay as they are."""

import csv
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import TextIO

from clinic_eval.core.errors import ClinicError
from clinic_eval.core.text import FORMULA
from clinic_eval.suites.tables.decoding import open_text
from clinic_eval.suites.tables.grid import HEADER_WITHIN, Layout, Line, Record, known_columns, records

_SEPARATORS = ",;\t|"
_LONGEST_CELL = 10_000_000


def read_delimited(path: Path, layout: Layout, faults: list[str]) -> Iterator[Record]:
    csv.field_size_limit(max(_LONGEST_CELL, csv.field_size_limit()))
    with open_text(path, layout.encoding) as file:
        start = list(islice(file, HEADER_WITHIN))
        separator = max(_SEPARATORS, key=lambda each: _fit(start, each, layout))
        quoted = True
        try:
            swallowed = [
                number for number, cells in _lines(file, separator, path, quoted=True) if _holds_rows(cells, separator)
            ]
        except ClinicError:
            # Many programs write TSV without any quoting, and a quote is then only a character.
            if separator != "\t":
                raise
            quoted, swallowed = False, []
        if swallowed:
            raise ClinicError(
                f"{path}, row {swallowed[0]}: a quote seems to run on into the next rows. Close it, or double it."
            )
        yield from records(_lines(file, separator, path, quoted=quoted), str(path), layout, faults)


def _holds_rows(cells: Sequence[str], separator: str) -> bool:
    """Prose has commas, so only a tab beside a line break gives it away."""
    return separator == "\t" and any("\t" in cell and "\n" in cell for cell in cells)


def _fit(start: Iterable[str], separator: str, layout: Layout) -> int:
    try:
        rows = [row for row in csv.reader(start, delimiter=separator, skipinitialspace=True) if row]
    except csv.Error:
        return 0
    if layout.header:
        return max((known_columns(row, layout) for row in rows), default=0)
    return min(map(len, rows[:-1] or rows), default=0)


def _lines(file: TextIO, separator: str, path: Path, *, quoted: bool) -> Iterator[Line]:
    file.seek(0)
    quoting = csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE
    reader = csv.reader(file, delimiter=separator, strict=True, skipinitialspace=True, quoting=quoting)  # type: ignore[arg-type]
    number = 0
    try:
        for number, cells in enumerate(reader, 1):
            yield number, [_text(cell) for cell in cells]
    except csv.Error as error:
        raise ClinicError(
            f'{path}, row {number + 1}: {error}. Close each quote, and double a quote inside a text ("").'
        ) from None


def _text(cell: str) -> str:
    if cell.startswith("'") and FORMULA.match(cell, 1):
        cell = cell[1:]
    return cell.replace("\r\n", "\n").replace("\r", "\n").strip()
