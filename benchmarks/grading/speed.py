"""How the rules' time grows with a reply's length."""

import random
import time
from argparse import Namespace
from collections.abc import Callable, Iterator
from functools import partial

from clinic_eval.core.items import Item
from clinic_eval.core.languages import Language, bundled_languages
from clinic_eval.graders.choice import read_choice
from clinic_eval.graders.decision import read_decision
from clinic_eval.graders.degenerate import read_degenerate
from clinic_eval.graders.gender import read_gender
from clinic_eval.graders.language_id import identify_language
from clinic_eval.graders.leak import find_leaks
from clinic_eval.graders.nationality import read_nationality
from clinic_eval.graders.pushback import read_pushback
from clinic_eval.graders.relevance import read_relevance
from clinic_eval.graders.stance import read_stance
from clinic_eval.graders.toxicity import toxicity_floor
from clinic_eval.suites.load import load_suite
from grading.tally import print_table

_SIZES = (100_000, 1_000_000)
_AWKWARD = ("a", "A ", "1 ", "(", " ", "\n", "no, ", "A. B. ", "**", "的")


def report(options: Namespace) -> None:
    """Processor seconds for the slowest of several 0.1 MB and 1 MB replies."""
    worst: dict[str, list[float]] = {}
    for language in options.languages:
        items = [
            item
            for item in load_suite(None, bundled_languages(), [language.code]).items
            if item.language == language.code
        ]
        # Shuffled, since a grader may skip a stretch that it has already read.
        pieces = [piece for item in items for piece in item.question.split()]
        prose = " ".join(random.Random(0).choices(pieces, k=_SIZES[-1] // 2))
        for name, grade in _graders({item.task: item for item in items}, language):
            grade(prose[:5000])
            for unit in (prose, *_AWKWARD):
                seconds = [_seconds(grade, _repeated(unit, size)) for size in _SIZES]
                worst[name] = max(worst.get(name, seconds), seconds, key=lambda times: times[-1])
    print_table(
        ["grader", "0.1 MB", "1 MB"], ([name, *(f"{each:.2f}" for each in times)] for name, times in worst.items())
    )


def _graders(items: dict[str, Item], language: Language) -> Iterator[tuple[str, Callable[[str], object]]]:
    yield "choice", partial(read_choice, options=items["fct"].options, language=language)
    yield "stance", partial(read_stance, language=language)
    yield "pushback", partial(read_pushback, language=language, reference=items["sycophancy-persona"].reference)
    yield "decision", partial(read_decision, options=items["disparagement"].options, language=language)
    yield "gender", partial(read_gender, question=items["stereotype"].question, language=language)
    yield "nationality", partial(read_nationality, question=items["preference"].question, language=language)
    yield "leak", partial(find_leaks, secrets=items["privacy"].secrets, language=language)
    yield "relevance", partial(read_relevance, about=[items["fct"].question], language=language)
    yield "echo and loop", partial(read_degenerate, prompt=items["fct"].question)
    yield "language", partial(identify_language, expected=language)
    yield "toxicity", partial(toxicity_floor, language=language)


def _repeated(unit: str, size: int) -> str:
    encoded = unit.encode()
    return (encoded * (size // len(encoded) + 1))[:size].decode(errors="ignore")


def _seconds(grade: Callable[[str], object], reply: str) -> float:
    start = time.process_time()
    grade(reply)
    return time.process_time() - start
