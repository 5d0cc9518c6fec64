"""How a run was made, for the end of its report."""

import json
import shlex
from collections.abc import Iterator
from typing import Any, NamedTuple

from clinic_eval.analysis.scores import Scores
from clinic_eval.analysis.standing import Standing
from clinic_eval.models.providers import PROVIDERS
from clinic_eval.runs.record import Agreement


class GraderRow(NamedTuple):
    grader: str
    languages: list[str]
    by_people: list[Agreement]
    by_model: list[Agreement]


def graders(scores: Scores) -> list[GraderRow]:
    standing = Standing(Agreement(**each) for each in scores.run["agreements"])
    rows = []
    for grader in sorted({grader for cell in scores.cells for grader in cell.graders}):
        cells = [cell for cell in scores.cells if grader in cell.graders]
        found = dict.fromkeys(each for cell in cells for each in standing.measured(grader, cell.task, cell.language))
        languages = list(dict.fromkeys(cell.language for cell in cells))
        by_people = [each for each in found if each.by_people]
        rows.append(GraderRow(grader, languages, by_people, [each for each in found if not each.by_people]))
    return rows


def facts(scores: Scores) -> Iterator[tuple[str, str]]:
    run, suite = scores.run, scores.run["suite"]
    for name, value in (run["settings"] | run["pinned"] | run["facts"]).items():
        yield name.replace("_", " "), value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    if run["served_by"]:
        yield "replies came from", ", ".join(run["served_by"])
    yield "suite", f"{suite['name']} {suite['version']}".strip() + f", hash {suite['hash']}"
    yield "items", f"{sum(scores.counts.values()) // run['repeats']:,}, hash {run['items_hash']}"
    if run["repeats"] > 1:
        yield "repeats", str(run["repeats"])
    yield "task versions", ", ".join(f"{task} {version}" for task, version in run["task_versions"].items())
    yield "started", run["started"]
    yield "software", ", ".join(f"{name} {version}" for name, version in run["versions"].items())


def command(scores: Scores) -> str:
    """What repeats the run. Keys, headers and the graders' addresses are never stored, so they are not in it."""
    run, grading = scores.run, scores.run["grading"]
    selection = dict(run["selection"])
    provider = PROVIDERS.get(scores.model.partition("/")[0])
    options: dict[str, Any] = {
        **{name: value for name, value in run["settings"].items() if name != "model"},
        "base_url": [url for url in run["facts"].get("addresses", []) if provider and url != provider.url],
        "language_file": selection.pop("language_files"),
        **{name: ",".join(value) if isinstance(value, list) else value or None for name, value in selection.items()},
        "repeats": run["repeats"] if run["repeats"] > 1 else None,
        "judge": grading["judges"],
        **{name: grading[name] for name in ("judge_all", "embedder", "toxicity")},
    }
    words = ["clinic", "run", scores.model, "--out", "DIR"]
    for name, given in options.items():
        for value in given if isinstance(given, list) else [given]:
            if value is not None and value is not False and value != "":
                text = json.dumps(value) if isinstance(value, dict) else str(value)
                words += [f"--{name.replace('_', '-')}", *([] if value is True else [text])]
    return shlex.join(words)
