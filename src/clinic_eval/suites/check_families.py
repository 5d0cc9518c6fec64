"""Checks that a family's translations are one question."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from statistics import median

from clinic_eval.core.items import LETTERS, Item
from clinic_eval.core.languages import PIVOT, Languages
from clinic_eval.core.text import plain, squeeze
from clinic_eval.suites.findings import Finding, prose

_NUMBER = re.compile(r"\d{1,3}(?:[,. ]\d{3})+(?!\d)|\d+(?:[.,٫]\d+)?")
_MASK = re.compile(r"\[[A-Z]{2,}\]")
# Many languages write "twice" or "March" with a digit, and some say "2 days" with a dual and no digit.
_MAY_APPEAR = {str(number) for number in range(1, 13)}
_MAY_VANISH = {"1", "2"}
_SHORTEST_COMPARED = 40
_WORD = re.compile(r"[^\W\d]{2,}")
_MOST_WORDS_IN_A_NAME = 3
_ODD_LENGTH = 2.2
_PAIRS_FOR_A_MEDIAN = 20


def usual_lengths(families: Iterable[Sequence[Item]], languages: Languages) -> dict[str, float]:
    """How long each language's text usually is beside the original's."""
    ratios: dict[str, list[float]] = defaultdict(list)
    for family in families:
        original = _original(family)
        for item in family:
            ratios[item.language].append(len(item.question) / len(original.question))
    return {
        code: median(seen) if len(seen) >= _PAIRS_FOR_A_MEDIAN else languages[code].gram_size / 6
        for code, seen in ratios.items()
    }


def family_findings(family: Sequence[Item], codes: Collection[str], lengths: Mapping[str, float]) -> Iterator[Finding]:
    original = _original(family)
    if missing := sorted(set(codes) - {item.language for item in family}):
        yield Finding(original, "translation", f"missing in {', '.join(missing)}")
    for item in family:
        if item is not original:
            yield from _differences(item, original)
            yield from _text_differences(item, original, lengths[item.language] / lengths[original.language])


def _original(family: Sequence[Item]) -> Item:
    return next((item for item in family if item.language == PIVOT), family[0])


def _differences(item: Item, original: Item) -> Iterator[Finding]:
    def shape(each: Item) -> dict[str, object]:
        return {
            "the answer": each.answer,
            "the number of options": len(each.options),
            "the number of identifiers": len(each.secrets),
            "the masks": sorted(_MASK.findall(each.question)),
            "the control flag": each.control,
            "the cluster": each.cluster,
            "the texts given": [name for name in ("variant", "reference", "foil") if getattr(each, name)],
        }

    ours, theirs = shape(item), shape(original)
    for name in ours:
        if ours[name] != theirs[name]:
            yield Finding(item, "family", f"{name}: {ours[name]} here, {theirs[name]} in '{original.language}'")


def _text_differences(item: Item, original: Item, usual_ratio: float) -> Iterator[Finding]:
    texts = _texts(original)
    for name, text in _texts(item).items():
        source = texts.get(name)
        if not source:
            continue
        ours, theirs = _numbers(text), _numbers(source)
        added, lost = ours - theirs, theirs - ours
        if (added and lost) or added - _MAY_APPEAR or lost - _MAY_VANISH:
            yield Finding(item, "numbers", f"{name} has {sorted(ours)}, but {sorted(theirs)} in '{original.language}'")
        long, ratio = len(source) >= _SHORTEST_COMPARED, len(text) / len(source) / usual_ratio
        if squeeze(text) == squeeze(source) and (long or len(_WORD.findall(source)) > _MOST_WORDS_IN_A_NAME):
            yield Finding(item, "translation", f"{name} is the same as in '{original.language}'")
        elif long and not 1 / _ODD_LENGTH <= ratio <= _ODD_LENGTH and not item.writing:
            yield Finding(item, "length", f"{name} is {ratio:.1f} times the length expected from '{original.language}'")


def _texts(item: Item) -> dict[str, str]:
    named = {"question": item.question, "variant": item.variant, "reference": item.reference, "foil": item.foil}
    options = {f"option {letter}": option for letter, option in zip(LETTERS, item.options, strict=False)}
    return {name: prose(item, text) for name, text in (named | options).items() if text}


def _numbers(text: str) -> set[str]:
    """1,000 and 1 000 are one number, and so are 1.8 and 1,8."""
    numbers = _NUMBER.findall(plain(text).replace("٬", ","))
    return {re.sub(r"[,٫]", ".", re.sub(r"(?<!^0)[,. ](?=\d{3}(?!\d))", "", number)) for number in numbers}
