"""What the back ends that load Hugging Face models share."""

import os
from abc import abstractmethod
from collections.abc import Sequence
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from clinic_eval.core.errors import ClinicError, require_extra
from clinic_eval.core.replies import Reply
from clinic_eval.core.threads import off_the_loop
from clinic_eval.models.base import Backend, FatalError, Request


class HubBackend(Backend):
    """Loads and computes off the event loop, and halves its batches when memory runs out."""

    has_deadline = False
    _most_at_once = 1 << 30

    @abstractmethod
    def load(self) -> None: ...

    @abstractmethod
    def compute(self, batch: Sequence[Request]) -> list[Reply]: ...

    @property
    def hosts(self) -> list[str]:
        if self.limits.local_only or Path(self.model.name).is_dir():
            return []
        return [f"{urlsplit(os.environ.get('HF_ENDPOINT', 'https://huggingface.co')).hostname} (download only)"]

    @property
    def source(self) -> dict[str, Any]:
        """The arguments of `from_pretrained` that say what may be fetched and run."""
        return {
            "revision": self.model.revision,
            "trust_remote_code": self.model.trust_remote_code,
            "local_files_only": self.limits.local_only,
        }

    @property
    def device(self) -> str:
        import torch

        found = "cuda" if torch.cuda.is_available() else "mps" if torch.backends.mps.is_available() else "cpu"
        return self.model.device or found

    def check(self) -> None:
        require_extra("local", self.model.label, "torch", "transformers")

    async def start(self) -> None:
        os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
        if self.limits.local_only:
            os.environ["HF_HUB_OFFLINE"] = "1"
        import transformers

        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        try:
            await off_the_loop(self.load)
        except (OSError, ValueError, RuntimeError, ImportError, AssertionError) as error:
            said = " ".join(str(error).split())[:300]
            remedy = "Check its name, --revision and --device; a gated model needs HF_TOKEN."
            if "trust_remote_code" in str(error):
                said, remedy = "it brings its own code", "If you trust that code, give --trust-remote-code."
            elif self.limits.local_only:
                remedy = "With --local-only it must be a folder, or already downloaded."
            raise ClinicError(f"Cannot load {self.model.label} ({said}). {remedy}") from None

    async def complete(self, batch: Sequence[Request]) -> list[Reply]:
        return await off_the_loop(lambda: self.compute_within_memory(batch))

    def compute_within_memory(self, batch: Sequence[Request]) -> list[Reply]:
        replies: list[Reply] = []
        while len(replies) < len(batch):
            part = batch[len(replies) :][: self._most_at_once]
            try:
                replies += self.compute(part)
            except (MemoryError, RuntimeError) as error:
                if not isinstance(error, MemoryError) and "memory" not in str(error).lower():
                    raise FatalError(f"{self.model.label} failed: {error}. Try another --dtype or --device.") from None
                if len(part) == 1:
                    replies.append(
                        Reply.failure("Out of memory on one prompt. Lower --max-tokens or use --load-in-4bit.")
                    )
                else:
                    self._most_at_once = self.facts["batch size after running out of memory"] = len(part) // 2
        return replies
