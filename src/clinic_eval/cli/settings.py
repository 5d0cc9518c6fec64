"""The options behind each of the API's settings objects. A study file uses the same names."""

import json
from dataclasses import dataclass, fields
from datetime import date
from typing import TYPE_CHECKING, Annotated, Any, Literal

from clinic_eval.cli.options import LanguageFiles, Languages, SuitePath, flag, listed, option
from clinic_eval.core.errors import ClinicError

if TYPE_CHECKING:
    from clinic_eval.models.settings import Limits, Model
    from clinic_eval.runs.grading import Grading
    from clinic_eval.suites.sample import Selection


@dataclass(frozen=True)
class SelectionOptions:
    suite: SuitePath = None
    tasks: Annotated[str, option("A,B", "Task ids; see 'clinic tasks'. Default: all.")] = ""
    languages: Languages = ""
    limit: Annotated[int | None, option("N", "Families per task, with controls in proportion.")] = None
    seed: Annotated[int, option("N", "Decides which families --limit takes.")] = 0
    training_cutoff: Annotated[str, option("YYYY-MM-DD", "Leave out drugs that the model may know.")] = ""
    language_file: LanguageFiles = None
    preset: Annotated[Literal["assistant"] | None, flag("--preset", "Conversational tasks and triage only.")] = None
    half: Annotated[Literal["training", "held-out"] | None, flag("--half", "Only one half of the clusters.")] = None

    def settings(self) -> "Selection":
        from clinic_eval.suites.sample import Selection

        try:
            cutoff = date.fromisoformat(self.training_cutoff) if self.training_cutoff else None
        except ValueError:
            raise ClinicError(f"{self.training_cutoff!r} is no date. Write the cut-off as 2025-06-30.") from None
        return Selection(
            suite=self.suite,
            tasks=listed(self.tasks),
            languages=listed(self.languages),
            limit=self.limit,
            seed=self.seed,
            training_cutoff=cutoff,
            language_files=self.language_file or (),
            preset=self.preset,
            half=self.half,
        )


@dataclass(frozen=True)
class ModelOptions:
    base_url: Annotated[list[str] | None, option("URL", "The server's address. Several share the load.")] = None
    api_key_env: Annotated[str | None, option("NAME", "The environment variable that holds the key.")] = None
    header: Annotated[list[str] | None, option("'NAME: VALUE'", "An extra request header. Repeatable.")] = None
    revision: Annotated[str | None, option("TEXT", "A hub revision, or your label for this version.")] = None
    system_prompt: Annotated[str, option("TEXT", "Sent before every question.")] = ""
    remedy: Annotated[str | None, option("NAME", "A built-in remedy; see 'clinic mitigate --help'.")] = None
    max_tokens: Annotated[int | None, option("N", "Room for a reply. Default: by task and language.")] = None
    reasoning_tokens: Annotated[int | None, option("N", "Extra room for thinking.")] = None
    temperature: Annotated[float | None, option("T", "Default: 0, where the model takes one.")] = None
    reasoning_effort: Annotated[str | None, option("LEVEL", "Passed to the provider, such as low.")] = None
    extra_body: Annotated[str, option("JSON", "Extra request fields.")] = ""
    price: Annotated[str, option("IN,OUT", "Dollars per million tokens, where the price is unknown.")] = ""
    batch: Annotated[bool, flag("--batch", "Use the batch API of OpenAI or Anthropic.")] = False
    dtype: Annotated[Literal["float32", "bfloat16", "float16"] | None, flag("--dtype", "For hf/ models.")] = None
    device: Annotated[str | None, option("NAME", "For hf/ models: cpu, cuda, cuda:1 or mps.")] = None
    load_in_4bit: Annotated[bool, flag("--load-in-4bit", "For hf/ models on CUDA.")] = False
    raw_prompts: Annotated[bool, flag("--raw-prompts", "For hf/ models: no chat template, as in the paper.")] = False
    trust_remote_code: Annotated[bool, flag("--trust-remote-code", "For hf/ models: run the model's own code.")] = False
    batch_size: Annotated[int | None, option("N", "For hf/ models: prompts at once. Default: 32.")] = None
    engine: Annotated[Literal["ray"] | None, flag("--engine", "Run an hf/ model on the cluster at RAY_ADDRESS.")] = None
    replicas: Annotated[int | None, option("N", "With --engine. Default: one a GPU, or else one a node.")] = None

    def settings(self, spec: str) -> "Model":
        from clinic_eval.models.settings import Model

        given = {each.name: getattr(self, each.name) for each in fields(self)}
        parsed: dict[str, Any] = {
            "base_urls": given.pop("base_url") or (),
            "headers": dict(map(_header, given.pop("header") or ())),
            "extra_body": _json_object(self.extra_body),
            "price": _price(self.price),
        }
        return Model(spec, **given | parsed)


@dataclass(frozen=True)
class GraderOptions:
    judge: Annotated[list[str] | None, option("MODEL", "Grades what the rules cannot. Several make a panel.")] = None
    judge_base_url: Annotated[list[str] | None, option("URL", "One for all judges, or one for each.")] = None
    judge_api_key_env: Annotated[str | None, option("NAME", "The variable that holds the judge's key.")] = None
    judge_reasoning_effort: Annotated[str | None, option("LEVEL", "The judge's reasoning effort.")] = None
    judge_reasoning_tokens: Annotated[int | None, option("N", "The judge's room for thinking.")] = None
    judge_price: Annotated[str, option("IN,OUT", "The judge's dollars per million tokens.")] = ""
    judge_all: Annotated[bool, flag("--judge-all", "Give the judge every reply, as the paper does.")] = False
    embedder: Annotated[str | None, option("MODEL", "Measures similarity of meaning. Default: chrF.")] = None
    embedder_base_url: Annotated[str | None, option("URL", "The embedder's address.")] = None
    toxicity: Annotated[str | None, option("MODEL", "A classifier, a moderation model, or 'judge'.")] = None
    toxicity_base_url: Annotated[str | None, option("URL", "The moderation model's address.")] = None

    def settings(self) -> "Grading":
        from clinic_eval.models.settings import Model
        from clinic_eval.runs.grading import Grading

        def at(spec: str | None, url: str | None) -> Model | str | None:
            return Model(spec, base_urls=[url]) if spec and url else spec

        for each in fields(self):
            owner = each.name.partition("_")[0]
            if getattr(self, each.name) and not getattr(self, owner):
                raise ClinicError(f"--{each.name.replace('_', '-')} needs --{owner}. Name the model too.")
        specs, urls = self.judge or [], self.judge_base_url or []
        if len(specs) > 1 and len(urls) not in (0, 1, len(specs)):
            raise ClinicError(f"There are {len(specs)} judges and {len(urls)} addresses. Give one, or one for each.")
        judges = [
            Model(
                spec,
                base_urls=[url for url in (urls[place : place + 1] if len(urls) == len(specs) else urls) if url],
                api_key_env=self.judge_api_key_env,
                reasoning_effort=self.judge_reasoning_effort,
                reasoning_tokens=self.judge_reasoning_tokens,
                price=_price(self.judge_price),
            )
            for place, spec in enumerate(specs)
        ]
        return Grading(
            judges=judges,
            judge_all=self.judge_all,
            embedder=at(self.embedder, self.embedder_base_url),
            toxicity=at(self.toxicity, self.toxicity_base_url),
        )


@dataclass(frozen=True)
class LimitOptions:
    concurrency: Annotated[int, option("N", "Requests at once. Default: 8.")] = 8
    requests_per_minute: Annotated[float | None, option("N", "A cap on requests.")] = None
    tokens_per_minute: Annotated[float | None, option("N", "A cap on tokens.")] = None
    timeout: Annotated[float, option("SECONDS", "For one attempt. Default: 300.")] = 300.0
    retries: Annotated[int, option("N", "For one request. Default: 3.")] = 3
    budget: Annotated[float | None, option("DOLLARS", "Stop before passing this sum.")] = None
    local_only: Annotated[bool, flag("--local-only", "Contact nothing beyond this machine.")] = False

    def settings(self) -> "Limits":
        from clinic_eval.models.settings import Limits

        return Limits(**vars(self))


def _header(text: str) -> tuple[str, str]:
    name, colon, value = text.partition(":")
    if not colon or not name.strip():
        # Not quoted back, since it may be a key.
        raise ClinicError("A header needs a name and a colon. Write it as 'X-Team: safety'.")
    return name.strip(), value.strip()


def _json_object(text: str) -> dict[str, Any]:
    try:
        found = json.loads(text or "{}")
    except (ValueError, RecursionError):
        found = None
    if not isinstance(found, dict):
        raise ClinicError("""--extra-body is not a JSON object. Write it as '{"top_p": 0.9}'.""")
    return found


def _price(text: str) -> tuple[float, float] | None:
    if not text:
        return None
    try:
        sent, received = map(float, text.split(","))
    except ValueError:
        raise ClinicError(f"{text!r} is no price. Give dollars per million tokens in and out, as 0.15,0.60.") from None
    return sent, received
