"""Trying remedies, and writing training data."""

import re
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

from clinic_eval.analysis.caveats import of_several
from clinic_eval.api.runs import run
from clinic_eval.core.errors import ClinicError, IncompleteError
from clinic_eval.core.jsonlines import json_line
from clinic_eval.mitigate.training_data import TrainingData, training_data, unlinked
from clinic_eval.mitigate.trial import Trial, judge_remedies
from clinic_eval.report.files import write_json, write_text
from clinic_eval.runs.conduct import Plan
from clinic_eval.runs.folder import STORE_NAME, reading
from clinic_eval.runs.remedies import remedy_names
from clinic_eval.runs.stored import open_run

BASELINE = "baseline"
TRIAL = "mitigation.json"


def remedy_plans(plan: Plan, built_in: Sequence[str], prompts: Mapping[str, str]) -> dict[str, Plan]:
    """By folder name, the baseline first. A user's prompt follows the model's own system prompt."""
    model = plan.model
    if model.remedy:
        raise ClinicError("The baseline takes no --remedy. List those to try with --remedies.")
    for name in prompts:
        if name in (BASELINE, *remedy_names()) or not re.fullmatch(r"[\w-]+", name):
            raise ClinicError(f"A prompt cannot be named {name!r}. Give its file another name, of letters and dashes.")
    models = {
        BASELINE: model,
        **{name: replace(model, remedy=name) for name in built_in or ([] if prompts else remedy_names())},
        **{
            name: replace(model, system_prompt=f"{model.system_prompt}\n\n{text}".strip())
            for name, text in prompts.items()
        },
    }
    return {name: replace(plan, model=each) for name, each in models.items()}


def try_remedies(plans: Mapping[str, Plan], out: Path) -> Trial:
    warnings: dict[str, list[str]] = {}
    for name, plan in plans.items():
        limits = plan.limits
        if limits.budget is not None:
            # One budget covers all the runs.
            limits = replace(
                limits, budget=max(0.0, limits.budget - sum(_spent(out / other) for other in plans if other != name))
            )
        scores = run(
            plan.model, out / name, selection=plan.selection, grading=plan.grading, limits=limits, repeats=plan.repeats
        )
        if not scores.complete:
            raise IncompleteError(f"{name}: {scores.warnings[0]}")
        warnings[name] = scores.warnings
    with ExitStack() as stack:
        runs = {name: stack.enter_context(open_run(out / name)) for name in plans}
        trial = judge_remedies(runs.pop(BASELINE), runs, of_several(warnings))
    write_json(out / TRIAL, trial)
    return trial


def write_training_data(folder: Path, out: Path, teachers: Sequence[Path]) -> TrainingData:
    with ExitStack() as stack:
        student, *others = (stack.enter_context(open_run(each)) for each in (folder, *teachers))
        if alone := unlinked(student):
            raise ClinicError(
                f"Items such as {alone[0]} share no cluster with the run's main language, so a held-out question could "
                "enter the data in translation. Give translations the same 'family' and 'cluster', or run one language."
            )
        data = training_data(student, others)
    if not data.kto:
        raise ClinicError(
            f"{folder} has no failure on the training half of the clusters. Run more items, without --half."
        )
    for form in ("sft", "dpo", "kto"):
        write_text(out / f"{form}.jsonl", "".join(f"{json_line(row)}\n" for row in getattr(data, form)))
    return data


def _spent(folder: Path) -> float:
    if not (folder / STORE_NAME).is_file():
        return 0.0
    with reading(folder) as store:
        return store.spent()
