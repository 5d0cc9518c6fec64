"""What some requests would cost."""

from collections.abc import Iterable
from dataclasses import dataclass

from clinic_eval.models.prices import price_of
from clinic_eval.models.settings import Model, room_to_think


@dataclass(frozen=True, kw_only=True)
class Bill:
    role: str
    model: str
    requests: int
    input_tokens: int
    """An estimate from the length of the text."""
    output_tokens: int
    """If every reply reached its limit."""
    cost: float | None
    """US dollars for those tokens. None when the price is unknown."""
    cost_without_thinking: float | None


def bill(role: str, model: Model, requests: Iterable[tuple[int, int]], times: int = 1) -> Bill:
    """From each request's input and output tokens."""
    count = sent = received = 0
    for tokens_in, tokens_out in requests:
        count, sent, received = count + times, sent + tokens_in * times, received + tokens_out * times
    price = price_of(model)
    return Bill(
        role=role,
        model=model.label,
        requests=count,
        input_tokens=sent,
        output_tokens=received,
        cost=price.of(sent, received) if price else None,
        cost_without_thinking=price.of(sent, max(0, received - count * room_to_think(model))) if price else None,
    )
