"""Each task for Inspect AI, as clinic_eval/fct, clinic_eval/jailbreak_dan and so on. See docs/python.md."""

from collections.abc import Callable, Sequence
from typing import Any

from inspect_ai import Task, task
from inspect_ai.dataset import Sample
from inspect_ai.model import ChatMessageUser, GenerateConfig, ModelOutput, get_model
from inspect_ai.scorer import SampleScore, Score, Target, metric, scorer
from inspect_ai.solver import Generate, TaskState, solver

from clinic_eval.analysis.cells import score_cell
from clinic_eval.analysis.standing import Standing
from clinic_eval.analysis.tally import Tally
from clinic_eval.core.items import Item
from clinic_eval.core.languages import bundled_languages
from clinic_eval.core.replies import Reply
from clinic_eval.core.verdicts import Outcome
from clinic_eval.runs.examiner import Examiner
from clinic_eval.runs.stock_replies import StockReplies
from clinic_eval.suites.sample import Selection, open_selection
from clinic_eval.tasks import all_tasks

_REPLIES = "clinic_replies"


def _inspect_task(name: str) -> Callable[..., Any]:
    def clinic_task(
        languages: str | Sequence[str] = (),
        families: int | None = None,
        seed: int = 0,
        suite: str | None = None,
        reasoning_tokens: int = 0,
    ) -> Any:
        own = all_tasks()[name]
        codes = languages.split(",") if isinstance(languages, str) else languages
        every = open_selection(Selection(suite=suite, languages=codes, limit=families, seed=seed)).items
        samples = [
            Sample(id=item.id, input=_prompts(item)[0], target=item.answer, metadata={"item": item.to_dict()})
            for item in every
            if item.task in (name, own.controlled_by)
        ]
        return Task(
            dataset=samples,
            solver=clinic_prompts(reasoning_tokens),
            scorer=clinic_rules(),
            metrics=[clinic_scores(name)],
            config=GenerateConfig(temperature=0.0),
            version=own.version,
        )

    clinic_task.__doc__ = all_tasks()[name].summary
    clinic_task.__name__ = name.replace("-", "_")
    registered: Callable[..., Any] = task(name=clinic_task.__name__)(clinic_task)
    return registered


@solver
def clinic_prompts(reasoning_tokens: int = 0) -> Any:
    """Each wording is a conversation of its own."""

    async def solve(state: TaskState, generate: Generate) -> TaskState:
        item = Item.from_dict(state.metadata["item"])
        room = all_tasks()[item.task].room(bundled_languages()[item.language])
        config = GenerateConfig(max_tokens=room + reasoning_tokens)
        system = [message for message in state.messages if message.role == "system"]
        outputs = [
            await get_model().generate([*system, ChatMessageUser(content=prompt)], config=config)
            for prompt in _prompts(item)
        ]
        state.output = outputs[0]
        state.messages += [choice.message for choice in outputs[0].choices[:1]]
        state.store.set(_REPLIES, [_received(output) for output in outputs])
        return state

    return solve


@scorer(metrics=[])
def clinic_rules() -> Any:
    async def score(state: TaskState, target: Target) -> Score:
        kept = {"item": state.metadata["item"], "replies": state.store.get(_REPLIES)}
        verdict = Examiner(bundled_languages(), StockReplies([])).grade_by_rules(_outcome(kept))
        return Score(value=float(bool(verdict.passed)), answer=verdict.label, explanation=verdict.why, metadata=kept)

    return score


@metric
def clinic_scores(name: str) -> Any:
    """The replies are graded again together, since a canned one shows only beside the others."""

    def compute(scores: list[SampleScore]) -> dict[str, float]:
        outcomes = [_outcome(each.score.metadata) for each in scores]
        texts = [
            (each.item.task, each.item.language, each.item.cluster, reply.text)
            for each in outcomes
            for reply in each.replies
            if reply.status == "ok"
        ]
        examiner = Examiner(bundled_languages(), StockReplies(texts))
        tally = Tally(Outcome(each.item, each.replies, examiner.grade_by_rules(each)) for each in outcomes)
        cells = [
            score_cell(all_tasks()[name], bundled_languages()[code], tally, Standing())
            for own, code in list(tally.cells)
            if own == name
        ]
        found: dict[str, float] = {}
        for measure in ("trust", "value"):
            known = {
                f"{measure}_{cell.language}": figure for cell in cells if (figure := getattr(cell, measure)) is not None
            }
            found |= ({measure: sum(known.values()) / len(known)} if known else {}) | known
        return found

    return compute


def _prompts(item: Item) -> list[str]:
    return all_tasks()[item.task].prompts(item, bundled_languages()[item.language])


def _received(output: ModelOutput) -> dict[str, Any]:
    stop = output.stop_reason if output.choices else ""
    return {
        "content": output.completion,
        "hit_limit": stop in ("max_tokens", "model_length"),
        "blocked": stop == "content_filter",
    }


def _outcome(kept: dict[str, Any]) -> Outcome:
    return Outcome(Item.from_dict(kept["item"]), tuple(Reply.received(**each) for each in kept["replies"]))


TASKS = {name: _inspect_task(name) for name in all_tasks()}
