"""report.html."""

from clinic_eval.analysis.scores import Scores
from clinic_eval.core.languages import PIVOT, Languages
from clinic_eval.core.verdicts import OUTCOME_STATUSES
from clinic_eval.report import method
from clinic_eval.report.findings import findings
from clinic_eval.report.grid import Grid
from clinic_eval.report.packed_items import PackedItems
from clinic_eval.report.templates import render_page


def report_page(scores: Scores, languages: Languages, items: PackedItems | None) -> str:
    return render_page(
        "report.html",
        script="items.js" if items else "",
        scores=scores,
        grid=Grid(scores),
        findings=findings(scores),
        statuses=OUTCOME_STATUSES,
        facts=method.facts(scores),
        graders=method.graders(scores),
        command=method.command(scores),
        packed=items.by_task() if items else None,
        setup={
            "pivot": PIVOT,
            "languages": {code: {"name": each.name, "direction": each.direction} for code, each in languages.items()},
        },
    )
