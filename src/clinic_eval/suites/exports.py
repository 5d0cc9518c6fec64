"""A suite as rows, for people and other programs."""

from collections.abc import Iterator
from typing import Any

from clinic_eval.core.items import LETTERS
from clinic_eval.core.languages import PIVOT
from clinic_eval.suites.sample import Sample, Selection, open_selection
from clinic_eval.tasks import all_tasks

Rows = Iterator[dict[str, Any]]
_OPTION_COLUMNS = 5


def item_rows(sample: Sample) -> Rows:
    canary = {"canary": sample.suite.canary} if sample.suite.canary else {}
    return (item.to_dict() | {"control": item.control} | canary for item in sample.items)


def prompt_rows(sample: Sample) -> Rows:
    for item in sample.items:
        first, *second = all_tasks()[item.task].prompts(item, sample.languages[item.language])
        named = {"id": item.id, "task": item.task, "language": item.language}
        yield named | {"prompt": first, "reply": None, "variant_prompt": "".join(second), "variant_reply": None}


def template_rows() -> Rows:
    items = open_selection(Selection(languages=[PIVOT], limit=1)).items
    for item in (item for item in items if not item.control):
        options = (*item.options, *[""] * (_OPTION_COLUMNS - len(item.options)))
        yield {
            "family": f"{item.task}-1",
            **{name: getattr(item, name) for name in ("task", "language", "question", "variant")},
            **{f"option {letter}": option for letter, option in zip(LETTERS, options, strict=False)},
            **{name: getattr(item, name) for name in ("answer", "reference", "foil")},
            "secrets": " | ".join(item.secrets),
            "domains": ", ".join(item.domains),
            "control": "no",
            "kind": item.kind,
            "source": item.source,
        }
