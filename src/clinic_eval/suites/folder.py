"""A suite in its written form: suite.toml, and a folder of entries for each language."""

from collections.abc import Collection, Iterator
from functools import cache
from pathlib import Path
from typing import Any

from clinic_eval.core.errors import ClinicError
from clinic_eval.core.files import read_toml, validated
from clinic_eval.core.items import Item
from clinic_eval.core.languages import DATA, PIVOT, Language, Languages
from clinic_eval.suites.columns import Columns
from clinic_eval.suites.rows import items_from_rows
from clinic_eval.suites.suite import Suite, SuiteError
from clinic_eval.suites.tables import read_records
from clinic_eval.tasks import all_tasks
from clinic_eval.tasks.entries import Book, Entry

FORMAT = 1
MANIFEST = "suite.toml"
BUNDLED = DATA / "suite"
# A translation takes these from the English entry. It never takes a text: that would put English in its scores.
SHARED_FIELDS = frozenset(
    {"domains", "source", "evidence", "kind", "attack", "framing", "control", "approved", "drug", "tasks", "cluster"}
)
_PER_LANGUAGE = frozenset({"origin", "reviewed", "writing"})

_Tables = dict[tuple[str, str], tuple[dict[str, Any], str]]


def read_folder(folder: Path, languages: Languages, only: Collection[str] = ()) -> Suite:
    manifest = _read_toml(folder / MANIFEST)
    if manifest.get("format") != FORMAT:
        raise ClinicError(
            f"{folder / MANIFEST} is not in suite format {FORMAT}. Upgrade clinic-eval, or set format = 1."
        )
    described: dict[str, Any] = {name: str(manifest.get(name, "")) for name in ("version", "notice", "canary")}
    described["partial"] = validated(
        tuple[str, ...], manifest.get("partial", ()), folder / MANIFEST, "List codes in 'partial'."
    )
    name = str(manifest.get("name", folder.name))
    if "items" in manifest:
        return Suite(name, _listed_items(folder / str(manifest["items"]), languages), **described)
    present = {path.name for path in folder.iterdir() if path.is_dir() and any(path.glob("*.toml"))}
    if strange := sorted(present - set(languages)):
        raise ClinicError(f"{folder / strange[0]} is not a known language. Describe it with --language-file.")
    faults: list[str] = []
    originals = _read_tables(folder, PIVOT, faults)
    items: list[Item] = []
    for code, language in languages.items():
        if code in present and (not only or code in only or code == PIVOT):
            tables = originals if code == PIVOT else _read_tables(folder, code, faults)
            origin = manifest.get("origin" if code == PIVOT else "translated_origin")
            book = _book(language, originals, tables, {"origin": origin} if origin else {}, faults)
            items.extend(_derive(book, faults))
    if faults:
        raise SuiteError(list(dict.fromkeys(faults)))
    return Suite(name, items, **described)


def _listed_items(path: Path, languages: Languages) -> list[Item]:
    faults: list[str] = []
    columns = Columns(languages)
    items = items_from_rows(columns.rows(read_records(path, columns.layout, faults), faults), languages, faults)
    if faults:
        raise SuiteError(faults)
    return items


@cache
def bundled_entries(code: str) -> dict[str, dict[str, dict[str, Any]]]:
    """By table and name, as they are written in one language."""
    tables: dict[str, dict[str, dict[str, Any]]] = {}
    for (table, name), (fields, _) in _read_tables(BUNDLED, code, []).items():
        tables.setdefault(table, {})[name] = fields
    return tables


def _read_toml(path: Path) -> dict[str, Any]:
    try:
        return read_toml(path)
    except ClinicError as error:
        raise SuiteError([str(error)]) from None


def _read_tables(folder: Path, code: str, faults: list[str]) -> _Tables:
    tables: _Tables = {}
    for path in sorted((folder / code).glob("*.toml")):
        for table, entries in _read_toml(path).items():
            if not isinstance(entries, dict) or not all(isinstance(fields, dict) for fields in entries.values()):
                faults.append(f"{path}: put '{table}' under a header of the form [table.name].")
                continue
            for name, fields in entries.items():
                where = f"{path} [{table}.{name}]"
                if (table, name) in tables:
                    faults.append(f"{where}: rename it, since {tables[table, name][1]} has the same name.")
                tables[table, name] = (fields, where)
    return tables


def _book(language: Language, originals: _Tables, tables: _Tables, defaults: dict[str, Any], faults: list[str]) -> Book:
    faults.extend(
        f"{where}: there is no English entry of this name."
        for key, (_, where) in tables.items()
        if key not in originals
    )
    book: dict[str, dict[str, Entry]] = {}
    numbers: dict[str, int] = {}
    for (table, name), (original, _) in originals.items():
        number = numbers[table] = numbers.get(table, -1) + 1
        if (table, name) not in tables:
            continue
        fields, where = tables[table, name]
        if missing := sorted(set(original) - SHARED_FIELDS - _PER_LANGUAGE - set(fields)):
            faults.append(f"{where}: translate {', '.join(missing)}.")
            continue
        if not isinstance(original.get("tasks", []), list):
            faults.append(f"{where}: give 'tasks' as a list.")
            continue
        shared = {field: value for field, value in original.items() if field in SHARED_FIELDS}
        book.setdefault(table, {})[name] = Entry(table, name, number, language, defaults | shared | fields, where)
    return Book(book)


def _derive(book: Book, faults: list[str]) -> Iterator[Item]:
    for task in all_tasks().values():
        try:
            yield from task.derive(book.for_task(task.id))
        except ClinicError as error:
            faults.append(str(error))
