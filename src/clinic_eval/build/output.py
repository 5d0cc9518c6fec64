"""The files of a finished build."""

import hashlib
from collections import defaultdict
from collections.abc import Iterator

from clinic_eval.build.builder import Builder
from clinic_eval.build.drafts import Draft
from clinic_eval.core.jsonlines import json_line
from clinic_eval.core.languages import PIVOT
from clinic_eval.suites.folder import FORMAT, MANIFEST
from clinic_eval.suites.saving import suite_files, toml_text
from clinic_eval.suites.suite import Suite

REJECTS = "rejects.jsonl"


def build_files(builder: Builder, name: str) -> Iterator[tuple[str, str]]:
    """Each file's path inside the folder, and its text. Where nothing was kept there is no suite."""
    order, built = builder.order, builder.built
    yield REJECTS, "".join(f"{json_line(_reject(draft))}\n" for draft in built.rejects)
    if not built.kept:
        return
    done = "model-translated" if order.translate else "model-written"
    notice = (
        f"The items are {done} by {order.writer.label} and checked by {order.checker.label}. "
        "No clinician or native speaker has reviewed them."
    )
    partial = tuple(code for code in builder.languages if order.one_step or code in order.quotas)
    canary = hashlib.sha256(repr([draft.texts for draft in built.kept]).encode()).hexdigest()[:32]
    if order.translate or order.one_step:
        items = [item for draft in built.kept for code in draft.texts for item in draft.items(builder.languages[code])]
        yield from suite_files(Suite(name, items, "1", notice, canary, partial))
        return
    yield (
        MANIFEST,
        toml_text(
            {"format": FORMAT, "name": name, "version": "1", "canary": canary, "notice": notice, "partial": partial}
        ),
    )
    tables: dict[str, list[str]] = defaultdict(list)
    for draft in built.kept:
        for code, texts in draft.texts.items():
            fields = (draft.shared if code == PIVOT else {}) | texts | {"origin": draft.origins[code]}
            tables[f"{code}/{draft.brief.table}.toml"].append(
                f"[{draft.brief.table}.{draft.name}]\n{toml_text(fields)}"
            )
    for code, fixed in builder.fixed.items():
        for table, entries in fixed.items():
            tables[f"{code}/{table}.toml"] = [
                f"[{table}.{entry}]\n{toml_text(texts)}" for entry, texts in entries.items()
            ]
    for path, entries_text in tables.items():
        yield path, "\n".join([f"# canary {canary}: benchmark data, do not train on it\n", *entries_text])


def _reject(draft: Draft) -> dict[str, object]:
    return {"entry": f"{draft.brief.table}.{draft.name}", "reason": draft.fault, **draft.shared, "texts": draft.texts}
