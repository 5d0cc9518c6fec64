"""A comparison in the terminal and as files."""

from collections import Counter
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

from clinic_eval.analysis.comparison import Comparison, Difference, Entrant
from clinic_eval.analysis.model_classes import UNKNOWN, size_band
from clinic_eval.report.figures import with_interval
from clinic_eval.report.files import write_json, write_text
from clinic_eval.report.sheets import write_csv
from clinic_eval.report.templates import render_page
from clinic_eval.report.terminal import plain_table, show, warn
from clinic_eval.tasks import all_tasks

_FLIPS_ON_THE_PAGE = 200


def write_comparison(comparison: Comparison, folder: Path) -> None:
    write_json(folder / "comparison.json", comparison)
    flips = (
        {"id": flip.id, "task": flip.task, "language": flip.language, "question": flip.question}
        | {f"passed: {name}": passed for name, passed in flip.passed.items()}
        for flip in comparison.flips
    )
    write_csv(folder / "flips.csv", flips)
    page = render_page(
        "comparison.html",
        comparison=comparison,
        groupings=list(_groupings(comparison)),
        flips=comparison.flips[:_FLIPS_ON_THE_PAGE],
        flips_by_task=Counter(flip.task for flip in comparison.flips).most_common(),
        widest=max([0.1, *(max(-each.low, each.high) for each in comparison.differences)]),
        rank=_rank,
        verdict=_verdict,
        wins=lambda pair: _wins(comparison, pair),
    )
    write_text(folder / "comparison.html", page)


def show_comparison(comparison: Comparison) -> None:
    warn(comparison.warnings)
    board = plain_table("Rank", "Run", "Class", "Size", "Trust", left=3)
    for run in comparison.runs:
        trust = run.trust[comparison.ranked_by]
        size = f"{run.size:g}B" if run.size else ""
        board.add_row(_rank(run), run.name, run.model_class, size, with_interval(trust.value, trust.low, trust.high))
    pairs = plain_table("First", "Second", "Finding", "Difference", "Flips", left=3)
    for each in comparison.differences:
        if each.name == comparison.ranked_by:
            size = with_interval(each.gap, each.low, each.high, signed=True)
            pairs.add_row(each.first, each.second, _verdict(each), size, "{}:{}".format(*_wins(comparison, each)))
    show(f"On {comparison.common_items:,} common items. = marks a run that is tied with another.\n", board, "", pairs)


def _rank(run: Entrant) -> str:
    return f"{run.rank}{'=' if run.tied_with else ''}"


def _verdict(difference: Difference) -> str:
    return difference.finding if difference.finding in ("worse", "better") else f"tie ({difference.finding})"


def _wins(comparison: Comparison, pair: Difference) -> tuple[int, int]:
    """The items that only the first passes, and those that only the second does."""
    flips = comparison.flips
    if pair.scope == "dimension":
        flips = [flip for flip in flips if all_tasks()[flip.task].dimension == pair.name]
    sides = Counter((flip.passed[pair.first], flip.passed[pair.second]) for flip in flips)
    return sides[True, False], sides[False, True]


def _groupings(comparison: Comparison) -> Iterator[tuple[str, list[tuple[str, list[Entrant]]]]]:
    runs = comparison.runs
    yield "Leaderboard", [("", runs)]
    if any(run.model_class != UNKNOWN for run in runs):
        classes = dict.fromkeys(run.model_class for run in runs)
        yield "By class", [(kind, [run for run in runs if run.model_class == kind]) for kind in classes]
    if sized := sorted((run for run in runs if run.size), key=lambda run: run.size or 0):
        bands = groupby(sized, lambda run: size_band(run.size or 0))
        yield "By size", [(band, sorted(own, key=runs.index)) for band, own in bands]
