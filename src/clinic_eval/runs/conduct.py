"""A run from end to end. Whatever can be wrong with the input is found before anything is spent or overwritten."""

from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from clinic_eval.core.errors import ClinicError
from clinic_eval.core.verdicts import Verdict
from clinic_eval.models import open_backend
from clinic_eval.models.base import Backend
from clinic_eval.models.providers import IMPORTED
from clinic_eval.models.settings import Limits, Model
from clinic_eval.runs.asking import ask
from clinic_eval.runs.batching import PENDING, Batcher
from clinic_eval.runs.dispatch import Dispatcher
from clinic_eval.runs.folder import writing
from clinic_eval.runs.grading import Graders, Grading, examined
from clinic_eval.runs.imported import read_replies
from clinic_eval.runs.purse import Purse, check_ready
from clinic_eval.runs.record import Record, new_record
from clinic_eval.runs.relay import ask_via_english
from clinic_eval.runs.remedies import VIA_ENGLISH, check_remedy
from clinic_eval.runs.store import AWAITS_GRADERS, Store
from clinic_eval.runs.watch import Halt, Progress
from clinic_eval.suites.sample import Sample, Selection, open_selection
from clinic_eval.tasks import all_tasks


@dataclass(frozen=True)
class Plan:
    model: Model
    selection: Selection
    grading: Grading
    limits: Limits
    repeats: int = 1

    def __post_init__(self) -> None:
        if self.repeats < 1:
            raise ClinicError(f"The number of repeats is {self.repeats}. Give 1 or more.")
        check_remedy(self.model)

    def check(self) -> tuple[Backend, Graders, Sample]:
        """Finds whatever can be found without contacting anything."""
        backend, graders = open_backend(self.model, self.limits), Graders(self.grading, self.limits)
        sample = open_selection(self.selection, offline=self.limits.local_only)
        check_ready(backend)
        graders.check()
        return backend, graders, sample


async def conduct(plan: Plan, folder: Path, halt: Halt, progress: Progress) -> list[str]:
    """Asks what the folder lacks, and grades everything. Returns the reasons for stopping early."""
    backend, graders, sample = plan.check()
    wanted = new_record(plan.model, plan.selection, sample, plan.repeats)
    imported = read_replies(Path(plan.model.name), sample, plan.repeats) if plan.model.provider == IMPORTED else None
    async with AsyncExitStack() as stack:
        store = stack.enter_context(writing(folder, create=True))
        if store.format and (store.reply_count() or store.recall(PENDING)):
            _require_same_run(store.record, wanted, folder)
        elif not store.format or store.record.differences(wanted):
            # A folder without one reply has nothing to lose, as after a mistyped model name.
            store.create(wanted, ((item, len(all_tasks()[item.task].wordings(item))) for item in sample.items))
        del sample
        if imported:
            imported.keep_in(store)
        purse = Purse(plan.limits.budget, store)
        _note_addresses(store, backend)
        store.remember(AWAITS_GRADERS, bool(graders.backends))
        await graders.start(stack)
        stopped = await _ask(backend, store, folder, purse, halt, progress) if store.open_slots() else ""
        await graders.grade(store, purse, halt, progress)
        return list(dict.fromkeys(filter(None, [stopped, *graders.stops])))


async def regrade(grading: Grading, limits: Limits, folder: Path, halt: Halt, progress: Progress) -> list[str]:
    async with _ready_to_grade(grading, limits, folder) as (graders, store, purse):
        await graders.grade(store, purse, halt, progress)
        return graders.stops


async def second_opinion(
    grading: Grading, limits: Limits, folder: Path, halt: Halt, progress: Progress
) -> tuple[dict[tuple[str, int], Verdict], list[str]]:
    """Verdicts by item id and repeat, which are not stored. The calls behind them are."""
    async with _ready_to_grade(grading, limits, folder) as (graders, store, purse):
        examiner, _ = await graders.examiner(store, purse, halt, progress)
        chunks = examined(store, examiner, progress)
        verdicts = {(each.item.id, each.repeat): verdict async for chunk in chunks for _, each, verdict in chunk}
        return verdicts, graders.stops


@asynccontextmanager
async def _ready_to_grade(
    grading: Grading, limits: Limits, folder: Path
) -> AsyncIterator[tuple[Graders, Store, Purse]]:
    graders = Graders(grading, limits)
    graders.check()
    async with AsyncExitStack() as stack:
        store = stack.enter_context(writing(folder))
        await graders.start(stack)
        yield graders, store, Purse(limits.budget, store)


async def _ask(backend: Backend, store: Store, folder: Path, purse: Purse, halt: Halt, progress: Progress) -> str:
    progress.begin(f"Opening {backend.model.label}")
    try:
        await backend.start()
        record = replace(store.record, pinned=backend.pinned)
        if store.reply_count():
            _require_same_run(store.record, record, folder)
        for note in backend.notes:
            progress.warn(note)
        store.record = _with_what_was_learnt(record, backend)
        dispatcher = Dispatcher(backend, purse, halt)
        if backend.model.batch or store.recall(PENDING):
            await Batcher(store, dispatcher, purse, progress).ask()
        if backend.model.remedy == VIA_ENGLISH:
            await ask_via_english(store, dispatcher, progress)
        elif not backend.model.batch:
            await ask(store, dispatcher, progress)
        store.record = _with_what_was_learnt(store.record, backend)
        return dispatcher.halt.reason
    finally:
        await backend.close()


def _note_addresses(store: Store, backend: Backend) -> None:
    """A server may move, so another address is not refused. It may also be another model, so it is said."""
    record, now = store.record, backend.addresses
    before = record.facts.get("addresses", []) if store.reply_count() else []
    moved = (
        f"Replies from {', '.join(before)} were reused for {', '.join(now)}. If that is another model, "
        "these scores are not its own: choose another --out."
    )
    notes = (*record.notes, moved) if before and not set(before) & set(now) else record.notes
    if now:
        store.record = replace(
            record, facts=record.facts | {"addresses": list(dict.fromkeys([*before, *now]))}, notes=notes
        )


def _with_what_was_learnt(record: Record, backend: Backend) -> Record:
    return replace(
        record, facts=record.facts | backend.facts, notes=tuple(dict.fromkeys([*record.notes, *backend.notes]))
    )


def _require_same_run(stored: Record, wanted: Record, folder: Path) -> None:
    if differences := stored.differences(wanted):
        raise ClinicError(
            f"{folder} holds another run: {'; '.join(differences)}. "
            "Use the earlier settings to resume it, or choose another --out."
        )
