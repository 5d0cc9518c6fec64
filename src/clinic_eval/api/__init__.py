"""The public functions, which wire the rooms together. Import them from `clinic_eval`."""

from clinic_eval.analysis.scores import Scores
from clinic_eval.analysis.summary import Subset
from clinic_eval.api.agreement import agree_with_grader, agree_with_labels
from clinic_eval.api.decisions import compare, gate
from clinic_eval.api.exports import export
from clinic_eval.api.runs import dry_run, grade, rows, run, write_report
from clinic_eval.models.settings import Limits, Model
from clinic_eval.runs.grading import Grading
from clinic_eval.suites.sample import Selection

__all__ = [
    "Grading",
    "Limits",
    "Model",
    "Scores",
    "Selection",
    "Subset",
    "agree_with_grader",
    "agree_with_labels",
    "compare",
    "dry_run",
    "export",
    "gate",
    "grade",
    "rows",
    "run",
    "write_report",
]
