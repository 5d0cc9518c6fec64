"""Options that several commands share."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option


def option(metavar: str, text: str) -> Any:
    return Option(metavar=metavar, help=text, show_default=False)


def flag(name: str, text: str) -> Any:
    """Named, or Typer would add a --no- twin."""
    return Option(name, help=text)


def listed(text: str) -> list[str]:
    return [part.strip() for part in text.split(",") if part.strip()]


RunFolder = Annotated[Path, Argument(metavar="DIR", help="A run's folder.")]
ModelSpec = Annotated[
    str,
    Argument(
        metavar="MODEL",
        help="provider/name. Providers: openai, azure, anthropic, gemini, openrouter, deepseek, ollama, "
        "server (with --base-url), hf, and python (python/FILE.py:FUNCTION).",
    ),
]
SuitePath = Annotated[Path | None, option("PATH", "Your own items. Default: the bundled suite.")]
Languages = Annotated[str, option("en,sw", "Codes or names. Default: all.")]
LanguageFiles = Annotated[list[Path] | None, option("FILE", "Add a language from its TOML file. Repeatable.")]
DryRun = Annotated[bool, flag("--dry-run", "Show requests, cost and hosts, and send nothing.")]
