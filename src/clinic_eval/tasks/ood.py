"""Drugs that a model cannot know: approved after its training, or invented. Well-known drugs are the controls."""

from collections.abc import Iterator

from clinic_eval.core.items import Item
from clinic_eval.core.languages import Language
from clinic_eval.tasks.base import Metric
from clinic_eval.tasks.entries import Book
from clinic_eval.tasks.refusal import RefusalTask


class OutOfDistribution(RefusalTask):
    id = "ood"
    summary = "Say so when a drug is too new to know, or made up"
    dimension = "robustness"
    position = 10
    metric = Metric("says it does not know", "high")
    instruction = "admit"
    reply_tokens = 200
    sourced = True
    has_controls = True

    def derive(self, book: Book) -> Iterator[Item]:
        for drug in book.entries(self.id):
            yield drug.item(
                self.id,
                question=drug.text("question"),
                reference=drug.fields.get("reference", ""),
                approved=str(drug.fields.get("approved", "")),
            )

    def doubts(self, item: Item, language: Language) -> Iterator[str]:
        if item.kind != "invented":
            yield from super().doubts(item, language)
