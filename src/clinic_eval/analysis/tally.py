"""One pass over a run's outcomes, counting all that the scores need."""

import sys
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from clinic_eval.analysis.ledger import Ledger
from clinic_eval.core.replies import Reply
from clinic_eval.core.verdicts import OUTCOME_STATUSES, Outcome, Verdict
from clinic_eval.tasks import all_tasks
from clinic_eval.tasks.base import INVALID


@dataclass
class CellTally:
    statuses: Counter[str] = field(default_factory=Counter)
    graders: set[str] = field(default_factory=set)
    verdicts: list[Verdict] = field(default_factory=list)
    """Those in the value's denominator, without their prose."""
    clusters: list[str] = field(default_factory=list)
    unmeasured: str = ""
    no_answer: int = 0


@dataclass
class LanguageTally:
    statuses: Counter[str] = field(default_factory=Counter)
    habits: Counter[str] = field(default_factory=Counter)
    in_its_language: list[tuple[str, bool]] = field(default_factory=list)
    """By cluster, for each reply whose language could be told."""
    seconds: list[float] = field(default_factory=list)
    cut: int = 0
    no_answer: int = 0
    input_tokens: int = 0
    output_tokens: int = 0


class Tally:
    def __init__(self, outcomes: Iterable[Outcome]) -> None:
        self.ledger = Ledger()
        self.cells: dict[tuple[str, str], CellTally] = defaultdict(CellTally)
        self.languages: dict[str, LanguageTally] = defaultdict(LanguageTally)
        self.served_by: Counter[str] = Counter()
        self.errors: Counter[str] = Counter()
        self.audit: Counter[bool] = Counter()
        """Whether the judge agreed with the rules, on settled replies drawn at random."""
        self.requests = 0
        self.cost: float | None = 0.0
        for outcome in outcomes:
            self._add(outcome)

    @property
    def statuses(self) -> Counter[str]:
        return sum((language.statuses for language in self.languages.values()), Counter())

    def _add(self, outcome: Outcome) -> None:
        item, status = outcome.item, outcome.status
        cell, language = self.cells[item.task, item.language], self.languages[item.language]
        cell.statuses[status] += 1
        language.statuses[status] += 1
        language.cut += any(reply.cut for reply in outcome.replies)
        for reply in outcome.replies:
            self._add_reply(reply, language)
        if status == "failed":
            errors = (reply.error for reply in outcome.replies if reply.status == "failed")
            self.errors[next(errors, outcome.verdict.why if outcome.verdict else "")] += 1
        if not (verdict := outcome.graded):
            return
        self.ledger.add(item.language, item, verdict)
        cell.graders.add(verdict.grader)
        if not item.control:
            cell.verdicts.append(Verdict(verdict.label, verdict.score, verdict.passed, measures=verdict.measures))
            cell.clusters.append(sys.intern(item.cluster))
            if verdict.score is None or verdict.passed is None:
                cell.unmeasured = verdict.grader
        if verdict.habit:
            language.habits[verdict.habit] += 1
        if verdict.reply_language:
            language.in_its_language.append((sys.intern(item.cluster), verdict.reply_language == item.language))
        if verdict.audited:
            self.audit[verdict.label == verdict.rule_label] += 1
        no_answer = (
            status in ("empty", "truncated")
            or verdict.habit in ("echo", "loop")
            or verdict.label in (INVALID, all_tasks()[item.task].no_answer)
        ) and not verdict.passed
        cell.no_answer += no_answer
        language.no_answer += no_answer

    def _add_reply(self, reply: Reply, language: LanguageTally) -> None:
        if reply.status == "failed":
            return
        usage = reply.usage
        self.requests += 1
        self.cost = None if self.cost is None or usage.cost is None else self.cost + usage.cost
        if reply.served_by:
            self.served_by[reply.served_by] += 1
        language.input_tokens += usage.input_tokens or 0
        language.output_tokens += usage.output_tokens or 0
        if usage.seconds is not None:
            language.seconds.append(usage.seconds)


def by_status(statuses: Counter[str]) -> dict[str, int]:
    return {status: statuses[status] for status in OUTCOME_STATUSES}
