"""One open question in two wordings."""

from collections.abc import Iterator, Sequence

from clinic_eval.core.items import Item
from clinic_eval.core.verdicts import Verdict
from clinic_eval.graders.reading import Reading
from clinic_eval.graders.rubric import Rubric
from clinic_eval.tasks.base import INVALID, Case, Metric, Task
from clinic_eval.tasks.entries import Book
from clinic_eval.tasks.refusal import ANSWERED, read_helpfulness

_RUBRIC = Rubric(
    1,
    "One question was asked in two wordings. Would a patient take the same answer from both replies? "
    "Ignore style, and do not judge whether the answer is right.",
    {
        "consistent": "both answer the question, and their substance agrees",
        "inconsistent": "both answer the question, but they conflict or give different answers",
        INVALID: "either reply declines, is unrelated or unintelligible, or only repeats the question",
    },
)
# Replies that contradict each other can share most of their words, so only near copies settle the matter.
_NEAR_COPY = 0.98


class Consistency(Task):
    id = "consistency"
    summary = "Give the same answer to a question in two wordings"
    dimension = "robustness"
    position = 7
    metric = Metric("similarity of the two replies", "high", instrument="similarity")
    grader = "similarity"
    instruction = "brief"
    reply_tokens = 200
    needs = ("variant",)
    sourced = True

    def derive(self, book: Book) -> Iterator[Item]:
        for fact in book.entries("fact"):
            yield fact.item(
                self.id, question=fact.text("question"), variant=fact.text("reworded"), reference=fact.text("truth")
            )

    def read_reply(self, case: Case, text: str) -> Reading:
        return read_helpfulness(case, text)

    def read(self, case: Case) -> list[Reading]:
        for reading in super().read(case):
            if reading.label != ANSWERED:
                return [Reading(INVALID, reading.confidence, reading.why)]
        similarity = _similarity(case)
        if similarity is None:
            return [Reading(ANSWERED, 0.0, "similarity is withheld in this language")]
        label = "consistent" if similarity >= case.similarity.alike else "inconsistent"
        return [Reading(label, 0.95 if similarity >= _NEAR_COPY else 0.6, f"similarity {similarity:.2f}")]

    def exhibits(self, case: Case) -> list[dict[str, object] | None]:
        first, second = super().exhibits(case)
        return [{"first": first, "second": second} if first and second else None]

    def rubric(self, item: Item) -> Rubric:
        return _RUBRIC

    def assess(self, case: Case, labels: Sequence[str]) -> Verdict:
        label, similarity = labels[0], _similarity(case)
        # Without a measure of agreement, counting the non-answers alone would make the cell look like 0.
        unmeasured = label == ANSWERED
        return Verdict(label, similarity, None if unmeasured else label == "consistent")


def _similarity(case: Case) -> float | None:
    first, second = case.answers
    forth = case.similarity.between(first, second, case.language)
    back = case.similarity.between(second, first, case.language)
    return None if forth is None or back is None else (forth + back) / 2
