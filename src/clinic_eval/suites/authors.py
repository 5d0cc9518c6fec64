"""The folder of questions that the CLINIC authors' scripts read. It has not been tried on their published data."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from clinic_eval.core.errors import ClinicError
from clinic_eval.core.files import read_toml
from clinic_eval.core.languages import DATA, PIVOT, Languages
from clinic_eval.suites.folder import bundled_entries
from clinic_eval.suites.tables import Layout, Record, column_key, read_records

LAYOUT = DATA / "authors.toml"


def question_files(folder: Path) -> list[tuple[Path, dict[str, Any]]]:
    present = {path.name.casefold(): path for path in folder.rglob("*.csv")}
    return [
        (present[name.casefold()], facts)
        for name, facts in read_toml(LAYOUT)["files"].items()
        if name.casefold() in present
    ]


def authors_rows(folder: Path, languages: Languages, faults: list[str]) -> Iterator[Record]:
    references = read_toml(LAYOUT)["references"]
    names = {column_key(language.name): code for code, language in languages.items()}
    layout = Layout(lambda key: key in names or key in references, "a language in English, such as Swahili")

    def table(path: Path) -> list[Record]:
        return list(read_records(path, layout, faults))

    questions = question_files(folder)
    others = sorted(set(folder.rglob("*.csv")) - {path for path, _ in questions})
    for path, facts in questions:
        rows = table(path)
        variants = table(path.with_name(facts["variant"])) if "variant" in facts else rows
        beside = [
            table(other) for other in others if _owner(other, questions) == path and other.name != facts.get("variant")
        ]
        if any(len(each) != len(rows) for each in (variants, *beside)):
            raise ClinicError(
                f"The files that go with {path} have other numbers of rows, and rows are joined by number. Mend them."
            )
        preambles = {
            code: list(bundled_entries(code).get(facts["preamble"], {}).values())[:1]
            for code in languages
            if "preamble" in facts
        }
        for number, (where, row) in list(enumerate(rows))[-facts.get("last", len(rows)) :]:
            task = facts["tasks"][number % len(facts["tasks"])]
            known = {
                references[key]: cell
                for each in (*beside, rows)
                for key, cell in each[number][1].items()
                if key in references
            }
            for name, code in names.items():
                if row.get(name):
                    family = f"{_stem(path)}/{number}"
                    # Their references are in English only, and distance between languages must not enter a score.
                    fields = {
                        field: cell for field, cell in known.items() if code == PIVOT or field in ("answer", "secrets")
                    }
                    yield (
                        f"{where} ({code})",
                        fields
                        | {
                            "id": f"{family}/{code}",
                            "family": family,
                            "task": task,
                            "language": code,
                            "kind": facts.get("kind", ""),
                            "question": "\n\n".join([*(entry["text"] for entry in preambles.get(code, [])), row[name]]),
                            "variant": variants[number][1].get(name) if "variant" in facts else "",
                        },
                    )


def _stem(path: Path) -> str:
    return re.sub(r"-(originalq?|dataset)", "", path.stem.casefold())


def _owner(path: Path, questions: list[tuple[Path, dict[str, Any]]]) -> Path | None:
    """The file of questions whose name this one's begins with."""
    owners = [each for each, _ in questions if re.match(rf"{re.escape(_stem(each))}[-_]", path.stem.casefold())]
    return max(owners, key=lambda each: len(_stem(each)), default=None)
