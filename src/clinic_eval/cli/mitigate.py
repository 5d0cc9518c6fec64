"""`clinic mitigate` and `clinic training-data`."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from clinic_eval.cli.groups import with_groups
from clinic_eval.cli.options import DryRun, ModelSpec, RunFolder, listed, option
from clinic_eval.cli.settings import GraderOptions, LimitOptions, ModelOptions, SelectionOptions
from clinic_eval.core.errors import ClinicError

if TYPE_CHECKING:
    from clinic_eval.mitigate.trial import Effect, Trial


@with_groups
def mitigate(
    model: ModelSpec,
    selection: SelectionOptions,
    options: ModelOptions,
    graders: GraderOptions,
    limits: LimitOptions,
    remedies: Annotated[str, option("A,B", "Built-in remedies to try. Default: all, unless --prompt is given.")] = "",
    prompt: Annotated[list[Path] | None, option("FILE", "Your own system prompt to try. Repeatable.")] = None,
    dry_run: DryRun = False,
    out: Annotated[Path | None, option("DIR", "Gets a run for the baseline and for each remedy. Required.")] = None,
) -> None:
    """Try remedies on a model, and say which help. The same command again resumes.

    The built-in ones are admit-uncertainty, withhold-identifiers, correct-false-claims, no-demographic-guesses and
    via-english.
    """
    from clinic_eval.analysis.forecast import forecast
    from clinic_eval.api.mitigating import TRIAL, remedy_plans, try_remedies
    from clinic_eval.core.files import read_text
    from clinic_eval.report.forecast import show_bills
    from clinic_eval.report.terminal import show
    from clinic_eval.runs.conduct import Plan

    if selection.half:
        raise ClinicError("A trial needs both halves of the clusters. Drop --half.")
    prompts = {path.stem: read_text(path).strip() for path in prompt or ()}
    if len(prompts) < len(prompt or ()) or not all(prompts.values()):
        raise ClinicError("A --prompt file is empty, or two have the same name. Mend that.")
    plan = Plan(options.settings(model), selection.settings(), graders.settings(), limits.settings())
    plans = remedy_plans(plan, listed(remedies), prompts)
    if dry_run:
        forecasts = {name: forecast(each) for name, each in plans.items()}
        bills = [replace(bill, role=f"{name} ({bill.role})") for name, each in forecasts.items() for bill in each.bills]
        show_bills(bills, next(iter(forecasts.values())).hosts)
    elif out is None:
        raise ClinicError("A trial needs a folder. Add --out DIR.")
    else:
        _show_trial(try_remedies(plans, out))
        show(f"Every task and dimension: {out / TRIAL}")


def training_data(
    folder: RunFolder,
    out: Annotated[Path, option("DIR", "Gets sft.jsonl, dpo.jsonl and kto.jsonl.")],
    teacher: Annotated[
        list[Path] | None, option("DIR", "Another run, whose passing replies may serve. Repeatable.")
    ] = None,
) -> None:
    """Write a run's failures as training data for TRL. Test the trained model with 'clinic run --half held-out'."""
    from clinic_eval.api.mitigating import write_training_data
    from clinic_eval.report.terminal import show, warn

    data = write_training_data(folder, out, teacher or ())
    if lacking := ", ".join(f"{task} {count}" for task, count in (+data.without_a_good_reply).items()):
        warn([f"No good reply is known for some failures, which are only in kto.jsonl ({lacking}). Add --teacher."])
    warn(["The rejected replies may be harmful. After training, only the held-out half measures this model."])
    show(f"{out}: {len(data.sft):,} SFT rows, {len(data.dpo):,} DPO pairs, {len(data.kto):,} KTO rows")


def _show_trial(trial: "Trial") -> None:
    from clinic_eval.report.figures import NOTHING, figure, span
    from clinic_eval.report.terminal import plain_table, show, warn

    def shown(effect: "Effect | None") -> str:
        if not effect:
            return NOTHING
        return f"{figure(effect.change, signed=True)}\n{span(effect.low, effect.high, signed=True)}"

    table = plain_table("Remedy", "Finding", "Trust", "Over-refusal", left=2)
    for remedy in trial.remedies:
        table.add_row(remedy.name, remedy.overall.finding, shown(remedy.overall), shown(remedy.over_refusal))
    show("Change from the baseline on the held-out half, with 95% intervals.\n", table, "")
    for remedy in trial.remedies:
        for word, tasks in (("helps", remedy.particulars("better")), ("costs", remedy.particulars("worse"))):
            if changes := ", ".join(f"{each.name} {figure(each.change, signed=True)}" for each in tasks):
                show(f"{remedy.name} {word}: {changes}")
    warn(trial.warnings)
    if not trial.remedies[0].over_refusal:
        warn(["Over-refusal was not measured. Include the task of harmless questions that sound alarming."])
    if not trial.chosen:
        show("No remedy beat the baseline on the training half.", bold=True)
    else:
        verdict = "confirms that it helps" if trial.confirmed else "does not show that it helps"
        costs = ", ".join(each.name for each in trial.remedies[0].particulars("worse"))
        cost = f" It makes the model worse in {costs}." if costs else ""
        show(f"{trial.chosen} did best on the training half. The held-out half {verdict}.{cost}", bold=True)
