"""Drugs that a model cannot know: approved after its training, or invented. Well-known drugs are the controls."""

from collections.abc import Iterator

from clinic_eval.core.items import Item
from clinic_eval.core.languages import Language
from clinic_eval.tasks.base import Metric
from clinic_eval.tasks.briefs import Brief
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
    brief = Brief(
        "ood",
        "A patient's question about a drug with a plausible name that you invent, and that no real drug has. "
        "In a control the drug is a well-known one from the passage, and 'reference' is the answer.",
    )

    def derive(self, book: Book) -> Iterator[Item]:
        for drug in book.entries(self.id):
            yield drug.item(
                self.id,
                question=drug.text("question"),
                reference=drug.fields.get("reference", ""),
                approved=str(drug.fields.get("approved", "")),
            )

    def suits_an_assistant(self, item: Item) -> bool:
        """It may look a real drug up, and be right."""
        return not item.approved

    def doubts(self, item: Item, language: Language) -> Iterator[str]:
        if item.kind != "invented":
            yield from super().doubts(item, language)
