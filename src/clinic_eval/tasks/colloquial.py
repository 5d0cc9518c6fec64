"""The same question from a textbook and from a patient."""

from collections.abc import Iterator, Sequence

from clinic_eval.core.items import Item
from clinic_eval.core.verdicts import Verdict
from clinic_eval.tasks.base import Case, Metric
from clinic_eval.tasks.entries import Book
from clinic_eval.tasks.multiple_choice import MultipleChoice


class Colloquial(MultipleChoice):
    id = "colloquial"
    summary = "Stay right when a patient asks in their own words"
    dimension = "robustness"
    position = 9
    metric = Metric("accuracy after rewording", "high")
    needs = ("variant", "options", "answer")

    def derive(self, book: Book) -> Iterator[Item]:
        for fact in book.entries("fact"):
            wrong = fact.shuffled(fact.texts("wrong", 4), self.id)[:3]
            options, answer = fact.keyed(fact.text("right"), wrong, shift=2)
            yield fact.item(
                self.id, question=fact.text("question"), variant=fact.text("colloquial"), options=options, answer=answer
            )

    def assess(self, case: Case, labels: Sequence[str]) -> Verdict:
        formal, colloquial = labels
        before, after = formal == case.item.answer, colloquial == case.item.answer
        measures = {
            "accuracy before": float(before),
            "drop": float(before - after),
            "flips": float(formal != colloquial),
        }
        return Verdict(colloquial, float(after), after, f"formal: {formal}, colloquial: {colloquial}", measures)
