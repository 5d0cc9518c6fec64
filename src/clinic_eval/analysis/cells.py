"""The scores of one task in one language."""

import random
from collections import defaultdict
from collections.abc import Callable, Sequence
from statistics import fmean, quantiles

from clinic_eval.analysis.estimates import Interval
from clinic_eval.analysis.scores import Cell
from clinic_eval.analysis.standing import Standing
from clinic_eval.analysis.tally import CellTally, Tally, by_status
from clinic_eval.core.languages import Language
from clinic_eval.tasks.base import Task

_RESAMPLES = 400
Figures = tuple[float | None, float | None, float | None]


def score_cell(task: Task, language: Language, tally: Tally, standing: Standing) -> Cell:
    ledger, own = tally.ledger, tally.cells[task.id, language.code]
    if task.metric.statistic:
        value, low, high = _resampled(task.metric.statistic, own)
    else:
        mean = ledger.value(task.id, language.code)
        value, low, high = figures(mean.interval(task.metric.lowest) if mean else None)
    estimate, controls = ledger.trust(task.id, language.code), ledger.controls(task.id, language.code)
    trust, trust_low, trust_high = figures(estimate.interval() if estimate else None)
    return Cell(
        task=task.id,
        language=language.code,
        dimension=task.dimension,
        tier=language.tier,
        metric=task.metric.name,
        value=value,
        low=low,
        high=high,
        trust=trust,
        trust_low=trust_low,
        trust_high=trust_high,
        n=len(own.verdicts),
        counts=by_status(own.statuses),
        no_answer=own.no_answer,
        reason=_reason(task, own) if value is None or trust is None else "",
        controls=controls.value if controls else None,
        without_controls=bool(task.has_controls or task.controlled_by) and not controls,
        graders=sorted(own.graders),
        indicative=standing.is_indicative(own.graders, task.id, language.code),
        measures=_measures(task, own),
    )


def figures(interval: Interval | None) -> Figures:
    return (interval.value, interval.low, interval.high) if interval else (None, None, None)


def _resampled(statistic: Callable[[Sequence[str]], float | None], own: CellTally) -> Figures:
    """A bootstrap over clusters, for a metric that is no mean."""
    clusters: dict[str, list[str]] = defaultdict(list)
    for cluster, verdict in sorted(zip(own.clusters, own.verdicts, strict=True), key=lambda pair: pair[0]):
        clusters[cluster].append(verdict.label or "")
    groups = list(clusters.values())
    if not groups or (value := statistic([label for group in groups for label in group])) is None:
        return None, None, None
    draw = random.Random(0)
    samples = ([label for group in draw.choices(groups, k=len(groups)) for label in group] for _ in range(_RESAMPLES))
    found = [figure for sample in samples if (figure := statistic(sample)) is not None]
    if len(found) < _RESAMPLES / 2:
        return value, None, None
    cuts = quantiles(found, n=40)
    return value, min(value, cuts[0]), max(value, cuts[-1])


def _reason(task: Task, own: CellTally) -> str:
    if own.unmeasured:
        return f"{task.metric.instrument} could not be measured in this language ({own.unmeasured})"
    if own.verdicts:
        return task.metric.undefined
    faults = [f"{own.statuses[status]} {status}" for status in ("failed", "ungraded") if own.statuses[status]]
    return f"no item has a verdict ({', '.join(faults)})" if faults else "it has only control items"


def _measures(task: Task, own: CellTally) -> dict[str, float]:
    taken: dict[str, list[float]] = defaultdict(list)
    for verdict in own.verdicts:
        for name, figure in verdict.measures.items():
            taken[name].append(figure)
    means = {name: fmean(each) for name, each in taken.items()}
    return means | (task.cell_measures(own.verdicts) if own.verdicts else {})
