"""Agreement in the terminal and as files."""

from dataclasses import asdict
from pathlib import Path

from clinic_eval.analysis.agreement import AgreementReport
from clinic_eval.analysis.estimates import Interval
from clinic_eval.analysis.scores import ALL
from clinic_eval.report.figures import NOTHING, figure, span, with_interval
from clinic_eval.report.files import write_json
from clinic_eval.report.sheets import write_csv
from clinic_eval.report.terminal import plain_table, show, warn

_MOST_LISTED = 15


def write_agreement(report: AgreementReport, folder: Path) -> None:
    write_json(folder / "agreement.json", report)
    write_csv(folder / "disagreements.csv", map(asdict, report.disagreements))


def show_agreement(report: AgreementReport) -> None:
    def shown(each: Interval | None) -> str:
        return f"{figure(each.value)}\n{span(each.low, each.high)}" if each else NOTHING

    warn(report.warnings)
    table = plain_table("Task", "In", "n", "Accuracy", "Kappa", "Precision", "Recall", left=2)
    for row in report.rows:
        if ALL in (row.task, row.language):
            table.add_row(
                row.task, row.language, str(row.n), *map(shown, (row.accuracy, row.kappa, row.precision, row.recall))
            )
    show(
        f"The run's verdicts against {report.second}, with 95% intervals.",
        "Precision and recall are for catching wrong behaviour.\n",
        table,
    )
    if report.corrected:
        table = plain_table("Task", "In", "Rate", "As graded", "Corrected", left=3)
        for each in report.corrected:
            corrected = with_interval(each.corrected.value, each.corrected.low, each.corrected.high)
            table.add_row(each.task, each.language, each.measure, figure(each.graded), corrected)
        show("", table)
    show(f"\n{len(report.disagreements):,} disagreements")
    if report.disagreements:
        table = plain_table("Item", "Run", "Second", left=3)
        for fault in report.disagreements[:_MOST_LISTED]:
            table.add_row(fault.id, fault.label or NOTHING, fault.second_label or NOTHING)
        show(table)
