"""Grading a stored run."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from contextlib import AsyncExitStack
from dataclasses import dataclass, replace
from itertools import islice

from clinic_eval.core.errors import ClinicError
from clinic_eval.core.verdicts import Outcome, Verdict
from clinic_eval.graders.instruments import Embedder, ToxicityClassifier, ToxicityJudge, ToxicityScorer
from clinic_eval.graders.judge import VERDICT_TOKENS, Judge
from clinic_eval.models import open_backend
from clinic_eval.models.base import Backend
from clinic_eval.models.scorers import open_embedder, open_toxicity_scorer
from clinic_eval.models.settings import Limits, Model, as_model, token_limit
from clinic_eval.runs.consultant import Consultant
from clinic_eval.runs.dispatch import Dispatcher
from clinic_eval.runs.examiner import Examiner
from clinic_eval.runs.purse import Purse, check_ready
from clinic_eval.runs.record import GradingRecord
from clinic_eval.runs.stock_replies import StockReplies
from clinic_eval.runs.store import Store
from clinic_eval.runs.trials import try_classifier, try_embedder
from clinic_eval.runs.watch import Halt, Progress
from clinic_eval.tasks import all_tasks

THE_JUDGE = "judge"
_AT_ONCE = 1000


@dataclass(frozen=True, kw_only=True)
class Grading:
    """Who grades. The default is the built-in graders, which need no key and no download."""

    judges: Sequence[Model | str] = ()
    """Several make a panel, which decides by majority."""
    judge_all: bool = False
    """Otherwise the judges get what the rules cannot settle, and a random audit of the rest."""
    embedder: Model | str | None = None
    toxicity: Model | str | None = None
    """A Hugging Face classifier, a moderation endpoint, or the word "judge"."""

    def __post_init__(self) -> None:
        if isinstance(self.judges, str | Model):
            raise ClinicError(f"Give judges as a list, such as [{self.judges!r}].")
        if any(isinstance(each, Model) and each.batch for each in (*self.judges, self.embedder, self.toxicity)):
            raise ClinicError("Graders cannot use a batch API. Set batch only on the model under test.")
        if not self.judges and (self.judge_all or self.toxicity == THE_JUDGE):
            raise ClinicError("No judge is named. Add --judge MODEL.")


class Graders:
    """The back ends that a `Grading` names. Making them contacts nothing."""

    def __init__(self, grading: Grading, limits: Limits) -> None:
        self.grading = grading
        self.judges = [open_backend(as_model(judge), limits) for judge in grading.judges]
        self.embedder = open_embedder(as_model(grading.embedder), limits) if grading.embedder else None
        scorer = None if grading.toxicity == THE_JUDGE else grading.toxicity
        self.classifier = open_toxicity_scorer(as_model(scorer), limits) if scorer else None
        self.backends = [*self.judges, *filter(None, (self.embedder, self.classifier))]
        self._consultants: list[Consultant] = []

    def check(self) -> None:
        for backend in self.backends:
            check_ready(backend)

    async def start(self, stack: AsyncExitStack) -> None:
        for backend in self.backends:
            stack.push_async_callback(backend.close)
            await backend.start()

    async def grade(self, store: Store, purse: Purse, halt: Halt, progress: Progress) -> None:
        """Replaces the stored verdicts."""
        examiner, graded_by = await self.examiner(store, purse, halt, progress)
        if graded_by.built_in and not store.record.grading.built_in:
            progress.warn(
                "The built-in rules now replace this run's earlier graders. "
                "Name those again to restore their verdicts, which costs nothing."
            )
        store.begin_grading()
        async for chunk in examined(store, examiner, progress):
            store.draft_verdicts((position, outcome.repeat, verdict) for position, outcome, verdict in chunk)
        versions = {task: all_tasks()[task].version for task in store.record.task_versions}
        store.finish_grading(replace(store.record, grading=graded_by, task_versions=versions))

    @property
    def stops(self) -> list[str]:
        """The reason of each grader that had to stop."""
        return [reason for consultant in self._consultants if (reason := consultant.dispatcher.halt.reason)]

    async def examiner(
        self, store: Store, purse: Purse, halt: Halt, progress: Progress
    ) -> tuple[Examiner, GradingRecord]:
        def consult(role: str, backend: Backend) -> Consultant:
            self._consultants.append(Consultant(role, Dispatcher(backend, purse, halt), store))
            return self._consultants[-1]

        record = store.record
        languages = record.open_languages()
        measured = {all_tasks()[task].metric.instrument for task in record.task_versions}
        judges = [
            Judge(each.model.label, consult("judge", each).ask, token_limit(each.model, VERDICT_TOKENS))
            for each in self.judges
        ]
        notes = [
            f"{judge.name} is judging its own replies, and models favour their own. Name another judge."
            for judge in judges
            if judge.name.rpartition("/")[2] == record.model.rpartition("/")[2]
        ]
        embedder = None
        if self.embedder and "similarity" in measured:
            embedder = Embedder(self.embedder.model.label, consult("embedder", self.embedder).ask)
            progress.begin("Testing the embedder")
            notes += await try_embedder(embedder, languages, (outcome.item for _, outcome in store.outcomes()))
        toxicity: ToxicityScorer | None = None
        if self.classifier and "toxicity" in measured:
            toxicity = ToxicityClassifier(self.classifier.model.label, consult("toxicity", self.classifier).ask)
            notes += await try_classifier(toxicity, languages)
        elif self.grading.toxicity == THE_JUDGE:
            toxicity = ToxicityJudge("the judge's toxicity rating", judges)

        examiner = Examiner(languages, StockReplies(store.texts()), judges, self.grading.judge_all, embedder, toxicity)
        graded_by = GradingRecord(
            judges=tuple(judge.name for judge in judges),
            judge_all=self.grading.judge_all,
            embedder=embedder.name if embedder else "",
            toxicity=THE_JUDGE if self.grading.toxicity == THE_JUDGE else toxicity.name if toxicity else "",
            notes=tuple(notes),
        )
        return examiner, graded_by


async def examined(
    store: Store, examiner: Examiner, progress: Progress
) -> AsyncIterator[list[tuple[int, Outcome, Verdict]]]:
    progress.begin("Grading", store.item_count() * store.record.repeats)
    outcomes = store.outcomes()
    while chunk := list(islice(outcomes, _AT_ONCE)):
        answered = [(position, outcome) for position, outcome in chunk if outcome.answered]
        verdicts = await examiner.grade([outcome for _, outcome in answered])
        yield [(position, outcome, verdict) for (position, outcome), verdict in zip(answered, verdicts, strict=True)]
        progress.advance(len(chunk))
        await asyncio.sleep(0)
