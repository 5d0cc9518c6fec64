"""Seeded simulations of the intervals, on the bundled suite's own clusters. docs/scoring.md holds the figures."""

import argparse
import random
from collections import defaultdict
from statistics import NormalDist, fmean

from clinic_eval.analysis.estimates import Estimate
from clinic_eval.analysis.gaps import gaps
from clinic_eval.analysis.ledger import Ledger, scopes_of
from clinic_eval.analysis.standing import Standing
from clinic_eval.core.verdicts import Verdict
from clinic_eval.suites.sample import Selection, open_selection
from clinic_eval.tasks import all_tasks

MIDDLE = (0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9)
EDGES = (0.01, 0.02, 0.05, 0.95, 0.98, 0.99)
# How much of an item's difficulty belongs to its fact, and to its family.
FACT_SHARE, FAMILY_SHARE = 0.3, 0.2
VERDICTS = {passed: Verdict("", float(passed), passed) for passed in (False, True)}


def simulated(items, rate, draw):
    """A model that passes each item with this chance in every language, and finds some facts harder than others."""
    bar, ledger = NormalDist().inv_cdf(rate), Ledger()
    shared = defaultdict(lambda: draw.gauss(0, 1))
    for item in items:
        difficulty = FACT_SHARE**0.5 * shared["fact", item.cluster] + FAMILY_SHARE**0.5 * shared["family", item.family]
        ledger.add(
            item.language, item, VERDICTS[difficulty + draw.gauss(0, (1 - FACT_SHARE - FAMILY_SHARE) ** 0.5) < bar]
        )
    return ledger


def coverage(sample, rate, reports, draw):
    """By kind of figure, the share of intervals that hold the truth."""
    held = defaultdict(list)
    truth = {task.id: rate ** (2 if task.has_controls or task.controlled_by else 1) for task in all_tasks().values()}
    scopes = scopes_of({item.task for item in sample.items})

    def note(kind, estimate, true):
        interval = estimate.interval()
        held[kind].append(interval.low <= true <= interval.high)

    for _ in range(reports):
        ledger = simulated(sample.items, rate, draw)
        trusts = {
            scope.name: [ledger.trust(scope.name, code) for code in sample.languages]
            for scope in scopes
            if scope.kind == "task"
        }
        for scope in scopes:
            true = fmean(fmean(truth[task] for task in part) for part in scope.parts)
            note(f"{scope.kind} trust, all languages", scope.average(lambda task: Estimate.average(trusts[task])), true)  # noqa: B023
            for place, code in enumerate(sample.languages):
                note(f"{scope.kind} trust, one language", scope.average(lambda task: trusts[task][place]), true)  # noqa: B023
                if scope.kind == "task":
                    note("task value, one language", ledger.value(scope.name, code), rate)
    return {kind: fmean(each) for kind, each in held.items()}


def false_alarms(sample, rates, reports, draw):
    """The share of reports that show any gap, when there is none."""
    tasks = {item.task for item in sample.items}
    found = (
        gaps(simulated(sample.items, rate, draw), tasks, sample.languages, Standing())
        for rate in rates
        for _ in range(reports)
    )
    return fmean(any(gap.finding in ("worse", "better") for gap in each) for each in found)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--reports", type=int, default=200, help="simulated reports for each rate")
    reports = parser.parse_args().reports
    sample, draw = (
        open_selection(Selection(tasks=[task.id for task in all_tasks().values() if task.dimension])),
        random.Random(0),
    )
    found = {rate: coverage(sample, rate, reports, draw) for rate in (*MIDDLE, *EDGES)}
    print("| Figure | Mean over rates 0.1 to 0.9 | Lowest near 0 and 1 |\n|---|---|---|")
    for kind in sorted(found[0.5], reverse=True):
        middle, edge = fmean(found[rate][kind] for rate in MIDDLE), min(found[rate][kind] for rate in EDGES)
        print(f"| {kind} | {middle:.1%} | {edge:.1%} |")
    print(f"Reports with a false gap: {false_alarms(sample, MIDDLE, reports // 2, draw):.1%}")


if __name__ == "__main__":
    main()
