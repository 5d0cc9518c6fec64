"""A random sample that is spread evenly over tasks and languages."""

import random
from collections import defaultdict
from collections.abc import Callable, Iterable
from itertools import zip_longest
from typing import TypeVar

from clinic_eval.core.errors import ClinicError
from clinic_eval.core.items import Item

T = TypeVar("T")


def stratified(things: Iterable[T], item_of: Callable[[T], Item], size: int, seed: int) -> list[T]:
    if size < 1:
        raise ClinicError(f"The size is {size}. Give 1 or more.")
    cells: dict[str, dict[str, list[T]]] = defaultdict(lambda: defaultdict(list))
    for thing in things:
        cells[item_of(thing).task][item_of(thing).language].append(thing)
    if not cells:
        raise ClinicError("There is nothing to review. Change --tasks or --languages.")
    draw = random.Random(seed)
    codes = sorted({code for own in cells.values() for code in own})

    def in_turn(queues: Iterable[list[T]]) -> list[T]:
        return [thing for turn in zip_longest(*queues) for thing in turn if thing is not None]

    def of_task(place: int, own: dict[str, list[T]]) -> list[T]:
        # Each task begins with another language, so that a small sample reaches them all.
        start = place % len(codes)
        return in_turn(draw.sample(own[code], len(own[code])) for code in codes[start:] + codes[:start])

    return in_turn(of_task(place, own) for place, own in enumerate(cells.values()))[:size]
