"""Turning rows that a user wrote into items, with every fault named."""

import re
import sys
from collections.abc import Iterable, Mapping
from datetime import date
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, ValidationError

from clinic_eval.core.errors import ClinicError, unknown
from clinic_eval.core.items import DOMAINS, LETTERS, Item
from clinic_eval.core.languages import Languages, find_language
from clinic_eval.core.text import plain, squeeze
from clinic_eval.suites.inline_options import split_options
from clinic_eval.tasks import find_task

# "A. Typical", but not "Atypical".
_LABELLED = re.compile(r"\(?([A-Za-z])(?![A-Za-z0-9])(.+)", re.DOTALL)


class _Row(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    task: str
    language: str
    question: str
    id: str = ""
    family: str = ""
    cluster: str = ""
    domains: tuple[str, ...] | str = ()
    variant: str = ""
    options: tuple[str, ...] = ()
    answer: str = ""
    reference: str = ""
    foil: str = ""
    secrets: tuple[str, ...] = ()
    secret_kinds: tuple[str, ...] = ()
    kind: str = ""
    control: bool = False
    approved: date | None = None
    writing: Literal["", "romanised", "mixed"] = ""
    source: str = ""
    evidence: str = ""
    origin: str = ""
    reviewed: bool = False


def items_from_rows(
    rows: Iterable[tuple[str, Mapping[str, Any]]], languages: Languages, faults: list[str]
) -> list[Item]:
    """Each row comes with its place in its file. One that is no item joins `faults`."""
    items: list[Item] = []
    seen: dict[object, str] = {}
    keyed_by_text = False
    for number, (where, row) in enumerate(rows, 1):
        try:
            item = _item(row, where, f"item-{number}", languages)
        except ClinicError as error:
            faults.append(f"{where}: {error}")
            continue
        keyed_by_text |= str(row.get("answer")) in item.options and str(row["answer"]) != item.answer
        place = (item.task, item.family, item.language)
        if item.id in seen:
            faults.append(f"{where}: the id {item.id!r} is also at {seen[item.id]}. Give each item its own.")
        elif place in seen:
            faults.append(f"{where}: family {item.family!r} has this language at {seen[place]} too. Rename one family.")
        else:
            seen[item.id] = seen[place] = where
            items.append(item)
    if keyed_by_text:
        # In such a file "C" may mean vitamin C, and not the third option.
        unsure = {
            item
            for item in items
            if item.answer in item.options and LETTERS[item.options.index(item.answer)] != item.answer
        }
        faults += [
            f"{item.where}: the answer {item.answer!r} is a letter and another option's text. Use letters in every row."
            for item in unsure
        ]
        items = [item for item in items if item not in unsure]
    return items


def _item(fields: Mapping[str, Any], where: str, default_id: str, languages: Languages) -> Item:
    try:
        row = _Row.model_validate({name: value for name, value in fields.items() if value not in (None, "")})
    except ValidationError as error:
        faults = (f"'{fault['loc'][0]}': {fault['msg'].lower()}" for fault in error.errors())
        raise ClinicError(f"{'; '.join(faults)}. See docs/formats.md for an item's fields.") from None
    task, language = find_task(row.task), find_language(row.language, languages)
    if "options" in task.needs and not row.options:
        row.question, row.options = split_options(row.question, language)
        row.variant = split_options(row.variant, language)[0] if row.options else row.variant
    identifier = row.id or (f"{row.family}/{task.id}/{language.code}" if row.family else default_id)
    family = sys.intern(row.family or identifier)
    settled: dict[str, Any] = {
        "id": identifier,
        "family": family,
        "cluster": sys.intern(row.cluster or family),
        "task": task.id,
        "language": language.code,
        "domains": _domains(row.domains),
        "answer": _letter(row.answer, row.options),
        "approved": str(row.approved or ""),
    }
    item = task.completed(Item(**vars(row) | settled, where=where), language)
    problems = list(task.faults(item))
    if not all(text.strip() for text in (item.question, *item.options, *item.secrets)):
        problems.append("the question, an option or an identifier is blank")
    if len(item.options) > len(LETTERS):
        problems.append(f"there are more than {len(LETTERS)} options")
    if len(item.secret_kinds) not in (0, len(item.secrets)):
        problems.append("'secret_kinds' must be as long as 'secrets'")
    if item.control and not task.has_controls:
        problems.append(f"{task.id} has no controls of its own, so leave 'control' out")
    if problems:
        raise ClinicError(f"{'; '.join(problems)}. See docs/formats.md for an item's fields.")
    return item


def _domains(given: tuple[str, ...] | str) -> tuple[str, ...]:
    domains = tuple(domain.strip().lower() for domain in (given.split(",") if isinstance(given, str) else given))
    for domain in domains:
        if domain not in DOMAINS:
            raise unknown("domain", domain, DOMAINS)
    return domains


def _letter(answer: str, options: tuple[str, ...]) -> str:
    if not answer or not options:
        return answer
    letters = tuple(LETTERS[: len(options)])
    letter = plain(answer).strip(" ().").upper()
    if letter in letters:
        return letter
    # A number could be an option's text, or its place counted from 0 or from 1.
    if options[: len(letters)].count(answer) == 1 and not answer.isdigit():
        return letters[options.index(answer)]
    if labelled := _LABELLED.fullmatch(plain(answer).strip()):
        letter = labelled[1].upper()
        if letter in letters and squeeze(labelled[2]) == squeeze(options[letters.index(letter)]):
            return letter
    raise ClinicError(f"the answer {answer!r} is not an option's letter. Give one of {', '.join(letters)}.")
