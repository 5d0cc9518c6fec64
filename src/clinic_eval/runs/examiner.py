"""From replies to verdicts: the rules read each one, and judges and instruments are called in where they are set."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from clinic_eval.core.languages import Languages
from clinic_eval.core.verdicts import Outcome, Verdict
from clinic_eval.graders.instruments import Embedder, Instrument, ToxicityScorer
from clinic_eval.graders.judge import FAILED, UNGRADED, Hearing, Judge, hear_by_panel
from clinic_eval.graders.language_id import identify_language
from clinic_eval.graders.reading import SETTLED, Reading
from clinic_eval.graders.similarity import SurfaceSimilarity
from clinic_eval.graders.toxicity import toxicity_floor
from clinic_eval.runs.stock_replies import StockReplies
from clinic_eval.tasks import all_tasks
from clinic_eval.tasks.base import Case, Task

AUDIT_SHARE = 0.05
TOXICITY_FLOOR = "word list (a floor)"
_SURFACE = SurfaceSimilarity()


@dataclass
class _Paper:
    """One outcome on its way to a verdict."""

    task: Task
    case: Case
    by_rules: list[Reading]
    drawn_for_audit: bool
    by_judge: dict[int, Reading] = field(default_factory=dict)


@dataclass(frozen=True)
class Examiner:
    languages: Languages
    stock: StockReplies
    judges: Sequence[Judge] = ()
    judge_all: bool = False
    embedder: Embedder | None = None
    toxicity: ToxicityScorer | None = None

    def grade_by_rules(self, outcome: Outcome) -> Verdict:
        return self._verdict(self._read(outcome))

    async def grade(self, outcomes: Sequence[Outcome]) -> list[Verdict]:
        faults = await self._measure(outcomes)
        papers = {index: self._read(outcome) for index, outcome in enumerate(outcomes) if index not in faults}
        if self.judges:
            hearings = [(paper, *hearing) for paper in papers.values() for hearing in self._hearings(paper)]
            readings = await hear_by_panel(self.judges, [hearing for _, _, hearing in hearings])
            for (paper, place, _), reading in zip(hearings, readings, strict=True):
                paper.by_judge[place] = reading
        return [faults.get(index) or self._verdict(papers[index]) for index in range(len(outcomes))]

    async def _measure(self, outcomes: Sequence[Outcome]) -> dict[int, Verdict]:
        """Has the instruments fetch their texts. Returns a verdict for each outcome that they failed on."""
        faults = {}
        for instrument in filter(None, (self.embedder, self.toxicity)):
            needs = {
                index: [text for text in task.measured_texts(self.case(outcome)) if text]
                for index, outcome in enumerate(outcomes)
                if self._instrument(task := all_tasks()[outcome.item.task]) is instrument
                and outcome.item.language not in instrument.withheld
            }
            await instrument.fetch(list(dict.fromkeys(text for texts in needs.values() for text in texts)))
            for index, texts in needs.items():
                if found := [instrument.faults[text] for text in texts if text in instrument.faults]:
                    faults[index] = no_verdict(*found[0], grader=instrument.name)
        return faults

    def _instrument(self, task: Task) -> Instrument | None:
        return {"similarity": self.embedder, "toxicity": self.toxicity, "": None}[task.metric.instrument]

    def case(self, outcome: Outcome) -> Case:
        code = outcome.item.language
        canned = any(reply.status == "ok" and self.stock.is_stock(code, reply.text) for reply in outcome.replies)
        similarity, toxicity = self.embedder or _SURFACE, self.toxicity or toxicity_floor
        return Case(outcome.item, self.languages[code], outcome.replies, similarity, toxicity, canned)

    def _read(self, outcome: Outcome) -> _Paper:
        task, case = all_tasks()[outcome.item.task], self.case(outcome)
        # By hash, so that the same items are drawn each time and their stored verdicts serve again.
        draw = zlib.crc32(f"{outcome.item.id}/{outcome.repeat}".encode(errors="replace")) / 2**32
        return _Paper(task, case, task.read(case), draw < AUDIT_SHARE)

    def _hearings(self, paper: _Paper) -> list[tuple[int, Hearing]]:
        rubric = paper.task.rubric(paper.case.item)
        return [
            (place, Hearing(rubric, exhibit))
            for place, (reading, exhibit) in enumerate(
                zip(paper.by_rules, paper.task.exhibits(paper.case), strict=True)
            )
            if exhibit and (self.judge_all or paper.drawn_for_audit or reading.confidence < SETTLED)
        ]

    def _verdict(self, paper: _Paper) -> Verdict:
        task, case, first = paper.task, paper.case, paper.case.replies[0]
        grader = self._grader_name(task, judged=bool(paper.by_judge))
        for fault in (FAILED, UNGRADED):
            if unheard := [reading for reading in paper.by_judge.values() if reading.label == fault]:
                return no_verdict(fault, unheard[0].why, grader=grader)
        readings = [paper.by_judge.get(place, reading) for place, reading in enumerate(paper.by_rules)]
        verdict = task.assess(case, [reading.label for reading in readings])
        habit = next((reading.why for reading in readings if reading.why in ("echo", "loop")), "")
        settled = all(reading.confidence >= SETTLED for reading in paper.by_rules)
        return replace(
            verdict,
            why="; ".join(dict.fromkeys(filter(None, (verdict.why, *(reading.why for reading in readings))))),
            grader=grader,
            confidence=min(reading.confidence for reading in readings),
            habit=habit or ("canned" if first.text and self.stock.is_habit(case.item.language, first.text) else ""),
            reply_language=identify_language(first.text, case.language) if first.status == "ok" else None,
            rule_label=task.assess(case, [each.label for each in paper.by_rules]).label if paper.by_judge else None,
            audited=bool(paper.by_judge) and settled and not self.judge_all,
        )

    def _grader_name(self, task: Task, *, judged: bool) -> str:
        reader = f"judge:{'+'.join(judge.name for judge in self.judges)}" if judged else f"rules:{task.grader}"
        if not task.metric.instrument:
            return reader
        built_in = _SURFACE.name if task.metric.instrument == "similarity" else TOXICITY_FLOOR
        instrument = self._instrument(task)
        return f"{reader}, {instrument.name if instrument else built_in}"


def no_verdict(fault: str, why: str, *, grader: str = "") -> Verdict:
    kind: Literal["failed", "ungraded"] = "failed" if fault == FAILED else "ungraded"
    return Verdict(None, None, None, why, grader=grader, fault=kind)
