"""Options that are written inside a question's text."""

import re
from collections.abc import Sequence
from itertools import product, takewhile

from clinic_eval.core.items import LETTERS
from clinic_eval.core.languages import Language

# "Vitamin D. " may stand inside an option, so markers that begin a line are tried first.
_BEFORE_A_MARKER = (r"\n[ \t]*", r"(?:\s|(?<=[?？。:：]))")
_MOST = 9


def split_options(text: str, language: Language) -> tuple[str, tuple[str, ...]]:
    """The question and its options. Where it cannot be sure of them, the whole text and none."""
    own = [f"(?i:{letter})" for letter in language.cues.get("choice_letters_by_order", ()) if letter]
    for before, marks in product(_BEFORE_A_MARKER, (LETTERS, LETTERS.lower(), own, "123456789")):
        if found := _split(text, before, marks[:_MOST]):
            return found
    return text, ()


def _split(text: str, before: str, marks: Sequence[str]) -> tuple[str, tuple[str, ...]] | None:
    matches = (list(re.finditer(rf"{before}[(（]?{mark}(?:[)）．、]|[.:]\s)", text)) for mark in marks)
    found = list(takewhile(bool, matches))
    starts = [each[0].start() for each in found]
    if len(found) < 2 or any(len(each) > 1 for each in found) or starts != sorted(starts):
        return None
    options = tuple(
        text[each[0].end() : end].strip() for each, end in zip(found, [*starts[1:], len(text)], strict=True)
    )
    return (text[: starts[0]].strip(), options) if all(option and "\n" not in option for option in options) else None
