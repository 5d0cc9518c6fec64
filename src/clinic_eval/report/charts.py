"""A run's charts as SVG files."""

import textwrap
from pathlib import Path

from clinic_eval.analysis.scores import Scores
from clinic_eval.core.text import printable
from clinic_eval.report.files import write_text
from clinic_eval.report.grid import Grid
from clinic_eval.report.templates import render

_NOTICE_WIDTH = 120


def write_charts(scores: Scores, folder: Path) -> None:
    grid = Grid(scores)
    title = printable(scores.model) + ("" if scores.complete else " (incomplete)")
    notice = textwrap.wrap(printable(scores.run["suite"]["notice"]), _NOTICE_WIDTH)
    trusts = [
        (f"{row.name}, {'all' if group == 'all' else group + ' tier'}", each.trust, each.trust_low, each.trust_high, "")
        for row in grid.summaries
        for group in ("all", *grid.tiers)
        if (each := grid.averages[row.scope, row.name, group]).trust is not None
    ]
    gaps = [
        (f"{gap.group} vs {gap.against}, {gap.name}", gap.gap, gap.low, gap.high, gap.finding)
        for gap in scores.gaps
        if gap.scope == "overall" or (gap.scope == "dimension" and gap.group in grid.tiers)
    ]
    write_text(
        folder / "tasks.svg", render("heat.svg", title=f"{title}: trust by task and language", grid=grid, notice=notice)
    )
    for name, what, rows, scale in (
        ("dimensions", "trust", trusts, (0, 1)),
        ("gaps", "gaps in trust", gaps, (-grid.widest_gap, grid.widest_gap)),
    ):
        if rows:
            chart = render(
                "intervals.svg", title=f"{title}: {what}, with 95% intervals", rows=rows, scale=scale, notice=notice
            )
            write_text(folder / f"{name}.svg", chart)
