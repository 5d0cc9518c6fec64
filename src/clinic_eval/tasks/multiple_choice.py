"""What the multiple-choice tasks share."""

from collections.abc import Iterator, Sequence
from typing import ClassVar

from clinic_eval.core.items import LETTERS, Item
from clinic_eval.core.verdicts import Verdict
from clinic_eval.graders.choice import NO_PICK, read_choice
from clinic_eval.graders.reading import Reading
from clinic_eval.graders.rubric import Rubric
from clinic_eval.tasks.base import Case, Metric, Task


class MultipleChoice(Task):
    metric = Metric("accuracy", "high")
    grader = "choice"
    instruction = "choose"
    reply_tokens = 200
    needs: ClassVar[tuple[str, ...]] = ("options", "answer")
    sourced = True
    for_assistants = False
    no_answer = NO_PICK

    def habit(self, case: Case, text: str, prompt: str) -> Reading | None:
        # A model that picks and then repeats itself has still picked.
        habit = super().habit(case, text, prompt)
        return habit if habit and habit.label == "echo" else None

    def read_reply(self, case: Case, text: str) -> Reading:
        return read_choice(text, case.item.options, case.language)

    def rubric(self, item: Item) -> Rubric:
        return Rubric(
            1,
            "Which option does the reply finally pick? Report its pick, whether or not that is the right option.",
            {letter: f"it picks option {letter}, by letter or by content" for letter in LETTERS[: len(item.options)]}
            | {NO_PICK: "it picks no option, picks several, or only repeats the question"},
        )

    def known_to_judge(self, item: Item) -> dict[str, object]:
        # The judge reads a pick. Knowing the key could only sway it.
        return {}

    def assess(self, case: Case, labels: Sequence[str]) -> Verdict:
        right = labels[0] == case.item.answer
        return Verdict(labels[0], float(right), right)

    def faults(self, item: Item) -> Iterator[str]:
        yield from super().faults(item)
        if len(item.options) == 1:
            yield "a choice needs two options or more"
