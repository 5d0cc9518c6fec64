"""A model that helps to grade. Its replies are stored, so that nothing is paid for twice."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import replace
from typing import cast

from clinic_eval.core.replies import Reply
from clinic_eval.models.base import Request
from clinic_eval.models.settings import identity
from clinic_eval.runs.dispatch import Dispatcher
from clinic_eval.runs.store import Store


class Consultant:
    def __init__(self, role: str, dispatcher: Dispatcher, store: Store) -> None:
        self.dispatcher = dispatcher
        self.model = dispatcher.backend.model
        self._store = store
        self._role = role

    async def ask(self, requests: Sequence[Request]) -> list[Reply]:
        backend = self.dispatcher.backend
        asked_of = json.dumps([self._role, identity(self.model), backend.pinned, backend.addresses[:1]], sort_keys=True)
        keys = [
            hashlib.sha256(json.dumps([asked_of, request.system, request.prompt, request.max_tokens]).encode()).digest()
            for request in requests
        ]
        unique = dict(zip(keys, requests, strict=True))
        replies = {key: reply for key in unique if (reply := self._store.call(key))}

        def keep(request: Request, reply: Reply) -> None:
            key = cast(bytes, request.key)
            replies[key] = reply
            if reply.status != "failed":
                self._store.keep_call(key, self.model.label, reply)

        if new := [replace(request, key=key) for key, request in unique.items() if key not in replies]:
            await self.dispatcher.send(new, keep)
        return [replies.get(key) or Reply.failure(self.dispatcher.halt.reason) for key in keys]
