"""What the chat APIs share."""

import re
from abc import abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

from clinic_eval.core.replies import Reply
from clinic_eval.models.base import RejectedError, Request, TransientError
from clinic_eval.models.http_errors import BlockedError
from clinic_eval.models.service import Service
from clinic_eval.models.settings import Limits, Model

_QUOTED_PARAMETER = re.compile(r"""[`'"]temperature[`'"]""")


class Chat(Service):
    path: ClassVar[str]
    schema_words: ClassVar[tuple[str, ...]]
    """What an error says when the server cannot enforce a schema."""

    def __init__(self, model: Model, limits: Limits) -> None:
        super().__init__(model, limits)
        usual = 0.0 if self.provider.takes_temperature else None
        self.temperature = usual if model.temperature is None else model.temperature
        self.enforces_schemas = True
        self.facts["temperature"] = model.extra_body.get(
            "temperature", "not sent" if self.temperature is None else self.temperature
        )

    @abstractmethod
    def body(self, request: Request) -> dict[str, Any]: ...

    @abstractmethod
    def parse(self, payload: Mapping[str, Any]) -> Reply: ...

    async def complete(self, batch: Sequence[Request]) -> list[Reply]:
        (request,) = batch
        body = self.body(request)
        try:
            return [self.reply(await self.post(self.path, body))]
        except BlockedError as error:
            return [Reply("blocked", error=str(error))]
        except RejectedError as error:
            self.learn_from(str(error), request)
            if self.body(request) == body:
                raise
            return await self.complete(batch)

    def reply(self, payload: Mapping[str, Any]) -> Reply:
        try:
            return self.parse(payload)
        except (AttributeError, LookupError, TypeError):
            raise TransientError(f"The response holds no reply: {str(payload)[:2000]}") from None

    def learn_from(self, rejection: str, request: Request) -> None:
        """Leave out from now on what the model says that it does not take."""
        # Patients have temperatures too, and an error may quote the prompt.
        named = _QUOTED_PARAMETER.search(rejection) or (
            "temperature" in rejection.lower() and "temperature" not in request.prompt.lower()
        )
        if named and self.temperature is not None:
            self.notes.append(f"{self.model.label} rejects a temperature, so it decoded in its own way.")
            self.temperature = None
            self.facts["temperature"] = "rejected by the model, so not sent"
        if any(word in rejection for word in self.schema_words):
            self.enforces_schemas = False


def token_count(value: object) -> int | None:
    return value if isinstance(value, int) and value >= 0 else None
