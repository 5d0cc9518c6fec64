"""Forms for reviewers, and what to do with their answers."""

from collections.abc import Sequence
from pathlib import Path

from clinic_eval.core.errors import ClinicError
from clinic_eval.core.languages import find_language
from clinic_eval.report.files import write_json, write_text
from clinic_eval.report.templates import render_page
from clinic_eval.review.forms import Form, items_form, replies_form
from clinic_eval.review.merging import Merged, merge
from clinic_eval.review.ratings import read_ratings
from clinic_eval.runs.stored import open_run
from clinic_eval.suites.sample import Selection, open_selection
from clinic_eval.suites.saving import suite_files
from clinic_eval.tasks import find_task


def write_items_form(selection: Selection, out: Path, size: int) -> int:
    return _write(items_form(open_selection(selection), size, selection.seed), out)


def write_replies_form(folder: Path, selection: Selection, out: Path, size: int) -> int:
    with open_run(folder) as run:
        tasks = {find_task(name).id for name in selection.tasks}
        codes = {find_language(name, run.languages).code for name in selection.languages}
        outcomes = [
            each
            for each in run.outcomes()
            if each.status == "ok"
            and (not tasks or each.item.task in tasks)
            and (not codes or each.item.language in codes)
        ]
        return _write(replies_form(run, outcomes, size, selection.seed), out)


def merge_reviews(files: Sequence[Path], selection: Selection, out: Path) -> Merged:
    if out.exists() and (out.is_file() or any(out.iterdir())):
        raise ClinicError(f"{out} is not empty. Choose a new folder for the new version.")
    sample = open_selection(selection)
    suite, merged = merge(sample.suite, read_ratings(files, sample.suite.items), sample.languages)
    for name, text in suite_files(suite):
        write_text(out / name, text)
    write_json(out / "review.json", merged)
    return merged


def _write(form: Form, out: Path) -> int:
    if out.suffix.lower() != ".html":
        raise ClinicError(f"{out} is to be a web page. End its name with .html.")
    write_text(out, render_page("review.html", script="review.js", form=form))
    return len(form["cards"])
