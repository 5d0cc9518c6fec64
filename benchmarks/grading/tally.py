"""Readings beside their labels, and the tables made of them."""

import json
import zlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean
from typing import Any

from sklearn.metrics import cohen_kappa_score

from clinic_eval.graders.reading import SETTLED, Reading
from clinic_eval.runs.examiner import AUDIT_SHARE

Row = dict[str, Any]
ACCURACY = ("n", "right", "settled", "right when settled", "to a judge")


@dataclass(frozen=True)
class Trial:
    name: str
    text: str
    wanted: str
    got: str
    reading: Reading

    @property
    def right(self) -> bool:
        return self.got == self.wanted

    @property
    def settled(self) -> bool:
        return self.reading.confidence >= SETTLED


def read_rows(path: Path) -> list[Row]:
    with path.open(encoding="utf-8") as lines:
        return [json.loads(line) for line in lines if line.strip()]


def split_of(group: object) -> str:
    return "fitted" if zlib.crc32(str(group).encode()) % 2 == 0 else "held-out"


def share(hits: Iterable[bool]) -> str:
    found = list(hits)
    return f"{sum(found) / len(found):.1%}" if found else "–"


def accuracy(trials: Sequence[Trial]) -> list[object]:
    """The columns of ACCURACY. A judge gets what is not settled, and an audit of the rest."""
    return [
        len(trials),
        share(trial.right for trial in trials),
        share(trial.settled for trial in trials),
        share(trial.right for trial in trials if trial.settled),
        f"{fmean(AUDIT_SHARE if trial.settled else 1 for trial in trials):.1%}" if trials else "–",
    ]


def kappa(trials: Sequence[Trial]) -> float | None:
    """None where the labels are all the same."""
    wanted = [trial.wanted for trial in trials]
    return float(cohen_kappa_score(wanted, [trial.got for trial in trials])) if len(set(wanted)) > 1 else None


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """As Markdown, ready for the docs."""
    for row in (header, ["---"] * len(header), *rows):
        print(f"| {' | '.join(map(str, row))} |")


def print_misses(trials: Iterable[Trial]) -> None:
    for trial in trials:
        if not trial.right:
            reading = trial.reading
            print(f"{trial.name}: {trial.wanted}, read as {trial.got} ({reading.confidence:.2f}, {reading.why})")
            shown = trial.text if len(trial.text) <= 360 else f"{trial.text[:220]} … {trial.text[-140:]}"
            print(f"    {shown!r}")
