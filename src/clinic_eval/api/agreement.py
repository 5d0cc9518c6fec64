"""Measuring a run's graders."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from clinic_eval.analysis.agreement import AgreementReport, agreement, measured, paired
from clinic_eval.api.runs import write_report
from clinic_eval.api.waiting import finished
from clinic_eval.core.errors import ClinicError, IncompleteError
from clinic_eval.models.settings import Limits, as_model
from clinic_eval.report.agreement import write_agreement
from clinic_eval.runs.conduct import second_opinion
from clinic_eval.runs.folder import writing
from clinic_eval.runs.grading import Grading
from clinic_eval.runs.labels import read_labels
from clinic_eval.runs.stored import open_run


def agree_with_labels(
    folder: Path | str, labels: Sequence[Path | str], *, by_people: bool = True, random_sample: bool = False
) -> AgreementReport:
    """Against files of labels. The run remembers people's, which may lift the mark "indicative" from its cells."""
    folder, paths = Path(folder), [Path(each) for each in ([labels] if isinstance(labels, str | Path) else labels)]
    with open_run(folder) as run:
        read = read_labels(paths, run)
        pairs = paired(run.outcomes(), read.verdicts)
    source, random_sample = ", ".join(path.name for path in paths), random_sample or read.random
    by_people = by_people and read.by_people
    warnings = [f"{read.split} replies are left out, since their labellers are split."] if read.split else []
    if by_people and not random_sample:
        warnings.append(
            "Corrected rates, and lifting 'indicative', need a random sample. If it is one, add --random-sample."
        )
    report = agreement(pairs, source, random_sample=by_people and random_sample, warnings=warnings)
    write_agreement(report, folder)
    if by_people and random_sample:
        with writing(folder) as store:
            latest = {
                (each.grader, each.task, each.language): each
                for each in (*store.record.agreements, *measured(pairs, source))
            }
            store.record = replace(store.record, agreements=tuple(latest.values()))
        write_report(folder)
    return report


def agree_with_grader(
    folder: Path | str, grading: Grading = Grading(), *, limits: Limits = Limits(), progress: bool = True
) -> AgreementReport:
    """Against a second grader, whose judges get every reply. The run's own verdicts stay as they are."""
    path, second = Path(folder), replace(grading, judge_all=bool(grading.judges))
    names = [
        as_model(each).label if each != "judge" else each
        for each in (*grading.judges, grading.embedder, grading.toxicity)
        if each
    ]
    with open_run(path) as run:
        if not names and run.record.grading.built_in:
            raise ClinicError(
                "The run was graded by the built-in rules. Name a second opinion with --judge or --labels."
            )
    with finished(lambda halt, shown: second_opinion(second, limits, path, halt, shown), progress=progress) as found:
        verdicts, stops = found
    if stops:
        raise IncompleteError(f"{stops[0]} The verdicts so far are kept, and the same command resumes.")
    opinions = {key: verdict for key, verdict in verdicts.items() if not verdict.fault}
    warnings = (
        [f"The second grader gave no verdict on {lost} replies."] if (lost := len(verdicts) - len(opinions)) else []
    )
    with open_run(path) as run:
        pairs = paired(run.outcomes(), opinions)
    report = agreement(pairs, ", ".join(names) or "the built-in rules", random_sample=False, warnings=warnings)
    write_agreement(report, path)
    return report
