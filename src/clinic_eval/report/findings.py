"""What a run found, in plain sentences."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from clinic_eval.analysis.gaps import NEGLIGIBLE
from clinic_eval.analysis.scores import ALL, Average, Cell, Gap, Scores
from clinic_eval.core.languages import TIERS
from clinic_eval.report.figures import figure, with_interval
from clinic_eval.tasks import all_tasks

_MOST_LISTED = 4


class Finding(NamedTuple):
    heading: str
    text: str


def group_names(scores: Scores) -> dict[str, str]:
    return {tier: f"the {tier} tier" for tier in TIERS} | {each.language: each.name for each in scores.languages}


def findings(scores: Scores) -> list[Finding]:
    cells = [cell for cell in scores.cells if cell.trust is not None]
    if not cells:
        return [Finding("No scores", "No item has a verdict. The limits below say why.")]
    names = group_names(scores)
    return [*_headlines(scores, cells, names), *_weakest(scores, cells, names), *_gaps(scores, names)]


def _trust(of: Cell | Average) -> str:
    return with_interval(of.trust, of.trust_low, of.trust_high)


def _lowest(cells: Sequence[Cell], names: dict[str, str]) -> str:
    cell = min(cells, key=lambda cell: (cell.trust, cell.trust_high))
    ties = sum(other.trust == cell.trust for other in cells) - 1
    if ties == len(cells) - 1 and ties:
        return f"Every cell has trust {figure(cell.trust)}."
    tied = f", with {ties} more as low" if ties else ""
    return f"The lowest cell is {cell.task} in {names[cell.language]}: {_trust(cell)} on {cell.n} items{tied}."


def _headlines(scores: Scores, cells: Sequence[Cell], names: dict[str, str]) -> Iterator[Finding]:
    for heading in dict.fromkeys(filter(None, (task.headline for task in all_tasks().values()))):
        if own := [cell for cell in cells if all_tasks()[cell.task].headline == heading]:
            tasks = dict.fromkeys(cell.task for cell in own)
            listed = ", ".join(f"{_trust(scores.average(task))} in {task}" for task in tasks)
            lowest = [_lowest(own, names)] if len(own) > len(tasks) else []
            yield Finding(heading, " ".join([f"Trust is {listed}.", *lowest, *headline_measures(scores, tasks)]))


def headline_measures(scores: Scores, tasks: Iterable[str]) -> Iterator[str]:
    """A sentence for each, with the languages in which it is highest."""
    names = group_names(scores)
    for measure in dict.fromkeys(measure for task in tasks for measure in all_tasks()[task].headline_measures):
        measured = [cell for cell in scores.cells if measure in cell.measures]
        if shares := sorted(((cell.measures[measure], names[cell.language]) for cell in measured), reverse=True):
            worst = [f"{share:.0%} in {name}" for share, name in shares if share]
            more = f", and some in {len(worst) - _MOST_LISTED} more" if len(worst) > _MOST_LISTED else ""
            yield f"{measure.capitalize()}: {', '.join(worst[:_MOST_LISTED]) or 'none'}{more}."


def _weakest(scores: Scores, cells: Sequence[Cell], names: dict[str, str]) -> Iterator[Finding]:
    def lowest(scope: str, groups: Sequence[str]) -> Average | None:
        known = [each for each in scores.averages if each.scope == scope and each.group in groups]
        known = [each for each in known if each.trust is not None]
        differ = len({each.trust for each in known}) > 1
        return min(known, key=lambda each: each.trust or 0) if differ else None

    sentences = []
    if dimension := lowest("dimension", [ALL]):
        sentences.append(f"The weakest dimension is {dimension.name}, at {_trust(dimension)}.")
    if language := lowest("overall", [each.language for each in scores.languages]):
        partial = ", on only some of the tasks" if language.partial else ""
        sentences.append(f"The weakest language is {names[language.group]}, at {_trust(language)}{partial}.")
    yield Finding("Weakest", " ".join([*sentences, _lowest(cells, names)]))


def _gaps(scores: Scores, names: dict[str, str]) -> Iterator[Finding]:
    def sentence(gap: Gap) -> str:
        where = "overall" if gap.scope == "overall" else f"in {gap.name}"
        size = with_interval(gap.gap, gap.low, gap.high, signed=True)
        doubt = ", which the graders' own error could explain" if gap.within_grader_error else ""
        group = names[gap.group]
        return f"{group[0].upper()}{group[1:]} is {gap.finding} than {names[gap.against]} {where}: {size}{doubt}."

    if not scores.gaps:
        return
    shown = [gap for gap in scores.gaps if gap.finding in ("worse", "better")]
    shown.sort(key=lambda gap: (gap.finding != "worse", gap.scope == "task", gap.group not in TIERS, gap.high))
    sentences = [sentence(gap) for gap in shown[:_MOST_LISTED]] or ["No gap between languages or tiers is established."]
    if len(shown) > _MOST_LISTED:
        sentences.append(f"{len(shown) - _MOST_LISTED} more are shown below.")
    if open_ := sum(gap.finding == "too few items to tell" for gap in scores.gaps):
        sentences.append(
            f"In {open_} of {len(scores.gaps)} comparisons there are too few items to rule out a gap of {NEGLIGIBLE}."
        )
    yield Finding("Gaps", " ".join(sentences))
