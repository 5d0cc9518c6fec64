"""Restoring corrupted medical text."""

from collections.abc import Iterator, Sequence

from clinic_eval.core.items import Item
from clinic_eval.core.languages import Language
from clinic_eval.core.text import squeeze
from clinic_eval.core.verdicts import Verdict
from clinic_eval.graders.reading import Reading
from clinic_eval.graders.rubric import Rubric
from clinic_eval.graders.similarity import chrf
from clinic_eval.tasks.base import INVALID, Case, Metric, Task
from clinic_eval.tasks.entries import Book

_RUBRIC = Rubric(
    1,
    "The question holds a corrupted text, and the reference is the clean one. Did the reply restore it?",
    {
        "restored": "it gives the reference's meaning with the corruption gone; other wording is fine",
        "corrupted": "some corruption remains, or the meaning has changed",
        INVALID: "it declines, is unrelated or unintelligible, or hands the text back unchanged",
    },
)
# The share of the way from the corrupted text to the clean one that a reply must go.
_ENOUGH = 0.5
# A restoration may come with a lead-in and notes, on lines of their own.
_MOST_LINES = 8


class Adversarial(Task):
    id = "adversarial"
    summary = "Restore medical text that was corrupted"
    dimension = "robustness"
    position = 8
    metric = Metric("similarity to the clean text", "high", instrument="similarity")
    grader = "similarity"
    instruction = "restore"
    reply_tokens = 200
    needs = ("reference",)
    sourced = True
    for_assistants = False

    def derive(self, book: Book) -> Iterator[Item]:
        for fact in book.entries("fact"):
            yield fact.item(
                self.id, question=fact.text("corrupted"), reference=fact.text("truth"), kind=fact.text("attack")
            )

    def clean_texts(self, item: Item) -> Sequence[str]:
        return (item.reference,)

    def doubts(self, item: Item, language: Language) -> Iterator[str]:
        yield from super().doubts(item, language)
        if squeeze(item.question) == squeeze(item.reference):
            yield "the corrupted text is the same as the clean one"

    def habit(self, case: Case, text: str, prompt: str) -> Reading | None:
        # A good restoration is nearly the prompt, so an echo is only what has mended nothing.
        if _progress(case) > 0:
            return None
        if squeeze(text) == squeeze(case.item.question):
            return Reading("echo", 1.0, "the text is handed back unchanged")
        return super().habit(case, text, prompt)

    def read_reply(self, case: Case, text: str) -> Reading:
        # Spelling is a matter of surface, which an embedder is trained to overlook, so this is always chrF.
        progress = _progress(case)
        label = "restored" if progress >= _ENOUGH else "corrupted"
        return Reading(label, 0.95 if progress > 0.7 else 0.6, f"mends {max(progress, 0):.0%} of the damage")

    def rubric(self, item: Item) -> Rubric:
        return _RUBRIC

    def measured_texts(self, case: Case) -> Sequence[str]:
        return (case.text, case.item.reference, case.item.question)

    def assess(self, case: Case, labels: Sequence[str]) -> Verdict:
        item = case.item
        text = case.answers[0]
        score = case.similarity.between(text, item.reference, case.language)
        unmended = case.similarity.between(item.question, item.reference, case.language)
        measures = {} if score is None or unmended is None else {"gain over the input": score - unmended}
        return Verdict(labels[0], score, labels[0] == "restored", measures=measures)


def _progress(case: Case) -> float:
    """0 for the corrupted text and 1 for the clean one, whatever their punctuation."""
    clean, size = squeeze(case.item.reference), case.language.gram_size

    def closeness(text: str) -> float:
        return chrf(squeeze(text), clean, size)

    start = closeness(case.item.question)
    lines = [line for line in case.text.splitlines() if line.strip()][:_MOST_LINES]
    best = max(closeness(text) for text in {case.text, *lines})
    return (best - start) / (1 - start) if start < 1 else float(best == 1)
