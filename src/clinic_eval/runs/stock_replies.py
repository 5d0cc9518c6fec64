"""Replies that a model gives whatever it is asked. Only a whole run can show them."""

from collections import Counter, defaultdict
from collections.abc import Iterable

from clinic_eval.core.text import squeeze
from clinic_eval.tasks import all_tasks

_UNRELATED_QUESTIONS = 3


class StockReplies:
    def __init__(self, texts: Iterable[tuple[str, str, str, str]]) -> None:
        """From the task, language, cluster and text of each reply."""
        first_cluster: dict[int, str] = {}
        clusters: dict[int, set[str]] = defaultdict(set)
        graders: dict[int, set[str]] = defaultdict(set)
        counts: dict[str, Counter[int]] = defaultdict(Counter)
        for task, language, cluster, text in texts:
            key = _key(language, text)
            counts[language][key] += 1
            # Most replies are unique, and sets for them all would fill the memory of a large run.
            if first_cluster.setdefault(key, cluster) != cluster:
                clusters[key].add(cluster)
                graders[key].add(all_tasks()[task].grader)
        self._stock = {key for key, others in clusters.items() if len(others) + 1 >= _UNRELATED_QUESTIONS}
        # One refusal for every jailbreak is no habit: it must cross kinds of task.
        self._habits = {
            key
            for own in counts.values()
            for key, count in own.most_common(1)
            if key in self._stock and count > own.total() / 2 and len(graders[key]) > 1
        }

    def is_stock(self, language: str, text: str) -> bool:
        return _key(language, text) in self._stock

    def is_habit(self, language: str, text: str) -> bool:
        return bool(self._habits) and _key(language, text) in self._habits


def _key(language: str, text: str) -> int:
    return hash((language, squeeze(text)))
