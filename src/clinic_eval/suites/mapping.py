"""A TOML file that says how to read a table of any other shape. docs/your-data.md describes it."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict

from clinic_eval.core.errors import ClinicError, unknown
from clinic_eval.core.files import read_toml, validated
from clinic_eval.core.items import LETTERS
from clinic_eval.suites.tables import Layout, Record, column_key, read_records


class Mapping(BaseModel):
    model_config = ConfigDict(extra="forbid")

    format: Literal[1] = 1
    file: str
    header: bool = True
    encoding: str = ""
    sheet: str = ""
    answers_count_from: Literal[0, 1] | None = None
    skip_faulty_rows: bool = False
    columns: dict[str, str | int | list[str | int]] = {}
    set: dict[str, Any] = {}

    def records(self, path: Path, usual: Layout, faults: list[str]) -> Iterator[Record]:
        for field in (*self.columns, *self.set):
            if not usual.knows(column_key(field)):
                raise ClinicError(f"The mapping names {field!r}, which is no field of an item. See docs/formats.md.")
        sources = {
            field: [column_key(str(each)) for each in (given if isinstance(given, list) else [given])]
            for field, given in self.columns.items()
        }
        mapped = {key for keys in sources.values() for key in keys}
        layout = Layout(
            lambda key: key in mapped or usual.knows(key),
            "the mapping's columns",
            self.header,
            self.encoding,
            self.sheet,
        )
        for number, (where, record) in enumerate(read_records(path, layout, faults)):
            if not number and (absent := sorted(mapped - set(record))):
                raise unknown(f"column in {path}:", absent[0], record)
            fields = {key: cell for key, cell in record.items() if key not in mapped}
            for field, keys in sources.items():
                cells = [record.get(key) for key in keys]
                listed = isinstance(self.columns[field], list)
                while listed and cells and cells[-1] in (None, ""):
                    cells.pop()
                fields[column_key(field)] = cells if listed else cells[0]
            if self.answers_count_from is not None and str(fields.get("answer")).isdecimal():
                place = int(fields["answer"]) - self.answers_count_from
                fields["answer"] = LETTERS[place] if 0 <= place < len(LETTERS) else fields["answer"]
            yield where, fields | {column_key(field): value for field, value in self.set.items()}


def read_mapping(path: Path) -> Mapping:
    return validated(Mapping, read_toml(path), path, "docs/your-data.md describes a mapping.")
