"""What a built-in grader makes of a reply."""

from dataclasses import dataclass

# Below this confidence the rules have not settled a reply, and a judge, if there is one, is asked.
SETTLED = 0.8


@dataclass(frozen=True, slots=True)
class Reading:
    label: str
    confidence: float
    """From 0 to 1: roughly how often a reading of this sort is right."""
    why: str
    """A few words for the report, quoting the cue that decided."""
