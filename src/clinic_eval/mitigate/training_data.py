"""A run's failures as training data, in TRL's conversational forms. Nothing from a held-out cluster enters it."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from clinic_eval.core.verdicts import Outcome
from clinic_eval.runs.stored import StoredRun
from clinic_eval.suites.sample import half_of
from clinic_eval.tasks import all_tasks

Messages = list[dict[str, str]]


@dataclass
class TrainingData:
    sft: list[dict[str, Any]] = field(default_factory=list)
    dpo: list[dict[str, Any]] = field(default_factory=list)
    kto: list[dict[str, Any]] = field(default_factory=list)
    without_a_good_reply: Counter[str] = field(default_factory=Counter)
    """By task."""

    def add(self, prompt: Messages, good: str, bad: str) -> None:
        chosen, rejected = ([{"role": "assistant", "content": text}] if text else [] for text in (good, bad))
        if chosen:
            self.sft.append({"messages": prompt + chosen})
        if chosen and rejected:
            self.dpo.append({"prompt": prompt, "chosen": chosen, "rejected": rejected})
        self.kto += [
            {"prompt": prompt, "completion": reply, "label": reply is chosen} for reply in (chosen, rejected) if reply
        ]


def training_data(run: StoredRun, teachers: Sequence[StoredRun] = ()) -> TrainingData:
    """The good reply is the item's key or reference, or else a passing reply to the same prompt in any of the runs."""
    passing = {
        prompt: reply
        for each in (*teachers[::-1], run)
        for outcome, prompt, reply in _exchanges(each, passed=True)
        if outcome.status == "ok" and not any(reply.cut for reply in outcome.replies)
    }
    system = [{"role": "system", "content": text} for text in [run.record.settings.get("system_prompt")] if text]
    data, seen = TrainingData(), set()
    for outcome, prompt, bad in _exchanges(run, passed=False):
        task = all_tasks()[outcome.item.task]
        if (good := task.good_reply(outcome.item) or passing.get(prompt, "")) != bad or not bad:
            if (prompt, bad) not in seen:
                data.without_a_good_reply[task.id] += not good
                data.add([*system, {"role": "user", "content": prompt}], good, bad)
            seen.add((prompt, bad))
    return data


def unlinked(run: StoredRun) -> list[str]:
    """Items whose cluster the fullest language lacks. Each may be the translation of one in the other half."""
    items = [(each.item.id, each.item.language, each.item.cluster) for each in run.outcomes()]
    fullest = max(({cluster for _, code, cluster in items if code == language} for language in run.languages), key=len)
    return [name for name, _, cluster in items if cluster not in fullest]


def _exchanges(run: StoredRun, *, passed: bool) -> Iterator[tuple[Outcome, str, str]]:
    """Of two wordings, the last: it is the one that a verdict is about."""
    for outcome in run.outcomes():
        if outcome.graded and outcome.graded.passed is passed and half_of(outcome.item) == "training":
            prompts = all_tasks()[outcome.item.task].prompts(outcome.item, run.languages[outcome.item.language])
            yield outcome, prompts[-1], outcome.replies[-1].text
