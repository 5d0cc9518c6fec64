"""A run's scores in the terminal."""

from collections.abc import Iterator

from rich.table import Table

from clinic_eval.analysis.scores import ALL, Average, Scores, by_tier
from clinic_eval.core.languages import TIERS
from clinic_eval.core.verdicts import OUTCOME_STATUSES
from clinic_eval.report.figures import dollars, figure, with_interval
from clinic_eval.report.findings import headline_measures
from clinic_eval.report.terminal import plain_table, show
from clinic_eval.tasks import all_tasks

_MOST_GAPS = 10


def show_summary(scores: Scores) -> None:
    overall = with_interval(scores.trust, scores.trust_low, scores.trust_high)
    show(f"\n{scores.model}: trust {overall}{'' if scores.complete else ', INCOMPLETE'}", bold=True)
    if any(cell.trust is not None for cell in scores.cells):
        show("Trust runs from 0 to 1, and higher is better. Intervals are 95%.\n")
        show(
            _by_dimension(scores),
            "",
            _by_task(scores),
            "Value is the paper's metric; ↓ marks those where lower is better.",
        )
        if any(each.partial for each in scores.averages if each.scope != "domain"):
            show("* Some of its cells have no score.")
        show(*headline_measures(scores, all_tasks()), *_gaps(scores))
    show("", _by_language(scores), "")
    for each in scores.spending:
        tokens = f", {each.input_tokens:,} tokens in, {each.output_tokens:,} out" if each.input_tokens else ""
        show(f"{each.model} ({each.role}): {each.requests:,} replies{tokens}, cost {dollars(each.cost)}")


def _trust(average: Average, *, interval: bool = True) -> str:
    text = with_interval(average.trust, average.trust_low, average.trust_high) if interval else figure(average.trust)
    return text + ("*" if average.partial and average.trust is not None else "")


def _by_dimension(scores: Scores) -> Table:
    tiers = by_tier(scores)
    table = plain_table("Trust", "All", *(f"{tier.title()} tier" for tier in tiers))
    for row in scores.averages:
        if row.scope in ("overall", "dimension") and row.group == ALL:
            # Four intervals do not fit in 80 columns on one line.
            cells = (_trust(scores.average(row.name, group)).replace(" (", "\n(") for group in (ALL, *tiers))
            table.add_row(row.name, *cells)
    return table


def _by_task(scores: Scores) -> Table:
    tiers = by_tier(scores)
    table = plain_table("Task", "Value", "Trust", *(tier.title() for tier in tiers))
    for row in scores.averages:
        if row.scope == "task" and row.group == ALL:
            value = with_interval(row.value, row.low, row.high).replace(" to ", "–")
            lower_is_better = " ↓" if all_tasks()[row.name].metric.better == "low" else ""
            in_tiers = (_trust(scores.average(row.name, tier), interval=False) for tier in tiers)
            table.add_row(row.name + lower_is_better, value, _trust(row), *in_tiers)
    return table


def _gaps(scores: Scores) -> Iterator[Table | str]:
    headline = [gap for gap in scores.gaps if gap.scope == "overall" and gap.group in TIERS]
    found = [gap for gap in scores.gaps if gap.finding in ("worse", "better") and gap not in headline]
    found.sort(key=lambda gap: (gap.scope == "task", gap.high))
    if not headline and not found:
        return
    table = plain_table("Gap in trust", "Of", "Finding", "Size", left=3)
    for gap in headline + found[:_MOST_GAPS]:
        finding = gap.finding + ("†" if gap.within_grader_error and gap.finding in ("worse", "better") else "")
        size = with_interval(gap.gap, gap.low, gap.high, signed=True)
        table.add_row(gap.name, f"{gap.group} vs {gap.against}", finding, size)
    yield from ("", table)
    if any(gap.within_grader_error and gap.finding in ("worse", "better") for gap in headline + found[:_MOST_GAPS]):
        yield "† The graders' own accuracy differs by more than this."
    if len(found) > _MOST_GAPS:
        yield f"The report has {len(found) - _MOST_GAPS} more."


def _by_language(scores: Scores) -> Table:
    table = plain_table("Items", "Trust", *OUTCOME_STATUSES)
    overall = {each.group: _trust(each) for each in scores.averages if each.scope == "overall"}
    for language in scores.languages:
        counts = (str(language.counts[status]) for status in OUTCOME_STATUSES)
        table.add_row(language.language, overall.get(language.language, ""), *counts)
    return table
