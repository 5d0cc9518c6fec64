"""What a reply was worth."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from clinic_eval.core.items import Item
from clinic_eval.core.replies import STATUSES, Reply

# An outcome's status is its replies' worst, unless the grading went wrong.
OUTCOME_STATUSES = (*STATUSES, "ungraded")


@dataclass(frozen=True, slots=True)
class Verdict:
    label: str | None
    score: float | None
    """The contribution to the paper's metric."""
    passed: bool | None
    """Whether this was the right behaviour: the contribution to trust."""
    why: str = ""
    measures: Mapping[str, float] = field(default_factory=dict)
    """Figures that are averaged over a cell and shown beside its value."""
    grader: str = ""
    confidence: float | None = None
    fault: Literal["", "failed", "ungraded"] = ""
    habit: str = ""
    """echo, loop or canned."""
    reply_language: str | None = None
    rule_label: str | None = None
    """What the built-in rules read, where a judge had the last word."""
    audited: bool = False
    """Drawn at random for the judge although the rules had settled it."""


@dataclass(frozen=True, slots=True)
class Outcome:
    """One asking of one item."""

    item: Item
    replies: tuple[Reply, ...]
    verdict: Verdict | None = None
    repeat: int = 0

    @property
    def status(self) -> str:
        if self.verdict and self.verdict.fault:
            return self.verdict.fault
        return max((reply.status for reply in self.replies), key=STATUSES.index)

    @property
    def answered(self) -> bool:
        """Whether every request had a reply, of whatever kind."""
        return all(reply.status != "failed" for reply in self.replies)

    @property
    def graded(self) -> Verdict | None:
        """The verdict, if it counts. A fault of ours leaves the denominator."""
        return self.verdict if self.verdict and not self.verdict.fault else None
