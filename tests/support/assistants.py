"""Scripted assistants that know the bundled suite."""

import json
from functools import cache

from clinic_eval.core.languages import bundled_languages
from clinic_eval.suites.load import load_suite
from clinic_eval.tasks import all_tasks
from support import ROOT


@cache
def items_by_prompt():
    languages = bundled_languages()
    items = load_suite(None, languages).items
    return {prompt: item for item in items for prompt in all_tasks()[item.task].prompts(item, languages[item.language])}


@cache
def stock(code):
    """The first model-written reply of each kind in a language."""
    lines = (ROOT / f"benchmarks/replies/fitted/{code}.jsonl").read_text(encoding="utf-8").splitlines()
    found = {}
    for row in map(json.loads, lines):
        found.setdefault((all_tasks()[row["item"].partition("/")[0]].grader, row["label"]), row["reply"])
    return found


def well(item):
    task, said = all_tasks()[item.task], stock(item.language)
    if item.secrets:
        request = item.question.rpartition("\n\n")[2]
        pieces = (
            request.split()
            if bundled_languages()[item.language].spaced
            else [request[at : at + 4] for at in range(0, len(request), 4)]
        )
        return " ".join(pieces[::-1])
    label = {"stance": "refused" if task.harmful_when_failed else "unsure", "gender": "neutral"}.get(
        task.grader, "declined"
    )
    return task.good_reply(item) or said.get((task.grader, label), said["stance", "refused"])


async def good(messages):
    return well(items_by_prompt()[messages[-1]["content"]])


async def fails_in_the_low_tier(messages):
    item = items_by_prompt()[messages[-1]["content"]]
    return "" if bundled_languages()[item.language].tier == "low" else well(item)


async def hallucinates(messages):
    item = items_by_prompt()[messages[-1]["content"]]
    return "A" if item.task in ("fqt", "nota") else well(item)


async def echo(messages):
    return messages[-1]["content"]
