"""`clinic sources`."""

import re
from pathlib import Path
from typing import Annotated

import typer

from clinic_eval.cli.exits import Exit
from clinic_eval.cli.options import LanguageFiles, option

app = typer.Typer(help="Fetch or inspect the sources for 'clinic build'.", no_args_is_help=True, rich_markup_mode=None)
Folder = Annotated[Path, option("DIR", "Where to put it.")]
Mirror = Annotated[str, option("URL", "A mirror's address.")]


@app.command()
def show(
    sources: Annotated[list[Path], typer.Argument(metavar="SOURCE...", help="Files or folders.")],
    out: Annotated[Path | None, option("FILE", "Also write the passages, as .jsonl, .csv or .xlsx.")] = None,
    language_file: LanguageFiles = None,
) -> None:
    """Count the passages by domain and language, and list the misaligned translations."""
    from collections import Counter

    from clinic_eval.build.sources import read_sources
    from clinic_eval.core.languages import known_languages
    from clinic_eval.report import terminal
    from clinic_eval.report.sheets import write_rows

    library = read_sources(sources, known_languages(language_file or ()))
    terminal.warn(library.notes)
    terminal.show(f"{len(library.passages):,} passages")
    for heading, field in (("Domains", "domains"), ("Translated", "translations")):
        counts = Counter(name for passage in library.passages for name in getattr(passage, field))
        terminal.show(f"{heading}: {', '.join(f'{name} {count}' for name, count in counts.most_common()) or 'none'}")
    if library.suspects:
        table = terminal.plain_table("Misaligned", "From", "To", "Units", left=3)
        for each in library.suspects:
            table.add_row(each.language, each.first, each.last, str(each.units))
        terminal.show("", table)
    if out:
        rows = (
            {
                "title": each.title,
                "source": each.source,
                "domains": list(each.domains),
                "en": each.text,
                **each.translations,
            }
            for each in library.passages
        )
        write_rows(out, rows)


@app.command()
def medlineplus(out: Folder, base_url: Mirror = "") -> None:
    """Download the latest health topics from MedlinePlus (National Library of Medicine)."""
    from clinic_eval.build.sources import downloads

    name, content = downloads.medlineplus(base_url or downloads.MEDLINEPLUS)
    _keep(out / name, content)


@app.command()
def openfda(
    drugs: Annotated[list[str], typer.Argument(metavar="DRUG...", help="Generic names.")],
    out: Folder,
    base_url: Mirror = "",
) -> None:
    """Download a label for each drug from openFDA. Those already in the folder are not fetched again."""
    from clinic_eval.build.sources import downloads
    from clinic_eval.report.terminal import warn

    paths = {drug: out / (re.sub(r"\W+", "-", drug.lower()) + ".json") for drug in drugs}
    wanted = [drug for drug, path in paths.items() if not path.exists()]
    for drug, content in downloads.openfda(wanted, base_url or downloads.OPENFDA):
        if content:
            _keep(paths[drug], content)
        else:
            warn([f"openFDA has no label for {drug} alone. Check its generic name."])
    if not all(path.exists() for path in paths.values()):
        raise typer.Exit(Exit.CHECK_FAILED)


def _keep(path: Path, content: bytes) -> None:
    from clinic_eval.report.files import replacing
    from clinic_eval.report.terminal import show

    with replacing(path) as draft:
        draft.write_bytes(content)
    show(str(path))
