"""Asking through a provider's batch API. A batch is noted in the store before it is sent, so that none goes twice."""

import asyncio
import json
import secrets
import time
from collections.abc import Awaitable, Callable
from dataclasses import asdict, dataclass, field
from typing import TypeVar, cast

from clinic_eval.core.replies import Reply
from clinic_eval.models.base import FatalError, RejectedError, Request, TransientError
from clinic_eval.models.batch_apis import open_batch_api
from clinic_eval.models.chat import Chat
from clinic_eval.models.prices import price_of
from clinic_eval.runs.asking import requests_in
from clinic_eval.runs.dispatch import Dispatcher
from clinic_eval.runs.purse import Purse, greatest_cost
from clinic_eval.runs.store import Slot, Store
from clinic_eval.runs.watch import Progress

T = TypeVar("T")
PENDING = "batches"
_FIRST_WAIT = 0.5
_LONGEST_WAIT = 60.0
_FAILURES_IN_A_ROW = 8


@dataclass
class _Batch:
    slots: list[Slot]
    greatest_cost: float
    token: str = field(default_factory=lambda: secrets.token_hex(8))
    noted: float = field(default_factory=time.time)
    ids: list[str] = field(default_factory=list)
    """Empty until the provider is known to have it. After a lost answer, those that may be it."""
    not_ours: list[str] = field(default_factory=list)
    attempted: bool = False

    def custom_id(self, slot: Slot) -> str:
        return "-".join((self.token, *map(str, slot)))


class _HaltedError(Exception):
    pass


class Batcher:
    def __init__(self, store: Store, dispatcher: Dispatcher, purse: Purse, progress: Progress) -> None:
        self._chat = cast(Chat, dispatcher.backend)
        self._api = open_batch_api(self._chat)
        self._store, self._dispatcher, self._purse, self._progress = store, dispatcher, purse, progress
        self._halt = dispatcher.halt
        self._languages = store.record.open_languages()
        self._pending = [
            _Batch(**each | {"slots": [Slot(*slot) for slot in each["slots"]]}) for each in store.recall(PENDING) or []
        ]
        self._tried = {slot for batch in self._pending for slot in batch.slots}

    async def ask(self) -> None:
        """Collects the batches that are out, and with --batch sends what has not been asked."""
        done = self._store.reply_count()
        self._progress.begin("Waiting for batches", done + len(self._store.open_slots()), done)
        try:
            while True:
                for batch in [batch for batch in self._pending if not batch.ids]:
                    await self._persist(lambda: self._make_sure_of(batch))  # noqa: B023
                unaffordable = self._chat.model.batch and await self._submit_what_is_open()
                if not self._pending:
                    if unaffordable:
                        self._halt(self._purse.exhausted)
                    return
                await self._collect(self._pending[0])
        except _HaltedError:
            if self._pending:
                self._progress.warn("The provider goes on with the batches it has. The same command collects them.")

    async def _submit_what_is_open(self) -> bool:
        """Whether the budget kept anything back."""
        price = price_of(self._chat.model)
        requests = self._requests([slot for slot in self._store.open_slots() if slot not in self._tried])
        while requests:
            batch, size = _Batch([], 0.0), 0
            promised = sum(each.greatest_cost for each in self._pending)
            for request in requests[: self._api.most_requests]:
                cost = batch.greatest_cost + greatest_cost([request], price)
                size += len(json.dumps(self._chat.body(request))) + 200
                if not self._purse.affords(promised + cost) or (batch.slots and size > self._api.most_bytes):
                    break
                batch.slots.append(cast(Slot, request.key))
                batch.greatest_cost = cost
            if not batch.slots:
                return True
            del requests[: len(batch.slots)]
            self._tried.update(batch.slots)
            self._pending.append(batch)
            await self._persist(lambda: self._make_sure_of(batch))  # noqa: B023
        return False

    async def _make_sure_of(self, batch: _Batch) -> None:
        """Looks before it sends: an earlier attempt may have arrived although its answer was lost."""
        if batch.attempted:
            found = await self._api.find(batch.token, len(batch.slots), batch.noted)
            batch.ids = [each for each in found if each not in batch.not_ours]
        if not batch.ids and not self._chat.model.batch:
            self._pending.remove(batch)
        elif not batch.ids:
            batch.attempted = True
            self._save()
            requests = self._requests(batch.slots)
            bodies = {batch.custom_id(cast(Slot, request.key)): self._chat.body(request) for request in requests}
            try:
                batch.ids = [await self._api.submit(batch.token, bodies)]
            except (FatalError, RejectedError):
                self._pending.remove(batch)
                self._save()
                raise
        self._save()

    async def _collect(self, batch: _Batch) -> None:
        pause = _FIRST_WAIT
        while (ended := await self._persist(lambda: self._api.results(batch.ids[0]))) is None:
            await self._halt.sleep(pause)
            pause = min(_LONGEST_WAIT, pause * 1.5)
        replies, why_missing = ended
        if replies and not any(name.startswith(batch.token) for name in replies):
            # Someone else's batch of the same size.
            batch.not_ours.append(batch.ids.pop(0))
            self._save()
            return
        requests = self._requests(batch.slots)
        body = self._chat.body(requests[0])
        with self._store.transaction():
            for request in requests:
                slot = cast(Slot, request.key)
                reply = replies.get(batch.custom_id(slot)) or Reply.failure(why_missing)
                reply = self._dispatcher.accounted(request, reply, None)
                self._store.keep_reply(slot, reply)
                self._purse.spent += reply.usage.cost or 0.0
                if reply.status == "failed":
                    self._chat.learn_from(reply.error, request)
            self._pending.remove(batch)
            self._save()
        self._progress.advance(len(requests))
        if self._chat.body(requests[0]) != body:
            self._tried.difference_update(batch.slots)

    async def _persist(self, call: Callable[[], Awaitable[T]]) -> T:
        failures = 0
        while not self._halt.reason:
            try:
                async with asyncio.timeout(self._chat.limits.timeout):
                    return await call()
            except (TransientError, TimeoutError, FatalError, RejectedError) as error:
                failures += 1
                if failures == _FAILURES_IN_A_ROW or isinstance(error, FatalError | RejectedError):
                    self._halt(f"The batch API failed: {self._dispatcher.told(error) or 'no answer came in time'}")
                await self._halt.sleep(min(_LONGEST_WAIT, _FIRST_WAIT * 2**failures))
        raise _HaltedError

    def _requests(self, slots: list[Slot]) -> list[Request]:
        return list(requests_in(slots, self._store, self._languages, self._chat.model))

    def _save(self) -> None:
        self._store.remember(PENDING, [asdict(batch) for batch in self._pending])
