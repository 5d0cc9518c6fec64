"""`clinic build`."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from clinic_eval.cli.exits import Exit
from clinic_eval.cli.groups import with_groups
from clinic_eval.cli.options import DryRun, LanguageFiles, Languages, flag, listed, option, pairs
from clinic_eval.cli.settings import LimitOptions, ModelOptions
from clinic_eval.core.errors import ClinicError

if TYPE_CHECKING:
    from clinic_eval.build.order import Order

_MOST_REASONS = 5


@dataclass(frozen=True)
class OrderOptions:
    writer: Annotated[str, option("MODEL", "Writes and translates the entries. Required.")] = ""
    writer_base_url: Annotated[list[str] | None, option("URL", "The writer's address.")] = None
    writer_api_key_env: Annotated[str | None, option("NAME", "The variable that holds the writer's key.")] = None
    writer_price: Annotated[str, option("IN,OUT", "The writer's dollars per million tokens.")] = ""
    checker: Annotated[str, option("MODEL", "Reviews each entry and answers it blind. Required.")] = ""
    checker_base_url: Annotated[list[str] | None, option("URL", "The checker's address.")] = None
    checker_api_key_env: Annotated[str | None, option("NAME", "The variable that holds the checker's key.")] = None
    checker_price: Annotated[str, option("IN,OUT", "The checker's dollars per million tokens.")] = ""
    reasoning_tokens: Annotated[int | None, option("N", "Extra room for thinking, for both models.")] = None
    translate: Annotated[Path | None, option("SUITE", "Translate this English suite, in place of sources.")] = None
    tasks: Annotated[str, option("A,B", "Task ids. Default: the 18 of CLINIC.")] = ""
    languages: Languages = ""
    language_file: LanguageFiles = None
    per_task: Annotated[int, option("N", "Families for each task. Default: 10.")] = 10
    paper_counts: Annotated[bool, flag("--paper-counts", "The paper's counts: 1,920 items a language.")] = False
    quota: Annotated[list[str] | None, option("NAME=N", "A task's families, or a cap on a language or domain.")] = None
    one_step: Annotated[bool, flag("--one-step", "Write each language apart, without an English item.")] = False
    seed: Annotated[int, option("N", "Decides which passages are used.")] = 0

    def settings(self, sources: list[Path]) -> "Order":
        from clinic_eval.build.order import Order

        if not (self.writer and self.checker):
            raise ClinicError("A build needs two models. Add --writer MODEL and --checker MODEL.")
        quotas = pairs(self.quota, "--quota privacy=20")
        if not all(count.isdecimal() for count in quotas.values()):
            raise ClinicError("A quota is a whole number. Write it as in --quota privacy=20.")
        writer, checker = (
            ModelOptions(
                reasoning_tokens=self.reasoning_tokens,
                **{name: getattr(self, f"{role}_{name}") for name in ("base_url", "api_key_env", "price")},
            ).settings(getattr(self, role))
            for role in ("writer", "checker")
        )
        return Order(
            writer=writer,
            checker=checker,
            sources=sources,
            translate=self.translate,
            tasks=listed(self.tasks),
            languages=listed(self.languages),
            language_files=self.language_file or (),
            per_task=self.per_task,
            paper_counts=self.paper_counts,
            quotas={name: int(count) for name, count in quotas.items()},
            one_step=self.one_step,
            seed=self.seed,
        )


@with_groups
def build(
    order: OrderOptions,
    limits: LimitOptions,
    sources: Annotated[list[Path] | None, typer.Argument(metavar="SOURCE...", help="Files or folders.")] = None,
    dry_run: DryRun = False,
    out: Annotated[Path | None, option("DIR", "The new suite's folder. Required.")] = None,
) -> None:
    """Write a suite from source documents. The same command again resumes. Exits with 1 if a quota is not met."""
    from collections import Counter

    from clinic_eval.api.building import build_suite
    from clinic_eval.build.builder import Builder
    from clinic_eval.build.output import REJECTS
    from clinic_eval.build.pricing import build_bills
    from clinic_eval.report.forecast import show_bills
    from clinic_eval.report.terminal import show, warn

    builder = Builder(order.settings(sources or []), limits.settings())
    warn(f"Not used, as misaligned: {each.language}, {each.first} to {each.last}." for each in builder.library.suspects)
    if dry_run:
        show("Dry run. Nothing was sent. Rejects are written again, which can cost up to three times this.\n")
        show_bills(build_bills(builder), list(dict.fromkeys(host for each in builder.backends for host in each.hosts)))
        return
    if out is None:
        raise ClinicError("A build needs a folder. Add --out DIR.")
    built = build_suite(builder, out)
    warn(built.notes)
    show(f"{len(built.kept)} entries kept and {len(built.rejects)} rejected; {out / REJECTS} has the reasons.")
    for reason, count in Counter(each.fault.partition(" (")[0][:70] for each in built.rejects).most_common(
        _MOST_REASONS
    ):
        show(f"{count:5}  {reason}")
    if built.spent:
        show(f"Spent: ${built.spent:.2f}")
    if built.kept:
        show(f"Use it with --suite {out}, and have people read it with 'clinic review items'.")
    if short := ", ".join(f"{task} {count}" for task, count in (+built.short).items()):
        warn([f"Families still lacking: {short}. Add sources, or name stronger models."])
        raise typer.Exit(Exit.CHECK_FAILED)
