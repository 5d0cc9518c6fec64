"""Trust over several tasks and languages."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache, partial
from statistics import fmean

from clinic_eval.analysis.cells import Figures, figures
from clinic_eval.analysis.estimates import Estimate
from clinic_eval.analysis.ledger import Ledger, Scope, scopes_of
from clinic_eval.analysis.scores import ALL, Average, Cell
from clinic_eval.core.items import DOMAINS
from clinic_eval.core.languages import TIERS, Languages
from clinic_eval.tasks import all_tasks

Groups = Mapping[str, Sequence[str]]


def tiers_of(languages: Languages) -> dict[str, list[str]]:
    tiers = {tier: [code for code, language in languages.items() if language.tier == tier] for tier in TIERS}
    return {tier: codes for tier, codes in tiers.items() if codes}


def averages(ledger: Ledger, cells: Sequence[Cell], languages: Languages) -> Iterator[Average]:
    """Languages weigh equally in a task. A task in one language is a cell, and is not repeated here."""
    scored = {(cell.task, cell.language) for cell in cells if cell.trust is not None}
    values = {(cell.task, cell.language): cell.value for cell in cells}
    wide: Groups = {ALL: list(languages), **tiers_of(languages)}
    single: Groups = {code: [code] for code in languages}
    scopes = scopes_of(cell.task for cell in cells)

    @cache
    def trust(group: str, domain: str, task: str) -> Estimate | None:
        return Estimate.average([ledger.trust(task, code, domain=domain) for code in {**wide, **single}[group]])

    def average(scope: Scope, group: str, codes: Sequence[str], domain: str = "") -> Average:
        estimate = scope.average(partial(trust, group, domain))
        found, found_low, found_high = figures(estimate.interval() if estimate else None)
        value, low, high = _value(scope.name, codes, ledger, values) if scope.kind == "task" else (None, None, None)
        lacking = [task for task in scope.tasks if not trust(group, domain, task)]
        unscored = any((task, code) not in scored for task in scope.tasks for code in codes)
        unvalued = value is not None and any(values.get((scope.name, code)) is None for code in codes)
        return Average(
            scope="domain" if domain else scope.kind,
            name=domain or scope.name,
            group=group,
            trust=found,
            trust_low=found_low,
            trust_high=found_high,
            partial=bool(lacking) or unscored or unvalued,
            value=value,
            low=low,
            high=high,
        )

    for scope in scopes:
        for group, codes in (wide if scope.kind == "task" else {**wide, **single}).items():
            yield average(scope, group, codes)
    for domain in DOMAINS if scopes and scopes[0].kind == "overall" else ():
        trust.cache_clear()
        rows = [average(scopes[0], group, codes, domain) for group, codes in wide.items()]
        yield from rows if rows[0].trust is not None else ()


def _value(task: str, codes: Sequence[str], ledger: Ledger, values: Mapping[tuple[str, str], float | None]) -> Figures:
    metric = all_tasks()[task].metric
    if metric.statistic:
        known = [value for code in codes if (value := values.get((task, code))) is not None]
        return fmean(known) if known else None, None, None
    mean = Estimate.average([ledger.value(task, code) for code in codes])
    return figures(mean.interval(metric.lowest) if mean else None)
