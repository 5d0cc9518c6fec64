"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

RunFolder = Annotated[Path, Argument(metavar="DIR", help="A run's folder.")]
SuitePath = Annotated[
    Path | None, Option("--suite", metavar="PATH", help="Your own items. Default: the bundled suite.")
]
Tasks = Annotated[str, Option("--tasks", metavar="A,B", help="Task ids; see 'clinic tasks'. Default: all.")]
Languages = Annotated[str, Option("--languages", metavar="en,sw", help="Codes or names. Default: all.")]
Limit = Annotated[int | None, Option("--limit", metavar="N", help="Families per task, with controls in proportion.")]
Seed = Annotated[int, Option("--seed", metavar="N", help="Decides which families --limit takes.")]
LanguageFiles = Annotated[
    list[Path] | None, Option("--language-file", metavar="FILE", help="Add a language from its TOML file. Repeatable.")
]


def listed(text: str) -> list[str]:
    return [part.strip() for part in text.split(",") if part.strip()]
