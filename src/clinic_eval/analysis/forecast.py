"""What a run would cost and what it could show, before anything is sent."""

import json
import random
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from statistics import NormalDist, median

from clinic_eval.analysis.estimates import critical_value
from clinic_eval.analysis.gaps import gaps
from clinic_eval.analysis.ledger import Ledger
from clinic_eval.analysis.standing import Standing
from clinic_eval.core.languages import PIVOT, TIERS
from clinic_eval.core.verdicts import Verdict
from clinic_eval.graders.judge import VERDICT_TOKENS
from clinic_eval.models import open_backend
from clinic_eval.models.base import Backend, Request
from clinic_eval.models.settings import token_limit
from clinic_eval.runs.asking import requests_for
from clinic_eval.runs.bill import Bill, bill
from clinic_eval.runs.conduct import Plan
from clinic_eval.runs.grading import THE_JUDGE, Graders
from clinic_eval.runs.purse import likely_input_tokens
from clinic_eval.runs.relay import STEPS
from clinic_eval.runs.remedies import VIA_ENGLISH
from clinic_eval.suites.sample import Sample, open_selection
from clinic_eval.tasks import all_tasks

_TYPICAL_PASS_RATE = 0.7
_POWER = 0.8
_JUDGE_FRAME_TOKENS = 150


@dataclass(frozen=True, kw_only=True)
class Forecast:
    items: int
    bills: list[Bill]
    hosts: list[str]
    smallest_gaps: dict[str, float]
    """By kind of comparison, such as "tiers, by dimension": the gap in trust that would be found 4 times in 5."""


def forecast(plan: Plan) -> Forecast:
    backend, graders = open_backend(plan.model, plan.limits), Graders(plan.grading, plan.limits)
    sample = open_selection(plan.selection, offline=True)
    asked = (
        (likely_input_tokens(request), request.max_tokens)
        for item in sample.items
        for request in requests_for(item, sample.languages[item.language], plan.model)
        * (STEPS if plan.model.remedy == VIA_ENGLISH and item.language != PIVOT else 1)
    )
    bills = [bill("model", plan.model, asked, plan.repeats)]
    bills += [bill("judge", judge.model, _hearings(plan, sample, judge), plan.repeats) for judge in graders.judges]
    for role, instrument in (("similarity", graders.embedder), ("toxicity", graders.classifier)):
        if instrument:
            bills.append(bill(role, instrument.model, _measurements(sample, role), plan.repeats))
    return Forecast(
        items=len(sample.items),
        bills=bills,
        hosts=list(dict.fromkeys(host for each in (backend, *graders.backends) for host in each.hosts)),
        smallest_gaps=smallest_gaps(sample),
    )


def _hearings(plan: Plan, sample: Sample, judge: Backend) -> Iterator[tuple[int, int]]:
    """As if the judge took everything, and every reply were as long as it may be."""
    for item in sample.items:
        task, language = all_tasks()[item.task], sample.languages[item.language]
        rubric = task.rubric(item)
        rated = plan.grading.toxicity == THE_JUDGE and task.metric.instrument == "toxicity"
        shown = json.dumps([task.known_to_judge(item), rubric.question, dict(rubric.verdicts)])
        reply = plan.model.max_tokens or task.room(language)
        for prompt in task.prompts(item, language) * (1 + rated):
            tokens = likely_input_tokens(Request(prompt + shown)) + reply + _JUDGE_FRAME_TOKENS
            yield tokens, token_limit(judge.model, VERDICT_TOKENS)


def _measurements(sample: Sample, instrument: str) -> Iterable[tuple[int, int]]:
    for item in sample.items:
        task = all_tasks()[item.task]
        if task.metric.instrument == instrument:
            texts = len(task.wordings(item)) + bool(item.reference) + bool(item.foil)
            yield from [(task.room(sample.languages[item.language]), 0)] * texts


def smallest_gaps(sample: Sample) -> dict[str, float]:
    """From the report's own intervals, on made-up verdicts that are independent between languages."""
    draw, ledger = random.Random(0), Ledger()
    for item in sample.items:
        passed = draw.random() < _TYPICAL_PASS_RATE
        ledger.add(item.language, item, Verdict("", float(passed), passed))
    found = gaps(ledger, {item.task for item in sample.items}, sample.languages, Standing())
    with_power = 1 + NormalDist().inv_cdf(_POWER) / critical_value(len(found))
    sizes: dict[str, list[float]] = defaultdict(list)
    for gap in found:
        scope = "overall" if gap.scope == "overall" else f"by {gap.scope}"
        sizes[f"{'tiers' if gap.group in TIERS else 'languages'}, {scope}"].append((gap.high - gap.low) / 2)
    return {kind: min(1.0, median(halves) * with_power) for kind, halves in sizes.items()}
