"""Opening a suite, whatever its form."""

from collections.abc import Collection, Iterable, Iterator
from functools import cache
from pathlib import Path

from clinic_eval.core.errors import ClinicError
from clinic_eval.core.languages import Languages, bundled_languages
from clinic_eval.suites import hub
from clinic_eval.suites.authors import authors_rows, question_files
from clinic_eval.suites.columns import Columns
from clinic_eval.suites.folder import BUNDLED, MANIFEST, read_folder
from clinic_eval.suites.mapping import read_mapping
from clinic_eval.suites.rows import items_from_rows
from clinic_eval.suites.suite import Suite, SuiteError
from clinic_eval.suites.tables import SUFFIXES, Record, read_records

_NOT_TABLES = ("dataset_info.json", "dataset_infos.json", "dataset_dict.json", "state.json")


def load_suite(path: Path | None, languages: Languages, only: Collection[str] = (), *, offline: bool = False) -> Suite:
    """The suite at `path`, or the bundled one. A reader may skip the languages that are not in `only`."""
    if path is None:
        return read_folder(BUNDLED, languages, only) if only else _bundled()
    if path.name == MANIFEST:
        path = path.parent
    suite = read_folder(path, languages, only) if (path / MANIFEST).is_file() else _tables(path, languages, offline)
    if not suite.items:
        raise ClinicError(f"{path} holds no items. 'clinic suite template' shows what they look like.")
    return suite


@cache
def _bundled() -> Suite:
    return read_folder(BUNDLED, bundled_languages())


def _tables(path: Path, languages: Languages, offline: bool) -> Suite:
    name, columns = path.name, Columns(languages)
    mapping = read_mapping(path) if path.suffix.lower() == ".toml" else None
    if mapping:
        path = Path(mapping.file) if hub.is_on_the_hub(Path(mapping.file)) else path.parent / mapping.file
    if hub.is_on_the_hub(path):
        path = hub.download(path, offline=offline)
    faults: list[str] = []
    records: Iterable[Record]
    if by_the_authors := not mapping and path.is_dir() and bool(question_files(path)):
        records = authors_rows(path, languages, faults)
    else:
        read = mapping.records if mapping else read_records
        records = (record for file in _files(path) for record in read(file, columns.layout, faults))
    items = items_from_rows(columns.rows(records, faults), languages, faults)
    lenient = by_the_authors or (mapping and mapping.skip_faulty_rows)
    if faults and not (lenient and items):
        raise SuiteError(faults)
    notice = f"{len(faults):,} rows of {name} cannot be graded and are left out; 'clinic suite check' lists them."
    unread = f"These columns of {name} were not read: {', '.join(list(columns.unread)[:20])}."
    return Suite(
        name, items, notice=" ".join([notice] * bool(faults) + [unread] * bool(columns.unread)), skipped=faults
    )


def _files(path: Path) -> Iterator[Path]:
    if path.is_file():
        yield path
    elif path.is_dir():
        for file in sorted(path.rglob("*")):
            hidden = any(part.startswith((".", "~$")) for part in file.relative_to(path).parts)
            if file.suffix.lower() in set(SUFFIXES) - {".txt"} and file.name not in _NOT_TABLES and not hidden:
                yield file
    else:
        raise ClinicError(f"There is no suite at {path}. Give a table, a folder of them, or a mapping.")
