"""What kind of model a run tested, and how large it is."""

import re
from functools import cache
from typing import Any

from clinic_eval.core.files import read_toml
from clinic_eval.core.languages import DATA

UNKNOWN = "unclassed"
_SIZE = re.compile(r"(?<![\d.a-z])(\d+(?:\.\d+)?)([bm])(?![a-z\d])")
_BANDS = ((1, "under 1B"), (5, "1B to 5B"), (15, "5B to 15B"), (45, "15B to 45B"), (float("inf"), "45B and over"))


@cache
def _known() -> dict[str, dict[str, Any]]:
    listed = read_toml(DATA / "models.toml")
    return {name.casefold(): facts for name, facts in listed.items()}


def describe(model: str, stated: str = "", run: str = "") -> tuple[str, float | None]:
    """Its class, and its size in billions of parameters. `stated` is the user's word, such as "medical 8B"."""
    name = model.rpartition("/")[2].casefold()
    known = _known().get(re.sub(r"-\d{4}-\d\d-\d\d$", "", name), {})
    kind = _SIZE.sub("", stated.casefold()).strip(" ,") or known.get("class", UNKNOWN)
    return kind, _size(stated.casefold()) or known.get("size") or _size(name) or _size(run.casefold())


def size_band(size: float) -> str:
    return next(name for top, name in _BANDS if size < top)


def _size(text: str) -> float | None:
    match = _SIZE.search(text)
    return float(match[1]) / (1000 if match[2] == "m" else 1) if match else None
