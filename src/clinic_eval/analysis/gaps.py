"""How much worse a model does in one language or tier than in another, on the same questions."""

from collections.abc import Iterable, Sequence
from itertools import product

from clinic_eval.analysis.averages import tiers_of
from clinic_eval.analysis.estimates import Estimate, Interval
from clinic_eval.analysis.ledger import Ledger, Scope, scopes_of
from clinic_eval.analysis.scores import Finding, Gap
from clinic_eval.analysis.standing import Standing
from clinic_eval.core.languages import PIVOT, TIERS, Languages

NEGLIGIBLE = 0.05


def gaps(ledger: Ledger, tasks: Iterable[str], languages: Languages, standing: Standing) -> list[Gap]:
    """Tiers overall, by dimension and by task; languages overall and by dimension. All corrected together."""
    tiers, scopes = tiers_of(languages), scopes_of(tasks)
    members = tiers | {code: [code] for code in languages}
    pairs: list[tuple[str, str]] = [(tier, TIERS[0]) for tier in tiers if tier != TIERS[0] and TIERS[0] in tiers]
    pairs += [(code, PIVOT) for code in languages if code != PIVOT and PIVOT in languages]
    found: list[tuple[Scope, str, str, Estimate]] = []
    for group, against in pairs:
        by_task = {
            scope.name: Estimate.average(
                [ledger.gap(scope.name, *two) for two in product(members[group], members[against])]
            )
            for scope in scopes
            if scope.kind == "task"
        }
        found += [
            (scope, group, against, estimate)
            for scope in scopes
            if (group in tiers or scope.kind != "task") and (estimate := scope.average(by_task.__getitem__))
        ]

    def gap(scope: Scope, group: str, against: str, estimate: Estimate) -> Gap:
        interval = estimate.difference_interval(len(found))
        return Gap(
            scope=scope.kind,
            name=scope.name,
            group=group,
            against=against,
            gap=interval.value,
            low=interval.low,
            high=interval.high,
            finding=finding(interval),
            within_grader_error=abs(interval.value) < _grader_gap(standing, scope, members[group], members[against]),
        )

    return [gap(*each) for each in found]


def finding(interval: Interval) -> Finding:
    if interval.high < 0:
        return "worse"
    if interval.low > 0:
        return "better"
    return "no gap" if max(-interval.low, interval.high) <= NEGLIGIBLE else "too few items to tell"


def _grader_gap(standing: Standing, scope: Scope, ours: Sequence[str], theirs: Sequence[str]) -> float:
    first, second = (standing.accuracy(scope.tasks, codes) for codes in (ours, theirs))
    return 0.0 if first is None or second is None else abs(first - second)
