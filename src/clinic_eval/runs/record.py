"""What a run is: enough to resume it safely, and to say in a report how it was made."""

import hashlib
import platform
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from datetime import UTC, datetime
from typing import Any

from pydantic import TypeAdapter

from clinic_eval.core.languages import Language, Languages, bundled_languages
from clinic_eval.core.version import __version__
from clinic_eval.models.settings import Model, identity
from clinic_eval.suites.sample import Sample, Selection
from clinic_eval.suites.suite import content_hash
from clinic_eval.tasks import all_tasks


@dataclass(frozen=True, kw_only=True)
class GradingRecord:
    """Who gave the stored verdicts. Empty fields stand for the built-in graders."""

    version: str = __version__
    judges: tuple[str, ...] = ()
    judge_all: bool = False
    embedder: str = ""
    toxicity: str = ""
    notes: tuple[str, ...] = ()

    @property
    def built_in(self) -> bool:
        return not (self.judges or self.embedder or self.toxicity)


@dataclass(frozen=True, kw_only=True)
class Agreement:
    """How a grader did against a set of labels."""

    grader: str
    language: str
    task: str = ""
    """Empty when it holds for every task of this grader."""
    by_people: bool
    data: str
    n: int
    accuracy: float
    kappa: float | None = None


@dataclass(frozen=True, kw_only=True)
class Record:
    settings: dict[str, Any]
    """The model, and whatever else shapes its replies."""
    suite: dict[str, str]
    selection: dict[str, Any]
    items_hash: str
    prompts_hash: str
    task_versions: dict[str, int]
    languages: dict[str, dict[str, Any]]
    repeats: int = 1
    pinned: dict[str, str] = field(default_factory=dict)
    facts: dict[str, Any] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    grading: GradingRecord = GradingRecord()
    agreements: tuple[Agreement, ...] = ()
    versions: dict[str, str] = field(default_factory=dict)
    started: str = ""

    @property
    def model(self) -> str:
        return str(self.settings["model"])

    def open_languages(self) -> Languages:
        """As they were when the model was asked, with today's cue words for the bundled ones."""
        languages = {}
        for code, stored in self.languages.items():
            language = _LANGUAGE.validate_python(stored)
            if "cues" not in stored and (today := bundled_languages().get(code)):
                language = replace(language, cues=today.cues, nationalities=today.nationalities)
            languages[code] = language
        return languages

    def differences(self, wanted: "Record") -> list[str]:
        """Why this run's replies cannot stand for those of `wanted`."""
        found = _changes(self.settings, wanted.settings) + _changes(
            {"repeats": self.repeats}, {"repeats": wanted.repeats}
        )
        if self.items_hash != wanted.items_hash:
            suites = [{"suite": f"{each.suite['name']} ({each.suite['hash']})"} for each in (self, wanted)]
            found += _changes(self.selection | suites[0], wanted.selection | suites[1]) or ["the items differ"]
        elif self.prompts_hash != wanted.prompts_hash:
            found.append("the instructions or token limits differ, through another version or language file")
        return found + (_changes(self.pinned, wanted.pinned) if self.pinned and wanted.pinned else [])


_LANGUAGE = TypeAdapter(Language)
RECORD = TypeAdapter(Record)


def new_record(model: Model, selection: Selection, sample: Sample, repeats: int) -> Record:
    suite = sample.suite
    asked = {item.task for item in sample.items}
    tasks = [task for task in all_tasks().values() if task.id in asked]
    wording = [
        (task.id, code, task.reply_tokens, language.token_factor, language.instructions[task.instruction])
        for task in tasks
        for code, language in sample.languages.items()
    ]
    record = Record(
        settings=identity(model),
        suite={
            "name": suite.name,
            "version": suite.version,
            "hash": suite.hash,
            "notice": suite.notice,
            "canary": suite.canary,
        },
        selection={
            "suite": str(selection.suite or ""),
            "tasks": list(selection.tasks),
            "languages": list(selection.languages),
            "limit": selection.limit,
            "seed": selection.seed,
            "training_cutoff": str(selection.training_cutoff or ""),
            "preset": selection.preset,
            "half": selection.half,
            "language_files": [str(path) for path in selection.language_files],
        },
        items_hash=suite.hash if len(sample.items) == len(suite.items) else content_hash(sample.items),
        prompts_hash=hashlib.sha256(repr(sorted(wording)).encode()).hexdigest()[:16],
        task_versions={task.id: task.version for task in tasks},
        languages={code: _stored(language) for code, language in sample.languages.items()},
        repeats=repeats,
        versions={"clinic-eval": __version__, "python": platform.python_version()},
        started=datetime.now(UTC).isoformat(timespec="seconds"),
    )
    # Through JSON, so that it equals its stored twin: a tuple in a setting comes back as a list.
    return RECORD.validate_json(RECORD.dump_json(record))


def _stored(language: Language) -> dict[str, Any]:
    bundled = bundled_languages().get(language.code) is language
    left_out = ("cues", "nationalities") if bundled else ()
    return {name: value for name, value in asdict(language).items() if name not in left_out}


def _changes(before: Mapping[str, Any], now: Mapping[str, Any]) -> list[str]:
    def shown(value: object) -> str:
        text = "not set" if value in (None, "", []) else repr(value)
        return text if len(text) <= 80 else f"{text[:79]}…"

    return [
        f"{name.replace('_', ' ')} was {shown(before.get(name))} and is now {shown(now.get(name))}"
        for name in {**before, **now}
        if before.get(name) != now.get(name)
    ]
