"""A leaderboard in which a difference that the items cannot show is a tie. docs/formats.md describes the fields."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import combinations
from typing import Literal

from clinic_eval.analysis.averages import tiers_of
from clinic_eval.analysis.caveats import of_several
from clinic_eval.analysis.estimates import Interval
from clinic_eval.analysis.gaps import finding
from clinic_eval.analysis.model_classes import describe
from clinic_eval.analysis.pairing import Pairing, unlike
from clinic_eval.analysis.scores import Finding
from clinic_eval.analysis.summary import score
from clinic_eval.core.errors import ClinicError, unknown
from clinic_eval.runs.stored import StoredRun

FORMAT = 1


@dataclass(frozen=True, kw_only=True)
class Entrant:
    name: str
    model: str
    model_class: str
    size: float | None
    """Billions of parameters."""
    rank: int
    """One more than the number of runs that are shown to be better."""
    tied_with: list[str]
    trust: dict[str, Interval]
    """On the common items: overall, by dimension and by tier."""


@dataclass(frozen=True, kw_only=True)
class Difference:
    """The first run's trust less the second's."""

    first: str
    second: str
    scope: Literal["overall", "dimension", "task"]
    name: str
    gap: float
    low: float
    high: float
    finding: Finding


@dataclass(frozen=True, kw_only=True)
class Flip:
    id: str
    task: str
    language: str
    question: str
    passed: dict[str, bool]


@dataclass(frozen=True, kw_only=True)
class Comparison:
    format: int = FORMAT
    common_items: int
    ranked_by: str
    """Overall, or the one task where the runs share none that is in the averages."""
    warnings: list[str]
    runs: list[Entrant]
    differences: list[Difference]
    flips: list[Flip]


def compare_runs(runs: Mapping[str, StoredRun], classes: Mapping[str, str]) -> Comparison:
    names, stored = list(runs), list(runs.values())
    if len(runs) < 2:
        raise ClinicError("A comparison needs two runs or more. Name another folder.")
    for name in set(classes) - set(names):
        raise unknown("run", name, names)
    pairing = Pairing(stored)
    if not pairing.scopes or not pairing.trust(0, pairing.scopes[0]):
        raise ClinicError("The runs have no scored item in common. Use the same suite, selection and task versions.")
    top = pairing.scopes[0]
    scopes = [top, *(scope for scope in pairing.scopes if scope.kind == "dimension")]
    tiers = tiers_of({code: stored[0].languages[code] for code in pairing.languages})

    def trusts(place: int) -> dict[str, Interval]:
        found = {scope.name: pairing.trust(place, scope) for scope in scopes}
        found |= {f"{tier} tier": pairing.trust(place, top, codes) for tier, codes in tiers.items()}
        return {name: estimate.interval() for name, estimate in found.items() if estimate}

    trust = [trusts(place) for place in range(len(runs))]
    order = sorted(range(len(runs)), key=lambda place: -trust[place][top.name].value)
    pairs = list(combinations(order, 2))
    differences = []
    for first, second in pairs:
        for scope in scopes:
            if estimate := pairing.difference(first, second, scope):
                # The ranking is one family of comparisons, and the dimensions are another.
                interval = estimate.difference_interval(len(pairs) * (1 if scope is top else len(scopes) - 1))
                differences.append(
                    Difference(
                        first=names[first],
                        second=names[second],
                        scope=scope.kind,
                        name=scope.name,
                        gap=interval.value,
                        low=interval.low,
                        high=interval.high,
                        finding=finding(interval),
                    )
                )

    def entrant(place: int) -> Entrant:
        name, model = names[place], stored[place].record.model
        own = [each for each in differences if each.scope == top.kind and name in (each.first, each.second)]
        kind, size = describe(model, classes.get(name, ""), name)
        return Entrant(
            name=name,
            model=model,
            model_class=kind,
            size=size,
            rank=1 + sum(each.second == name and each.finding == "better" for each in own),
            tied_with=[each.first if each.second == name else each.second for each in own if each.finding != "better"],
            trust=trust[place],
        )

    return Comparison(
        common_items=len(pairing.common),
        ranked_by=top.name,
        warnings=_warnings(runs, pairing),
        runs=[entrant(place) for place in order],
        differences=differences,
        flips=[
            Flip(
                id=item.id,
                task=item.task,
                language=item.language,
                question=item.question,
                passed=dict(zip(names, passed, strict=True)),
            )
            for item, passed in pairing.flipped()
        ],
    )


def _warnings(runs: Mapping[str, StoredRun], pairing: Pairing) -> list[str]:
    warnings = []
    if pairing.changed_tasks:
        warnings.append(f"Left out, since their versions differ: {', '.join(sorted(pairing.changed_tasks))}.")
    if len(pairing.common) < pairing.most_items:
        warnings.append(
            f"Only the {len(pairing.common):,} items that every run scored are compared, of {pairing.most_items:,}."
        )
    own = of_several({name: score(run).warnings for name, run in runs.items()})
    return [*warnings, *unlike({name: run.record for name, run in runs.items()}), *own]
