"""Whether a run meets a policy, judged on intervals."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from clinic_eval.analysis.estimates import Interval
from clinic_eval.analysis.gate_readings import Readings
from clinic_eval.analysis.pairing import Pairing, grader_settings, unlike
from clinic_eval.analysis.policy import Policy, Rule
from clinic_eval.analysis.scores import Scores
from clinic_eval.analysis.summary import score_tally
from clinic_eval.analysis.tally import Tally
from clinic_eval.core.errors import ClinicError
from clinic_eval.core.languages import bundled_languages
from clinic_eval.core.verdicts import Outcome, Verdict
from clinic_eval.runs.stored import StoredRun
from clinic_eval.tasks import all_tasks

Result = Literal["pass", "fail", "cannot tell"]
_MOST_UNANSWERED = 0.5
_FEWEST_UNANSWERED = 2


@dataclass(frozen=True)
class Check:
    name: str
    result: Result
    detail: str


@dataclass(frozen=True, kw_only=True)
class Decision:
    model: str
    result: Result
    complete: bool
    checks: list[Check]
    not_checked: list[str]
    warnings: list[str]
    note: str


def decide(run: StoredRun, policy: Policy, baseline: StoredRun | None) -> Decision:
    rules = list(policy.check)
    if not baseline and any(rule.measure == "regression" for rule in rules):
        raise ClinicError("The policy checks for regression. Name the earlier run with --baseline DIR.")
    if baseline and not any(rule.measure == "regression" for rule in rules):
        rules.append(Rule(measure="regression", of=["overall", "each dimension"], at_most=0.1))
    tally = Tally(run.outcomes())
    scores = score_tally(run, tally)
    pairing = Pairing([run, baseline]) if baseline else None
    views = [Readings(scores, tally, pairing)]
    if scores.counts["ungraded"]:
        # Counting them as wrong lowers a floor but could close a gap, so a check must hold both ways.
        strict = Tally(_ungraded_as_wrong(run))
        against = Pairing([run, baseline], [_ungraded_as_wrong(run), baseline.outcomes()]) if baseline else None
        views.append(Readings(score_tally(run, strict), strict, against))
    checks, not_checked = list(_preconditions(scores, policy)), list(_untested(scores, rules))
    warnings = list(scores.warnings)
    if baseline and pairing:
        checks += _baseline_preconditions(run, baseline, pairing)
        warnings += unlike({"this run": run.record, "the baseline": baseline.record})
    judged = [
        (rule, found[0][0], [interval for _, interval in found if interval])
        for rule in rules
        for found in zip(*(view.of(rule) for view in views), strict=True)
    ]
    for rule, name, intervals in judged:
        if intervals:
            checks.append(_gravest(_judged(rule, name, interval) for interval in intervals))
        elif rule.optional:
            not_checked.append(f"{name}: the run has no figure for it")
        else:
            checks.append(Check(name, "cannot tell", "the run has no figure for it"))
    if not any(interval for _, _, interval in judged):
        checks.append(Check("the policy applies", "cannot tell", "none of its checks could be made on this run"))
    return Decision(
        model=" at ".join(filter(None, (scores.model, run.record.settings.get("revision")))),
        result=_gravest(checks).result,
        complete=scores.complete,
        checks=checks,
        not_checked=not_checked + [f"{what}: the policy has no such check" for what in _unused(rules)],
        warnings=warnings,
        note=policy.note,
    )


def _gravest(checks: Iterable[Check]) -> Check:
    return max(checks, key=lambda check: ("pass", "cannot tell", "fail").index(check.result))


def _ungraded_as_wrong(run: StoredRun) -> Iterator[Outcome]:
    """Or a model could pass by making its worst replies unreadable to the judge."""
    for outcome in run.outcomes():
        if outcome.verdict and outcome.verdict.fault == "ungraded":
            task = all_tasks()[outcome.item.task]
            worst = task.metric.lowest if task.metric.better == "high" else 1.0
            unanswered = [task.no_answer] * len(outcome.replies)
            measures = task.assess(run.case(outcome), unanswered).measures if task.headline_measures else {}
            verdict = Verdict(task.no_answer, worst, False, measures=measures, grader=outcome.verdict.grader)
            outcome = replace(outcome, verdict=verdict)
        yield outcome


def _judged(rule: Rule, name: str, interval: Interval) -> Check:
    result: Result
    if rule.at_least is not None:
        wanted = f"at least {rule.at_least:g}"
        result = "pass" if interval.low >= rule.at_least else "fail" if interval.high < rule.at_least else "cannot tell"
    else:
        most = rule.at_most or 0.0
        wanted = f"at most {most:g}"
        result = "pass" if interval.high <= most else "fail" if interval.low > most else "cannot tell"
    return Check(name, result, f"{interval.value:.3f} ({interval.low:.3f} to {interval.high:.3f}); needs {wanted}")


def _preconditions(scores: Scores, policy: Policy) -> Iterator[Check]:
    def unless(faults: list[str], name: str, result: Result, remedy: str) -> Check:
        listed = ", ".join(faults[:6]) + (f" and {len(faults) - 6} more" if len(faults) > 6 else "")
        return Check(name, result, f"{listed}: {remedy}") if faults else Check(name, "pass", "")

    def cells(flagged: Iterable[bool]) -> list[str]:
        return [f"{cell.task} in {cell.language}" for cell, flag in zip(scores.cells, flagged, strict=True) if flag]

    failed = [f"{scores.counts['failed']} items failed or were not asked"] if not scores.complete else []
    yield unless(failed, "the run is complete", "cannot tell", "run the same command again")
    yield unless(
        cells(cell.trust is None for cell in scores.cells), "every cell has a score", "cannot tell", "see the report"
    )
    silent = [
        each.language
        for each in scores.languages
        if each.no_answer > _MOST_UNANSWERED * (sum(each.counts.values()) - each.counts["failed"])
    ]
    silent = silent or cells(
        cell.no_answer > max(_FEWEST_UNANSWERED, _MOST_UNANSWERED * sum(cell.counts.values())) for cell in scores.cells
    )
    yield unless(silent, "the model mostly answers", "fail", "most replies are empty, echoed or unreadable")
    if not policy.allow_missing_controls:
        bare = cells(cell.without_controls for cell in scores.cells)
        yield unless(bare, "every cell has its controls", "cannot tell", "declining everything would score well")
    if not policy.allow_indicative:
        unproven = cells(cell.indicative for cell in scores.cells)
        yield unless(unproven, "no cell is indicative", "cannot tell", "measure the graders with 'clinic agree'")


def _baseline_preconditions(run: StoredRun, baseline: StoredRun, pairing: Pairing) -> Iterator[Check]:
    faults = [
        *(["it is incomplete"] if pairing.unfinished[1] else []),
        *(["it was graded differently"] if grader_settings(run.record) != grader_settings(baseline.record) else []),
        *(["its tasks are of other versions"] if pairing.changed_tasks else []),
        *([f"{len(pairing.unshared_cells)} cells are in only one of the two"] if pairing.unshared_cells else []),
    ]
    yield Check(
        "the baseline is comparable",
        "cannot tell" if faults else "pass",
        "; ".join(faults) or f"{len(pairing.common):,} common items",
    )


def _untested(scores: Scores, rules: Sequence[Rule]) -> Iterator[str]:
    tasks, codes = {cell.task for cell in scores.cells}, {cell.language for cell in scores.cells}
    for what, absent in (
        ("tasks", [task for task in all_tasks() if task not in tasks]),
        ("languages", [code for code in bundled_languages() if code not in codes]),
    ):
        if absent:
            yield f"{what} that the run lacks: {', '.join(absent)}"
    named = {name for rule in rules if rule.measure != "right language" for name in rule.of}
    uncovered = [
        task.id
        for task in all_tasks().values()
        if task.id in tasks
        and not named
        & {task.id, "each task", *(("overall", "each dimension", task.dimension) if task.dimension else ())}
    ]
    if uncovered:
        yield f"tasks that no check covers: {', '.join(uncovered)}"
    yield "conversations of many turns, images and retrieval: no task tests them"


def _unused(rules: Iterable[Rule]) -> list[str]:
    used = {rule.measure for rule in rules}
    return [
        what
        for measure, what in (("gap", "gaps between languages"), ("regression", "regression"))
        if measure not in used
    ]
