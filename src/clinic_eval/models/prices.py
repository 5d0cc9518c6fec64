"""What tokens cost."""

from dataclasses import dataclass

from clinic_eval.models.providers import PROVIDERS
from clinic_eval.models.settings import Model

_MILLION = 1_000_000
_BATCH_SHARE = 0.5
# Models on the user's own machine send no bill. A server or a function may stand in front of one that does.
_UNBILLED = ("hf", "ollama")


@dataclass(frozen=True)
class Price:
    """US dollars a token. Discounts for cached prompts are not counted, so a cost errs high."""

    input: float
    output: float

    def of(self, input_tokens: float, output_tokens: float) -> float:
        return input_tokens * self.input + output_tokens * self.output


def price_of(model: Model) -> Price | None:
    """None when it is unknown."""
    if model.price:
        return Price(model.price[0] / _MILLION, model.price[1] / _MILLION)
    if model.provider in _UNBILLED and not model.name.endswith("cloud"):
        return Price(0.0, 0.0)
    price_list = PROVIDERS[model.provider].price_list if model.provider in PROVIDERS else ""
    if not price_list:
        return None
    from genai_prices import Usage, calc_price

    # A short request, since prices step up for very long ones.
    tokens = 1000
    try:
        found = calc_price(Usage(input_tokens=tokens, output_tokens=tokens), model.name, provider_id=price_list)
    except LookupError:
        return None
    share = _BATCH_SHARE if model.batch else 1.0
    return Price(float(found.input_price) * share / tokens, float(found.output_price) * share / tokens)
