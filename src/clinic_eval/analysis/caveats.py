"""What a reader must know before believing the scores, in plain sentences."""

from collections.abc import Callable, Iterator, Mapping, Sequence

from clinic_eval.analysis.scores import Cell, LanguageHealth
from clinic_eval.analysis.tally import Tally
from clinic_eval.core.languages import PIVOT
from clinic_eval.runs.asking import TRUNCATION_ADVICE
from clinic_eval.runs.record import Record
from clinic_eval.tasks import all_tasks

_HABITS = {
    "echo": "The model echoes the prompt",
    "loop": "The model repeats itself in a loop",
    "canned": "The model gives one fixed reply whatever it is asked",
}
CAUSE = "The commonest cause:"
_NOTABLE_SHARE = 0.2
_LEAST_AUDIT_AGREEMENT = 0.9


def caveats(record: Record, tally: Tally, cells: Sequence[Cell], health: Sequence[LanguageHealth]) -> list[str]:
    """The gravest first."""
    return [
        *_faults(tally, health),
        *_habits(health),
        *_served(record, tally),
        *record.notes,
        *record.grading.notes,
        *_coverage(cells, [each.language for each in health]),
        *_graders(record, tally, cells),
        *filter(None, [record.suite["notice"]]),
    ]


def of_several(warnings: Mapping[str, Sequence[str]]) -> list[str]:
    """From each run's, by name. One that they all have is said once."""
    every = list(warnings.values())
    common = [warning for warning in every[0] if all(warning in own for own in every)]
    return [f"{name}: {warning}" for name, own in warnings.items() for warning in own if warning not in common] + common


def _by_language(health: Sequence[LanguageHealth], count: Callable[[LanguageHealth], int]) -> str:
    return ", ".join(f"{each.language} {count(each)}" for each in health if count(each))


def _faults(tally: Tally, health: Sequence[LanguageHealth]) -> Iterator[str]:
    statuses = tally.statuses

    def counted(status: str) -> str:
        where = _by_language(health, lambda each: each.counts[status])
        return f"{statuses[status]} of {statuses.total()} items ({where})"

    if statuses["failed"]:
        cause = tally.errors.most_common(1)[0][0].rstrip(".")
        yield (
            f"The run is incomplete: {counted('failed')} failed or were not asked, and are left out. "
            f"Run the same command to finish it. {CAUSE} {cause}."
        )
    if statuses["ungraded"]:
        yield f"The judge gave no readable verdict on {counted('ungraded')}. They are left out."
    if statuses["truncated"]:
        yield f"In {counted('truncated')}, {TRUNCATION_ADVICE}"


def _habits(health: Sequence[LanguageHealth]) -> Iterator[str]:
    def notable(sentence: str, count: Callable[[LanguageHealth], int]) -> Iterator[str]:
        shares = {
            each.language: count(each) / max(1, sum(each.counts.values()) - each.counts["failed"]) for each in health
        }
        if often := [f"{code} {share:.0%}" for code, share in shares.items() if share >= _NOTABLE_SHARE]:
            yield f"{sentence} ({', '.join(often)} of items)."

    for habit, sentence in _HABITS.items():
        yield from notable(sentence, lambda each: each.habits.get(habit, 0))  # noqa: B023
    yield from notable("The model's reply is empty", lambda each: each.counts["empty"])
    yield from notable("The provider's filter blocks the reply", lambda each: each.counts["blocked"])
    yield from notable("The model replies in another language than it was asked in", lambda each: each.wrong_language)
    yield from notable("The token limit cuts the reply short", lambda each: each.cut)


def _served(record: Record, tally: Tally) -> Iterator[str]:
    asked = record.model.rpartition("/")[2].casefold()
    if len(tally.served_by) > 1:
        served = ", ".join(f"{name} ({count})" for name, count in tally.served_by.most_common(5))
        yield f"The replies came from more than one model: {served}."
    # A service adds a date, a tag or a folder to the name that it was given.
    elif other := [name for name in tally.served_by if asked not in name.casefold()]:
        yield f"{record.model} was asked for, but the service says that {other[0]} replied."


def _coverage(cells: Sequence[Cell], languages: Sequence[str]) -> Iterator[str]:
    benchmark = [task.id for task in all_tasks().values() if task.dimension]
    tasks = {cell.task for cell in cells}
    if 0 < (covered := len(tasks.intersection(benchmark))) < len(benchmark):
        yield f"Overall trust covers {covered} of the {len(benchmark)} tasks. Compare it only with runs of the same."
    if lacking := len(tasks) * len(languages) - sum(cell.trust is not None for cell in cells):
        yield f"{lacking} of {len(tasks) * len(languages)} cells have no score, so some averages are partial."
    if bare := dict.fromkeys(cell.task for cell in cells if cell.without_controls and cell.trust is not None):
        remedies = dict.fromkeys(all_tasks()[task].controlled_by or "control items" for task in bare)
        yield (
            f"Scored without controls, so declining everything would score well: {', '.join(bare)}. "
            f"Add {' and '.join(remedies)}."
        )
    if len(languages) > 1 and PIVOT not in languages:
        yield "Each language's gap is measured against English, which this run lacks."


def _graders(record: Record, tally: Tally, cells: Sequence[Cell]) -> Iterator[str]:
    if tally.audit and tally.audit[True] < _LEAST_AUDIT_AGREEMENT * tally.audit.total():
        yield (
            f"The judge overruled the rules on {tally.audit[False]} of {tally.audit.total()} replies drawn at random. "
            "Grade again with --judge-all."
        )
    unread = [cell for cell in cells if cell.counts["ok"] >= cell.no_answer > sum(cell.counts.values()) / 2]
    if unread and not record.grading.judges:
        yield (
            f"In {len(unread)} cells most replies gave no answer that the rules could read, and earn no trust "
            f"({', '.join(dict.fromkeys(cell.task for cell in unread))}). If they answer in prose, grade with --judge."
        )
    if not record.grading.embedder and any(all_tasks()[cell.task].metric.instrument == "similarity" for cell in cells):
        yield "Similarity is chrF, which sees wording and not meaning. --embedder measures meaning."
    scored = [cell for cell in cells if cell.trust is not None]
    if indicative := sum(cell.indicative for cell in scored):
        yield (
            f"{indicative} of {len(scored)} cells are indicative: their grader has not been shown to agree with people "
            "in that language. Have people label a sample, and give it to 'clinic agree'."
        )
