"""Records from the files that people save: JSON Lines, JSON, CSV, TSV, xlsx, Parquet and Arrow."""

from collections.abc import Iterator
from pathlib import Path

from clinic_eval.core.errors import ClinicError
from clinic_eval.suites.tables.delimited import read_delimited
from clinic_eval.suites.tables.grid import Layout, Record, column_key
from clinic_eval.suites.tables.json_files import read_json
from clinic_eval.suites.tables.workbooks import read_arrow, read_workbook

__all__ = ["SUFFIXES", "Layout", "Record", "column_key", "read_records"]

_READERS = {
    **dict.fromkeys((".jsonl", ".ndjson", ".json"), read_json),
    **dict.fromkeys((".csv", ".tsv", ".tab", ".txt"), read_delimited),
    ".xlsx": read_workbook,
    **dict.fromkeys((".parquet", ".arrow"), read_arrow),
}
SUFFIXES = tuple(_READERS)
_MOST_BYTES = 1 << 30


def read_records(path: Path, layout: Layout, faults: list[str]) -> Iterator[Record]:
    """Each record with its place, and its columns under their `column_key`. A row that is unreadable joins `faults`."""
    try:
        if path.stat().st_size > _MOST_BYTES:
            raise ClinicError(f"{path} is larger than 1 GB. Split it into several files.")
        if not (reader := _READERS.get(path.suffix.lower() or ".jsonl")):
            raise ClinicError(f"{path} is of no known kind. Save it as one of {', '.join(SUFFIXES)}.")
        yield from reader(path, layout, faults)
    except OSError as error:
        raise ClinicError(f"Cannot read {path} ({error.strerror}). Check the path and its permissions.") from None
