"""The interface. A back end makes one attempt; retries, pacing and money are the caller's business."""

from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

from clinic_eval.core.replies import Reply
from clinic_eval.models.settings import Limits, Model


@dataclass(frozen=True, slots=True)
class Request:
    prompt: str
    max_tokens: int = 0
    system: str = ""
    schema: Mapping[str, Any] | None = None
    """A JSON schema for the reply, where the back end can enforce one."""
    key: Hashable = None
    """The caller's name for the request."""

    @property
    def messages(self) -> list[dict[str, str]]:
        system = [{"role": "system", "content": self.system}] if self.system else []
        return [*system, {"role": "user", "content": self.prompt}]


Ask = Callable[[Sequence[Request]], Awaitable[list[Reply]]]
"""A model as a grader sees it, with storage, retries and the budget already taken care of."""


class TransientError(Exception):
    """The same request may work later."""


class ThrottledError(TransientError):
    """The service wants fewer requests from all of us."""

    def __init__(self, message: str, wait: float | None) -> None:
        super().__init__(message)
        self.wait = wait


class UnreachableError(TransientError):
    """No connection could be made."""


class RejectedError(Exception):
    """This request will never work, though others may."""


class FatalError(Exception):
    """No request will work until the user does something. The message says what."""


class Backend(ABC):
    parallel = 1
    """How many batches may be under way at once."""
    batch_size = 1
    has_deadline = True
    """Whether an attempt can be given up on when it takes too long."""

    def __init__(self, model: Model, limits: Limits) -> None:
        self.model = model
        self.limits = limits
        self.addresses: list[str] = []
        self.facts: dict[str, Any] = {}
        """What was learnt of the model and how it decodes, for the run's record."""
        self.pinned: dict[str, str] = {}
        """Facts that change the replies, and so must hold when a run resumes."""
        self.notes: list[str] = []
        """What the user should be told, now and in the report."""

    @property
    def hosts(self) -> list[str]:
        """Every host that would be contacted."""
        return []

    def check(self) -> None:  # noqa: B027
        """Fail now for what would fail later, such as a missing key. A dry run skips this."""

    async def start(self) -> None:  # noqa: B027
        """Load or connect."""

    async def close(self) -> None:  # noqa: B027
        pass

    def batches(self, requests: Iterable[Request]) -> Iterator[list[Request]]:
        remaining = iter(requests)
        while batch := list(islice(remaining, self.batch_size)):
            yield batch

    @abstractmethod
    async def complete(self, batch: Sequence[Request]) -> list[Reply]:
        """A reply for each request, in order."""
