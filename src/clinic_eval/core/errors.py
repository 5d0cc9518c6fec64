"""Errors that the user can put right."""

import difflib
import importlib.util
from collections.abc import Iterable


class ClinicError(Exception):
    """Bad usage or input. The message names the cause and the remedy."""


class IncompleteError(ClinicError):
    """The work stopped part of the way. What was done is kept, and the same command resumes it."""


def unknown(what: str, given: str, known: Iterable[str]) -> ClinicError:
    choices = list(known)
    close = difflib.get_close_matches(given.lower(), choices, n=1)
    guess = f" Did you mean {close[0]!r}?" if close else ""
    return ClinicError(f"Unknown {what} {given!r}.{guess} Choose from: {', '.join(choices)}.")


def require_extra(extra: str, purpose: str, *modules: str) -> None:
    if any(importlib.util.find_spec(module) is None for module in modules):
        raise ClinicError(f"{purpose} needs the '{extra}' extra. In the project's folder run: pip install '.[{extra}]'")
