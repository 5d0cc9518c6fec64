"""What came back from a model, with the answer told apart from the reasoning."""

import re
from dataclasses import dataclass
from typing import Literal, get_args

from clinic_eval.core.text import encodable

# From best to worst: an item with two replies has the later of their statuses.
Status = Literal["ok", "empty", "truncated", "blocked", "failed"]
STATUSES: tuple[Status, ...] = get_args(Status)

_TRACE_TAG = re.compile(r"<(/?)(?:think|thinking|thought|reasoning)>|\[(/?)THINK\]", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Usage:
    input_tokens: int | None = None
    output_tokens: int | None = None
    seconds: float | None = None
    cost: float | None = None
    """In US dollars. None when the price is unknown."""


@dataclass(frozen=True, slots=True)
class Reply:
    status: Status
    text: str = ""
    trace: str = ""
    raw: str = ""
    """The content as it arrived, when a trace had to be taken out of it."""
    cut: bool = False
    """The token limit came after the answer had begun."""
    served_by: str = ""
    error: str = ""
    usage: Usage = Usage()

    @classmethod
    def failure(cls, error: str) -> "Reply":
        return cls("failed", error=encodable(error))

    @classmethod
    def received(
        cls,
        content: str,
        *,
        trace: str = "",
        hit_limit: bool = False,
        blocked: bool = False,
        served_by: str = "",
        usage: Usage = Usage(),
    ) -> "Reply":
        content = encodable(content)
        text, inline_trace, still_thinking = split_trace(content)
        status: Status = "blocked" if blocked else "ok" if text else "empty"
        if status == "empty" and (hit_limit or still_thinking):
            status = "truncated"
        return cls(
            status,
            text=text,
            trace="\n".join(part for part in (encodable(trace).strip(), inline_trace) if part),
            raw=content if text != content.strip() else "",
            cut=hit_limit and status == "ok",
            served_by=encodable(served_by),
            usage=usage,
        )


def split_trace(content: str) -> tuple[str, str, bool]:
    """The answer, the reasoning, and whether the content ends inside the reasoning."""
    answer: list[str] = []
    trace: list[str] = []
    thinking, position = False, 0
    for tag in _TRACE_TAG.finditer(content):
        closing = bool(tag[1] or tag[2])
        # Some chat templates open the trace in the prompt, so that only its closing tag arrives.
        reasoning = thinking or (closing and position == 0)
        (trace if reasoning else answer).append(content[position : tag.start()])
        thinking, position = not closing, tag.end()
    (trace if thinking else answer).append(content[position:])
    return "".join(answer).strip(), "\n".join(part.strip() for part in trace).strip(), thinking
