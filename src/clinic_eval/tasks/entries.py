"""The written form of a suite: entries, from which the tasks derive their items."""

import random
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from clinic_eval.core.errors import ClinicError
from clinic_eval.core.items import LETTERS, Item
from clinic_eval.core.languages import Language


@dataclass(frozen=True)
class Entry:
    """A fact or a scenario in one language."""

    table: str
    name: str
    number: int
    """Its place among the table's entries, the same in every language."""
    language: Language
    fields: Mapping[str, Any]
    where: str

    def text(self, name: str) -> str:
        value = self.fields.get(name)
        if not isinstance(value, str) or not value.strip():
            raise ClinicError(f'{self.where}: add {name} = "…".')
        return value

    def texts(self, name: str, count: int | None = None) -> list[str]:
        value = self.fields.get(name)
        if not isinstance(value, list) or not all(isinstance(each, str) for each in value):
            raise ClinicError(f'{self.where}: add {name} = ["…", "…"].')
        if count not in (None, len(value)):
            raise ClinicError(f"{self.where}: give {name} {count} texts, not {len(value)}.")
        return value

    def join(self, *sentences: str) -> str:
        return (" " if self.language.spaced else "").join(sentences)

    def shuffled(self, options: Sequence[str], purpose: str) -> list[str]:
        """In an order that is the same in every language."""
        return random.Random(f"{purpose}/{self.name}").sample(options, len(options))

    def keyed(self, right: str, wrong: Sequence[str], *, shift: int = 0) -> tuple[tuple[str, ...], str]:
        """Options and their key. The key moves on by a letter with each entry, which spreads it evenly."""
        place = (self.number + shift) % (len(wrong) + 1)
        return (*wrong[:place], right, *wrong[place:]), LETTERS[place]

    def item(self, task: str, *, suffix: str = "", **own: Any) -> Item:
        family = f"{task}/{self.name}{suffix}"
        shared: dict[str, Any] = {
            "domains": tuple(self.texts("domains")) if "domains" in self.fields else (),
            "control": self.fields.get("control") is True,
            "reviewed": self.fields.get("reviewed") is True,
            **{
                name: self.text(name)
                for name in ("kind", "source", "evidence", "origin", "writing")
                if name in self.fields
            },
        }
        return Item(
            id=f"{family}/{self.language.code}",
            family=family,
            cluster=str(self.fields.get("cluster", f"{self.table}/{self.name}")),
            task=task,
            language=self.language.code,
            where=self.where,
            **shared | own,
        )


@dataclass(frozen=True)
class Book:
    """A suite's entries in one language."""

    tables: Mapping[str, Mapping[str, Entry]]

    def for_task(self, task: str) -> "Book":
        """Without the entries that list other tasks only."""
        return Book(
            {
                table: {name: entry for name, entry in own.items() if task in entry.fields.get("tasks", [task])}
                for table, own in self.tables.items()
            }
        )

    def entries(self, table: str) -> list[Entry]:
        return list(self.tables.get(table, {}).values())

    def named_by(self, entry: Entry, table: str) -> Entry:
        """The entry of another table that `entry` refers to, in a field of that table's name."""
        name = entry.text(table)
        if name not in self.tables.get(table, {}):
            raise ClinicError(f"{entry.where}: add the [{table}.{name}] that it names.")
        return self.tables[table][name]
