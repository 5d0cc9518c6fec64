"""Writing a file whole or not at all."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

from clinic_eval.core.errors import ClinicError
from clinic_eval.core.text import encodable

if TYPE_CHECKING:
    from _typeshed import DataclassInstance


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yields a draft that takes the file's place once written. Only its owner can read it: it may hold patient data."""
    draft = path.with_name(f".{path.name}.{os.getpid()}.draft")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        draft.touch(mode=0o600)
        try:
            yield draft
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise ClinicError(
            f"Cannot write {path} ({error.strerror}). Check the path, its permissions and the disk."
        ) from None


def write_text(path: Path, text: str) -> None:
    with replacing(path) as draft:
        draft.write_text(encodable(text), encoding="utf-8", newline="\n")


def write_json(path: Path, value: "DataclassInstance") -> None:
    write_text(path, json.dumps(asdict(value), ensure_ascii=False, indent=1, allow_nan=False) + "\n")
