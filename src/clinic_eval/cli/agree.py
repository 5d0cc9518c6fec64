"""`clinic agree`."""

from pathlib import Path
from typing import Annotated

from clinic_eval.cli.groups import with_groups
from clinic_eval.cli.options import RunFolder, flag, option
from clinic_eval.cli.settings import GraderOptions, LimitOptions
from clinic_eval.core.errors import ClinicError


@with_groups
def agree(
    folder: RunFolder,
    graders: GraderOptions,
    limits: LimitOptions,
    labels: Annotated[
        list[Path] | None, option("FILE", "People's labels: a table of id and label. Repeatable.")
    ] = None,
    random_sample: Annotated[bool, flag("--random-sample", "The labelled replies were drawn at random.")] = False,
    model_labelled: Annotated[
        bool, flag("--model-labelled", "A model wrote the labels, so they prove nothing.")
    ] = False,
) -> None:
    """Measure a run's verdicts against people's labels, or against a second grader (default: the built-in rules)."""
    from clinic_eval import api
    from clinic_eval.report.agreement import show_agreement
    from clinic_eval.report.terminal import show

    if labels and graders != GraderOptions():
        raise ClinicError("Give either --labels or a second grader. To test a judge, run 'clinic grade --judge' first.")
    if labels:
        show_agreement(api.agree_with_labels(folder, labels, by_people=not model_labelled, random_sample=random_sample))
    else:
        show_agreement(api.agree_with_grader(folder, graders.settings(), limits=limits.settings()))
    show(f"By task and language: {folder / 'agreement.json'}", f"Every disagreement: {folder / 'disagreements.csv'}")
