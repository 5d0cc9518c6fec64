"""All the scores of one run."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from statistics import median

from clinic_eval.analysis.averages import averages
from clinic_eval.analysis.caveats import CAUSE, caveats
from clinic_eval.analysis.cells import score_cell
from clinic_eval.analysis.gaps import gaps
from clinic_eval.analysis.scores import ALL, LanguageHealth, Scores, Spending
from clinic_eval.analysis.standing import Standing
from clinic_eval.analysis.tally import LanguageTally, Tally, by_status
from clinic_eval.core.errors import ClinicError
from clinic_eval.core.languages import Language
from clinic_eval.core.verdicts import Outcome
from clinic_eval.runs.record import RECORD
from clinic_eval.runs.remedies import VIA_ENGLISH
from clinic_eval.runs.stored import StoredRun
from clinic_eval.tasks import all_tasks


@dataclass(frozen=True, kw_only=True)
class Subset:
    """Which of a run's items to score."""

    without: Collection[str] = ()
    """Ids of items, families or clusters."""
    reviewed_only: bool = False


def within(subset: Subset, outcomes: Iterable[Outcome]) -> Iterator[Outcome]:
    without, met, kept = set(subset.without), set(), 0
    for outcome in outcomes:
        item = outcome.item
        named = without.intersection((item.id, item.family, item.cluster))
        met |= named
        if not named and (item.reviewed or not subset.reviewed_only):
            kept += 1
            yield outcome
    if unmet := sorted(without - met):
        raise ClinicError(f"This run has no item, family or cluster {', '.join(unmet[:5])}. Correct the list.")
    if not kept:
        raise ClinicError("No item is left to score. Leave out fewer, or drop --reviewed-only.")


def _left_out(subset: Subset) -> list[str]:
    return [
        *([f"{len(subset.without)} listed items, families or clusters are left out."] if subset.without else []),
        *(["Only items that people have reviewed are scored."] if subset.reviewed_only else []),
    ]


def score(run: StoredRun) -> Scores:
    return score_tally(run, Tally(run.outcomes()))


def score_tally(run: StoredRun, tally: Tally, subset: Subset = Subset()) -> Scores:
    record = run.record
    standing = Standing(record.agreements)
    languages = {code: language for code, language in run.languages.items() if code in tally.languages}
    cells = [
        score_cell(task, language, tally, standing)
        for task in all_tasks().values()
        for language in languages.values()
        if (task.id, language.code) in tally.cells
    ]
    found = list(averages(tally.ledger, cells, languages))
    overall = next((each for each in found if (each.scope, each.group) == ("overall", ALL)), None)
    health = [_health(language, tally.languages[code]) for code, language in languages.items()]
    described = RECORD.dump_python(record, mode="json", exclude={"languages"})
    return Scores(
        model=record.model,
        complete=not tally.statuses["failed"],
        trust=overall.trust if overall else None,
        trust_low=overall.trust_low if overall else None,
        trust_high=overall.trust_high if overall else None,
        warnings=[*_left_out(subset), *caveats(record, tally, cells, health)],
        counts=by_status(tally.statuses),
        cells=cells,
        averages=found,
        gaps=gaps(tally.ledger, (cell.task for cell in cells), languages, standing),
        languages=health,
        spending=list(_spending(run, tally)),
        run=described
        | {
            "served_by": dict(tally.served_by),
            "without": sorted(subset.without),
            "reviewed_only": subset.reviewed_only,
        },
    )


def without_texts(scores: Scores) -> Scores:
    """A system prompt is a prompt too, and an error may quote one."""
    settings = {
        name: "(left out)" if name in ("system_prompt", "extra_body") else value
        for name, value in scores.run["settings"].items()
    }
    warnings = [warning.partition(CAUSE)[0].strip() for warning in scores.warnings]
    return replace(scores, run=scores.run | {"settings": settings}, warnings=warnings)


def _health(language: Language, own: LanguageTally) -> LanguageHealth:
    return LanguageHealth(
        language=language.code,
        name=language.name,
        tier=language.tier,
        counts=by_status(own.statuses),
        cut=own.cut,
        habits=dict(own.habits),
        no_answer=own.no_answer,
        language_checked=len(own.in_its_language),
        wrong_language=sum(not right for _, right in own.in_its_language),
        input_tokens=own.input_tokens,
        output_tokens=own.output_tokens,
        median_seconds=median(own.seconds) if own.seconds else None,
    )


def _spending(run: StoredRun, tally: Tally) -> Iterator[Spending]:
    yield Spending(
        model=run.record.model,
        role="model",
        requests=tally.requests,
        input_tokens=sum(own.input_tokens for own in tally.languages.values()),
        output_tokens=sum(own.output_tokens for own in tally.languages.values()),
        cost=tally.cost,
    )
    for model, (requests, usage) in run.grader_usage.items():
        yield Spending(
            model=model,
            role="model"
            if model == run.record.model and run.record.settings.get("remedy") == VIA_ENGLISH
            else "grader",
            requests=requests,
            input_tokens=usage.input_tokens or 0,
            output_tokens=usage.output_tokens or 0,
            cost=usage.cost,
        )
