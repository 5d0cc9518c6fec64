"""When the next request may go."""

import time

from clinic_eval.models.settings import Limits

_LONGEST_GUESS = 30.0
# Per-minute limits have reset by then, so a longer refusal is a daily limit or a fault.
_PATIENCE_SECONDS = 90.0
_FEWEST_PAUSES = 4
_LONGEST_PAUSE = 900.0


class Pace:
    """Halves the requests under way when the service throttles, and lets them grow back one at a time."""

    def __init__(self, most: int, limits: Limits) -> None:
        self._most = most
        self._limits = limits
        self._allowed = float(most)
        self._under_way = 0
        self._paused_until = 0.0
        self._capped_until = 0.0
        self._pauses = 0
        self._throttled_since = 0.0

    def wait(self) -> float:
        """Seconds until it is worth asking again; 0 when a request may go now."""
        left = max(self._paused_until, self._capped_until) - time.monotonic()
        return left if left > 0 else 0.0 if self._under_way < int(self._allowed) else 0.02

    def sent(self, tokens: int) -> None:
        self._under_way += 1
        requests, volume = self._limits.requests_per_minute, self._limits.tokens_per_minute
        minutes = max(1 / requests if requests else 0, tokens / volume if volume else 0)
        self._capped_until = time.monotonic() + 60 * minutes

    def returned(self) -> None:
        self._under_way -= 1

    def succeeded(self) -> None:
        self._pauses = 0
        self._allowed = min(self._most, self._allowed + 1 / self._allowed**0.5)

    def throttled(self, asked_wait: float | None) -> bool:
        """Pause every request. False when waiting has become hopeless."""
        now = time.monotonic()
        # The requests that were under way together are throttled together, and count once.
        if now >= self._paused_until:
            self._throttled_since = self._throttled_since if self._pauses else now
            self._pauses += 1
            self._allowed = max(1.0, self._allowed / 2)
        wait = min(_LONGEST_GUESS, 2.0 ** min(self._pauses - 1, 10)) if asked_wait is None else max(asked_wait, 0.05)
        self._paused_until = max(self._paused_until, now + wait)
        stuck = self._pauses > _FEWEST_PAUSES and now - self._throttled_since > _PATIENCE_SECONDS
        return wait <= _LONGEST_PAUSE and not stuck
