"""From reviewers' ratings to their agreement, and to the next version of the suite."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from statistics import fmean

from clinic_eval.analysis.kappa import cohen_kappa, krippendorff_alpha, weighted_kappa
from clinic_eval.analysis.scores import ALL
from clinic_eval.core.items import LETTERS, Item
from clinic_eval.core.languages import PIVOT, Languages
from clinic_eval.review.forms import FORMAT, SCALES, editable_texts
from clinic_eval.review.ratings import Rating
from clinic_eval.suites.check import check_items
from clinic_eval.suites.suite import Suite

LEAST_MEAN = 3
Ratings = Mapping[Item, Sequence[Rating]]


@dataclass(frozen=True, kw_only=True)
class Rated:
    task: str
    language: str
    scale: str
    items: int
    mean: float
    kappa: float | None
    """With more than two raters, the mean over their pairs."""
    weighted_kappa: float | None
    alpha: float | None


@dataclass(frozen=True, kw_only=True)
class Merged:
    format: int = FORMAT
    version: str
    ratings: list[Rated]
    reviewed: list[str]
    corrected: list[str]
    dropped: dict[str, str]
    unsettled: dict[str, str]
    """What a person must still decide, by item."""
    notes: dict[str, list[str]]
    model_ratings: int
    """They are counted here and change nothing."""


def merge(suite: Suite, ratings: Ratings, languages: Languages) -> tuple[Suite, Merged]:
    by_people = {item: own for item, every in ratings.items() if (own := [each for each in every if not each.by_model])}
    # Validity belongs to the question, which the English original stands for.
    unsound = {
        (item.task, item.family) for item, own in by_people.items() if item.language == PIVOT and _low(own, "validity")
    }
    originals = {(item.task, item.family): item for item in suite.items if item.language == PIVOT}
    kept: list[Item] = []
    merged = Merged(
        version=_next_version(suite.version),
        ratings=list(_rated(by_people)),
        reviewed=[],
        corrected=[],
        dropped={},
        unsettled={},
        notes={item.id: notes for item, own in ratings.items() if (notes := [each.note for each in own if each.note])},
        model_ratings=sum(each.by_model for own in ratings.values() for each in own),
    )
    for item in suite.items:
        own = by_people.get(item, [])
        corrected, doubt = _corrected(item, own, originals.get((item.task, item.family), item), languages)
        if (item.task, item.family) in unsound or _low(own, "validity"):
            merged.dropped[item.id] = (
                "rated invalid" if _low(own, "validity") else "its English original was rated invalid"
            )
            continue
        if _low(own, "language") and corrected == item:
            merged.dropped[item.id] = " ".join(filter(None, ("its wording was rated poor.", doubt))).rstrip(".")
            continue
        if corrected != item:
            merged.corrected.append(item.id)
        if doubt:
            merged.unsettled[item.id] = doubt
        elif raters := sum(each.validity is not None and each.language is not None for each in own):
            merged.reviewed.append(item.id)
            done = f"reviewed by {raters} {'person' if raters == 1 else 'people'}"
            done = done if corrected == item else f"corrected and {done}"
            corrected = replace(corrected, reviewed=True, origin="; ".join(filter(None, (item.origin, done))))
        kept.append(corrected)
    for original in (each for each in originals.values() if each.id in merged.corrected):
        stale = [
            each.language
            for each in kept
            if (each.task, each.family) == (original.task, original.family) and each.id not in merged.corrected
        ]
        if stale:
            merged.unsettled[original.id] = f"It is corrected, and its translations are not: {', '.join(stale)}."
    thinned = (
        item.language for item in suite.items if item.id in merged.dropped and (item.task, item.family) not in unsound
    )
    partial = tuple(dict.fromkeys([*suite.partial, *thinned]))
    return replace(suite, items=kept, partial=partial, version=merged.version, notice=_notice(kept)), merged


def _low(ratings: Sequence[Rating], scale: str) -> bool:
    marks = [mark for each in ratings if (mark := getattr(each, scale)) is not None]
    return bool(marks) and fmean(marks) < LEAST_MEAN


def _corrected(item: Item, ratings: Sequence[Rating], original: Item, languages: Languages) -> tuple[Item, str]:
    """The item with its corrections, or else as it was, with the reason."""
    if not ratings:
        return item, ""
    texts = editable_texts(item)
    for name, text in texts.items():
        offered = {each.corrections.get(name, text).strip() for each in ratings}
        offered = {each for each in offered if each.split() != text.split()}
        if len(offered) > 1:
            return item, f"The reviewers correct {name} differently: {' / '.join(sorted(offered))}"
        texts[name] = next(iter(offered), text)
    if not all(texts.values()):
        return item, "A correction leaves a text blank."
    options = tuple(texts.pop(f"option {letter}") for letter in LETTERS[: len(item.options)])
    corrected = Item.from_dict(item.to_dict() | texts | {"options": options})

    def faults(version: Item) -> set[str]:
        return {each.message for each in check_items([version] if original == item else [original, version], languages)}

    if corrected != item and (broken := sorted(faults(corrected) - faults(item))):
        return item, f"With the correction, {broken[0]}."
    return corrected, ""


def _rated(ratings: Ratings) -> Iterator[Rated]:
    groups: dict[tuple[str, str], list[Sequence[Rating]]] = defaultdict(list)
    for item, own in ratings.items():
        for task in (ALL, item.task):
            for code in (ALL, item.language):
                groups[task, code].append(own)
    for (task, code), rated in sorted(
        groups.items(), key=lambda group: (group[0][0] != ALL, group[0][0], group[0][1] != ALL)
    ):
        for scale in SCALES:
            units = [{each.rater: mark for each in own if (mark := getattr(each, scale))} for own in rated]
            if not (units := [unit for unit in units if unit]):
                continue
            raters = combinations(sorted({rater for unit in units for rater in unit}), 2)
            pairs = [[(unit[a], unit[b]) for unit in units if a in unit and b in unit] for a, b in raters]
            yield Rated(
                task=task,
                language=code,
                scale=scale,
                items=len(units),
                mean=fmean(fmean(unit.values()) for unit in units),
                kappa=_mean([kappa.value for own in pairs if (kappa := cohen_kappa(own))]),
                weighted_kappa=_mean([weighted for own in pairs if (weighted := weighted_kappa(own)) is not None]),
                alpha=krippendorff_alpha([list(unit.values()) for unit in units]),
            )


def _mean(values: Sequence[float]) -> float | None:
    return fmean(values) if values else None


def _next_version(version: str) -> str:
    base, _, rounds = version.partition("+review")
    return f"{base or '1'}+review{int(rounds) + 1 if rounds.isdecimal() else 1}"


def _notice(items: Sequence[Item]) -> str:
    written = sum("model-" in item.origin for item in items)
    return " ".join(
        [
            *([f"{written:,} of the suite's items are model-written or model-translated."] if written else []),
            f"People have reviewed {sum(item.reviewed for item in items):,} of its {len(items):,} items.",
            "Its scores are not comparable with the tables of the CLINIC paper.",
        ]
    )
