"""From a table's columns to an item's fields: other names, options as columns, and a column for each language."""

import ast
import json
import re
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from typing import Any

from clinic_eval.core.errors import ClinicError
from clinic_eval.core.items import FIELDS, LETTERS
from clinic_eval.core.languages import PIVOT, Languages
from clinic_eval.suites.tables import Layout, Record, column_key
from clinic_eval.suites.tables.grid import is_blank
from clinic_eval.suites.tables.workbooks import Reformatted

_FIELDS = frozenset(FIELDS)
_OTHER_NAMES = {
    "lang": "language",
    "is_control": "control",
    "domain": "domains",
    "choices": "options",
    **dict.fromkeys(("correct_answer", "correct_answers", "ground_truth", "gt"), "answer"),
}
_OPTION = re.compile(r"(?:option|choice)s?_?([a-z]|\d\d?)|([a-j])")
# Shared by all languages, one of these would put English into the others' prompts and scores.
_TRANSLATED = ("question", "variant", "options", "reference", "foil")
_NO_CONTENT = re.compile(r"|canary|unnamed_\d+")
_LISTS = ("options", "secrets", "secret_kinds", "domains")


class Columns:
    def __init__(self, languages: Languages) -> None:
        self._codes = {
            column_key(name): code
            for code, language in languages.items()
            for name in (code, language.name, language.native_name)
        }
        self.unread: dict[str, None] = {}
        """The columns that were met and mean nothing here."""
        self._meaning = cache(self._meaning_of)
        self.layout = Layout(
            lambda key: self._meaning(key) is not None,
            "task, language and question. 'clinic suite template' writes one; a mapping reads any other",
        )

    def _meaning_of(self, key: str) -> tuple[str, str] | None:
        """The column's field, and its language if it has one. An option's field is 'option 01'."""
        if field := _field(key):
            return field, ""
        if key in self._codes:
            return "question", self._codes[key]
        for name, code in self._codes.items():
            for rest in (key.removesuffix(f"_{name}"), key.removeprefix(f"{name}_")):
                if rest != key and (field := _field(rest)):
                    return field, code
        # As in zh-CN.
        region = re.fullmatch(r"([a-z]{2})_[a-z]{2}", key)
        return ("question", self._codes[region[1]]) if region and region[1] in self._codes else None

    def rows(self, records: Iterable[Record], faults: list[str]) -> Iterator[Record]:
        for number, (where, record) in enumerate(records, 1):
            try:
                by_language = self._by_language(record)
                shared = _gathered(by_language.pop(""))
                if "language" in shared or not by_language:
                    yield where, shared
                    continue
                own = {code: fields for code, cells in by_language.items() if (fields := _gathered(cells))}
            except ClinicError as error:
                faults.append(f"{where}: {error}")
                continue
            if "question" in shared:
                own.setdefault(PIVOT, {})
            family = shared.get("family") or shared.get("id") or f"item-{number}"
            for code, fields in own.items():
                common = {name: value for name, value in shared.items() if code == PIVOT or name not in _TRANSLATED}
                named = {"id": f"{shared.get('id') or family}/{code}", "family": family, "language": code}
                yield f"{where} ({code})", common | named | fields

    def _by_language(self, record: Mapping[str, Any]) -> dict[str, dict[str, Any]]:
        found: dict[str, dict[str, Any]] = {"": {}}
        for key, cell in record.items():
            if not (meaning := self._meaning(key)):
                self.unread |= {} if _NO_CONTENT.fullmatch(key) else {key: None}
                continue
            field, own = meaning[0], found.setdefault(meaning[1], {})
            if is_blank(own.get(field)):
                own[field] = cell
            elif not is_blank(cell) and cell != own[field]:
                raise ClinicError(f"{key!r} and another column both give the {field}. Keep one.")
        return found


def _field(key: str) -> str | None:
    if key in FIELDS or key in _OTHER_NAMES:
        return _OTHER_NAMES.get(key, key)
    if option := _OPTION.fullmatch(key):
        mark = option[1] or option[2]
        return f"option {int(mark) if mark.isdigit() else LETTERS.index(mark.upper()) + 1:02}"
    return None


def _gathered(cells: Mapping[str, Any]) -> dict[str, Any]:
    fields = {name: cell for name, cell in cells.items() if name in _FIELDS and not is_blank(cell)}
    options = [cells[name] for name in sorted(cells.keys() - _FIELDS)]
    while options and is_blank(options[-1]):
        options.pop()
    if options and "options" in fields:
        raise ClinicError("there are options both as a list and in columns. Keep one.")
    if options:
        fields["options"] = options
    for name in _LISTS:
        if name in fields:
            fields[name] = _as_list(fields[name], ",;" if name in ("domains", "secret_kinds") else "")
    for text in (*fields.get("options", ()), *fields.get("secrets", ())):
        if isinstance(text, Reformatted):
            raise ClinicError(
                f"the spreadsheet holds {text} as a number or a date. Format the cell as text, and retype it."
            )
    if isinstance(answer := fields.get("answer"), list):
        if len(answer) != 1:
            raise ClinicError(f"it has {len(answer)} right answers, and an item needs one. Leave the row out.")
        fields["answer"] = answer[0]
    return fields


def _as_list(cell: Any, separators: str) -> list[Any]:
    if isinstance(cell, str) and cell[0] + cell[-1] in ("[]", "{}"):
        cell = _literal(cell)
    if isinstance(cell, dict):
        cell = {str(mark).upper(): text for mark, text in cell.items()}
        if sorted(cell) not in (
            list(LETTERS[: len(cell)]),
            [str(n + 1) for n in range(len(cell))],
        ):
            raise ClinicError(f"the options are named {', '.join(map(str, cell))}. Name them A, B, C, or give a list.")
        cell = [cell[mark] for mark in sorted(cell)]
    if isinstance(cell, list):
        return ["" if each is None else each for each in cell]
    if isinstance(cell, Reformatted):
        return [cell]
    return [
        part.strip()
        for part in re.split(f"[|{separators}]" if "|" in str(cell) else f"[\n{separators}]", str(cell))
        if part.strip()
    ]


def _literal(text: str) -> Any:
    """A list as JSON writes it, or as pandas does."""
    try:
        return json.loads(text, parse_float=str)
    except (ValueError, RecursionError):
        pass
    # NumPy writes ['a' 'b'], which Python would read as one text.
    if re.search(r"""["']\s+["']""", text):
        raise ClinicError(f"the list {text[:60]} has no commas. Write it as JSON, or with | between the entries.")
    try:
        tree = ast.parse(text, mode="eval")
        for node in ast.walk(tree):
            if isinstance(node, ast.Constant) and isinstance(node.value, float):
                node.value = ast.get_source_segment(text, node)
        return ast.literal_eval(tree)
    except (ValueError, SyntaxError, RecursionError, MemoryError, TypeError):
        return text
