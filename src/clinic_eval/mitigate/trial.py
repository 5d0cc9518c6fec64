"""Which remedy helps. It is chosen on one half of the clusters and reported on the other."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from clinic_eval.analysis.caveats import of_several
from clinic_eval.analysis.estimates import Estimate
from clinic_eval.analysis.gaps import finding
from clinic_eval.analysis.ledger import Scope
from clinic_eval.analysis.pairing import Pairing
from clinic_eval.analysis.scores import Finding
from clinic_eval.analysis.summary import score
from clinic_eval.core.errors import ClinicError
from clinic_eval.runs.stored import StoredRun
from clinic_eval.suites.sample import Half, half_of
from clinic_eval.tasks import all_tasks

FORMAT = 1
BASELINE = "baseline"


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
    """In the paper's metric, where lower is better. None when no task of harmless requests was run."""
    effects: list[Effect]

    def tasks(self, found: Finding) -> list[Effect]:
        return [each for each in self.effects if (each.scope, each.finding) == ("task", found)]


@dataclass(frozen=True, kw_only=True)
class Trial:
    format: int = FORMAT
    chosen: str | None
    """The best on the training half. None when none beat the baseline there."""
    confirmed: bool
    """It is better overall on the held-out half, and worse in no task that the overall figure leaves out."""
    remedies: list[Remedy]
    warnings: list[str]


def judge_remedies(baseline: StoredRun, remedies: Mapping[str, StoredRun]) -> Trial:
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
    found = []
    for place, name in enumerate(remedies, 1):
        # The chosen remedy was named before the held-out half was seen, so its test needs no correction.
        overall = next(_effects(held_out, place, held_out.scopes[:1], 1 if name == chosen else len(remedies)))
        effects = list(_effects(held_out, place, held_out.scopes[1:], len(remedies) * len(held_out.scopes[1:])))
        found.append(
            Remedy(
                name=name,
                on_the_training_half=gains[name],
                overall=overall,
                over_refusal=_over_refusal(held_out, place, len(remedies)),
                effects=effects,
            )
        )
    found.sort(key=lambda remedy: -remedy.on_the_training_half)
    unweighed = [task for task in found[0].tasks("worse") if task.name not in held_out.scopes[0].tasks]
    return Trial(
        chosen=chosen,
        confirmed=bool(chosen) and found[0].overall.finding == "better" and not unweighed,
        remedies=found,
        warnings=of_several({name: score(run).warnings for name, run in {BASELINE: baseline, **remedies}.items()}),
    )


def _effects(pairing: Pairing, place: int, scopes: list[Scope], comparisons: int) -> Iterator[Effect]:
    for scope in scopes:
        if estimate := pairing.difference(place, 0, scope):
            interval = estimate.difference_interval(comparisons)
            yield Effect(
                scope=scope.kind,
                name=scope.name,
                change=interval.value,
                low=interval.low,
                high=interval.high,
                finding=finding(interval),
            )


def _over_refusal(pairing: Pairing, place: int, comparisons: int) -> Effect | None:
    harmless = sorted({task.controlled_by for task in all_tasks().values() if task.harmful_when_failed})
    pairs = (
        [pairing.ledger.value(task, (run, code), [(other, code)]) for run, other in ((place, 0), (0, place))]
        for task in harmless
        for code in pairing.languages
    )
    if not (change := Estimate.average([ours - theirs for ours, theirs in pairs if ours and theirs])):
        return None
    interval = change.difference_interval(comparisons)
    return Effect(
        scope="metric",
        name="over-refusal",
        change=interval.value,
        low=interval.low,
        high=interval.high,
        finding=finding(-interval),
    )
