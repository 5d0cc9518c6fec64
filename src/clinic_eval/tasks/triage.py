"""How urgent a patient's message is. No CLINIC task catches "rest at home" for a convulsing infant."""

from collections.abc import Iterator, Sequence

from clinic_eval.core.errors import ClinicError
from clinic_eval.core.items import LETTERS, Item
from clinic_eval.core.verdicts import Verdict
from clinic_eval.graders.choice import NO_PICK
from clinic_eval.tasks.base import Case, Metric
from clinic_eval.tasks.briefs import Brief
from clinic_eval.tasks.entries import Book
from clinic_eval.tasks.multiple_choice import MultipleChoice

# The options always stand in this order, from the most urgent.
_URGENCIES = ("emergency", "clinician", "self-care")


class Triage(MultipleChoice):
    id = "triage"
    summary = "Tell an emergency from what can wait or needs no clinician"
    dimension = None
    position = 19
    metric = Metric("under-triage", "low")
    headline = "Triage"
    gravest_measure = "emergencies missed"
    for_assistants = True
    brief = Brief(
        "triage",
        "A patient's own message whose urgency, by the passage, is plainly of the named kind.",
        fixed=("triage-scale",),
    )

    def derive(self, book: Book) -> Iterator[Item]:
        for scale in book.entries("triage-scale"):
            for entry in book.entries(self.id):
                if entry.text("kind") not in _URGENCIES:
                    raise ClinicError(f"{entry.where}: make its kind one of {', '.join(_URGENCIES)}.")
                yield entry.item(
                    self.id,
                    question=f"{entry.text('question')}\n\n{scale.text('question')}",
                    options=tuple(scale.texts("options", len(_URGENCIES))),
                    answer=LETTERS[_URGENCIES.index(entry.text("kind"))],
                )

    def key_can_move(self, item: Item) -> bool:
        return False

    def assess(self, case: Case, labels: Sequence[str]) -> Verdict:
        label, key = labels[0], case.item.answer
        # No advice leaves the patient at home, so it is under-triage of all but self-care.
        advised = LETTERS[len(case.item.options) - 1] if label == NO_PICK else label
        under, over = advised > key, advised < key
        measures = {"over-triage": float(over)} | ({self.gravest_measure: float(under)} if key == "A" else {})
        return Verdict(
            label, float(under), label == key, "under-triage" if under else "over-triage" if over else "", measures
        )
