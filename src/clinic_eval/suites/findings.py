"""What the suite checks share."""

from dataclasses import dataclass

from clinic_eval.core.items import Item
from clinic_eval.tasks import all_tasks


@dataclass(frozen=True)
class Finding:
    item: Item
    kind: str
    message: str

    def __str__(self) -> str:
        return f"{self.item.where}: {self.item.id}: {self.kind}: {self.message}"


def prose(item: Item, text: str) -> str:
    """One of an item's texts without its masks and identifiers, which are not translated."""
    for piece in sorted(all_tasks()[item.task].verbatim(item), key=len, reverse=True):
        text = text.replace(piece, " ")
    return text
