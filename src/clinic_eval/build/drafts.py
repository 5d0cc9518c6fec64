"""An entry on its way into a suite."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from clinic_eval.build.sources import Passage
from clinic_eval.core.items import Item
from clinic_eval.core.languages import PIVOT, Language
from clinic_eval.suites.folder import SHARED_FIELDS, bundled_entries
from clinic_eval.tasks import all_tasks
from clinic_eval.tasks.briefs import Brief
from clinic_eval.tasks.entries import Book, Entry

Texts = dict[str, Any]
"""By field: a text, or a list of them."""
_ITEM_TEXTS = ("question", "variant", "options", "reference", "foil", "secrets")


def texts_of(fields: Mapping[str, Any]) -> Texts:
    return {name: value for name, value in fields.items() if name not in SHARED_FIELDS}


@dataclass(eq=False, kw_only=True)
class Draft:
    """As it stands, one of a user's items that is to be translated."""

    name: str
    brief: Brief
    first: str = PIVOT
    """The language that it is written in."""
    shared: dict[str, Any] = field(default_factory=dict)
    texts: dict[str, Texts] = field(default_factory=dict)
    """By language."""
    origins: dict[str, str] = field(default_factory=dict)
    passage: Passage | None = None
    fault: str = ""

    @classmethod
    def of(cls, item: Item) -> "Draft":
        fields = item.to_dict()
        texts = {name: fields.pop(name) for name in _ITEM_TEXTS if name in fields}
        return cls(name=item.id, brief=all_tasks()[item.task].brief, shared=fields, texts={PIVOT: texts})

    def reject(self, code: str, reason: str) -> None:
        self.fault = self.fault or f"{code}: {reason}"

    def items(self, language: Language) -> list[Item]:
        code, own = language.code, self.shared | self.texts[language.code]
        if code != self.first:
            origin = "; ".join(filter(None, (own.get("origin"), self.origins[code])))
            name = self.name.removesuffix(f"/{self.first}")
            own |= {"id": f"{name}/{code}", "language": code, "origin": origin, "reviewed": False, "writing": ""}
        return [Item.from_dict(own)]


@dataclass(eq=False, kw_only=True)
class NewEntry(Draft):
    pattern: Texts
    """A bundled entry, which shows the form."""
    number: int = 0
    fixed: Mapping[str, Mapping[str, Mapping[str, Texts]]] = field(default_factory=dict)
    """By language, table and name: the entries that go with it."""

    def items(self, language: Language) -> list[Item]:
        def entry(table: str, name: str, fields: Mapping[str, Any]) -> Entry:
            return Entry(table, name, self.number, language, fields, f"[{table}.{name}]")

        own = self.shared | self.texts[language.code] | {"origin": self.origins[language.code]}
        tables = {self.brief.table: {self.name: own}} | {
            table: dict(self.fixed[language.code][table]) for table in self.brief.fixed
        }
        book = Book(
            {
                table: {name: entry(table, name, each) for name, each in entries.items()}
                for table, entries in tables.items()
            }
        )
        return [item for task in self.shared["tasks"] for item in all_tasks()[task].derive(book)]


def patterns(brief: Brief) -> list[tuple[str, dict[str, Any]]]:
    """Not those with an approval date, which no passage could vouch for."""
    return [(name, fields) for name, fields in bundled_entries(PIVOT)[brief.table].items() if "approved" not in fields]
