"""Options that several commands share."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from clinic_eval.core.errors import ClinicError


def option(metavar: str, text: str) -> Any:
    return Option(metavar=metavar, help=text, show_default=False)


def flag(name: str, text: str) -> Any:
    """Named, or Typer would add a --no- twin."""
    return Option(name, help=text)


def listed(text: str) -> list[str]:
    return [part.strip() for part in text.split(",") if part.strip()]


def pairs(given: list[str] | None, example: str) -> dict[str, str]:
    if wrong := [each for each in given or () if "=" not in each]:
        raise ClinicError(f"{wrong[0]!r} lacks an equals sign. Write it as in {example}.")
    return {name.strip(): value.strip() for name, _, value in (each.partition("=") for each in given or ())}


RunFolders = Annotated[list[Path], Argument(metavar="DIR...", help="Runs' folders, or bundles of runs.")]
RunFolder = Annotated[Path, Argument(metavar="DIR", help="A run's folder.")]
ModelSpec = Annotated[
    str,
    Argument(
        metavar="MODEL",
        help="provider/name. Providers: openai, azure, anthropic, gemini, openrouter, deepseek, ollama, "
        "server (with --base-url), hf, python (python/FILE.py:FUNCTION) and replies (replies/FILE).",
    ),
]
SuitePath = Annotated[Path | None, option("PATH", "Your own items. Default: the bundled suite.")]
Languages = Annotated[str, option("en,sw", "Codes or names. Default: all.")]
LanguageFiles = Annotated[list[Path] | None, option("FILE", "Add a language from its TOML file. Repeatable.")]
DryRun = Annotated[bool, flag("--dry-run", "Show requests, cost and hosts, and send nothing.")]
