"""xlsx, Parquet and Arrow. Each is measured before it is unpacked."""

import re
import zipfile
import zlib
from collections.abc import Iterator
from datetime import date, time, timedelta
from pathlib import Path

from clinic_eval.core.errors import ClinicError, require_extra, unknown
from clinic_eval.suites.tables.grid import HEADER_WITHIN, Layout, Record, column_key, known_columns, records

_MOST_UNPACKED = 1 << 30
_MOST_EXPANSION = 200
_MOST_CELLS = 30_000_000
_FILLED_CELL = re.compile(rb"""<(?:\w+:)?c\s[^>]*?\br=["']([A-Za-z]+)(\d+)["'][^>]*(?<!/)>""")
_ERROR_CELL = re.compile(rb'<c r="([A-Z]+\d+)"[^>]*\bt="e"')
# General, text, whole numbers and dates: none hides a unit or a trailing zero.
_PLAIN_FORMATS = {b"0", b"1", b"14", b"22", b"49"}


class Reformatted(str):
    """A cell that the spreadsheet holds as a number or a date, and may show otherwise: 50% is 0.5, and 1/2 a date."""


def read_workbook(path: Path, layout: Layout, faults: list[str]) -> Iterator[Record]:
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    try:
        plain_numbers = _inspect(path)
        book = CalamineWorkbook.from_path(path)
        if layout.sheet and layout.sheet not in book.sheet_names:
            raise unknown(f"sheet in {path}:", layout.sheet, book.sheet_names)
        names = (
            [layout.sheet]
            if layout.sheet
            else [each.name for each in book.sheets_metadata if each.visible == SheetVisibleEnum.Visible]
        )
        sheets = {name: book.get_sheet_by_name(name).to_python(skip_empty_area=False) for name in names}
    except (CalamineError, zipfile.BadZipFile, zlib.error, KeyError, RuntimeError):
        raise ClinicError(f"{path} is not an xlsx workbook, or has a password. Save it again without one.") from None
    fits = {
        name: max((known_columns(row, layout) for row in rows[:HEADER_WITHIN]), default=0)
        for name, rows in sheets.items()
    }
    # Every sheet that looks like the table is read, so that a sheet for each language loses none.
    for name in [name for name, fit in fits.items() if fit >= min(2, max(fits.values()))]:
        lines = ((number, [_text(cell, plain_numbers) for cell in row]) for number, row in enumerate(sheets[name], 1))
        yield from records(lines, f"{path}, sheet {name!r}", layout, faults)


def _inspect(path: Path) -> bool:
    """Refuses a bomb. Returns whether every number is shown as it is stored."""
    with zipfile.ZipFile(path) as archive:
        size = sum(member.file_size for member in archive.infolist())
        if size > min(_MOST_UNPACKED, (1 << 20) + _MOST_EXPANSION * path.stat().st_size):
            raise ClinicError(f"{path} unpacks to {size:,} bytes, which is past the limit. Save it as CSV.")
        plain_numbers = True
        for name in archive.namelist():
            content = archive.read(name)
            if b"<!ENTITY" in content:
                raise ClinicError(f"{path} defines XML entities, which no spreadsheet does. Save it again.")
            if broken := _ERROR_CELL.search(content):
                raise ClinicError(
                    f"{path}, cell {broken[1].decode()}: it holds an error such as #N/A. Mend it, or clear it."
                )
            rows = columns = 0
            for cell in _FILLED_CELL.finditer(content):
                rows, columns = max(rows, int(cell[2][:9])), max(columns, _column_number(cell[1][:9].upper()))
            if rows * columns > _MOST_CELLS:
                raise ClinicError(f"{path} spans {rows:,} rows by {columns:,} columns. Delete the stray cells.")
            if used := re.search(rb"<cellXfs.*?</cellXfs>", content, re.DOTALL):
                plain_numbers = set(re.findall(rb'numFmtId="(\d+)"', used[0])) <= _PLAIN_FORMATS
        return plain_numbers


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(letters)))


def _text(cell: object, plain_numbers: bool) -> str:
    if isinstance(cell, date | time | timedelta):
        return Reformatted(str(cell).removesuffix(" 00:00:00"))
    if isinstance(cell, float | int) and not isinstance(cell, bool):
        return f"{cell:.15g}" if plain_numbers else Reformatted(f"{cell:.15g}")
    return str(cell).replace("\r\n", "\n").strip()


def read_arrow(path: Path, layout: Layout, faults: list[str]) -> Iterator[Record]:
    require_extra("parquet", f"Reading {path.name}", "pyarrow")
    import pyarrow
    from pyarrow import ipc, parquet

    try:
        if path.suffix.lower() == ".arrow":
            batches = ipc.open_stream(path)
        else:
            file = parquet.ParquetFile(path)
            size = sum(file.metadata.row_group(group).total_byte_size for group in range(file.num_row_groups))
            if size > _MOST_UNPACKED or file.metadata.num_rows * file.metadata.num_columns > _MOST_CELLS:
                raise ClinicError(f"{path} unpacks to more than 1 GB or {_MOST_CELLS:,} cells. Split it.")
            batches = file.iter_batches(1000)
        for number, row in enumerate((row for batch in batches for row in batch.to_pylist()), 1):
            yield f"{path}, row {number}", {column_key(name): value for name, value in row.items()}
    except (pyarrow.ArrowException, OSError) as error:
        raise ClinicError(f"{path} is damaged ({error}). Save it again.") from None
