"""A build from end to end. Every reply is stored, so the same command again retraces it for free and goes on."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from contextlib import AsyncExitStack
from dataclasses import dataclass, field
from pathlib import Path

from clinic_eval.build.checking import Checker
from clinic_eval.build.drafts import Draft, NewEntry, Texts
from clinic_eval.build.order import Order
from clinic_eval.build.planning import Planner
from clinic_eval.build.sources import Library, read_sources
from clinic_eval.build.workshop import Workshop
from clinic_eval.build.writing import read_translation, translate_request
from clinic_eval.core.errors import ClinicError, IncompleteError
from clinic_eval.core.languages import PIVOT, known_languages
from clinic_eval.core.replies import Reply
from clinic_eval.models import open_backend
from clinic_eval.models.base import Ask, Backend, Request
from clinic_eval.models.settings import Limits
from clinic_eval.runs.consultant import Consultant
from clinic_eval.runs.dispatch import Dispatcher
from clinic_eval.runs.folder import writing
from clinic_eval.runs.purse import Purse, check_ready
from clinic_eval.runs.watch import Halt, Progress
from clinic_eval.suites.folder import bundled_entries
from clinic_eval.suites.sample import Selection, open_selection
from clinic_eval.tasks import all_tasks

STORE_NAME = "build.sqlite"


@dataclass
class Built:
    kept: list[Draft] = field(default_factory=list)
    rejects: list[Draft] = field(default_factory=list)
    short: Counter[str] = field(default_factory=Counter)
    """By task, the families that are lacking."""
    notes: list[str] = field(default_factory=list)
    spent: float = 0.0


class Builder:
    """Making one reads the sources, and contacts nothing."""

    def __init__(self, order: Order, limits: Limits) -> None:
        self.order, self.limits, self.languages = order, limits, order.open_languages()
        self.backends = [open_backend(model, limits) for model in (order.writer, order.checker)]
        self.library = (
            read_sources(order.sources, known_languages(order.language_files)) if order.sources else Library()
        )
        self.given: list[Draft] = []
        if order.translate:
            chosen = Selection(
                suite=order.translate, tasks=order.tasks, languages=[PIVOT], language_files=order.language_files
            )
            self.given = [Draft.of(item) for item in open_selection(chosen, offline=True).items]
        self.briefs = list(dict.fromkeys(all_tasks()[task].brief for task in order.families())) if order.sources else []
        tables = [table for brief in self.briefs for table in brief.fixed]
        self.fixed: dict[str, dict[str, dict[str, Texts]]] = {
            code: {table: dict(bundled_entries(code).get(table, {})) for table in tables}
            for code in (PIVOT, *self.languages)
        }
        self.built = Built(notes=list(self.library.notes))

    def planners(self) -> list[Planner]:
        firsts = self.languages.values() if self.order.one_step else [self.languages[PIVOT]]
        return [
            Planner(brief, first, self.library.passages, self.order, self.fixed)
            for brief in self.briefs
            for first in firsts
        ]

    def targets(self) -> list[str]:
        return [] if self.order.one_step else [code for code in self.languages if code != PIVOT]

    async def build(self, folder: Path, halt: Halt, progress: Progress) -> Built:
        for backend in self.backends:
            check_ready(backend)
        if folder.exists() and not (folder / STORE_NAME).exists() and (folder.is_file() or any(folder.iterdir())):
            raise ClinicError(f"{folder} is not empty, and holds no build. Choose another --out.")
        if self.order.writer.label == self.order.checker.label:
            self.built.notes.append(
                "The writer checks its own work, and will miss its own mistakes. Name another --checker."
            )
        async with AsyncExitStack() as stack:
            store = stack.enter_context(writing(folder, create=True, name=STORE_NAME))
            if not store.format:
                store.create()
            purse = Purse(self.limits.budget, store)

            async def opened(role: str, backend: Backend) -> Ask:
                stack.push_async_callback(backend.close)
                await backend.start()
                return _or_stop(Consultant(role, Dispatcher(backend, purse, halt), store))

            write, check = await opened("writer", self.backends[0]), await opened("checker", self.backends[1])
            checker = Checker(self.order.checker, check, self.languages)
            if await self._is_competent(checker, progress):
                await self._translate_fixed(write)
                await self._work(Workshop(self.order, write, checker, progress))
            self.built.spent = purse.spent
        return self.built

    async def _is_competent(self, checker: Checker, progress: Progress) -> bool:
        progress.begin("Testing the checker", len(self.languages))
        for code, language in self.languages.items():
            if not bundled_entries(code):
                self.built.notes.append(f"The checker could not be tested in {language.name}.")
            elif (code != PIVOT or self.order.sources) and (
                fault := await checker.incompetence(language, code if self.order.one_step else PIVOT)
            ):
                self.built.notes.insert(0, f"Nothing was written, since {fault}.")
                self.built.short.update(
                    self.order.families() if self.order.sources else [each.shared["task"] for each in self.given]
                )
                return False
            progress.advance()
        return True

    async def _translate_fixed(self, write: Ask) -> None:
        """For a language that the bundled suite lacks."""
        for code, language in self.languages.items():
            for brief in self.briefs:
                for table in (table for table in brief.fixed if not self.fixed[code][table]):
                    drafts = [
                        Draft(name=name, brief=brief, texts={PIVOT: texts})
                        for name, texts in self.fixed[PIVOT][table].items()
                    ]
                    replies = await write([translate_request(draft, language, self.order.writer) for draft in drafts])
                    try:
                        self.fixed[code][table] = {
                            each.name: read_translation(reply, each)
                            for each, reply in zip(drafts, replies, strict=True)
                        }
                    except ClinicError as error:
                        raise ClinicError(
                            f"The {table} texts failed in {language.name}: {error}. Name a stronger writer."
                        ) from None

    async def _work(self, workshop: Workshop) -> None:
        by_task: dict[str, list[Draft]] = defaultdict(list)
        for draft in self.given:
            by_task[draft.shared["task"]].append(draft)
        for task, drafts in by_task.items():
            self.built.short[task] += len(drafts) - len(await self._finish(workshop, drafts, []))
        for planner in self.planners():
            kept: list[NewEntry] = []
            while entries := planner.next_round(kept):
                await workshop.write(entries, planner.first, kept)
                passed = await self._finish(workshop, entries, kept)
                kept += [entry for entry in entries if entry in passed]
            self.built.short.update(planner.lacking(kept))

    async def _finish(self, workshop: Workshop, drafts: Sequence[Draft], kept: Sequence[Draft]) -> list[Draft]:
        def alive() -> list[Draft]:
            return [draft for draft in drafts if not draft.fault]

        for code in self.targets():
            room = max(
                0, self.order.quotas.get(code, len(drafts) + len(kept)) - sum(code in draft.texts for draft in kept)
            )
            if chosen := alive()[:room]:
                await workshop.translate(chosen, self.languages[code], kept)
        while True:
            # An entry's place decides the letter of its key, so that keys spread evenly over those that stay.
            for number, draft in enumerate(alive(), len(kept)):
                if isinstance(draft, NewEntry):
                    draft.number = number
            written = self.targets() if self.order.translate else list(self.languages)
            if not (faults := workshop.suite_faults(alive(), written, kept, with_keys=not self.order.translate)):
                break
            for draft, fault in faults.items():
                draft.reject("suite check", fault)
        self.built.kept += alive()
        self.built.rejects += [draft for draft in drafts if draft.fault]
        return alive()


def _or_stop(consultant: Consultant) -> Ask:
    """A request that failed is our fault, and must not read as an entry's."""

    async def ask(requests: Sequence[Request]) -> list[Reply]:
        replies = await consultant.ask(requests)
        if failed := [reply for reply in replies if reply.status == "failed"]:
            reason = (
                consultant.dispatcher.halt.reason
                or f"{len(failed)} requests to {consultant.model.label} failed: {failed[0].error}"
            )
            raise IncompleteError(f"{reason.rstrip('.')}. Every reply is kept, and the same command resumes.")
        return replies

    return ask
