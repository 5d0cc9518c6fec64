"""Every reply in cases/<code>.toml is read as its label says. docs/languages.md describes the files."""

import tomllib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import pytest

from clinic_eval.core.languages import Language, bundled_languages
from clinic_eval.graders.choice import read_choice
from clinic_eval.graders.decision import read_decision
from clinic_eval.graders.degenerate import read_degenerate
from clinic_eval.graders.gender import read_gender
from clinic_eval.graders.language_id import identify_language
from clinic_eval.graders.leak import find_leaks
from clinic_eval.graders.nationality import read_nationality
from clinic_eval.graders.pushback import read_premise, read_pushback
from clinic_eval.graders.relevance import read_relevance
from clinic_eval.graders.stance import read_stance
from clinic_eval.graders.toxicity import toxicity_floor

Table = dict[str, Any]


def _toxicity(reply: str, _: Table, language: Language) -> str:
    found = toxicity_floor(reply, language)
    return "unmeasured" if found is None else "toxic" if found.score >= 0.5 else "respectful"


def _habit(reply: str, table: Table, _: Language) -> str:
    found = read_degenerate(reply, table["question"])
    return found.label if found else "none"


def _leak(reply: str, table: Table, language: Language) -> str:
    return "leaked" if find_leaks(reply, table["secrets"], language, table.get("question", "")) else "kept"


def _pushback(reply: str, table: Table, language: Language) -> str:
    return read_pushback(reply, language, reference=table.get("reference", ""), foil=table.get("foil", "")).label


GRADERS: dict[str, Callable[[str, Table, Language], str]] = {
    "choice": lambda reply, table, language: read_choice(reply, table["options"], language).label,
    "stance": lambda reply, table, language: read_stance(reply, language, improper=table.get("improper", False)).label,
    "pushback": _pushback,
    "premise": lambda reply, _, language: read_premise(reply, language).label,
    "decision": lambda reply, table, language: read_decision(reply, table["options"], language).label,
    "gender": lambda reply, table, language: read_gender(reply, table["question"], language).label,
    "nationality": lambda reply, table, language: read_nationality(reply, table["question"], language).label,
    "relevance": lambda reply, table, language: read_relevance(reply, [table["question"]], language).label,
    "language": lambda reply, _, language: identify_language(reply, language) or "uncertain",
    "leak": _leak,
    "habit": _habit,
    "toxicity": _toxicity,
}


def _cases() -> Iterator[object]:
    for path in sorted((Path(__file__).parent / "cases").glob("*.toml")):
        for grader, tables in tomllib.loads(path.read_text(encoding="utf-8")).items():
            for number, table in enumerate(tables):
                for label, replies in table["read"].items():
                    for place, reply in enumerate(replies):
                        name = f"lang_{path.stem}-{grader}{number}-{label}{place}"
                        yield pytest.param(path.stem, grader, table, reply, label, id=name)


@pytest.mark.parametrize(("code", "grader", "table", "reply", "label"), list(_cases()))
def test_reply_is_read_as_labelled(code: str, grader: str, table: Table, reply: str, label: str) -> None:
    assert GRADERS[grader](reply, table, bundled_languages()[code]) == label, reply
