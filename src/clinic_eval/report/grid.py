"""Scores looked up by row and column, as the page and the charts draw them."""

from clinic_eval.analysis.scores import ALL, Scores, by_tier
from clinic_eval.report.findings import group_names
from clinic_eval.tasks import all_tasks


class Grid:
    def __init__(self, scores: Scores) -> None:
        self.cells = {(cell.task, cell.language): cell for cell in scores.cells}
        self.averages = {(each.scope, each.name, each.group): each for each in scores.averages}
        self.gaps = {(gap.scope, gap.name, gap.group): gap for gap in scores.gaps}
        self.names = group_names(scores)
        self.tiers = by_tier(scores)
        self.languages = [language for languages in self.tiers.values() for language in languages]
        self.tasks = [all_tasks()[task] for task in dict.fromkeys(cell.task for cell in scores.cells)]
        self.dimensions = {
            dimension: [task for task in self.tasks if task.dimension == dimension]
            for dimension in dict.fromkeys(task.dimension for task in self.tasks)
        }
        self.summaries = [
            each for each in scores.averages if each.group == ALL and each.scope in ("overall", "dimension")
        ]
        self.domains = [each for each in scores.averages if each.group == ALL and each.scope == "domain"]
        self.widest_gap = max([0.1, *(max(-gap.low, gap.high) for gap in scores.gaps if gap.scope != "task")])
