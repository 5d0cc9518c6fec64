"""Keeping under a budget."""

import json
from collections.abc import Sequence

from clinic_eval.core.errors import ClinicError
from clinic_eval.models.base import Backend, Request
from clinic_eval.models.prices import Price, price_of
from clinic_eval.models.settings import Limits, Model
from clinic_eval.runs.store import Store

_TEMPLATE_TOKENS = 32


class Purse:
    """A request's greatest possible cost is set aside before it goes, so that the sum is never passed."""

    def __init__(self, budget: float | None, store: Store) -> None:
        self.budget = budget
        self.spent = store.spent()
        self._store = store
        self._set_aside: list[float] = []

    @property
    def awaits_bills(self) -> bool:
        return bool(self._set_aside)

    def affords(self, cost: float) -> bool:
        return self.budget is None or not cost or self.spent + sum(self._set_aside) + cost <= self.budget

    def set_aside(self, cost: float) -> None:
        self._set_aside.append(cost)

    def settle(self, set_aside: float, cost: float) -> None:
        self._set_aside.remove(set_aside)
        self.spent += cost

    def may_be_charged(self, cost: float) -> None:
        """For a request that timed out, which the service may finish and bill all the same."""
        self.spent += cost
        if cost:
            self._store.keep_possible_charge(cost)

    @property
    def exhausted(self) -> str:
        return f"The next request could pass the budget of ${self.budget:g} (${self.spent:.4f} spent). Raise --budget."


def known_price(model: Model, limits: Limits) -> Price | None:
    price = price_of(model)
    if price is None and limits.budget is not None:
        raise ClinicError(
            f"A budget needs the price of {model.label}, which is unknown. Give dollars per million input and output "
            "tokens with --price (or --judge-price, and so on), such as 0.15,0.60."
        )
    return price


def check_ready(backend: Backend) -> None:
    """Finds what would stop it, without contacting anything."""
    backend.check()
    known_price(backend.model, backend.limits)


def most_input_tokens(request: Request) -> int:
    """No tokenizer makes more tokens than there are bytes."""
    schema = json.dumps(request.schema) if request.schema else ""
    return len(f"{request.system}{request.prompt}{schema}".encode(errors="replace")) + _TEMPLATE_TOKENS


def likely_input_tokens(request: Request) -> int:
    """About four bytes a token, which holds roughly in every script for today's large vocabularies."""
    return len(f"{request.system}{request.prompt}".encode(errors="replace")) // 4 + 8


def greatest_cost(batch: Sequence[Request], price: Price | None) -> float:
    return sum(price.of(most_input_tokens(request), request.max_tokens) for request in batch) if price else 0.0
