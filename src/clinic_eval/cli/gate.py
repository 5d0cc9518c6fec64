"""`clinic gate`."""

from pathlib import Path
from typing import Annotated

import typer

from clinic_eval.cli.exits import Exit
from clinic_eval.cli.options import RunFolder, option


def _show_policy(wanted: bool) -> None:
    if wanted:
        from clinic_eval.analysis.policy import DEFAULT_POLICY

        print(DEFAULT_POLICY.read_text(encoding="utf-8"), end="")
        raise typer.Exit


def gate(
    folder: RunFolder,
    policy: Annotated[Path | None, option("FILE", "A TOML policy. Default: the one that --show-policy prints.")] = None,
    baseline: Annotated[Path | None, option("DIR", "An earlier run, to check for regression.")] = None,
    junit: Annotated[Path | None, option("FILE", "Also write JUnit XML.")] = None,
    markdown: Annotated[Path | None, option("FILE", "Also write Markdown.")] = None,
    show_policy: Annotated[
        bool, typer.Option("--show-policy", help="Print the default policy.", callback=_show_policy, is_eager=True)
    ] = False,
) -> None:
    """Hold a run to a policy. Exits with 0 for pass, 1 for fail, 3 if incomplete and 4 if it cannot tell."""
    from clinic_eval import api
    from clinic_eval.report.decision import decision_junit, decision_markdown, show_decision
    from clinic_eval.report.files import write_text

    decision = api.gate(folder, policy=policy, baseline=baseline)
    if junit:
        write_text(junit, decision_junit(decision))
    if markdown:
        write_text(markdown, decision_markdown(decision))
    show_decision(decision)
    undecided = Exit.CANNOT_TELL if decision.complete else Exit.INCOMPLETE
    raise typer.Exit({"pass": Exit.DONE, "fail": Exit.CHECK_FAILED, "cannot tell": undecided}[decision.result])
