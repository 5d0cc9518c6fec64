"""The batch APIs of OpenAI and Anthropic, behind one interface."""

import json
from abc import ABC, abstractmethod
from collections.abc import AsyncIterator, Mapping
from datetime import datetime
from typing import Any

from clinic_eval.core.replies import Reply
from clinic_eval.models.base import TransientError
from clinic_eval.models.chat import Chat
from clinic_eval.models.http_errors import BlockedError, classify

Bodies = Mapping[str, Mapping[str, Any]]
"""By custom id."""
_CLOCK_SKEW_SECONDS = 900


class BatchAPI(ABC):
    most_requests = 50_000
    most_bytes = 150_000_000
    path: str
    cursor: str

    def __init__(self, chat: Chat) -> None:
        self.chat = chat

    @abstractmethod
    async def submit(self, token: str, bodies: Bodies) -> str:
        """The new batch's id."""

    @abstractmethod
    def may_be(self, batch: Mapping[str, Any], token: str, size: int) -> bool: ...

    @abstractmethod
    def created(self, batch: Mapping[str, Any]) -> float: ...

    @abstractmethod
    async def results(self, batch_id: str) -> tuple[dict[str, Reply], str] | None:
        """The replies by custom id, and why any are missing. None until the batch has ended."""

    async def find(self, token: str, size: int, since: float) -> list[str]:
        """The batches that may be one whose id never reached us."""
        found = []
        async for batch in self._newest_first():
            if self.created(batch) < since - _CLOCK_SKEW_SECONDS:
                break
            if self.may_be(batch, token, size):
                found.append(batch["id"])
        return found

    async def _newest_first(self) -> AsyncIterator[Mapping[str, Any]]:
        cursor = ""
        while True:
            page = await self._json("get", f"{self.path}?limit=100{cursor}")
            for batch in page["data"]:
                yield batch
            if not page.get("has_more"):
                return
            cursor = f"&{self.cursor}={page['data'][-1]['id']}"

    async def _json(self, method: str, path: str, **options: Any) -> dict[str, Any]:
        (found,) = _objects([await self.chat.call(method, path, **options)])
        return found

    async def _lines(self, path: str) -> list[dict[str, Any]]:
        return _objects([line for line in (await self.chat.call("get", path)).split(b"\n") if line.strip()])

    def _reply(self, status: int, body: Mapping[str, Any]) -> Reply:
        error = classify(status, json.dumps(body), {}, "") if status != 200 else None
        if isinstance(error, BlockedError):
            return Reply("blocked", error=str(error))
        try:
            return Reply.failure(str(error)) if error else self.chat.reply(body)
        except TransientError as fault:
            return Reply.failure(str(fault))


class OpenAIBatches(BatchAPI):
    path = "/batches"
    cursor = "after"
    _URL = "/v1/chat/completions"

    async def submit(self, token: str, bodies: Bodies) -> str:
        lines = (
            json.dumps({"custom_id": name, "method": "POST", "url": self._URL, "body": body})
            for name, body in bodies.items()
        )
        with self.chat.translated_errors(self.chat.endpoints[0]):
            file = await self.chat.clients[0].files.create(
                file=(f"{token}.jsonl", "\n".join(lines).encode()), purpose="batch"
            )
        body = {"input_file_id": file.id, "endpoint": self._URL, "completion_window": "24h"}
        return str((await self._json("post", self.path, body=body | {"metadata": {"clinic": token}}))["id"])

    def may_be(self, batch: Mapping[str, Any], token: str, size: int) -> bool:
        return (batch.get("metadata") or {}).get("clinic") == token

    def created(self, batch: Mapping[str, Any]) -> float:
        return float(batch["created_at"])

    async def results(self, batch_id: str) -> tuple[dict[str, Reply], str] | None:
        batch = await self._json("get", f"{self.path}/{batch_id}")
        if batch["status"] not in ("completed", "failed", "expired", "cancelled"):
            return None
        replies = {}
        for file in filter(None, (batch.get("output_file_id"), batch.get("error_file_id"))):
            for line in await self._lines(f"/files/{file}/content"):
                response = line.get("response") or {"status_code": 500, "body": {"error": line.get("error")}}
                replies[line["custom_id"]] = self._reply(response["status_code"], response["body"])
        causes = [str(error.get("message")) for error in (batch.get("errors") or {}).get("data") or []]
        return replies, " ".join([f"The batch {batch_id} ended as {batch['status']}.", *causes[:1]])


class AnthropicBatches(BatchAPI):
    path = "/v1/messages/batches"
    cursor = "after_id"

    async def submit(self, token: str, bodies: Bodies) -> str:
        requests = [{"custom_id": name, "params": body} for name, body in bodies.items()]
        return str((await self._json("post", self.path, body={"requests": requests}))["id"])

    def may_be(self, batch: Mapping[str, Any], token: str, size: int) -> bool:
        """Its batches carry no label. The custom ids in the results tell whether one is ours."""
        return bool(sum(batch["request_counts"].values()) == size)

    def created(self, batch: Mapping[str, Any]) -> float:
        return datetime.fromisoformat(batch["created_at"]).timestamp()

    async def results(self, batch_id: str) -> tuple[dict[str, Reply], str] | None:
        if (await self._json("get", f"{self.path}/{batch_id}"))["processing_status"] != "ended":
            return None
        replies = {}
        for line in await self._lines(f"{self.path}/{batch_id}/results"):
            result = line["result"]
            if result["type"] == "succeeded":
                replies[line["custom_id"]] = self._reply(200, result["message"])
            else:
                replies[line["custom_id"]] = self._reply(400, result.get("error") or {"error": result["type"]})
        return replies, f"The batch {batch_id} ended without it."


def open_batch_api(chat: Chat) -> BatchAPI:
    return AnthropicBatches(chat) if chat.provider.sdk == "anthropic" else OpenAIBatches(chat)


def _objects(texts: list[bytes]) -> list[dict[str, Any]]:
    try:
        return [dict(json.loads(text)) for text in texts]
    except (ValueError, TypeError):
        raise TransientError("The batch API did not reply in JSON") from None
