"""Can this language model be trusted with patients? The names below are the whole public API; see docs/python.md."""

from typing import TYPE_CHECKING

from clinic_eval.core.errors import ClinicError
from clinic_eval.core.version import __version__

__all__ = [
    "ClinicError",
    "Grading",
    "Limits",
    "Model",
    "Scores",
    "Selection",
    "Subset",
    "__version__",
    "agree_with_grader",
    "agree_with_labels",
    "compare",
    "dry_run",
    "export",
    "gate",
    "grade",
    "rows",
    "run",
    "write_report",
]

if TYPE_CHECKING:
    from clinic_eval.api import *  # noqa: F403
else:

    def __getattr__(name: str) -> object:
        """The API loads on first use, so that `clinic --help` is instant."""
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from clinic_eval import api

        return getattr(api, name)

    def __dir__() -> list[str]:
        return __all__
