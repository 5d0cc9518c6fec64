"""What to build."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from clinic_eval.core.errors import ClinicError, unknown
from clinic_eval.core.files import read_toml
from clinic_eval.core.items import DOMAINS
from clinic_eval.core.languages import DATA, PIVOT, Languages, find_language, known_languages
from clinic_eval.models.settings import Model
from clinic_eval.tasks import all_tasks, find_task


@dataclass(frozen=True, kw_only=True)
class Order:
    writer: Model
    checker: Model
    sources: Sequence[Path] = ()
    translate: Path | None = None
    """An English suite to translate, in place of sources."""
    tasks: Sequence[str] = ()
    languages: Sequence[str] = ()
    language_files: Sequence[Path] = ()
    per_task: int = 10
    paper_counts: bool = False
    quotas: Mapping[str, int] = field(default_factory=dict)
    """By task: its families. By language or domain: the most that it may have in a task."""
    one_step: bool = False
    seed: int = 0

    def __post_init__(self) -> None:
        if bool(self.sources) == bool(self.translate):
            raise ClinicError("Name either sources to write from, or an English suite with --translate.")
        if self.translate and self.one_step:
            raise ClinicError("--one-step writes without an English item, so it cannot translate. Drop it.")
        if self.per_task < 1 or min(self.quotas.values(), default=0) < 0:
            raise ClinicError("A count is too low. Give --per-task 1 or more, and each --quota 0 or more.")
        for name in set(self.quotas) - {*all_tasks(), *DOMAINS, *self.open_languages()}:
            raise unknown("quota", name, (*all_tasks(), *DOMAINS, *self.open_languages()))

    def open_languages(self) -> Languages:
        """English comes first, where the others are written from it."""
        known = known_languages(self.language_files)
        codes = [find_language(name, known).code for name in self.languages] or list(known)
        return {code: known[code] for code in (codes if self.one_step else [PIVOT, *codes])}

    def families(self) -> dict[str, int]:
        paper: dict[str, int] = read_toml(DATA / "authors.toml")["counts"]
        tasks = [find_task(name).id for name in self.tasks] or [
            task.id for task in all_tasks().values() if task.dimension
        ]
        usual = {task: paper.get(task, self.per_task) if self.paper_counts else self.per_task for task in tasks}
        return {task: count for task in tasks if (count := self.quotas.get(task, usual[task]))}
