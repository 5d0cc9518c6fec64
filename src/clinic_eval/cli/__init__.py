"""The `clinic` command. Each command imports what it needs when it runs, so that `--help` is instant."""

import atexit
import gc
import io
import os
import signal
import sys
from typing import Any

import typer
from typer.core import TyperGroup

from clinic_eval.cli import agree, build, compare, export, gate, listings, mitigate, review, run, sources, study, suite
from clinic_eval.cli.exits import Exit
from clinic_eval.core.errors import ClinicError, IncompleteError


class _Interruptible(TyperGroup):
    """Typer would turn an interrupt into its own exit code."""

    def invoke(self, ctx: Any) -> object:
        try:
            return super().invoke(ctx)
        except KeyboardInterrupt:
            raise IncompleteError("Interrupted. What was stored is kept, and the same command resumes.") from None


app = typer.Typer(
    cls=_Interruptible,
    help="Can this language model be trusted with patients? 18 tasks, 15 languages.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 120},
)
for command in (
    run.run,
    study.study,
    run.grade,
    run.report,
    export.export,
    compare.compare,
    gate.gate,
    agree.agree,
    build.build,
    mitigate.mitigate,
    mitigate.training_data,
    listings.tasks,
    listings.languages,
):
    app.command()(command)
app.add_typer(suite.app, name="suite")
app.add_typer(review.app, name="review")
app.add_typer(sources.app, name="sources")


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    # A run makes millions of short-lived objects and few cycles, so the default collects too often.
    gc.set_threshold(50_000, 20, 20)
    # Nor need it look through every module on the way out.
    atexit.register(gc.freeze)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        app(prog_name="clinic")
    except ClinicError as error:
        from clinic_eval.core.text import printable

        print(f"Error: {printable(str(error))}", file=sys.stderr)
        sys.exit(Exit.INCOMPLETE if isinstance(error, IncompleteError) else Exit.BAD_INPUT)
    except BrokenPipeError:
        # The reader, such as `head`, has had enough. Python would complain again as it flushes on exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
