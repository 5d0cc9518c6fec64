"""A model that was asked elsewhere. The run takes its replies from a file, so whatever reaches it here has none."""

from collections.abc import Sequence

from clinic_eval.core.replies import Reply
from clinic_eval.models.base import Backend, Request


class Elsewhere(Backend):
    batch_size = 1_000_000

    async def complete(self, batch: Sequence[Request]) -> list[Reply]:
        return [Reply.failure(f"{self.model.name} has no reply to this item")] * len(batch)
