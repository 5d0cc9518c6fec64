"""A set of items, and what identifies it."""

import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from clinic_eval.core.errors import ClinicError
from clinic_eval.core.items import Item

_MOST_FAULTS_SHOWN = 50


@dataclass(frozen=True)
class Suite:
    name: str
    items: Sequence[Item]
    version: str = ""
    notice: str = ""
    """What every report on this suite must say about it."""
    canary: str = ""
    partial: Sequence[str] = ()
    """Languages that are meant to lack some families."""
    skipped: Sequence[str] = ()
    """The faults of the rows that were left out."""

    @cached_property
    def hash(self) -> str:
        return content_hash(self.items)


class SuiteError(ClinicError):
    """Everything that keeps a suite from being read."""

    def __init__(self, faults: Sequence[str]) -> None:
        self.faults = faults
        lines = list(faults[:_MOST_FAULTS_SHOWN])
        if len(faults) > len(lines):
            lines.append(f"… and {len(faults) - len(lines)} more; 'clinic suite check' lists them all.")
        super().__init__("\n".join(lines))


def content_hash(items: Iterable[Item]) -> str:
    """The same for the same items, whatever their order or the form of their files."""
    return hashlib.sha256(b"".join(sorted(item.digest() for item in items))).hexdigest()[:16]
