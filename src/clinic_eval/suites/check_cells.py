"""Checks on one task's items in one language: repeats, and keys that can be guessed."""

from collections import Counter
from collections.abc import Iterator, Sequence
from math import exp, lgamma, log
from statistics import fmean

from rapidfuzz import fuzz, process

from clinic_eval.core.items import LETTERS, Item
from clinic_eval.core.languages import Language
from clinic_eval.core.text import squeeze
from clinic_eval.graders.options import none_option, unknown_option
from clinic_eval.suites.findings import Finding
from clinic_eval.tasks import all_tasks

_NEAR_DUPLICATE = 93
# A suite has hundreds of cells, so chance alone must rarely get this far.
_UNLIKELY = 0.002


def cell_findings(cell: Sequence[Item], language: Language) -> Iterator[Finding]:
    yield from _duplicates(cell)
    keyed = [item for item in cell if all_tasks()[item.task].key_can_move(item) and item.options]
    if keyed:
        yield from _lopsided(keyed, language)
        yield from _guessable(keyed, language)


def _duplicates(cell: Sequence[Item]) -> Iterator[Finding]:
    texts = [squeeze(" ".join((item.question, *sorted(item.options)))) for item in cell]
    for position, item in enumerate(cell):
        alike = process.extract(texts[position], texts[:position], scorer=fuzz.ratio, score_cutoff=_NEAR_DUPLICATE)
        for _, score, earlier in alike:
            # Families in one cluster are alike on purpose, and the intervals allow for it.
            if (score == 100 and cell[earlier].options == item.options) or cell[earlier].cluster != item.cluster:
                how = "the same as" if score == 100 else "nearly the same as"
                yield Finding(item, "duplicate", f"{how} {cell[earlier].id}")
                break


def _lopsided(keyed: Sequence[Item], language: Language) -> Iterator[Finding]:
    letter, count = Counter(item.answer for item in keyed).most_common(1)[0]
    chance = fmean(1 / max(2, len(item.options) - bool(none_option(item.options, language))) for item in keyed)
    if _at_least(count, len(keyed), chance) < _UNLIKELY:
        yield Finding(keyed[0], "key", f"the key is {letter} in {count} of this task's {len(keyed)} items; spread it")


def _guessable(keyed: Sequence[Item], language: Language) -> Iterator[Finding]:
    contests: list[tuple[int, list[int]]] = []
    for item in keyed:
        stock = (none_option(item.options, language), unknown_option(item.options, language))
        lengths = {
            letter: len(text) for letter, text in zip(LETTERS, item.options, strict=False) if letter not in stock
        }
        if item.answer in lengths and len(lengths) > 1:
            contests.append((lengths.pop(item.answer), list(lengths.values())))
    if not contests:
        return
    chance = fmean(1 / (len(rest) + 1) for _, rest in contests)
    wins = {
        "longest": sum(key > max(rest) for key, rest in contests),
        "shortest": sum(key < min(rest) for key, rest in contests),
    }
    for extreme, count in wins.items():
        if _at_least(count, len(contests), chance) < _UNLIKELY:
            message = f"the key is the {extreme} option in {count} of this task's {len(contests)} items; even them out"
            yield Finding(keyed[0], "key", message)


def _at_least(count: int, trials: int, chance: float) -> float:
    """The binomial tail, in logarithms so that a large suite does not overflow."""
    return sum(
        exp(
            lgamma(trials + 1)
            - lgamma(k + 1)
            - lgamma(trials - k + 1)
            + k * log(chance)
            + (trials - k) * log(1 - chance)
        )
        for k in range(count, trials + 1)
    )
