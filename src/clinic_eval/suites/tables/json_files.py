"""JSON Lines, a JSON list of objects, or an object that holds one such list."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from clinic_eval.core.errors import ClinicError
from clinic_eval.suites.tables.decoding import open_text
from clinic_eval.suites.tables.grid import Layout, Record, column_key

_DEEPEST = 32
# A number stays as it was written, so that an option 0.50 is not shown as 0.5.
_DECODER = json.JSONDecoder(parse_float=str, parse_constant=lambda _: None)


def read_json(path: Path, layout: Layout, faults: list[str]) -> Iterator[Record]:
    for where, value in _values(path, layout):
        if not isinstance(value, dict):
            cause = value if isinstance(value, Exception) else "it is not an object"
            faults.append(f"{where}: not a JSON object ({cause}). Write one a line, as 'clinic suite export' does.")
        elif _too_deep(value):
            faults.append(f"{where}: it is nested more than {_DEEPEST} deep. Flatten it.")
        else:
            yield where, {column_key(name): each for name, each in value.items()}


def _values(path: Path, layout: Layout) -> Iterator[tuple[str, Any]]:
    with open_text(path, layout.encoding) as file:
        first = next((line for line in file if line.strip()), "").strip()
        file.seek(0)
        by_line = first.startswith("{") and len(first) > 1 and (path.suffix.lower() != ".json" or first.endswith("}"))
        if by_line or not first.startswith(("[", "{")):
            for number, line in enumerate(file, 1):
                if line.strip():
                    value = _parsed(line)
                    held = _held_list(value, layout) if number == 1 else None
                    yield from _entries(path, held) if held else [(f"{path}, line {number}", value)]
            return
        whole = _parsed(file.read())
    if isinstance(whole, Exception):
        raise ClinicError(f"{path} is not valid JSON ({whole}). Mend it, or write one object a line.")
    yield from _entries(path, whole if isinstance(whole, list) else _held_list(whole, layout) or [whole])


def _entries(path: Path, values: list[Any]) -> Iterator[tuple[str, Any]]:
    return ((f"{path}, entry {number}", value) for number, value in enumerate(values, 1))


def _held_list(value: object, layout: Layout) -> list[Any] | None:
    if not isinstance(value, dict):
        return None
    lists = [each for each in value.values() if isinstance(each, list) and each and isinstance(each[0], dict)]
    known = sum(layout.knows(column_key(name)) for name in value)
    return lists[0] if len(lists) == 1 and sum(layout.knows(column_key(name)) for name in lists[0][0]) > known else None


def _parsed(text: str) -> Any:
    try:
        return _DECODER.decode(text)
    except ValueError as error:
        return error
    except RecursionError:
        return ValueError(f"it is nested more than {_DEEPEST} deep")


def _too_deep(value: object, room: int = _DEEPEST) -> bool:
    if not isinstance(value, dict | list):
        return False
    inner = value.values() if isinstance(value, dict) else value
    return not room or any(_too_deep(each, room - 1) for each in inner if not isinstance(each, str))
