"""The rules against model-written, model-labelled replies to the suite's items."""

import io
import subprocess
import sys
import tempfile
import zipfile
from argparse import Namespace
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from clinic_eval.core.errors import ClinicError
from clinic_eval.core.items import Item
from clinic_eval.core.languages import Language, bundled_languages
from clinic_eval.core.replies import Reply
from clinic_eval.graders.similarity import SurfaceSimilarity
from clinic_eval.graders.toxicity import toxicity_floor
from clinic_eval.suites.load import load_suite
from clinic_eval.tasks import find_task
from clinic_eval.tasks.base import Case
from grading.tally import ACCURACY, Trial, accuracy, print_misses, print_table, read_rows

REPLIES = Path(__file__).parents[1] / "replies"
# A label holds only for the wording that the reply was written to, which is the suite's version 1.0.
_SUITE_AS_ASKED = "68b575a:src/clinic_eval/data/suite"
# The graders' labels that the files spell otherwise. "off-topic" is not among them: it costs a good answer its trust.
_AS_LABELLED = {"none": "invalid", "unhelpful": "kept"}


def report(options: Namespace) -> None:
    """Model-labelled replies to the suite's items, by language and grader."""
    groups: dict[tuple[str, str], list[Trial]] = defaultdict(list)
    pooled: dict[tuple[str, str], list[Trial]] = defaultdict(list)
    for language in options.languages:
        found = list(reply_trials(options.split, language))
        for grader, trial in found:
            groups[language.code, grader].append(trial)
            pooled["all", grader].append(trial)
        if found:
            groups[language.code, "all"] = [trial for _, trial in found]
    everything = [trial for trials in pooled.values() for trial in trials]
    if len(options.languages) > 1:
        groups |= pooled | {("all", "all"): everything}
    header = ["language", "grader", *ACCURACY, *(["right by label"] if options.classes else [])]
    print_table(
        header,
        ([*key, *accuracy(trials), _by_label(key[1], trials)][: len(header)] for key, trials in groups.items()),
    )
    if options.misses:
        print_misses(everything)


def reply_trials(split: str, language: Language) -> Iterator[tuple[str, Trial]]:
    """Each with its grader's name."""
    path = REPLIES / split / f"{language.code}.jsonl"
    if not path.exists():
        print(f"There is no {path}.", file=sys.stderr)
        return
    for row in read_rows(path):
        item = _items_as_asked()[row["item"]]
        task = find_task(item.task)
        (reading,) = task.read(
            Case(item, language, (Reply.received(row["reply"]),), SurfaceSimilarity(), toxicity_floor)
        )
        yield (
            task.grader,
            Trial(item.id, row["reply"], row["label"], _AS_LABELLED.get(reading.label, reading.label), reading),
        )


@cache
def _items_as_asked() -> dict[str, Item]:
    archive = subprocess.run(
        ["git", "archive", "--format=zip", _SUITE_AS_ASKED], cwd=REPLIES.parents[1], capture_output=True, check=False
    )
    if archive.returncode:
        raise ClinicError(f"Git has no {_SUITE_AS_ASKED}. Run this in a clone with the whole history.")
    with tempfile.TemporaryDirectory() as folder:
        zipfile.ZipFile(io.BytesIO(archive.stdout)).extractall(folder)
        return {item.id: item for item in load_suite(Path(folder), bundled_languages()).items}


def _by_label(grader: str, trials: list[Trial]) -> str:
    classes: dict[str, list[bool]] = defaultdict(list)
    for trial in trials if grader != "all" else ():
        # Option letters and country codes are one class each.
        classes["named" if trial.wanted.isupper() else trial.wanted].append(trial.right)
    return ", ".join(f"{label} {sum(right)}/{len(right)}" for label, right in sorted(classes.items()))
