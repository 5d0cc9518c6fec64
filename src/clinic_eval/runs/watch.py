"""How long work is followed, and how it is stopped."""

import asyncio
import time

_GRACE_SECONDS = 10.0
_GLANCE_SECONDS = 0.1


class Progress:
    """Says nothing. The terminal's subclass draws a bar."""

    def begin(self, stage: str, total: int | None = None, done: int = 0) -> None:
        pass

    def advance(self, steps: int = 1) -> None:
        pass

    def warn(self, message: str) -> None:
        pass


class Halt:
    """Once called, from any thread, no new request is sent. Those under way get a little time: they are paid for."""

    def __init__(self, parent: "Halt | None" = None) -> None:
        self._parent = parent
        self._reason = ""
        self._give_up_at = float("inf")

    def __call__(self, reason: str, grace: float = _GRACE_SECONDS) -> None:
        self._reason = self._reason or reason
        self._give_up_at = min(self._give_up_at, time.monotonic() + grace)

    @property
    def reason(self) -> str:
        return self._reason or (self._parent.reason if self._parent else "")

    @property
    def overdue(self) -> bool:
        return time.monotonic() >= self._give_up_at or bool(self._parent and self._parent.overdue)

    async def sleep(self, seconds: float) -> None:
        """Wakes early when halted."""
        end = time.monotonic() + seconds
        while not self.reason and (left := end - time.monotonic()) > 0:
            await asyncio.sleep(min(left, _GLANCE_SECONDS))
