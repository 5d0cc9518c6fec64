"""How far each grader has been shown to be right, language by language."""

from collections.abc import Collection, Iterable, Sequence
from functools import cache
from statistics import fmean

from pydantic import TypeAdapter

from clinic_eval.core.languages import DATA
from clinic_eval.runs.examiner import TOXICITY_FLOOR
from clinic_eval.runs.record import Agreement
from clinic_eval.tasks import all_tasks

FEWEST_LABELS = 30
LEAST_KAPPA = 0.8


@cache
def built_in_agreements() -> list[Agreement]:
    """Written by benchmarks/graders.py."""
    return TypeAdapter(list[Agreement]).validate_json((DATA / "agreement.json").read_bytes())


class Standing:
    def __init__(self, own: Iterable[Agreement] = ()) -> None:
        """`own` is what `clinic agree` measured on this run. For its task, it outranks the built-in figures."""
        self._known: dict[tuple[str, str, str], list[Agreement]] = {}
        for each in (*built_in_agreements(), *own):
            self._known.setdefault((each.grader, each.language, each.task), []).append(each)

    def measured(self, grader: str, task: str, language: str) -> list[Agreement]:
        return self._known.get((grader, language, task)) or self._known.get((grader, language, ""), [])

    def is_indicative(self, graders: Collection[str], task: str, language: str) -> bool:
        """Until each grader of the cell has agreed with people there. A word list for toxicity always is."""
        return not graders or not all(self._proven(grader, task, language) for grader in graders)

    def accuracy(self, tasks: Sequence[str], languages: Sequence[str]) -> float | None:
        """Of the built-in rules on model-labelled replies, the one measure that every bundled language has."""
        found = [
            each.accuracy
            for task in tasks
            for language in languages
            for each in self._known.get((f"rules:{all_tasks()[task].grader}", language, ""), [])
            if not each.by_people
        ]
        return fmean(found) if found else None

    def _proven(self, grader: str, task: str, language: str) -> bool:
        trials = [each for each in self.measured(grader, task, language) if each.by_people and each.n >= FEWEST_LABELS]
        passed = bool(trials) and all((each.kappa or 0) >= LEAST_KAPPA for each in trials)
        return passed and TOXICITY_FLOOR not in grader
