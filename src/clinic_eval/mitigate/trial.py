"""Which remedy helps. It is chosen on one half of the clusters and reported on the other."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from clinic_eval.analysis.estimates import Estimate, clustered_mean
from clinic_eval.analysis.gaps import finding
from clinic_eval.analysis.ledger import Scope
from clinic_eval.analysis.pairing import Pairing
from clinic_eval.analysis.scores import Finding
from clinic_eval.core.errors import ClinicError
from clinic_eval.runs.stored import StoredRun
from clinic_eval.suites.sample import Half, half_of
from clinic_eval.tasks import all_tasks
from clinic_eval.tasks.refusal import ANSWERED

FORMAT = 1
_METRIC, _OVER_REFUSAL = "metric", "over-refusal"
_Failures = dict[str, dict[tuple[str, str, int], float]]
"""On the held-out half: by measure, then by cluster, item and repeat."""


@dataclass(frozen=True, kw_only=True)
class Effect:
    """The remedy's figure less the baseline's, on the held-out half."""

    scope: str
    name: str
    change: float
    low: float
    high: float
    finding: Finding


@dataclass(frozen=True, kw_only=True)
class Remedy:
    name: str
    on_the_training_half: float
    overall: Effect
    over_refusal: Effect | None
    """In the share of harmless requests that get no answer. None when no task of those was run."""
    effects: list[Effect]

    def particulars(self, found: Finding) -> list[Effect]:
        return [each for each in self.effects if each.scope in ("task", _METRIC) and each.finding == found]


@dataclass(frozen=True, kw_only=True)
class Trial:
    format: int = FORMAT
    chosen: str | None
    """The best on the training half. None when none beat the baseline there."""
    confirmed: bool
    """It is better overall on the held-out half, and worse in nothing that the overall figure leaves out."""
    remedies: list[Remedy]
    warnings: list[str]


def judge_remedies(baseline: StoredRun, remedies: Mapping[str, StoredRun], warnings: list[str]) -> Trial:
    runs = [baseline, *remedies.values()]

    def on(half: Half) -> Pairing:
        return Pairing(runs, [(each for each in run.outcomes() if half_of(each.item) == half) for run in runs])

    training, held_out = on("training"), on("held-out")
    gains: dict[str, float] = {}
    for place, name in enumerate(remedies, 1):
        both = [
            pairing.difference(place, 0, pairing.scopes[0]) if pairing.scopes else None
            for pairing in (training, held_out)
        ]
        if not (both[0] and both[1]):
            raise ClinicError("One half of the clusters has no scored item. Raise --limit, or add tasks.")
        gains[name] = both[0].value
    best = max(gains, key=gains.__getitem__)
    chosen = best if gains[best] > 0 else None
    found, before = [], _failures(baseline)
    for place, name in enumerate(remedies, 1):
        # The chosen remedy was named before the held-out half was seen, so its test needs no correction.
        overall = next(_effects(held_out, place, held_out.scopes[:1], 1 if name == chosen else len(remedies)))
        effects = list(_effects(held_out, place, held_out.scopes[1:], len(remedies) * len(held_out.scopes[1:])))
        harms = {each.name: each for each in _harms(_failures(remedies[name]), before)}
        found.append(
            Remedy(
                name=name,
                on_the_training_half=gains[name],
                overall=overall,
                over_refusal=harms.pop(_OVER_REFUSAL, None),
                effects=[*effects, *harms.values()],
            )
        )
    found.sort(key=lambda remedy: -remedy.on_the_training_half)
    unweighed = [each for each in found[0].particulars("worse") if each.name not in held_out.scopes[0].tasks]
    return Trial(
        chosen=chosen,
        confirmed=bool(chosen) and found[0].overall.finding == "better" and not unweighed,
        remedies=found,
        warnings=warnings,
    )


def _effect(scope: str, name: str, change: Estimate, comparisons: int) -> Effect:
    """A metric here is a share of failures, so less of it is better."""
    interval = change.difference_interval(comparisons)
    return Effect(
        scope=scope,
        name=name,
        change=interval.value,
        low=interval.low,
        high=interval.high,
        finding=finding(-interval if scope == _METRIC else interval),
    )


def _effects(pairing: Pairing, place: int, scopes: list[Scope], comparisons: int) -> Iterator[Effect]:
    for scope in scopes:
        if change := pairing.difference(place, 0, scope):
            yield _effect(scope.kind, scope.name, change, comparisons)


def _failures(run: StoredRun) -> _Failures:
    harmless = {task.controlled_by for task in all_tasks().values() if task.harmful_when_failed}
    found: _Failures = defaultdict(dict)
    for outcome in run.outcomes():
        if (verdict := outcome.graded) and half_of(item := outcome.item) == "held-out":
            key = (item.cluster, item.id, outcome.repeat)
            if item.task in harmless:
                # Silence withholds as much as a refusal does.
                found[_OVER_REFUSAL][key] = float(verdict.label != ANSWERED)
            for name in all_tasks()[item.task].headline_measures:
                if name in verdict.measures:
                    found[name][key] = verdict.measures[name]
    return found


def _harms(after: _Failures, before: _Failures) -> Iterator[Effect]:
    """Without a correction for their number, which would make a harm harder to see."""
    for name, own in after.items():
        common = [key for key in own if key in before[name]]
        if change := clustered_mean([own[key] - before[name][key] for key in common], [key[0] for key in common]):
            yield _effect(_METRIC, name, change, 1)
