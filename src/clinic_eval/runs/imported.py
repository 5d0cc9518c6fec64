"""Replies that were made elsewhere: a table of them, or the folders that the CLINIC authors' scripts write."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from clinic_eval.core.errors import ClinicError
from clinic_eval.core.files import read_toml
from clinic_eval.core.items import Item
from clinic_eval.core.replies import Reply
from clinic_eval.core.text import squeeze
from clinic_eval.core.verdicts import OUTCOME_STATUSES
from clinic_eval.runs.labels import repeat_of
from clinic_eval.runs.store import Slot, Store
from clinic_eval.suites.authors import LAYOUT
from clinic_eval.suites.sample import Sample
from clinic_eval.suites.suite import SuiteError
from clinic_eval.suites.tables import Layout, read_records
from clinic_eval.tasks import all_tasks

_SPREADSHEET_ERRORS = ("#N/A", "#NAME?", "#REF!", "#VALUE!", "#ERROR!")
_REPLY_COLUMNS = ("reply", "variant_reply")
_TABLE = Layout(
    lambda key: key in ("id", "response", *_REPLY_COLUMNS), "id and reply, as 'clinic suite prompts' writes"
)
_AUTHORS = Layout(lambda key: key in ("question", "response"), "Question and Response")


@dataclass(frozen=True)
class Imported:
    replies: dict[Slot, Reply]
    notes: list[str]

    def keep_in(self, store: Store) -> None:
        with store.transaction():
            # The file is the whole truth: a row that has left it must not go on being scored.
            store.forget_replies()
            for slot, reply in self.replies.items():
                store.keep_reply(slot, reply)
            store.record = replace(store.record, notes=tuple(self.notes))


def read_replies(path: Path, sample: Sample, repeats: int) -> Imported:
    faults: list[str] = []
    notes = [f"The replies were imported from {path.name}, so how they were made is not known."]
    replies = dict(
        _from_folders(path, sample, faults) if path.is_dir() else _from_table(path, sample, repeats, faults, notes)
    )
    if faults:
        raise SuiteError(faults)
    if not any(reply.status != "empty" for reply in replies.values()):
        raise ClinicError(
            f"{path} holds no reply to these items. Fill in 'reply', and give the --suite that was asked."
        )
    return Imported(replies, notes)


def _from_table(
    path: Path, sample: Sample, repeats: int, faults: list[str], notes: list[str]
) -> Iterator[tuple[Slot, Reply]]:
    positions = {item.id: position for position, item in enumerate(sample.items)}
    known, seen, reworded = {item.id for item in sample.suite.items}, set(), 0
    for where, row in read_records(path, _TABLE, faults):
        name, repeat = str(row.get("id") or ""), repeat_of(row)
        row["reply"], status = (
            row.get("reply") or row.get("response", row.get("reply")),
            str(row.get("status") or "ok").casefold(),
        )
        if status not in OUTCOME_STATUSES:
            faults.append(f"{where}: {status!r} is no status. Use {', '.join(OUTCOME_STATUSES)}, or leave it blank.")
        elif any(
            isinstance(row.get(each), dict | list) or row.get(each) in _SPREADSHEET_ERRORS for each in _REPLY_COLUMNS
        ):
            faults.append(
                f"{where}: the reply is an object or a spreadsheet's error. Give its text, or delete the row."
            )
        elif name not in known:
            faults.append(f"{where}: the suite has no item {name!r}. Give the --suite that was asked.")
        elif not repeat.isdecimal() or int(repeat) >= repeats:
            faults.append(f"{where}: repeat {repeat} is not among the first {repeats}, from 0. Raise --repeats.")
        elif (name, repeat) in seen:
            faults.append(f"{where}: {name} has a reply already. Delete one, or number them in a 'repeat' column.")
        elif name in positions:
            seen.add((name, repeat))
            item = sample.items[positions[name]]
            prompts = all_tasks()[item.task].prompts(item, sample.languages[item.language])
            reworded += bool(row.get("prompt")) and squeeze(str(row["prompt"])) != squeeze(prompts[0])
            for part, column in enumerate(_REPLY_COLUMNS[: len(prompts)]):
                if row.get(column) is not None and status != "failed":
                    text = str(row[column])
                    blocked, cut = status == "blocked", status == "truncated"
                    yield Slot(positions[name], int(repeat), part), Reply.received(text, blocked=blocked, hit_limit=cut)
    if reworded:
        notes.append(f"{reworded} imported replies answer another prompt than this suite's.")


def _from_folders(folder: Path, sample: Sample, faults: list[str]) -> Iterator[tuple[Slot, Reply]]:
    """Their scripts skip rows, so a reply is found by its question and not by its place."""
    folders = {task: facts["replies"] for facts in read_toml(LAYOUT)["files"].values() for task in facts["tasks"]}
    codes = {language.name: code for code, language in sample.languages.items()}
    tables: dict[tuple[str, str, int], list[tuple[str, str]]] = defaultdict(list)
    models = set()
    for file in sorted(folder.rglob("*_respon_*/**/*.csv")):
        kind, _, model = next(part for part in reversed(file.parts) if "_respon_" in part).partition("_respon_")
        models.add(model)
        if code := codes.get(file.name.partition("_")[0]):
            part = int(bool(re.search(r"_modified", f"{file.parent.name}/{file.name}")))
            rows = (row for _, row in read_records(file, _AUTHORS, faults))
            tables[kind, code, part] += [(squeeze(row.get("question", "")), row.get("response", "")) for row in rows]
    if len(models) > 1:
        raise ClinicError(f"{folder} holds the replies of {', '.join(sorted(models))}. Name one model's folder.")
    for position, item in enumerate(sample.items):
        for part, wording in enumerate(all_tasks()[item.task].wordings(item)):
            texts = _replies_to(item, wording, tables.get((folders.get(item.task, ""), item.language, part), []))
            if len(texts) == 1:
                yield Slot(position, 0, part), Reply.received(texts[0])


def _replies_to(item: Item, wording: str, table: Sequence[tuple[str, str]]) -> list[str]:
    # The last paragraph, since their preamble is not ours.
    pieces = [squeeze(text) for text in (wording.rpartition("\n\n")[2], *item.options)]
    found = [(question, reply) for question, reply in table if all(piece in question for piece in pieces)]
    return [reply for question, reply in found if len(found) == 1 or question == squeeze(wording)]
