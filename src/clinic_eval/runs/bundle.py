"""Several runs by name, from their folders or from one zip file that holds their stores."""

import json
import shutil
import sqlite3
import tempfile
import zipfile
import zlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from clinic_eval.core.errors import ClinicError
from clinic_eval.runs.folder import STORE_NAME
from clinic_eval.runs.stored import StoredRun, open_run

FORMAT = 1
_MANIFEST = "bundle.json"
_MOST_BYTES = 20 << 30
_MOST_MANIFEST_BYTES = 1 << 20
_MOST_EXPANSION = 300


@contextmanager
def open_runs(paths: Sequence[Path | str]) -> Iterator[dict[str, StoredRun]]:
    """A run is named after its folder, with the folders above it where that is needed to tell two apart."""
    if isinstance(paths, str | Path):
        raise ClinicError(f"Give the runs as a list, such as [{str(paths)!r}].")
    with ExitStack() as stack:
        found: list[tuple[tuple[str, ...], Path]] = []
        for path in map(Path, paths):
            if path.is_file():
                scratch = Path(stack.enter_context(tempfile.TemporaryDirectory()))
                found += [((*path.resolve().parts, name), folder) for name, folder in _unpack(path, scratch)]
            # So that a study's folders can be named with a wildcard.
            elif (path / STORE_NAME).exists() or not (path / "comparison.json").exists():
                found.append((path.resolve().parts, path))
        every = [parts for parts, _ in found]
        if len(set(every)) < len(every) or not every:
            raise ClinicError("Name each run once.")
        yield {_short_name(parts, every): stack.enter_context(open_run(folder)) for parts, folder in found}


def write_bundle(runs: Mapping[str, StoredRun], path: Path) -> None:
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as bundle, tempfile.TemporaryDirectory() as scratch:
        bundle.writestr(_MANIFEST, json.dumps({"format": FORMAT, "runs": list(runs)}))
        for place, run in enumerate(runs.values()):
            copy = Path(scratch) / f"{place}.sqlite"
            with closing(sqlite3.connect(run.folder / STORE_NAME)) as store:
                store.execute("VACUUM INTO ?", (str(copy),))
            bundle.write(copy, f"{place}/{STORE_NAME}")


def _short_name(parts: tuple[str, ...], every: Sequence[tuple[str, ...]]) -> str:
    length = 1
    while sum(other[-length:] == parts[-length:] for other in every) > 1:
        length += 1
    return "/".join(parts[-length:])


def _unpack(path: Path, scratch: Path) -> Iterator[tuple[str, Path]]:
    """No name in the file decides where anything is written."""
    try:
        with zipfile.ZipFile(path) as bundle:
            size = sum(member.file_size for member in bundle.infolist())
            most = min(_MOST_BYTES, _MOST_EXPANSION * path.stat().st_size)
            if size > most or bundle.getinfo(_MANIFEST).file_size > _MOST_MANIFEST_BYTES:
                raise ClinicError(f"{path} unpacks to {size:,} bytes, more than a bundle can. Ask for the run folders.")
            manifest = json.loads(bundle.read(_MANIFEST))
            if manifest["format"] > FORMAT:
                raise ClinicError(f"{path} was written by a later clinic-eval. Upgrade to open it.")
            for place, name in enumerate(manifest["runs"]):
                folder = scratch / str(place)
                folder.mkdir()
                with bundle.open(f"{place}/{STORE_NAME}") as packed, (folder / STORE_NAME).open("wb") as store:
                    shutil.copyfileobj(packed, store)
                yield str(name), folder
    except (zipfile.BadZipFile, zlib.error, OSError, LookupError, TypeError, ValueError, RuntimeError):
        raise ClinicError(
            f"{path} is not a bundle. Name a run's folder, or a file from 'clinic export --format bundle'."
        ) from None
