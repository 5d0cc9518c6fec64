"""Tables in Markdown and LaTeX, in which any text stays text."""

import re
from collections.abc import Sequence

from clinic_eval.core.text import printable

Rows = Sequence[Sequence[str]]
_LATEX = {
    **{sign: f"\\{sign}" for sign in "&%$#_{}"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "|": r"\textbar{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "[": "{[}",
    "]": "{]}",
    "*": "{*}",
    "–": "--",
    "↑": r"$\uparrow$",
    "↓": r"$\downarrow$",
}


def _one_line(text: str) -> str:
    return " ".join(printable(text).split())


def markdown_text(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>|&~#$]", r"\\\g<0>", _one_line(text))


def markdown_table(headers: Sequence[str], rows: Rows) -> str:
    lines = [[markdown_text(cell) for cell in row] for row in (headers, *rows)]
    lines.insert(1, ["---"] * len(headers))
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def latex_text(text: str) -> str:
    return _one_line(text).translate(str.maketrans(_LATEX))


def latex_table(caption: str, headers: Sequence[str], rows: Rows) -> str:
    head, *body = (" & ".join(map(latex_text, row)) + r" \\" for row in (headers, *rows))
    return "\n".join(
        [
            r"\begin{table}[ht]\centering\footnotesize\setlength{\tabcolsep}{2.5pt}",
            rf"\caption{{{latex_text(caption)}}}",
            rf"\begin{{tabular}}{{l{'c' * (len(headers) - 1)}}}",
            *(r"\hline", head, r"\hline", *body, r"\hline"),
            r"\end{tabular}",
            r"\end{table}",
        ]
    )
