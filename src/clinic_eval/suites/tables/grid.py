"""From rows of cells to records: finding the header, and naming the columns."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain, islice
from typing import Any

from clinic_eval.core.errors import ClinicError
from clinic_eval.core.text import plain

Record = tuple[str, dict[str, Any]]
Line = tuple[int, Sequence[Any]]
HEADER_WITHIN = 30


@dataclass(frozen=True)
class Layout:
    knows: Callable[[str], bool]
    """Whether a column of this key is one that the caller reads. The header is the row with most of them."""
    expected: str
    """Those columns, in words."""
    header: bool = True
    """Without one, the columns are named 1, 2, 3."""
    encoding: str = ""
    sheet: str = ""


@lru_cache(maxsize=4096)
def column_key(name: str) -> str:
    """The same for "Option A", "option_a" and " OPTION-A "."""
    return re.sub(r"[\s_\-.:()\[\]]+", "_", plain(name).casefold()).strip("_")


def is_blank(cell: object) -> bool:
    return cell is None or (isinstance(cell, str) and not cell.strip())


def known_columns(cells: Sequence[Any], layout: Layout) -> int:
    return sum(layout.knows(key) for key in {column_key(str(cell)) for cell in cells if len(str(cell)) < 200})


def records(lines: Iterable[Line], where: str, layout: Layout, faults: list[str]) -> Iterator[Record]:
    filled = (line for line in lines if not all(map(is_blank, line[1])))
    if not layout.header:
        for number, cells in filled:
            yield f"{where}, row {number}", {str(place): cell for place, cell in enumerate(cells, 1)}
        return
    if not (top := list(islice(filled, HEADER_WITHIN))):
        return
    place = max(range(len(top)), key=lambda place: known_columns(top[place][1], layout))
    header = top[place][1]
    if not known_columns(header, layout):
        raise ClinicError(f"{where} has no header row that names {layout.expected}.")
    keys = [column_key(str(cell)) for cell in header]
    if twice := [key for key, count in Counter(keys).items() if count > 1 and layout.knows(key)]:
        raise ClinicError(f"{where}, row {top[place][0]}: there are two columns named {twice[0]!r}. Rename one.")
    for number, cells in chain(top[place + 1 :], filled):
        if not all(map(is_blank, cells[len(keys) :])):
            faults.append(f"{where}, row {number}: there are more cells than columns. Quote any text with a separator.")
        elif cells != header:
            yield f"{where}, row {number}", dict(zip(keys, cells, strict=False))
