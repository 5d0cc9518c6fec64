"""A run as the analysis and the reports see it."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from clinic_eval.core.verdicts import Outcome
from clinic_eval.graders.judge import FAILED
from clinic_eval.runs.examiner import Examiner, no_verdict
from clinic_eval.runs.folder import reading
from clinic_eval.runs.stock_replies import StockReplies
from clinic_eval.runs.store import AWAITS_GRADERS, Store
from clinic_eval.tasks.base import Case


class StoredRun:
    def __init__(self, folder: Path, store: Store) -> None:
        self.folder = folder
        self.record = store.record
        self.languages = self.record.open_languages()
        self.grader_usage = store.grader_usage()
        self._store = store
        self._rules_suffice = self.record.grading.built_in and not store.recall(AWAITS_GRADERS)

    def outcomes(self) -> Iterator[Outcome]:
        """Every item, asked or not. It reads the store each time, so that a large run need not fit in memory."""
        for _, outcome in self._store.outcomes():
            yield outcome if outcome.verdict or not outcome.answered else self._graded_late(outcome)

    def case(self, outcome: Outcome) -> Case:
        """As the built-in graders see it."""
        return self._examiner.case(outcome)

    @cached_property
    def mark(self) -> str:
        """Tells this run from others without naming its model."""
        return hashlib.sha256(repr((self.record.settings, self.record.started)).encode()).hexdigest()[:12]

    def _graded_late(self, outcome: Outcome) -> Outcome:
        """For a reply from a run that was killed, or is still going."""
        if self._rules_suffice:
            return replace(outcome, verdict=self._examiner.grade_by_rules(outcome))
        return replace(outcome, verdict=no_verdict(FAILED, "not graded yet"))

    @cached_property
    def _examiner(self) -> Examiner:
        return Examiner(self.languages, StockReplies(self._store.texts()))


@contextmanager
def open_run(folder: Path | str) -> Iterator[StoredRun]:
    with reading(Path(folder)) as store:
        yield StoredRun(Path(folder), store)
