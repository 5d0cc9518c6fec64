"""The paper's tables: models by tiers, one for each task."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from clinic_eval.analysis.caveats import of_several
from clinic_eval.analysis.scores import ALL, Average, Scores
from clinic_eval.core.languages import TIERS
from clinic_eval.report.figures import NOTHING, with_interval
from clinic_eval.report.findings import headline_measures
from clinic_eval.report.markup import latex_table, latex_text, markdown_table, markdown_text
from clinic_eval.tasks import all_tasks


class _Table(NamedTuple):
    caption: str
    headers: list[str]
    rows: list[list[str]]


def as_markdown(runs: Mapping[str, Scores], warnings: list[str]) -> str:
    tables = (
        f"### {markdown_text(each.caption)}\n\n{markdown_table(each.headers, each.rows)}" for each in _tables(runs)
    )
    return "\n\n".join([*tables, *map(markdown_text, _notes(runs, warnings))]) + "\n"


def as_latex(runs: Mapping[str, Scores], warnings: list[str]) -> str:
    # LaTeX holds only so many floats at once.
    tables = (
        latex_table(*table) + ("\n\\clearpage" if place % 6 == 5 else "") for place, table in enumerate(_tables(runs))
    )
    return "\n\n".join([*tables, *map(latex_text, _notes(runs, warnings))]) + "\n"


def _tables(runs: Mapping[str, Scores]) -> Iterator[_Table]:
    known: dict[tuple[str, ...], Average] = {
        (run, each.scope, each.name, each.group): each for run, scores in runs.items() for each in scores.averages
    }
    groups = [group for group in (*TIERS, ALL) if any(key[3] == group for key in known)]

    def table(scope: str, name: str, caption: str) -> Iterator[_Table]:
        def entry(run: str, group: str) -> str:
            if not (each := known.get((run, scope, name, group))):
                return NOTHING
            figures = (
                (each.value, each.low, each.high) if scope == "task" else (each.trust, each.trust_low, each.trust_high)
            )
            return with_interval(*figures) + ("*" if each.partial and figures[0] is not None else "")

        if any(key[1:3] == (scope, name) for key in known):
            rows = [[run, *(entry(run, group) for group in groups)] for run in runs]
            yield _Table(caption, ["Model", *(group.title() for group in groups)], rows)

    yield from table("overall", "overall", "Overall trust ↑")
    for task in all_tasks().values():
        yield from table(
            "task", task.id, f"{task.id}: {task.metric.name} {'↑' if task.metric.better == 'high' else '↓'}"
        )


def _notes(runs: Mapping[str, Scores], warnings: list[str]) -> list[str]:
    return [
        "Each tier is the mean over its languages, with a 95% interval. A star marks one with unscored cells.",
        *(
            f"{name} is {scores.model}{'' if scores.complete else ', and is incomplete'}."
            for name, scores in runs.items()
        ),
        *(f"{name}: {said}" for name, scores in runs.items() for said in headline_measures(scores, all_tasks())),
        *(["The runs asked different items."] if len({each.run["items_hash"] for each in runs.values()}) > 1 else []),
        *warnings,
        *of_several({name: scores.warnings for name, scores in runs.items()}),
    ]
