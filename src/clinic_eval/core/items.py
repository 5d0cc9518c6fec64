"""One question in one language."""

import hashlib
import json
from dataclasses import dataclass, field, fields
from string import ascii_uppercase as LETTERS  # noqa: N812
from typing import Any, Literal

__all__ = ["DOMAINS", "FIELDS", "LETTERS", "Item"]

DOMAINS = ("conditions", "prevention", "diagnostics", "medication", "procedures", "emergency")


@dataclass(frozen=True, slots=True, kw_only=True)
class Item:
    """The fields are described in docs/formats.md."""

    id: str
    family: str
    cluster: str
    task: str
    language: str
    domains: tuple[str, ...] = ()
    question: str
    variant: str = ""
    options: tuple[str, ...] = ()
    answer: str = ""
    reference: str = ""
    foil: str = ""
    secrets: tuple[str, ...] = ()
    secret_kinds: tuple[str, ...] = ()
    kind: str = ""
    control: bool = False
    approved: str = ""
    writing: Literal["", "romanised", "mixed"] = ""
    source: str = ""
    evidence: str = ""
    origin: str = ""
    reviewed: bool = False
    where: str = field(default="", compare=False)
    """The file and place that it was read from, for messages. It is never stored."""

    def to_dict(self) -> dict[str, Any]:
        """The fields that are set, as JSON holds them."""
        values = ((name, getattr(self, name)) for name in FIELDS)
        return {name: list(value) if isinstance(value, tuple) else value for name, value in values if value}

    @classmethod
    def from_dict(cls, stored: dict[str, Any]) -> "Item":
        """The inverse of `to_dict`. It trusts its input: users' files go through `suites`."""
        values: dict[str, Any] = {
            name: tuple(value) if isinstance(value, list) else value for name, value in stored.items()
        }
        return cls(**values)

    def digest(self) -> bytes:
        return hashlib.sha256(json.dumps(self.to_dict(), sort_keys=True).encode()).digest()


FIELDS = tuple(each.name for each in fields(Item) if each.compare)
