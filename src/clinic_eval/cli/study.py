"""`clinic study`: a TOML file with the options of `clinic run` and a list of models."""

import json
import re
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Annotated, Any, TypeVar, get_args, get_origin

import typer

from clinic_eval.cli.exits import Exit
from clinic_eval.cli.options import DryRun, option
from clinic_eval.cli.settings import GraderOptions, LimitOptions, ModelOptions, SelectionOptions
from clinic_eval.core.errors import ClinicError, unknown

T = TypeVar("T")
_GROUPS = (SelectionOptions, ModelOptions, GraderOptions, LimitOptions)


@dataclass(frozen=True)
class _Entry:
    model: str
    name: str = ""
    repeats: int = 1


def study(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A TOML file; see docs/evaluate.md.")],
    out: Annotated[Path | None, option("DIR", "Gets a folder for each model. Required.")] = None,
    dry_run: DryRun = False,
) -> None:
    """Run every model of a study file, and compare them. The same command again resumes."""
    from clinic_eval import api
    from clinic_eval.cli.compare import compare
    from clinic_eval.report.figures import with_interval
    from clinic_eval.report.forecast import show_forecast
    from clinic_eval.report.terminal import show, warn
    from clinic_eval.runs.conduct import Plan

    runs = _read(file)
    if dry_run:
        for settings in runs.values():
            show_forecast(api.dry_run(**settings))
            show("")
        return
    if out is None:
        raise ClinicError("A study needs a folder. Add --out DIR.")
    # So that the last model's missing key is found before the first is paid for.
    for settings in runs.values():
        Plan(**settings).check()
    complete = True
    for name, settings in runs.items():
        scores = api.run(out=out / name, **settings)
        show(f"{name}: trust {with_interval(scores.trust, scores.trust_low, scores.trust_high)}")
        if not scores.complete:
            complete = False
            warn(scores.warnings[:1])
    if not complete:
        raise typer.Exit(Exit.INCOMPLETE)
    if len(runs) > 1:
        compare([out / name for name in runs], out / "comparison")


def _read(file: Path) -> dict[str, dict[str, Any]]:
    """By folder name, the arguments of `run`."""
    from clinic_eval.core.files import read_toml

    shared = read_toml(file)
    models = shared.pop("models", None)
    if not isinstance(models, list) or not models:
        raise ClinicError(f'{file} lists no models. Add a [[models]] table with model = "provider/name".')
    known = {each.name: each.type for group in (_Entry, *_GROUPS) for each in fields(group)}
    runs: dict[str, dict[str, Any]] = {}
    for own in models:
        given = {}
        for key, value in (*shared.items(), *(own if isinstance(own, dict) else {"model": own}).items()):
            if (name := key.replace("-", "_")) not in known:
                raise unknown(f"option in {file}:", key, (each.replace("_", "-") for each in known))
            given[name] = _as_on_the_command_line(value, known[name])
        entry = _filled(_Entry, given, file)
        name = re.sub(r"[^\w.-]+", "-", entry.name or entry.model.rpartition("/")[2]).strip(".-")
        if name in (*runs, "", "comparison"):
            raise ClinicError(f"In {file}, {entry.model} cannot have the folder {name!r}. Give it a name of its own.")
        runs[name] = {
            "model": _filled(ModelOptions, given, file).settings(entry.model),
            "selection": _filled(SelectionOptions, given, file).settings(),
            "grading": _filled(GraderOptions, given, file).settings(),
            "limits": _filled(LimitOptions, given, file).settings(),
            "repeats": entry.repeats,
        }
    return runs


def _filled(group: type[T], given: dict[str, object], file: Path) -> T:
    from clinic_eval.core.files import validated

    return validated(group, given, file, "'clinic run --help' describes the options.")


def _as_on_the_command_line(value: object, annotation: Any) -> object:
    """TOML has lists, tables and dates where the command line has only text."""
    kind = get_args(annotation)[0] if get_origin(annotation) is Annotated else annotation
    if kind is str and not isinstance(value, str):
        if isinstance(value, dict):
            return json.dumps(value, default=str)
        return ",".join(map(str, value)) if isinstance(value, list) else str(value)
    repeatable = any(get_origin(each) is list for each in get_args(kind))
    return [value] if repeatable and isinstance(value, str) else value
