"""A run's prompts and replies, compressed by task, so that a large report unpacks only what is asked for."""

import base64
import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator

from clinic_eval.core.jsonlines import json_line
from clinic_eval.core.languages import Languages
from clinic_eval.core.verdicts import Outcome
from clinic_eval.report.rows import row
from clinic_eval.tasks import all_tasks

_SHOWN = (
    *("id", "family", "language", "control", "repeat", "status", "prompt", "reply", "variant_prompt", "variant_reply"),
    *("answer", "reference", "label", "why", "grader", "habit", "cut", "trace", "error", "source"),
)
_FASTEST = 1


class PackedItems:
    def __init__(self, languages: Languages) -> None:
        self._languages = languages
        self._packers: dict[str, zlib._Compress] = defaultdict(lambda: zlib.compressobj(_FASTEST))
        self._packed: dict[str, bytearray] = defaultdict(bytearray)

    def packing(self, outcomes: Iterable[Outcome]) -> Iterator[Outcome]:
        """Passes the outcomes on, so that one reading of the store serves the scores too."""
        for outcome in outcomes:
            task, full = outcome.item.task, row(outcome, self._languages[outcome.item.language])
            shown = {name: full[name] for name in _SHOWN if full[name]} | {"passed": full["passed"]}
            if all_tasks()[task].harmful_when_failed and not full["passed"]:
                shown["folded"] = True
            self._packed[task] += self._packers[task].compress(f"{json_line(shown)}\n".encode(errors="replace"))
            yield outcome

    def by_task(self) -> Iterator[tuple[str, str]]:
        """In Base64. It can be read once."""
        for task, packer in self._packers.items():
            yield task, base64.b64encode(self._packed.pop(task) + packer.flush()).decode()
