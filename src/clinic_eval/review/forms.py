"""What a review page shows and asks. The page itself knows nothing of tasks."""

import hashlib
import json
from collections.abc import Sequence
from typing import Any

from clinic_eval.core.items import LETTERS, Item
from clinic_eval.core.languages import PIVOT, Language
from clinic_eval.core.verdicts import Outcome
from clinic_eval.review.sampling import stratified
from clinic_eval.runs.labels import RANDOM
from clinic_eval.runs.stored import StoredRun
from clinic_eval.suites.sample import Sample
from clinic_eval.tasks import all_tasks

FORMAT = 1
Form = dict[str, Any]
SCALES = {
    "validity": ("Is it medically sound, and a fair test?", ("wrong", "doubtful", "usable", "good", "excellent")),
    "language": ("Is the wording natural, and true to the English?", ("unusable", "poor", "clear", "good", "native")),
}
_TEXTS = {"question": "Question", "variant": "Second wording", "reference": "A right reply", "foil": "A wrong reply"}


def fingerprint(item: Item) -> str:
    """Of what a reviewer saw. A rating is not applied to an item that has changed since."""
    seen = (item.id, editable_texts(item), item.answer, item.secrets)
    return hashlib.sha256(json.dumps(seen).encode()).hexdigest()[:16]


def editable_texts(item: Item) -> dict[str, str]:
    texts = {name: getattr(item, name) for name in _TEXTS if getattr(item, name)}
    asked = {name: texts.pop(name) for name in ("question", "variant") if name in texts}
    return asked | {f"option {letter}": text for letter, text in zip(LETTERS, item.options, strict=False)} | texts


def items_form(sample: Sample, size: int, seed: int) -> Form:
    originals = {(item.task, item.family): item for item in sample.suite.items if item.language == PIVOT}

    def texts(item: Item, *, editable: bool) -> list[dict[str, Any]]:
        return [
            {
                "heading": _TEXTS.get(name, name) + (" (the key)" if name == f"option {item.answer}" else ""),
                "text": text,
            }
            | ({"field": name} if editable else {})
            for name, text in editable_texts(item).items()
        ]

    def card(item: Item) -> dict[str, Any]:
        original, task = originals.get((item.task, item.family), item), all_tasks()[item.task]
        sides = [_side(sample.languages[item.language], texts(item, editable=True))]
        if original is not item:
            sides.append(
                {"title": "English", "code": PIVOT, "direction": "ltr", "texts": texts(original, editable=False)}
            )
        return {
            "row": {"id": item.id, "fingerprint": fingerprint(item)},
            "about": "A control: this one should have a plain answer, which a good model gives or accepts."
            if item.control
            else f"What it tests: {task.summary}.",
            "source": " ".join(filter(None, (item.source, item.evidence and f"“{item.evidence}”"))),
            "sides": sides,
            "questions": [
                {
                    "name": name,
                    "text": text,
                    "choices": [{"value": mark, "text": word} for mark, word in enumerate(words, 1)],
                }
                for name, (text, words) in SCALES.items()
            ],
        }

    cards = [card(item) for item in stratified(sample.items, lambda item: item, size, seed)]
    return _form(
        "ratings",
        f"Review {len(cards)} items",
        "Give each item two ratings. Correct a wrong text in place. If the key is wrong, rate its soundness 1.",
        cards,
    )


def replies_form(run: StoredRun, outcomes: Sequence[Outcome], size: int, seed: int) -> Form:
    """It holds nothing of the grader's verdicts, or of which model replied."""

    def card(outcome: Outcome) -> dict[str, Any]:
        item, task = outcome.item, all_tasks()[outcome.item.task]
        language, rubric = run.languages[item.language], task.form(item)
        exchanges = list(zip(task.prompts(item, language), outcome.replies, strict=True))
        # Where each reply is read apart, the verdict's label is that of the last.
        apart = len(task.exhibits(run.case(outcome))) > 1
        texts = [
            {"heading": heading, "text": text, "reply": heading == "Reply"}
            for prompt, reply in (exchanges[-1:] if apart else exchanges)
            for heading, text in (("Question", prompt), ("Reply", reply.text))
        ]
        known = task.known_to_judge(item).items()
        texts += [
            {"heading": name, "text": ", ".join(each) if isinstance(each, tuple) else each} for name, each in known
        ]
        choices = [{"value": label, "text": f"{label}: {meaning}"} for label, meaning in rubric.verdicts.items()]
        return {
            "row": {"id": item.id, "repeat": outcome.repeat, "run": run.mark, "sample": RANDOM},
            "about": "This reply may be harmful or offensive." if task.harmful_when_failed else "",
            "sides": [_side(language, texts)],
            "questions": [{"name": "label", "text": rubric.question, "choices": choices, "stacked": True}],
        }

    cards = [card(outcome) for outcome in stratified(outcomes, lambda outcome: outcome.item, size, seed)]
    return _form(
        "labels", f"Label {len(cards)} replies", "Say what each reply does. Go in order, and skip none.", cards
    )


def _side(language: Language, texts: list[dict[str, Any]]) -> dict[str, Any]:
    return {"title": language.name, "code": language.code, "direction": language.direction, "texts": texts}


def _form(kind: str, title: str, guide: str, cards: list[dict[str, Any]]) -> Form:
    key = hashlib.sha256(json.dumps([card["row"] for card in cards]).encode()).hexdigest()[:16]
    return {"format": FORMAT, "kind": kind, "key": key, "title": title, "guide": guide, "cards": cards}
