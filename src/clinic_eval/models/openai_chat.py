"""OpenAI's chat API, and the many that are compatible with it."""

import re
from collections.abc import Mapping
from typing import Any

from clinic_eval.core.replies import Reply, Usage
from clinic_eval.models.base import Request, TransientError
from clinic_eval.models.chat import Chat, token_count

# Finish reasons are an open set, and Gemini puts its own words in them.
_FILTERED = re.compile(r"content_filter|safety|prohibited|blocklist|recitation|spii|refusal")
_HIT_LIMIT = ("length", "max_tokens", "model_length")
_BROKEN = ("error", "abort", "insufficient_system_resource")


class OpenAIChat(Chat):
    path = "/chat/completions"
    schema_words = ("response_format", "json_schema")

    def body(self, request: Request) -> dict[str, Any]:
        body: dict[str, Any] = {
            "model": self.model.name,
            "messages": request.messages,
            self.provider.limit_field: request.max_tokens,
        }
        if self.temperature is not None:
            body["temperature"] = self.temperature
        if self.model.reasoning_effort:
            body["reasoning_effort"] = self.model.reasoning_effort
        if request.schema and self.enforces_schemas:
            schema = {"name": "reply", "strict": True, "schema": request.schema}
            body["response_format"] = {"type": "json_schema", "json_schema": schema}
        return body | dict(self.model.extra_body)

    def parse(self, payload: Mapping[str, Any]) -> Reply:
        choice = payload["choices"][0]
        finish = str(choice.get("finish_reason") or "").lower()
        if choice.get("error") or finish in _BROKEN:
            raise TransientError(f"The reply broke off: {choice.get('error') or finish}")
        blocked = bool(_FILTERED.search(finish))
        hit_limit = finish in _HIT_LIMIT
        message = (choice.get("message") or {}) if blocked or hit_limit else choice["message"]
        usage = payload.get("usage") or {}
        sent, received, total = (token_count(usage.get(f"{part}_tokens")) for part in ("prompt", "completion", "total"))
        if sent is not None and total is not None:
            # Gemini bills thinking, but counts it only in the total.
            received = max(received or 0, total - sent)
        return Reply.received(
            _text(message.get("content")) or _text(message.get("refusal")),
            trace=_text(message.get("reasoning") or message.get("reasoning_content")),
            hit_limit=hit_limit,
            blocked=blocked,
            served_by=str(payload.get("model") or ""),
            usage=Usage(sent, received),
        )


def _text(content: Any) -> str:
    if content is None or isinstance(content, str):
        return content or ""
    return "".join(part.get("text") or "" for part in content if part.get("type") in ("text", "output_text"))
