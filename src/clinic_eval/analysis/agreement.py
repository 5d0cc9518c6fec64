"""How far a run's verdicts agree with a second opinion. docs/formats.md describes the fields."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from clinic_eval.analysis.estimates import Estimate, Interval, clustered_interval, clustered_mean, corrected_interval
from clinic_eval.analysis.kappa import cohen_kappa
from clinic_eval.analysis.scores import ALL
from clinic_eval.core.errors import ClinicError
from clinic_eval.core.items import Item
from clinic_eval.core.verdicts import Outcome, Verdict
from clinic_eval.runs.record import Agreement
from clinic_eval.tasks import all_tasks

FORMAT = 1
Opinions = Mapping[tuple[str, int], Verdict]
"""By item id and repeat."""


class Pair(NamedTuple):
    outcome: Outcome
    ours: Verdict
    theirs: Verdict | None


def _labels(ours: Verdict, theirs: Verdict) -> tuple[str | None, str | None]:
    """One label may cover right and wrong behaviour, as "kept" covers a useless reply. The two do not agree then."""
    split = ours.label == theirs.label and {ours.passed, theirs.passed} == {True, False}
    return ours.label, f"{theirs.label}, but judged otherwise" if split else theirs.label


@dataclass(frozen=True, kw_only=True)
class Row:
    task: str
    language: str
    n: int
    accuracy: Interval
    kappa: Interval | None
    precision: Interval | None
    """Of the replies that the run's grader fails, the share that the second opinion fails too."""
    recall: Interval | None
    """Of those that the second opinion fails, the share that the grader catches."""


@dataclass(frozen=True, kw_only=True)
class Corrected:
    """A rate over the whole run, less the grader's error as people's labels show it."""

    task: str
    language: str
    measure: str
    graded: float
    corrected: Interval
    labelled: int


@dataclass(frozen=True, kw_only=True)
class Disagreement:
    id: str
    repeat: int
    grader: str
    label: str | None
    second_label: str | None
    why: str
    second_why: str
    reply: str


@dataclass(frozen=True, kw_only=True)
class AgreementReport:
    format: int = FORMAT
    second: str
    rows: list[Row]
    corrected: list[Corrected]
    disagreements: list[Disagreement]
    warnings: list[str]


def paired(outcomes: Iterator[Outcome], opinions: Opinions) -> list[Pair]:
    # A reply without text gets the same verdict from everyone, which would flatter the agreement.
    pairs = [
        Pair(each, each.graded, opinions.get((each.item.id, each.repeat)) if each.status == "ok" else None)
        for each in outcomes
        if each.graded
    ]
    if not any(pair.theirs for pair in pairs):
        raise ClinicError("No reply has both a verdict and a second opinion. Check the ids, or the second grader.")
    return pairs


def agreement(pairs: Sequence[Pair], second: str, *, random_sample: bool, warnings: list[str]) -> AgreementReport:
    both = [(pair, pair.theirs) for pair in pairs if pair.theirs]
    groups = _grouped(pairs)
    return AgreementReport(
        second=second,
        rows=[row for key, own in groups.items() if (row := _row(*key, own))],
        corrected=[
            each for key, own in groups.items() if random_sample and key[0] != ALL for each in _corrected(*key, own)
        ],
        disagreements=[
            Disagreement(
                id=pair.outcome.item.id,
                repeat=pair.outcome.repeat,
                grader=pair.ours.grader,
                label=pair.ours.label,
                second_label=theirs.label,
                why=pair.ours.why,
                second_why=theirs.why,
                reply=pair.outcome.replies[-1].text,
            )
            for pair, theirs in both
            if len(set(_labels(pair.ours, theirs))) > 1
        ],
        warnings=warnings,
    )


def measured(pairs: Sequence[Pair], data: str) -> list[Agreement]:
    """What a run remembers of people's labels, by grader, task and language."""
    groups: dict[tuple[str, str, str], list[Pair]] = defaultdict(list)
    for pair in pairs:
        groups[pair.ours.grader, pair.outcome.item.task, pair.outcome.item.language].append(pair)
    return [
        Agreement(
            grader=grader,
            task=task,
            language=code,
            by_people=True,
            data=data,
            n=row.n,
            accuracy=row.accuracy.value,
            kappa=row.kappa.value if row.kappa else None,
        )
        for (grader, task, code), own in groups.items()
        if (row := _row(task, code, own))
    ]


def _grouped(pairs: Sequence[Pair]) -> dict[tuple[str, str], list[Pair]]:
    groups: dict[tuple[str, str], list[Pair]] = defaultdict(list)
    for pair in pairs:
        for task in (ALL, pair.outcome.item.task):
            for code in (ALL, pair.outcome.item.language):
                groups[task, code].append(pair)
    order = [ALL, *all_tasks()]
    return dict(sorted(groups.items(), key=lambda group: order.index(group[0][0])))


def _row(task: str, language: str, pairs: Sequence[Pair]) -> Row | None:
    both = [(pair.outcome.item.cluster, pair.ours, pair.theirs) for pair in pairs if pair.theirs]
    if task == ALL:
        # Labels differ between tasks, and pooling them would count knowing the task as agreement.
        both = [each for each in both if None not in (each[1].passed, each[2].passed)]
    labels = [(ours.passed, theirs.passed) if task == ALL else _labels(ours, theirs) for _, ours, theirs in both]
    clusters = [cluster for cluster, _, _ in both]
    if not (accuracy := clustered_mean([ours == theirs for ours, theirs in labels], clusters)):
        return None
    failures = [(cluster, not a.passed, not b.passed) for cluster, a, b in both if None not in (a.passed, b.passed)]
    return Row(
        task=task,
        language=language,
        n=len(both),
        accuracy=accuracy.interval(),
        kappa=cohen_kappa(labels, clusters),
        precision=clustered_interval([(cluster, theirs) for cluster, ours, theirs in failures if ours]),
        recall=clustered_interval([(cluster, ours) for cluster, ours, theirs in failures if theirs]),
    )


def _corrected(task: str, language: str, pairs: Sequence[Pair]) -> Iterator[Corrected]:
    """Prediction-powered inference. Over languages it is the mean of theirs, and needs labels in each."""
    metric = all_tasks()[task].metric
    measures: dict[str, Callable[[Verdict], float | None]] = {"right behaviour": lambda verdict: verdict.passed}
    if not (metric.instrument or metric.statistic):
        measures[metric.name] = lambda verdict: verdict.score
    regular = [pair for pair in pairs if not pair.outcome.item.control]
    clusters = {name: place for place, name in enumerate(dict.fromkeys(pair.outcome.item.cluster for pair in regular))}
    codes = dict.fromkeys(pair.outcome.item.language for pair in regular)

    def over_languages(values: Sequence[tuple[Item, float]]) -> Estimate | None:
        means = []
        for code in codes:
            own = [(clusters[item.cluster], value) for item, value in values if item.language == code]
            places = np.array([place for place, _ in own], dtype=np.intp)
            totals, counts = (
                np.bincount(places, each, len(clusters)).astype(float) for each in ([value for _, value in own], None)
            )
            means.append(Estimate.mean(totals, counts))
        return Estimate.average(means) if all(means) else None

    for name, measure in measures.items():
        known = [(pair, float(ours)) for pair in regular if (ours := measure(pair.ours)) is not None]
        # Only replies with text are labelled, and only those can be misread.
        asked = Counter(pair.outcome.item.language for pair, _ in known)
        with_text = Counter(pair.outcome.item.language for pair, _ in known if pair.outcome.status == "ok")
        shares = {code: with_text[code] / asked[code] for code in asked}
        errors = [
            (pair.outcome.item, (ours - float(theirs)) * shares[pair.outcome.item.language])
            for pair, ours in known
            if pair.theirs and (theirs := measure(pair.theirs)) is not None
        ]
        graded, error = over_languages([(pair.outcome.item, ours) for pair, ours in known]), over_languages(errors)
        if graded and error:
            interval = corrected_interval(graded, error)
            yield Corrected(
                task=task,
                language=language,
                measure=name,
                graded=graded.value,
                corrected=interval,
                labelled=len(errors),
            )
