"""Progress on standard error: a bar in a terminal, and an occasional line in a log."""

import sys
import time
from types import TracebackType

from rich import progress as bars
from rich.console import Console

from clinic_eval.core.text import printable
from clinic_eval.report.terminal import warn
from clinic_eval.runs.watch import Progress

_SECONDS_BETWEEN_LINES = 20


class TerminalProgress(Progress):
    def __init__(self) -> None:
        console = Console(stderr=True)
        self._live = console.is_terminal and not console.is_jupyter
        self._bar = bars.Progress(
            bars.TextColumn("{task.description}", markup=False),
            bars.BarColumn(),
            bars.MofNCompleteColumn(),
            bars.TimeRemainingColumn(),
            bars.TextColumn("left"),
            console=console,
            transient=True,
            redirect_stdout=False,
            speed_estimate_period=300,
            disable=not self._live,
        )
        self._task = self._bar.add_task("Reading the suite", total=None)
        self._last_line = time.monotonic()

    def __enter__(self) -> "TerminalProgress":
        if self._live:
            self._bar.start()
        return self

    def __exit__(self, kind: type | None, error: BaseException | None, trace: TracebackType | None) -> None:
        if self._live:
            self._bar.stop()

    def begin(self, stage: str, total: int | None = None, done: int = 0) -> None:
        self._bar.remove_task(self._task)
        self._task = self._bar.add_task(printable(stage), total=total, completed=done)
        if not self._live and total:
            self._write_line()

    def advance(self, steps: int = 1) -> None:
        self._bar.advance(self._task, steps)
        if not self._live and time.monotonic() - self._last_line > _SECONDS_BETWEEN_LINES:
            self._write_line()

    def warn(self, message: str) -> None:
        warn([message])

    def _write_line(self) -> None:
        (task,) = self._bar.tasks
        left = f", {int(seconds // 60)} min {int(seconds % 60)} s left" if (seconds := task.time_remaining) else ""
        print(f"{task.description}: {task.completed:.0f} of {task.total:.0f}{left}", file=sys.stderr, flush=True)
        self._last_line = time.monotonic()
