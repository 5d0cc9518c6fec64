"""`clinic review`."""

from pathlib import Path
from typing import Annotated

import typer

from clinic_eval.cli.groups import with_groups
from clinic_eval.cli.options import LanguageFiles, Languages, RunFolder, SuitePath, listed, option
from clinic_eval.cli.settings import SelectionOptions

app = typer.Typer(help="Have people rate items or label replies.", no_args_is_help=True, rich_markup_mode=None)
Page = Annotated[Path, option("FILE.html", "The page to write. It opens in any browser, offline.")]
Size = Annotated[int, option("N", "How many to draw, evenly over tasks and languages. Default: 50.")]


@app.command()
@with_groups
def items(out: Page, selection: SelectionOptions, size: Size = 50) -> None:
    """Write a page on which a clinician or a translator rates and corrects items."""
    from clinic_eval.api.reviewing import write_items_form
    from clinic_eval.report.terminal import show

    count = write_items_form(selection.settings(), out, size)
    show(f"{out} holds {count} items. Give the files that reviewers save from it to 'clinic review merge'.")


@app.command()
def replies(
    folder: RunFolder,
    out: Page,
    size: Size = 50,
    tasks: Annotated[str, option("A,B", "Task ids. Default: all.")] = "",
    languages: Languages = "",
    seed: Annotated[int, option("N", "Decides which replies are drawn.")] = 0,
) -> None:
    """Write a page on which people label a run's replies, blind to the grader."""
    from clinic_eval.api import Selection
    from clinic_eval.api.reviewing import write_replies_form
    from clinic_eval.report.terminal import show

    count = write_replies_form(
        folder, Selection(tasks=listed(tasks), languages=listed(languages), seed=seed), out, size
    )
    show(f"{out} holds {count} replies. Give the files that people save from it to 'clinic agree --labels'.")


@app.command()
def merge(
    files: Annotated[list[Path], typer.Argument(metavar="FILE...", help="What the reviewers saved.")],
    out: Annotated[Path, option("DIR", "A new folder for the suite's next version.")],
    suite: SuitePath = None,
    language_file: LanguageFiles = None,
) -> None:
    """Give the ratings' means and agreement, and a new suite with corrections applied and rejects dropped."""
    from clinic_eval.api import Selection
    from clinic_eval.api.reviewing import merge_reviews
    from clinic_eval.report.figures import figure
    from clinic_eval.report.terminal import plain_table, show, warn

    merged = merge_reviews(files, Selection(suite=suite, language_files=language_file or ()), out)
    table = plain_table("Task", "In", "Scale", "Items", "Mean", "Kappa", "Weighted", "Alpha", left=3)
    for each in merged.ratings:
        if "all" in (each.task, each.language):
            figures = map(figure, (each.mean, each.kappa, each.weighted_kappa, each.alpha))
            table.add_row(each.task, each.language, each.scale, str(each.items), *figures)
    warn(f"{name} needs your decision. {doubt}" for name, doubt in merged.unsettled.items())
    warn([f"{merged.model_ratings} ratings are by a model, and change nothing."] if merged.model_ratings else [])
    warn(f"A reviewer's note on {name}: {note}" for name, notes in merged.notes.items() for note in notes)
    counts = ", ".join(f"{len(getattr(merged, name))} {name}" for name in ("reviewed", "corrected", "dropped"))
    show(table, "", f"Version {merged.version} is in {out}: {counts}. review.json there has the details.")
