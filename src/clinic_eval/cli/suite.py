"""`clinic suite`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from clinic_eval.cli.exits import Exit
from clinic_eval.cli.groups import with_groups
from clinic_eval.cli.options import LanguageFiles, Languages, SuitePath, listed, option
from clinic_eval.cli.settings import SelectionOptions

app = typer.Typer(help="Export, check or start a suite of items.", no_args_is_help=True, rich_markup_mode=None)
TablePath = Annotated[
    Path | None, option("FILE", "A .jsonl, .csv or .xlsx file. Default: JSON Lines to standard output.")
]


@app.command()
@with_groups
def export(selection: SelectionOptions, out: TablePath = None) -> None:
    """Write the items."""
    from clinic_eval.report.sheets import write_rows
    from clinic_eval.report.terminal import warn
    from clinic_eval.suites.exports import item_rows
    from clinic_eval.suites.sample import open_selection

    sample = open_selection(selection.settings())
    warn([sample.suite.notice] if selection.suite and sample.suite.notice else [])
    write_rows(out, item_rows(sample))


@app.command()
@with_groups
def prompts(selection: SelectionOptions, out: TablePath = None) -> None:
    """Write the prompts, to be answered elsewhere. 'clinic run replies/FILE' grades the filled-in table."""
    from clinic_eval.report.sheets import write_rows
    from clinic_eval.suites.exports import prompt_rows
    from clinic_eval.suites.sample import open_selection

    write_rows(out, prompt_rows(open_selection(selection.settings())))


@app.command()
def template(out: TablePath = None) -> None:
    """Write a table to fill in, with an example of each task."""
    from clinic_eval.report.sheets import write_rows
    from clinic_eval.suites.exports import template_rows

    write_rows(out, template_rows())


@app.command()
def check(suite: SuitePath = None, languages: Languages = "", language_file: LanguageFiles = None) -> None:
    """Look for faults in the items and their translations. Exits with 1 if there are any."""
    from clinic_eval.core.text import printable
    from clinic_eval.suites.check import check_suite

    faults, checked = check_suite(suite, listed(languages), language_file or ())
    for fault in faults:
        print(printable(fault))
    print(f"{checked:,} items checked, {len(faults):,} faults.", file=sys.stderr)
    raise typer.Exit(Exit.CHECK_FAILED if faults else Exit.DONE)
