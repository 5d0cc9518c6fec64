"""Getting a reply for every request: concurrency, retries, deadlines, and knowing when to stop."""

import asyncio
import random
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace

from clinic_eval.core.replies import Reply, Usage
from clinic_eval.models.base import (
    Backend,
    FatalError,
    RejectedError,
    Request,
    ThrottledError,
    TransientError,
    UnreachableError,
)
from clinic_eval.models.secrets import redactor
from clinic_eval.runs.pace import Pace
from clinic_eval.runs.purse import Purse, greatest_cost, known_price, likely_input_tokens
from clinic_eval.runs.watch import Halt

Keep = Callable[[Request, Reply], None]
_FIRST_BACKOFF = 0.5
_LONGEST_BACKOFF = 30.0
_LONGEST_ERROR = 500
_FAILURES_BEFORE_ANY_REPLY = 100
_FEWEST_FAILURES_IN_A_ROW = 24


class Dispatcher:
    """For one model. Its halt is its own, so that a dead model does not keep the judge from what has arrived."""

    def __init__(self, backend: Backend, purse: Purse, halt: Halt) -> None:
        self.backend = backend
        self.halt = Halt(halt)
        self._purse = purse
        self._price = known_price(backend.model, backend.limits)
        self._redact = redactor(backend.model)
        self._redact_error = redactor(backend.model, in_errors=True)
        self._pace = Pace(backend.parallel, backend.limits)
        self._replies = 0
        self._failures = 0
        self._given_up_in_a_row = 0

    async def send(self, requests: Iterable[Request], keep: Keep) -> None:
        """Hands each reply to `keep` as it arrives. After a halt, some requests have none."""
        batches = self.backend.batches(requests)
        workers = {asyncio.create_task(self._work(batches, keep)) for _ in range(self.backend.parallel)}
        try:
            while workers and not self.halt.overdue:
                done, workers = await asyncio.wait(workers, timeout=0.1, return_when=asyncio.FIRST_EXCEPTION)
                if errors := [error for worker in done if (error := worker.exception())]:
                    raise errors[0]
        finally:
            for worker in workers:
                worker.cancel()
            await asyncio.gather(*workers, return_exceptions=True)

    async def _work(self, batches: Iterator[list[Request]], keep: Keep) -> None:
        while not self.halt.reason and (batch := next(batches, None)):
            for request, reply in zip(batch, await self._persist(batch), strict=False):
                keep(request, reply)
            # A back end that never waits would otherwise keep the loop to itself.
            await asyncio.sleep(0)

    async def _persist(self, batch: Sequence[Request]) -> list[Reply]:
        """Empty when a halt came before the first attempt."""
        failure, retries, replies_before = "", 0, self._replies
        most = greatest_cost(batch, self._price)
        while await self._take_turn(batch, most):
            try:
                return self._noted(await self._attempt(batch, most))
            except ThrottledError as error:
                failure = self.told(error)
                if not self._pace.throttled(error.wait):
                    self.halt(f"{self.backend.model.label} is still rate-limited ({failure}). Try again later.")
            except TransientError as error:
                failure = self.told(error)
                if retries == self.backend.limits.retries:
                    self._give_up(failure, dead=isinstance(error, UnreachableError) and self._replies == replies_before)
                    break
                await self.halt.sleep(min(_LONGEST_BACKOFF, _FIRST_BACKOFF * 2**retries) * random.uniform(0.5, 1))
                retries += 1
            except RejectedError as error:
                return self._noted([Reply.failure(self.told(error))] * len(batch))
            except FatalError as error:
                failure = self.told(error)
                self.halt(f"{self.backend.model.label}: {failure}", grace=3)
        return [Reply.failure(failure)] * len(batch) if failure else []

    async def _take_turn(self, batch: Sequence[Request], most: float) -> bool:
        while not self.halt.reason:
            if wait := self._pace.wait():
                await self.halt.sleep(wait)
            elif self._purse.affords(most):
                self._pace.sent(sum(likely_input_tokens(request) + request.max_tokens for request in batch))
                return True
            elif self._purse.awaits_bills:
                await self.halt.sleep(0.02)
            else:
                self.halt(self._purse.exhausted)
        return False

    async def _attempt(self, batch: Sequence[Request], most: float) -> list[Reply]:
        deadline = self.backend.limits.timeout if self.backend.has_deadline else None
        began, cost = time.monotonic(), 0.0
        self._purse.set_aside(most)
        try:
            async with asyncio.timeout(deadline):
                replies = await self.backend.complete(batch)
            seconds = (time.monotonic() - began) / len(batch)
            replies = [self.accounted(request, reply, seconds) for request, reply in zip(batch, replies, strict=True)]
            cost = sum(reply.usage.cost or 0.0 for reply in replies)
            return replies
        except TimeoutError:
            self._purse.may_be_charged(most)
            raise TransientError(f"No reply came within {deadline:g} s; --timeout allows longer") from None
        finally:
            self._purse.settle(most, cost)
            self._pace.returned()

    def accounted(self, request: Request, reply: Reply, seconds: float | None) -> Reply:
        """The reply as it is stored: with its time and cost, and without any key that was echoed in it."""
        if reply.status == "failed":
            return Reply.failure(self.told(reply.error))
        tokens_in, tokens_out, cost = reply.usage.input_tokens, reply.usage.output_tokens, None
        if self._price:
            uncounted = tokens_in is None or tokens_out is None
            cost = (
                greatest_cost([request], self._price) if uncounted else self._price.of(tokens_in or 0, tokens_out or 0)
            )
        hidden = {
            name: self._redact(text) for name in ("text", "trace", "raw", "error") if (text := getattr(reply, name))
        }
        return replace(reply, usage=Usage(tokens_in, tokens_out, seconds, cost), **hidden)  # type: ignore[arg-type]

    def _noted(self, replies: list[Reply]) -> list[Reply]:
        if any(reply.status != "failed" for reply in replies):
            self._replies += 1
            self._given_up_in_a_row = 0
            self._pace.succeeded()
        else:
            self._failures += 1
            if not self._replies and self._failures >= _FAILURES_BEFORE_ANY_REPLY:
                self.halt(f"The first {self._failures} requests all failed. Mend this: {replies[0].error}")
        return replies

    def _give_up(self, failure: str, *, dead: bool) -> None:
        self._given_up_in_a_row += 1
        if dead:
            self.halt(f"{failure}. Start the server, or check the address.", grace=1)
        elif self._given_up_in_a_row >= max(_FEWEST_FAILURES_IN_A_ROW, 2 * self.backend.parallel):
            self.halt(f"{self._given_up_in_a_row} requests in a row failed ({failure}). Check the service.")

    def told(self, error: object) -> str:
        # Hidden first: cutting might leave half a key, which would no longer be recognised.
        return " ".join(self._redact_error(str(error)).split())[:_LONGEST_ERROR]
