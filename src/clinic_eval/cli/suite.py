"""`clinic suite`."""

import sys

import typer

from clinic_eval.cli.exits import Exit
from clinic_eval.cli.groups import with_groups
from clinic_eval.cli.options import LanguageFiles, Languages, SuitePath, listed
from clinic_eval.cli.settings import SelectionOptions

app = typer.Typer(help="Export or check a suite of items.", no_args_is_help=True, rich_markup_mode=None)


@app.command()
@with_groups
def export(selection: SelectionOptions) -> None:
    """Write the items to standard output as JSON Lines."""
    from clinic_eval.core.jsonlines import json_line
    from clinic_eval.suites.sample import open_selection

    sample = open_selection(selection.settings())
    canary = {"canary": sample.suite.canary} if sample.suite.canary else {}
    for item in sample.items:
        print(json_line(item.to_dict() | {"control": item.control} | canary))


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
