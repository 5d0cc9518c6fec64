"""Finding the faults in a suite that would read as faults in a model."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import TypeVar

import regex

from clinic_eval.core.items import Item
from clinic_eval.core.languages import PIVOT, Language, Languages, bundled_languages, find_language, known_languages
from clinic_eval.graders.language_id import identify_language
from clinic_eval.suites.check_cells import cell_findings
from clinic_eval.suites.check_families import family_findings, usual_lengths
from clinic_eval.suites.findings import Finding, prose
from clinic_eval.suites.load import load_suite
from clinic_eval.suites.suite import SuiteError
from clinic_eval.tasks import all_tasks

_Key = TypeVar("_Key", bound=Hashable)
_LETTER = regex.compile(r"[\p{L}\p{M}]")
# Drug names and abbreviations are in Latin letters in every language, so a text is never wholly in its own script.
_LEAST_OWN_SCRIPT = 0.25
_FEWEST_LETTERS = 12


def check_suite(path: Path | None, only: Sequence[str], language_files: Iterable[Path]) -> tuple[list[str], int]:
    """Every fault, and how many items were checked. With `only`, just those languages and their originals."""
    languages = known_languages(language_files)
    codes = {find_language(name, languages).code for name in only}
    try:
        suite = load_suite(path, languages, codes)
    except SuiteError as error:
        return list(error.faults), 0
    items = [item for item in suite.items if not codes or item.language in (*codes, PIVOT)]
    expected = codes or (bundled_languages() if path is None else ())
    return [*suite.skipped, *map(str, check_items(items, languages, expected, suite.partial))], len(items)


def check_items(
    items: Sequence[Item], languages: Languages, expected: Iterable[str] = (), partial: Iterable[str] = ()
) -> list[Finding]:
    """Every family should be in each language of the suite but the `partial` ones, and in the `expected` ones."""
    codes = ({item.language for item in items} | set(expected)) - set(partial)
    families = _grouped(items, lambda item: (item.task, item.family))
    lengths = usual_lengths(families, languages)
    return [
        *(finding for item in items for finding in _item_findings(item, languages[item.language])),
        *(finding for family in families for finding in family_findings(family, codes, lengths)),
        *(
            finding
            for cell in _grouped(items, lambda item: (item.task, item.language))
            for finding in cell_findings(cell, languages[cell[0].language])
        ),
    ]


def _grouped(items: Iterable[Item], key: Callable[[Item], _Key]) -> list[list[Item]]:
    groups: dict[_Key, list[Item]] = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return list(groups.values())


def _item_findings(item: Item, language: Language) -> Iterator[Finding]:
    task = all_tasks()[item.task]
    for doubt in (*task.faults(item), *task.doubts(item, language)):
        yield Finding(item, "item", doubt)
    if len({option.strip().casefold() for option in item.options}) < len(item.options):
        yield Finding(item, "duplicate", "two options are the same")
    if item.writing:
        return
    remedy = "translate it, or declare writing = 'romanised' or 'mixed'"
    for text in (prose(item, text) for text in task.clean_texts(item)):
        letters = len(_LETTER.findall(text))
        if letters >= _FEWEST_LETTERS and len(_own_letter(language).findall(text)) < _LEAST_OWN_SCRIPT * letters:
            yield Finding(item, "script", f"{text[:40]!r} is not in {language.name}'s script; {remedy}")
        elif (found := identify_language(text, language)) not in (None, language.code):
            yield Finding(item, "language", f"{text[:40]!r} reads as '{found}', not {language.name}; {remedy}")


@cache
def _own_letter(language: Language) -> "regex.Pattern[str]":
    return regex.compile("[" + "".join(rf"\p{{Script={script}}}" for script in language.scripts) + "]")
