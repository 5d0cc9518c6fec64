"""A run's folder: private to its owner, and written by one process at a time."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from clinic_eval.core.errors import ClinicError, IncompleteError
from clinic_eval.runs.store import FORMAT, Store

STORE_NAME = "run.sqlite"
_LOCK_NAME = ".lock"
_WRITTEN_BY_A_RUN = ("scores.json", "report.html")


@contextmanager
def reading(folder: Path) -> Iterator[Store]:
    """One steady view of a run, even of one that is going on."""
    path = _existing_store(folder)
    with _explained(path), closing(sqlite3.connect(path, isolation_level=None)) as connection:
        store = _checked(Store(connection), path)
        with store.transaction():
            yield store


@contextmanager
def writing(folder: Path, *, create: bool = False, name: str = STORE_NAME) -> Iterator[Store]:
    path = folder / name if create else _existing_store(folder)
    lock = FileLock(folder / _LOCK_NAME, timeout=0, mode=0o600)
    try:
        if not path.exists():
            _make_room(folder)
        lock.acquire()
        path.touch(mode=0o600)
    except Timeout:
        raise ClinicError(f"Another process is working on {folder}. Wait for it, or choose another --out.") from None
    except OSError as error:
        raise ClinicError(f"Cannot write to {folder} ({error.strerror}). Choose another --out.") from None
    try:
        with _explained(path), closing(sqlite3.connect(path, isolation_level=None)) as connection:
            store = Store(connection)
            if not create or store.format or connection.execute("SELECT * FROM sqlite_master").fetchone():
                _checked(store, path)
            # A commit then survives a killed process without waiting for the disk.
            connection.execute("PRAGMA journal_mode = WAL")
            connection.execute("PRAGMA synchronous = NORMAL")
            yield store
            # At rest a run is one file, which also opens from a read-only place. A reader may prevent this, harmlessly.
            connection.execute("PRAGMA busy_timeout = 0")
            with suppress(sqlite3.OperationalError):
                connection.execute("PRAGMA journal_mode = DELETE")
    finally:
        lock.release()


def _existing_store(folder: Path) -> Path:
    path = folder / STORE_NAME
    if not path.is_file():
        raise ClinicError(f"There is no run in {folder}. Name the folder that was given to 'clinic run --out'.")
    return path


def _make_room(folder: Path) -> None:
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    for name in _WRITTEN_BY_A_RUN:
        if (folder / name).exists():
            raise ClinicError(f"{folder} holds a {name} but no run, and it would be overwritten. Choose another --out.")
    if not any(folder.iterdir()):
        with suppress(PermissionError):
            folder.chmod(0o700)


def _checked(store: Store, path: Path) -> Store:
    if store.format > FORMAT:
        raise ClinicError(f"{path} was written by a later clinic-eval (format {store.format}). Upgrade to open it.")
    if not store.format:
        raise ClinicError(f"{path} holds no run. Name another folder, or start one with 'clinic run'.")
    return store


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except sqlite3.DatabaseError as error:
        code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        if code in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR):
            raise IncompleteError(
                f"Cannot write to {path} ({error}). What was stored is kept: free some space and run the same command."
            ) from None
        if code in (sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_CORRUPT):
            raise ClinicError(
                f"{path} is damaged or is no run ({error}). Restore it, or name another folder."
            ) from None
        if code in (sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_READONLY, sqlite3.SQLITE_BUSY):
            raise ClinicError(f"Cannot use {path} ({error}). Check its permissions and what has it open.") from None
        raise
