"""Numbers as they are written everywhere."""

NOTHING = "–"


def figure(value: float | None, *, signed: bool = False) -> str:
    if value is None:
        return NOTHING
    # Adding zero turns -0.00 into 0.00.
    return f"{round(value, 2) + 0:{'+' if signed else ''}.2f}"


def span(low: float | None, high: float | None, *, signed: bool = False) -> str:
    if low is None or high is None:
        return ""
    return f"{figure(low, signed=signed)}{' to ' if signed or low < 0 else '–'}{figure(high, signed=signed)}"


def with_interval(value: float | None, low: float | None, high: float | None, *, signed: bool = False) -> str:
    between = span(low, high, signed=signed)
    return f"{figure(value, signed=signed)} ({between})" if between else figure(value, signed=signed)


def dollars(cost: float | None) -> str:
    return "unknown" if cost is None else f"${cost:,.{4 if 0 < cost < 0.1 else 2}f}"
