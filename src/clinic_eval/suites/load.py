"""Opening a suite, whatever its form."""

import json
from collections.abc import Collection, Iterator
from functools import cache
from pathlib import Path
from typing import Any

from clinic_eval.core.errors import ClinicError
from clinic_eval.core.languages import DATA, Languages, bundled_languages
from clinic_eval.suites.folder import MANIFEST, read_folder
from clinic_eval.suites.rows import items_from_rows
from clinic_eval.suites.suite import Suite

BUNDLED = DATA / "suite"


def load_suite(path: Path | None, languages: Languages, only: Collection[str] = ()) -> Suite:
    """The suite at `path`, or the bundled one. A reader may skip the languages that are not in `only`."""
    if path is None:
        return read_folder(BUNDLED, languages, only) if only else _bundled()
    if (path / MANIFEST).is_file():
        suite = read_folder(path, languages, only)
    elif path.is_file():
        faults: list[str] = []
        suite = Suite(path.name, items_from_rows(_json_lines(path, faults), languages, faults))
    else:
        raise ClinicError(f"There is no suite at {path}. Give a JSON Lines file, or a folder that holds {MANIFEST}.")
    if not suite.items:
        raise ClinicError(f"{path} holds no items. 'clinic suite export' shows what they look like.")
    return suite


@cache
def _bundled() -> Suite:
    return read_folder(BUNDLED, bundled_languages())


def _json_lines(path: Path, faults: list[str]) -> Iterator[tuple[str, dict[str, Any]]]:
    try:
        with path.open(encoding="utf-8-sig") as lines:
            for number, line in enumerate(lines, 1):
                if not line.strip():
                    continue
                where = f"{path}, line {number}"
                try:
                    row = json.loads(line)
                except (ValueError, RecursionError):
                    row = None
                if isinstance(row, dict):
                    yield where, row
                else:
                    faults.append(f"{where}: not a JSON object. Write one item a line, as 'clinic suite export' does.")
    except UnicodeError:
        raise ClinicError(f"{path} is not UTF-8 text. Save it as JSON Lines in UTF-8.") from None
    except OSError as error:
        raise ClinicError(f"Cannot read {path}: {error.strerror}. Check its permissions.") from None
