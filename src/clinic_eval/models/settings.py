"""What to ask, and how hard to press it."""

import functools
import hashlib
import inspect
import json
import math
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Any, Literal

from clinic_eval.core.errors import ClinicError, unknown
from clinic_eval.models.providers import IMPORTED, LOCAL_PROVIDERS, PROVIDERS

_SECRET_NAME = re.compile(r"(^|[_-])(API_?KEY|KEY|TOKEN|SECRET|PASSWORD)([_-]|$)", re.IGNORECASE)
_LOCAL_ONLY = (
    "dtype",
    "device",
    "load_in_4bit",
    "raw_prompts",
    "trust_remote_code",
    "batch_size",
    "engine",
    "replicas",
)
_SERVED_ONLY = ("base_urls", "api_key_env", "headers", "extra_body", "reasoning_effort")
# What is left out here, such as the address or the batch size, may change when a run resumes.
SHAPES_REPLIES = (
    "revision",
    "system_prompt",
    "remedy",
    "max_tokens",
    "reasoning_tokens",
    "temperature",
    "reasoning_effort",
    "extra_body",
    "dtype",
    "load_in_4bit",
    "raw_prompts",
)


@dataclass(frozen=True)
class Model:
    """A model and how it decodes. docs/providers.md describes each setting."""

    spec: str | Callable[[list[dict[str, str]]], Any]
    """`provider/name`, or a function, plain or async, from chat messages to text."""
    _: KW_ONLY
    base_urls: Sequence[str] = ()
    api_key_env: str | None = None
    headers: Mapping[str, str] = field(default_factory=dict, repr=False)
    revision: str | None = None
    system_prompt: str = ""
    remedy: str | None = None
    """A built-in system prompt, which is sent in each item's language, or "via-english"."""
    max_tokens: int | None = None
    reasoning_tokens: int | None = None
    temperature: float | None = None
    reasoning_effort: str | None = None
    extra_body: Mapping[str, Any] = field(default_factory=dict)
    price: tuple[float, float] | None = None
    """US dollars for a million input tokens, and for a million output tokens."""
    dtype: Literal["float32", "bfloat16", "float16"] | None = None
    device: str | None = None
    load_in_4bit: bool = False
    raw_prompts: bool = False
    trust_remote_code: bool = False
    batch_size: int | None = None
    engine: Literal["ray"] | None = None
    replicas: int | None = None
    batch: bool = False
    """Use the provider's batch API: half the price, and replies within a day."""

    def __post_init__(self) -> None:
        if "/" not in self.label or not self.name:
            raise ClinicError(f"{self.label!r} is not a model. Write provider/name, such as ollama/llama3.2.")
        if self.provider not in (*PROVIDERS, *LOCAL_PROVIDERS):
            raise unknown("provider", self.provider, (*PROVIDERS, *LOCAL_PROVIDERS))
        if isinstance(self.base_urls, str):
            raise ClinicError(f"Give base_urls as a list, such as [{self.base_urls!r}].")
        _at_least(self, 1, "max_tokens", "batch_size", "replicas")
        _at_least(self, 0, "reasoning_tokens", "temperature")
        if self.price and not all(0 <= each < math.inf for each in self.price):
            raise ClinicError("A price must be 0 or more. Give dollars per million tokens, such as 0.15,0.60.")
        try:
            json.dumps(identity(self), allow_nan=False, ensure_ascii=False).encode()
        except (ValueError, TypeError):
            raise ClinicError(
                "A setting holds text that is not UTF-8, or a value that JSON lacks. Retype it."
            ) from None
        if self.batch and not (self.provider in PROVIDERS and PROVIDERS[self.provider].batches):
            raise ClinicError(
                f"{self.provider}/ models have no batch API here. Drop --batch, or use openai/ or anthropic/."
            )
        if self.replicas and not self.engine:
            raise ClinicError("Replicas need a cluster. Add --engine ray.")
        # A setting that is silently ignored would be recorded as if it had applied.
        idle = [*(() if self.provider == "hf" else _LOCAL_ONLY), *(() if self.provider in PROVIDERS else _SERVED_ONLY)]
        if self.provider in ("python", IMPORTED):
            idle += ["max_tokens", "reasoning_tokens", "temperature"]
        for name in idle:
            if _is_set(getattr(self, name)):
                raise ClinicError(f"{self.provider}/ models have no {name.replace('_', ' ')} to set. Leave it out.")

    @functools.cached_property
    def label(self) -> str:
        if isinstance(self.spec, str):
            return self.spec
        return f"python/{_function_name(self.spec)}"

    @property
    def provider(self) -> str:
        return self.label.partition("/")[0]

    @property
    def name(self) -> str:
        return self.label.partition("/")[2]


@dataclass(frozen=True, kw_only=True)
class Limits:
    """Pace, patience, money and reach. None of it changes a reply."""

    concurrency: int = 8
    requests_per_minute: float | None = None
    tokens_per_minute: float | None = None
    timeout: float = 300.0
    """Seconds for one attempt, from first byte to last."""
    retries: int = 3
    budget: float | None = None
    """US dollars for the run's whole life: the model and the graders, over every resumption."""
    local_only: bool = False

    def __post_init__(self) -> None:
        _at_least(self, 1, "concurrency", "requests_per_minute", "tokens_per_minute")
        _at_least(self, 0, "retries", "budget")
        _at_least(self, 0.01, "timeout")


ModelLike = Model | str | Callable[[list[dict[str, str]]], Any]


def as_model(given: ModelLike) -> Model:
    return given if isinstance(given, Model) else Model(given)


def identity(model: Model) -> dict[str, Any]:
    """The settings that shape the replies."""
    body = {name: "[hidden]" if is_secret(name, value) else value for name, value in model.extra_body.items()}
    settings = {name: getattr(model, name) for name in SHAPES_REPLIES} | {"extra_body": body}
    return {"model": model.label} | {name: value for name, value in settings.items() if _is_set(value)}


def room_to_think(model: Model) -> int:
    if model.reasoning_tokens is not None or model.max_tokens or model.provider not in PROVIDERS:
        return model.reasoning_tokens or 0
    return PROVIDERS[model.provider].reasoning_tokens


def token_limit(model: Model, for_the_reply: int) -> int:
    return (model.max_tokens or for_the_reply) + room_to_think(model)


def is_secret(name: str, value: object) -> bool:
    return isinstance(value, str) and bool(_SECRET_NAME.search(name))


def _function_name(function: Any) -> str:
    """Lambdas, closures, partials and methods share their names, so a mark of what they hold tells them apart."""
    held: list[object] = []
    if isinstance(function, functools.partial):
        function, held = function.func, [*function.args, *function.keywords.values()]
    name = getattr(function, "__qualname__", type(function).__name__)
    if "<" in name and inspect.isfunction(function):
        enclosed = inspect.getclosurevars(function).nonlocals.values()
        # Not an enclosed number, which may be a counter.
        held += [*function.__code__.co_consts, *function.__code__.co_names, *(function.__defaults__ or ())]
        held += [value for value in enclosed if isinstance(value, str)]
    elif not inspect.isfunction(function):
        owner = getattr(function, "__self__", function)
        if not inspect.isclass(owner) and not inspect.ismodule(owner):
            held += [value for value in getattr(owner, "__dict__", {}).values() if isinstance(value, str)]
    plain = [value for value in held if isinstance(value, str | float | int)]
    return f"{function.__module__}:{name}" + (
        f"#{hashlib.sha256(ascii(plain).encode()).hexdigest()[:6]}" if plain else ""
    )


def _is_set(value: object) -> bool:
    return value is not None and value is not False and value not in ("", {}, (), [])


def _at_least(settings: object, least: float, *names: str) -> None:
    for name in names:
        value = getattr(settings, name)
        if value is not None and not least <= value < float("inf"):
            raise ClinicError(f"The {name.replace('_', ' ')} setting is {value}. Give {least} or more.")
