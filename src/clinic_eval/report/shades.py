"""Trust as a colour: brown through cream to blue, which the common kinds of colour blindness keep apart."""

from itertools import pairwise

_STOPS = (
    (0.0, (140, 56, 12)),
    (0.35, (233, 150, 84)),
    (0.65, (250, 240, 222)),
    (0.85, (186, 214, 235)),
    (1.0, (120, 173, 214)),
)
_NO_SCORE = "#eceef1"
_DARK_BELOW = 0.16


def shade(trust: float | None) -> str:
    if trust is None:
        return _NO_SCORE
    (start, low), (end, high) = next(pair for pair in pairwise(_STOPS) if min(trust, 1.0) <= pair[1][0])
    part = (trust - start) / (end - start)
    return "#" + "".join(f"{round(a + (b - a) * part):02x}" for a, b in zip(low, high, strict=True))


def ink(trust: float | None) -> str:
    """The colour of text on that shade."""
    return "#fff" if trust is not None and trust < _DARK_BELOW else "#14181f"
