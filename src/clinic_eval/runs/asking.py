"""Putting a run's open questions to the model."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import cast

from clinic_eval.core.items import Item
from clinic_eval.core.languages import Language, Languages
from clinic_eval.core.replies import Reply
from clinic_eval.models.base import Request
from clinic_eval.models.settings import Model, token_limit
from clinic_eval.runs.dispatch import Dispatcher
from clinic_eval.runs.remedies import system_prompt
from clinic_eval.runs.store import Slot, Store
from clinic_eval.runs.watch import Progress
from clinic_eval.tasks import all_tasks

_READ_AT_ONCE = 100
_TRUNCATED_BEFORE_WARNING = 5
TRUNCATION_ADVICE = "the token limit came before any answer. Give a reasoning model room with --reasoning-tokens."


def requests_for(item: Item, language: Language, model: Model) -> list[Request]:
    task = all_tasks()[item.task]
    room = token_limit(model, task.room(language))
    return [Request(prompt, room, system_prompt(model, language)) for prompt in task.prompts(item, language)]


def requests_in(slots: Iterable[Slot], store: Store, languages: Languages, model: Model) -> Iterator[Request]:
    remaining = iter(slots)
    while page := list(islice(remaining, _READ_AT_ONCE)):
        items = store.items({slot.position for slot in page})
        for slot in page:
            item = items[slot.position]
            request = requests_for(item, languages[item.language], model)[slot.part]
            yield Request(request.prompt, request.max_tokens, request.system, key=slot)


async def ask(store: Store, dispatcher: Dispatcher, progress: Progress) -> None:
    slots, done = store.open_slots(), store.reply_count()
    truncated = failed = 0

    def keep(request: Request, reply: Reply) -> None:
        nonlocal truncated, failed
        store.keep_reply(cast(Slot, request.key), reply)
        progress.advance()
        truncated += reply.status == "truncated"
        failed += reply.status == "failed"
        # Said early, while stopping can still save the money.
        if reply.status == "truncated" and truncated == _TRUNCATED_BEFORE_WARNING:
            progress.warn(f"In {truncated} replies so far, {TRUNCATION_ADVICE}")
        if reply.status == "failed" and failed == 1 and not dispatcher.halt.reason:
            progress.warn(f"A request failed: {reply.error}")

    progress.begin("Asking", done + len(slots), done)
    await dispatcher.send(requests_in(slots, store, store.record.open_languages(), dispatcher.backend.model), keep)
