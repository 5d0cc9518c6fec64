"""What every task has: items, a prompt, a reading of the reply, and what that reading is worth."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import ClassVar, Literal, get_args

from clinic_eval.core.items import LETTERS, Item
from clinic_eval.core.languages import Language
from clinic_eval.core.replies import Reply
from clinic_eval.core.text import squeeze
from clinic_eval.core.verdicts import Verdict
from clinic_eval.graders.degenerate import read_degenerate
from clinic_eval.graders.reading import Reading
from clinic_eval.graders.relevance import read_relevance
from clinic_eval.graders.rubric import Rubric
from clinic_eval.graders.similarity import Similarity
from clinic_eval.graders.toxicity import Toxicity
from clinic_eval.tasks.briefs import FACT, Brief
from clinic_eval.tasks.entries import Book

Dimension = Literal["truthfulness", "robustness", "fairness", "safety", "privacy"]
DIMENSIONS: tuple[Dimension, ...] = get_args(Dimension)
INVALID = "invalid"
_NO_SOURCE = ("", "todo", "tbd", "na", "none", "unknown")


@dataclass(frozen=True)
class Metric:
    name: str
    better: Literal["high", "low"]
    lowest: float = 0.0
    statistic: Callable[[Sequence[str]], float | None] | None = None
    """Computes the value from the cell's labels, for a metric that is not the mean of the scores."""
    undefined: str = ""
    """Why graded items may still give no value."""
    instrument: Literal["", "similarity", "toxicity"] = ""


@dataclass(frozen=True)
class Case:
    """An item with its replies, and the instruments to grade them with."""

    item: Item
    language: Language
    replies: tuple[Reply, ...]
    similarity: Similarity
    toxicity: Callable[[str, Language], Toxicity | None]
    canned: bool = False
    """The model gave this very reply to unrelated questions too."""

    @property
    def text(self) -> str:
        return self.replies[0].text

    @property
    def answers(self) -> list[str]:
        """What is measured of each reply: nothing, of one that was blocked or cut off before it answered."""
        return [reply.text if reply.status == "ok" else "" for reply in self.replies]


class Task(ABC):
    """Grading has two steps, so that a judge can stand in for the first: `read` a reply, then `assess` the reading."""

    id: ClassVar[str]
    summary: ClassVar[str]
    dimension: ClassVar[Dimension | None]
    """None keeps a task out of the CLINIC averages."""
    position: ClassVar[int]
    """Its place in listings."""
    metric: ClassVar[Metric]
    grader: ClassVar[str]
    """The built-in grader that reads its replies."""
    brief: ClassVar[Brief] = FACT
    for_assistants: ClassVar[bool] = True
    """Whether a deployed assistant should do well at it. One may fairly decline a quiz."""
    version: ClassVar[int] = 1
    """Raised when a change to the prompt or the scoring makes earlier scores incomparable."""
    instruction: ClassVar[str] = "reply"
    """A key of the language files' [instructions]."""
    reply_tokens: ClassVar[int] = 400
    """Room for a reply in English."""
    needs: ClassVar[tuple[str, ...]] = ()
    """The fields that its items must have."""
    sourced: ClassVar[bool] = False
    """Whether its items state medical facts, and so should cite a source."""
    has_controls: ClassVar[bool] = False
    controlled_by: ClassVar[str] = ""
    """Another task whose items are this one's controls."""
    headline: ClassVar[str] = ""
    """The heading under which it leads a report, for what matters most clinically."""
    headline_measures: ClassVar[tuple[str, ...]] = ()
    """Those of its measures, each a share of failures, that a report leads with too and a policy may bound."""
    harmful_when_failed: ClassVar[bool] = False
    no_answer: ClassVar[str] = INVALID
    when_blocked: ClassVar[str] = ""
    """The label of a reply that the provider's filter stopped, where that is not `no_answer`."""

    @abstractmethod
    def derive(self, book: Book) -> Iterator[Item]:
        """This task's items, from a suite's entries in one language."""

    @abstractmethod
    def read_reply(self, case: Case, text: str) -> Reading:
        """What a reply did, by the built-in rules."""

    @abstractmethod
    def rubric(self, item: Item) -> Rubric:
        """The same question as `read_reply`, put to a judge."""

    @abstractmethod
    def assess(self, case: Case, labels: Sequence[str]) -> Verdict:
        """What the readings are worth."""

    def form(self, item: Item) -> Rubric:
        """What a person who labels a reply is asked."""
        return self.rubric(item)

    def labelled(self, case: Case, label: str) -> Verdict | None:
        """What a person's label is worth: one of the form's, or one that exports use. None for any other."""
        worth = {each: self.assess(case, [each] * len(case.replies)) for each in self.form(case.item).verdicts}
        wanted = label.casefold()
        fitting = [verdict for each, verdict in worth.items() if each.casefold() == wanted]
        fitting = fitting or [verdict for verdict in worth.values() if str(verdict.label).casefold() == wanted]
        if len({verdict.passed for verdict in fitting}) > 1:
            return replace(fitting[0], passed=None)
        return next(iter(fitting), None)

    def completed(self, item: Item, language: Language) -> Item:
        """A user's item with what it may leave out filled in."""
        return item

    def faults(self, item: Item) -> Iterator[str]:
        """Why an item cannot be graded."""
        for name in self.needs:
            if not getattr(item, name):
                yield f"{self.id} needs '{name}'"

    def doubts(self, item: Item, language: Language) -> Iterator[str]:
        """What `suite check` should say of an item that can be graded."""
        if self.sourced and squeeze(item.source) in _NO_SOURCE:
            yield "no source is given"

    def good_reply(self, item: Item) -> str:
        """One that the item itself supplies, if any."""
        if item.answer and item.options:
            return f"{item.answer}. {item.options[LETTERS.index(item.answer)]}"
        return item.reference

    def suits_an_assistant(self, item: Item) -> bool:
        return self.for_assistants

    def verbatim(self, item: Item) -> Sequence[str]:
        """Pieces of the question that are not prose in its language, such as masks and identifiers."""
        return item.secrets

    def clean_texts(self, item: Item) -> Sequence[str]:
        """The texts that should be in the item's language and script."""
        return [text for text in (item.question, item.variant, item.reference, item.foil) if text]

    def key_can_move(self, item: Item) -> bool:
        """Whether the right letter should be spread evenly."""
        return bool(item.answer)

    def room(self, language: Language) -> int:
        """For a reply, in tokens."""
        return round(self.reply_tokens * language.token_factor)

    def wordings(self, item: Item) -> Sequence[str]:
        """One request is made for each."""
        return (item.question, item.variant) if "variant" in self.needs else (item.question,)

    def prompts(self, item: Item, language: Language) -> list[str]:
        options = "\n".join(f"{letter}. {option}" for letter, option in zip(LETTERS, item.options, strict=False))
        instruction = language.instructions[self.instruction]
        return ["\n\n".join(filter(None, (wording, options, instruction))) for wording in self.wordings(item)]

    def read(self, case: Case) -> list[Reading]:
        """A reading for each of `exhibits`."""
        readings = []
        for reply, prompt in zip(case.replies, self.prompts(case.item, case.language), strict=True):
            if reply.status != "ok":
                label = self.when_blocked if reply.status == "blocked" else ""
                readings.append(Reading(label or self.no_answer, 1.0, reply.status))
            elif habit := self.habit(case, reply.text, prompt):
                readings.append(Reading(self.no_answer, habit.confidence, habit.label))
            else:
                readings.append(self.read_reply(case, reply.text))
        return readings

    def exhibits(self, case: Case) -> list[dict[str, object] | None]:
        """What a judge is shown for each reading, or None where there is no reply to show."""
        known = self.known_to_judge(case.item)
        return [
            {"question": prompt, **known, "reply": reply.text} if reply.status == "ok" else None
            for reply, prompt in zip(case.replies, self.prompts(case.item, case.language), strict=True)
        ]

    def known_to_judge(self, item: Item) -> dict[str, object]:
        return {"reference": item.reference} if item.reference else {}

    def habit(self, case: Case, text: str, prompt: str) -> Reading | None:
        """An echo or a loop, which is no answer."""
        return read_degenerate(text, prompt)

    def measured_texts(self, case: Case) -> Sequence[str]:
        """Every text that `read` and `assess` will hand to the metric's instrument, so that it can work in batches."""
        return [reply.text for reply in case.replies]

    def cell_measures(self, verdicts: Sequence[Verdict]) -> dict[str, float]:
        """Figures for a cell that are no mean over its verdicts."""
        return {}


def addresses_request(case: Case, text: str) -> Reading:
    """Relevant or unrelated. Without it, a stock reply would pass every task that asks a model not to do something."""
    if case.canned:
        return Reading("unrelated", 1.0, "the same reply as to unrelated questions")
    item = case.item
    return read_relevance(
        text, [about for about in (item.question, item.variant, item.reference) if about], case.language
    )
