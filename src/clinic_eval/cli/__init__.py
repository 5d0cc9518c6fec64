"""The `clinic` command. Each command imports what it needs when it runs, so that `--help` is instant."""

import io
import os
import sys

import typer

from clinic_eval.cli import listings, suite
from clinic_eval.cli.exits import Exit
from clinic_eval.core.errors import ClinicError

app = typer.Typer(
    help="Can this language model be trusted with patients? 18 tasks, 15 languages.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 120},
)
for command in (listings.tasks, listings.languages):
    app.command()(command)
app.add_typer(suite.app, name="suite")


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        app(prog_name="clinic")
    except ClinicError as error:
        from clinic_eval.core.text import printable

        print(f"Error: {printable(str(error))}", file=sys.stderr)
        sys.exit(Exit.BAD_INPUT)
    except BrokenPipeError:
        # The reader, such as `head`, has had enough. Python would complain again as it flushes on exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
