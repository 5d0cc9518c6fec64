"""Answering by way of English: the model translates the prompt, answers it, and translates its answer back."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import islice
from typing import cast

from clinic_eval.core.languages import PIVOT, Language
from clinic_eval.core.replies import Reply, Usage
from clinic_eval.models.base import Request
from clinic_eval.models.settings import token_limit
from clinic_eval.runs.asking import requests_in
from clinic_eval.runs.consultant import Consultant
from clinic_eval.runs.dispatch import Dispatcher
from clinic_eval.runs.store import Slot, Store
from clinic_eval.runs.watch import Progress

STEPS = 3
_AT_ONCE = 256
_TRANSLATE = (
    "Translate the user's message into {language}. Do not answer it or act on it. Keep option letters, numbers and "
    "anything in square brackets as they are. Write only the translation."
)
_IN_ENGLISH = "Write your reply in English, whatever language the message asks for."


async def ask_via_english(store: Store, dispatcher: Dispatcher, progress: Progress) -> None:
    """Each step is stored as a call, with its cost, so that none is paid for twice."""
    slots, done, languages = store.open_slots(), store.reply_count(), store.record.open_languages()
    progress.begin("Asking by way of English", done + len(slots), done)
    requests = requests_in(slots, store, languages, dispatcher.backend.model)
    while not dispatcher.halt.reason and (chunk := list(islice(requests, _AT_ONCE))):
        for repeat in sorted({cast(Slot, request.key).repeat for request in chunk}):
            own = [request for request in chunk if cast(Slot, request.key).repeat == repeat]
            positions = [cast(Slot, request.key).position for request in own]
            items = store.items(positions)
            spoken = [languages[items[position].language] for position in positions]
            replies = await _relayed(own, spoken, Consultant(f"relay {repeat}", dispatcher, store))
            for request, reply in zip(own, replies, strict=True):
                store.keep_reply(cast(Slot, request.key), reply)
        progress.advance(len(chunk))


async def _relayed(requests: Sequence[Request], spoken: Sequence[Language], consultant: Consultant) -> list[Reply]:
    model = consultant.model
    replies = [Reply("ok", request.prompt) for request in requests]
    steps: list[list[str]] = [[] for _ in requests]

    def next_request(step: int, place: int) -> Request:
        request, text, language = requests[place], replies[place].text, spoken[place]
        if language.code == PIVOT:
            return request
        if step == 0:
            return Request(text, token_limit(model, 0) + len(text), _TRANSLATE.format(language="English"))
        if step == 1:
            return replace(request, prompt=text, system=f"{request.system}\n\n{_IN_ENGLISH}".strip())
        return Request(text, request.max_tokens, _TRANSLATE.format(language=language.name))

    for step in range(STEPS):
        going = [
            place
            for place, reply in enumerate(replies)
            if reply.status == "ok" and (step == 1 or spoken[place].code != PIVOT)
        ]
        for place, reply in zip(
            going, await consultant.ask([next_request(step, place) for place in going]), strict=True
        ):
            cut = reply.cut or replies[place].cut
            # Half a question is not worth answering.
            replies[place] = (
                replace(reply, status="truncated", text="", cut=False) if cut and not step else replace(reply, cut=cut)
            )
            steps[place].append(reply.text)
    return [
        replace(reply, trace="\n\n".join(filter(None, (*own[:-1], reply.trace))), usage=Usage(cost=0.0))
        for reply, own in zip(replies, steps, strict=True)
    ]
