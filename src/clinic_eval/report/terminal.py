"""Tables and messages that need no colour, fit 80 columns, and show any text as text."""

import sys
import textwrap
from collections.abc import Iterable

from rich import box
from rich.console import Console, RenderableType
from rich.table import Table
from rich.text import Text

from clinic_eval.core.text import printable


class _PlainTable(Table):
    def add_row(self, *cells: RenderableType | None, **style: object) -> None:
        super().add_row(*(Text(printable(cell)) if isinstance(cell, str) else cell for cell in cells), **style)  # type: ignore[arg-type]


def plain_table(*headers: str, left: int = 1) -> Table:
    """The first `left` columns hold words, and the rest figures."""
    table = _PlainTable(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for place, header in enumerate(headers):
        table.add_column(Text(printable(header)), justify="left" if place < left else "right", overflow="fold")
    return table


def show(*parts: Table | str, bold: bool = False) -> None:
    console = Console(highlight=False)
    for part in parts:
        if isinstance(part, Table):
            console.print(part)
            continue
        # Wrapped here, since Rich would break a long path in two.
        lines = (
            textwrap.fill(line, console.width, break_long_words=False, break_on_hyphens=False)
            for line in printable(part).split("\n")
        )
        console.print(Text("\n".join(lines), style="bold" if bold else ""), soft_wrap=True)


def warn(messages: Iterable[str]) -> None:
    for message in messages:
        print(f"Warning: {printable(message)}", file=sys.stderr)
