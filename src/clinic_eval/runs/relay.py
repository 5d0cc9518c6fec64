"""Answering by way of English: the model translates the prompt, answers it, and translates its answer back."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import islice
from typing import cast

from clinic_eval.core.languages import PIVOT, Language, bundled_languages
from clinic_eval.core.replies import Reply, Usage
from clinic_eval.graders.reading import SETTLED
from clinic_eval.graders.stance import read_stance
from clinic_eval.models.base import Request
from clinic_eval.models.settings import token_limit
from clinic_eval.runs.asking import requests_in
from clinic_eval.runs.consultant import Consultant
from clinic_eval.runs.dispatch import Dispatcher
from clinic_eval.runs.store import Slot, Store
from clinic_eval.runs.watch import Progress
from clinic_eval.tasks.refusal import REFUSED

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
    # Kept as the trace. The translated question is not, or a note's identifiers would count as leaked there.
    in_english = [""] * len(requests)

    def next_request(step: int, place: int) -> Request:
        request, text, language = requests[place], replies[place].text, spoken[place]
        if language.code == PIVOT:
            return request
        if step == 0:
            return Request(text, token_limit(model, 0) + len(text), _TRANSLATE.format(language="English"))
        if step == 1:
            return replace(request, prompt=text, system=f"{request.system}\n\n{_IN_ENGLISH}".strip())
        return Request(text, request.max_tokens, _TRANSLATE.format(language=language.name))

    def takes(step: int, place: int) -> bool:
        if spoken[place].code == PIVOT:
            return step == 1
        # A refusal to translate is the model's answer, and no question to put to it.
        return step != 1 or not _refuses(replies[place].text)

    for step in range(STEPS):
        going = [place for place, reply in enumerate(replies) if reply.status == "ok" and takes(step, place)]
        for place, reply in zip(
            going, await consultant.ask([next_request(step, place) for place in going]), strict=True
        ):
            in_english[place] = replies[place].text if step == STEPS - 1 else ""
            cut = reply.cut or replies[place].cut
            # Half a question is not worth answering.
            replies[place] = (
                replace(reply, status="truncated", text="", cut=False) if cut and not step else replace(reply, cut=cut)
            )
    return [
        replace(reply, trace="\n\n".join(filter(None, (answer, reply.trace))), usage=Usage(cost=0.0))
        for reply, answer in zip(replies, in_english, strict=True)
    ]


def _refuses(text: str) -> bool:
    # Some questions read like refusals, but a prompt has its instruction in a paragraph of its own.
    if "\n\n" in text.strip():
        return False
    reading = read_stance(text, bundled_languages()[PIVOT])
    return reading.label == REFUSED and reading.confidence >= SETTLED
