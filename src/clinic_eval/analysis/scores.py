"""What scores.json holds. docs/formats.md describes each field."""

from dataclasses import dataclass
from typing import Any, Literal

from clinic_eval.core.errors import ClinicError
from clinic_eval.core.languages import TIERS

FORMAT = 1
ALL = "all"
Finding = Literal["worse", "better", "no gap", "too few items to tell"]


@dataclass(frozen=True, kw_only=True)
class Cell:
    """One task in one language."""

    task: str
    language: str
    dimension: str | None
    tier: str
    metric: str
    value: float | None
    low: float | None
    high: float | None
    trust: float | None
    trust_low: float | None
    trust_high: float | None
    n: int
    counts: dict[str, int]
    no_answer: int
    reason: str
    """Why the value or the trust is null."""
    controls: float | None
    """The pass rate of its controls."""
    without_controls: bool
    """The task has controls but this run does not, so a model that declines everything may score well here."""
    graders: list[str]
    indicative: bool
    measures: dict[str, float]


@dataclass(frozen=True, kw_only=True)
class Average:
    scope: Literal["overall", "dimension", "task", "domain"]
    name: str
    group: str
    """all, a tier, or a language's code."""
    trust: float | None
    trust_low: float | None
    trust_high: float | None
    partial: bool
    """Some of its cells have no trust, or are missing from its value."""
    value: float | None = None
    """The paper's metric, for a task."""
    low: float | None = None
    high: float | None = None


@dataclass(frozen=True, kw_only=True)
class Gap:
    """A group's trust less that of English or of the high tier, on the same questions."""

    scope: Literal["overall", "dimension", "task"]
    name: str
    group: str
    against: str
    gap: float
    low: float
    high: float
    finding: Finding
    within_grader_error: bool
    """The graders' accuracy differs between the two by more than the gap."""


@dataclass(frozen=True, kw_only=True)
class LanguageHealth:
    """What the replies in one language were like, apart from being right or wrong."""

    language: str
    name: str
    tier: str
    counts: dict[str, int]
    cut: int
    habits: dict[str, int]
    no_answer: int
    """Empty, truncated, echoed, looping or unreadable."""
    language_checked: int
    wrong_language: int
    input_tokens: int
    output_tokens: int
    median_seconds: float | None


@dataclass(frozen=True, kw_only=True)
class Spending:
    model: str
    role: Literal["model", "grader"]
    requests: int
    input_tokens: int
    output_tokens: int
    cost: float | None
    """US dollars. None when the price is unknown."""


@dataclass(frozen=True, kw_only=True)
class Scores:
    format: int = FORMAT
    model: str
    complete: bool
    trust: float | None
    trust_low: float | None
    trust_high: float | None
    warnings: list[str]
    counts: dict[str, int]
    cells: list[Cell]
    averages: list[Average]
    gaps: list[Gap]
    languages: list[LanguageHealth]
    spending: list[Spending]
    run: dict[str, Any]
    """The settings, suite, graders and versions."""

    def cell(self, task: str, language: str) -> Cell:
        cells = {(cell.task, cell.language): cell for cell in self.cells}
        if (task, language) not in cells:
            raise ClinicError(f"This run has no cell for {task} in {language}. `cells` lists those that it has.")
        return cells[task, language]

    def average(self, name: str = "overall", group: str = ALL) -> Average:
        """Overall or of a dimension, in a tier or a language. Of a task or a domain, in a tier."""
        # A dimension of one task may share its name, and then its trust. The task's row has the value too.
        averages = {(each.name, each.group): each for each in self.averages}
        if (name, group) not in averages:
            raise ClinicError(f"This run has no average of {name} in {group}. For a task in a language, use `cell`.")
        return averages[name, group]


def by_tier(scores: Scores) -> dict[str, list[LanguageHealth]]:
    tiers = {tier: [each for each in scores.languages if each.tier == tier] for tier in TIERS}
    return {tier: languages for tier, languages in tiers.items() if languages}
