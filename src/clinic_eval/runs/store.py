"""One SQLite file that holds a whole run. docs/formats.md describes it."""

import json
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import fields
from typing import Any, NamedTuple

from clinic_eval.core.items import Item
from clinic_eval.core.replies import Reply, Usage
from clinic_eval.core.verdicts import Outcome, Verdict
from clinic_eval.runs.record import RECORD, Record

FORMAT = 1
_REPLY = "status, text, trace, raw, cut, served_by, error, input_tokens, output_tokens, seconds, cost"
_SCHEMA = (
    "CREATE TABLE run (name TEXT PRIMARY KEY, value TEXT NOT NULL)",
    "CREATE TABLE items (position INTEGER PRIMARY KEY, item TEXT NOT NULL, parts INTEGER NOT NULL)",
    f"CREATE TABLE replies (position, repeat, part, {_REPLY}, UNIQUE (position, repeat, part))",
    "CREATE TABLE verdicts (position, repeat, verdict TEXT NOT NULL, PRIMARY KEY (position, repeat)) WITHOUT ROWID",
    f"CREATE TABLE calls (key BLOB PRIMARY KEY, model, {_REPLY})",
    f"PRAGMA user_version = {FORMAT}",
)
_REPLY_MARKS = ", ".join("?" for _ in _REPLY.split(","))
_VERDICT_FIELDS = tuple(each.name for each in fields(Verdict))
_PAGE = 500
_ENCODER = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"))
AWAITS_GRADERS = "awaits graders"
_MAYBE_BILLED = "maybe billed"
NOT_ASKED = Reply.failure("not asked yet")


class Slot(NamedTuple):
    """The place of one reply."""

    position: int
    repeat: int
    part: int
    """Which of the item's wordings."""


class Store:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._db = connection

    @contextmanager
    def transaction(self) -> Iterator[None]:
        self._db.execute("BEGIN")
        with self._db:
            yield

    def create(self, record: Record | None = None, items: Iterable[tuple[Item, int]] = ()) -> None:
        """Begin anew, with each item and the number of replies that it takes. A build has only calls, and no record."""
        with self.transaction():
            for (table,) in self._db.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall():
                self._db.execute(f'DROP TABLE "{table}"')
            for statement in _SCHEMA:
                self._db.execute(statement)
            self._db.executemany(
                "INSERT INTO items VALUES (?, ?, ?)",
                ((position, _json(item.to_dict()), parts) for position, (item, parts) in enumerate(items)),
            )
            if record:
                self.record = record

    @property
    def format(self) -> int:
        """0 for a file in which no run has begun."""
        return int(self._one("PRAGMA user_version"))

    @property
    def record(self) -> Record:
        return RECORD.validate_python(self.recall("record"))

    @record.setter
    def record(self, record: Record) -> None:
        self.remember("record", RECORD.dump_python(record, mode="json"))

    def remember(self, name: str, value: object) -> None:
        self._db.execute("INSERT OR REPLACE INTO run VALUES (?, ?)", (name, _json(value)))

    def recall(self, name: str) -> Any:
        row = self._db.execute("SELECT value FROM run WHERE name = ?", (name,)).fetchone()
        return json.loads(row[0]) if row else None

    def items(self, positions: Iterable[int]) -> dict[int, Item]:
        query = "SELECT position, item FROM items WHERE position IN (SELECT value FROM json_each(?))"
        rows = self._db.execute(query, (json.dumps(list(positions)),))
        return {position: Item.from_dict(json.loads(item)) for position, item in rows}

    def item_count(self) -> int:
        return int(self._one("SELECT count(*) FROM items"))

    def reply_count(self) -> int:
        return int(self._one("SELECT count(*) FROM replies WHERE status != 'failed'"))

    def open_slots(self) -> list[Slot]:
        """Those never tried, then those that failed longest ago, so that hopeless requests cannot starve the rest."""
        tried = self._db.execute("SELECT position, repeat, part, status = 'failed' FROM replies ORDER BY rowid")
        failed = {Slot(*row[:3]): row[3] for row in tried}
        items = self._db.execute("SELECT position, parts FROM items ORDER BY position").fetchall()
        every = (
            Slot(position, repeat, part)
            for repeat in range(self.record.repeats)
            for position, parts in items
            for part in range(parts)
        )
        return [slot for slot in every if slot not in failed] + [slot for slot in failed if failed[slot]]

    def keep_reply(self, slot: Slot, reply: Reply) -> None:
        self._db.execute(f"INSERT OR REPLACE INTO replies VALUES (?, ?, ?, {_REPLY_MARKS})", (*slot, *_row(reply)))

    def forget_replies(self) -> None:
        self._db.execute("DELETE FROM replies")
        self._db.execute("DELETE FROM verdicts")

    def keep_call(self, key: bytes, model: str, reply: Reply) -> None:
        """A reply from a judge or another instrument."""
        self._db.execute(f"INSERT OR REPLACE INTO calls VALUES (?, ?, {_REPLY_MARKS})", (key, model, *_row(reply)))

    def call(self, key: bytes) -> Reply | None:
        row = self._db.execute(f"SELECT {_REPLY} FROM calls WHERE key = ?", (key,)).fetchone()
        return _reply(row) if row else None

    def grader_usage(self) -> dict[str, tuple[int, Usage]]:
        """By model: the calls made, and what they used. A cost is None when any part of it is unknown."""
        rows = self._db.execute(
            "SELECT model, count(*), sum(input_tokens), sum(output_tokens), sum(seconds), "
            "CASE count(cost) WHEN count(*) THEN sum(cost) END FROM calls GROUP BY model"
        )
        return {model: (calls, Usage(*usage)) for model, calls, *usage in rows}

    def spent(self) -> float:
        """At most, for a budget: with the requests that timed out."""
        known = self._one("SELECT (SELECT total(cost) FROM replies) + (SELECT total(cost) FROM calls)")
        return float(known + (self.recall(_MAYBE_BILLED) or 0))

    def keep_possible_charge(self, cost: float) -> None:
        self.remember(_MAYBE_BILLED, cost + (self.recall(_MAYBE_BILLED) or 0))

    def texts(self) -> Iterator[tuple[str, str, str, str]]:
        """The task, language and cluster of every reply that has text, and that text."""
        return self._db.execute(
            "SELECT json_extract(item, '$.task'), json_extract(item, '$.language'), json_extract(item, '$.cluster'), "
            "text FROM replies JOIN items USING (position) WHERE status = 'ok'"
        )

    def outcomes(self) -> Iterator[tuple[int, Outcome]]:
        """Every asking of every item, with the item's position. Read in pages, so that the caller may write."""
        repeats = range(self.record.repeats)
        for first in range(0, self.item_count(), _PAGE):
            page = (first, first + _PAGE - 1)
            within = "WHERE position BETWEEN ? AND ?"
            rows = self._db.execute(f"SELECT position, repeat, part, {_REPLY} FROM replies {within}", page)
            replies = {row[:3]: _reply(row[3:]) for row in rows}
            verdicts = {row[:2]: row[2] for row in self._db.execute(f"SELECT * FROM verdicts {within}", page)}
            for position, stored, parts in self._db.execute(f"SELECT * FROM items {within}", page).fetchall():
                item = Item.from_dict(json.loads(stored))
                for repeat in repeats:
                    own = tuple(replies.get((position, repeat, part), NOT_ASKED) for part in range(parts))
                    verdict = verdicts.get((position, repeat))
                    yield position, Outcome(item, own, Verdict(**json.loads(verdict)) if verdict else None, repeat)

    def begin_grading(self) -> None:
        """New verdicts wait in a draft, so that a grading cut short leaves the last one whole."""
        self._db.execute("DROP TABLE IF EXISTS draft")
        self._db.execute("CREATE TABLE draft (position, repeat, verdict)")

    def draft_verdicts(self, verdicts: Iterable[tuple[int, int, Verdict]]) -> None:
        with self.transaction():
            self._db.executemany(
                "INSERT INTO draft VALUES (?, ?, ?)",
                (
                    (position, repeat, _json({name: getattr(verdict, name) for name in _VERDICT_FIELDS}))
                    for position, repeat, verdict in verdicts
                ),
            )

    def finish_grading(self, record: Record) -> None:
        with self.transaction():
            self._db.execute("DELETE FROM verdicts")
            self._db.execute("INSERT INTO verdicts SELECT * FROM draft")
            self._db.execute("DROP TABLE draft")
            self.record = record

    def _one(self, query: str) -> Any:
        return self._db.execute(query).fetchone()[0]


def _json(value: object) -> str:
    text = _ENCODER.encode(value)
    # A lone surrogate cannot be written as UTF-8, but JSON's escape for it can.
    return text.encode("utf-8", "backslashreplace").decode()


def _row(reply: Reply) -> tuple[object, ...]:
    usage = reply.usage
    return (
        *(reply.status, reply.text, reply.trace, reply.raw, reply.cut, reply.served_by, reply.error),
        *(usage.input_tokens, usage.output_tokens, usage.seconds, usage.cost),
    )


def _reply(row: Sequence[Any]) -> Reply:
    status, text, trace, raw, cut, served_by, error, *usage = row
    return Reply(status, text, trace, raw, bool(cut), served_by, error, Usage(*usage))
