"""Anthropic's own API. Its OpenAI-compatible layer ignores schemas, which the judge needs."""

from collections.abc import Mapping
from typing import Any

from clinic_eval.core.replies import Reply, Usage
from clinic_eval.models.base import Request
from clinic_eval.models.chat import Chat, token_count


class AnthropicChat(Chat):
    path = "/v1/messages"
    schema_words = ("output_config.format", "output format", "json_schema", "structured output")

    def body(self, request: Request) -> dict[str, Any]:
        body: dict[str, Any] = {
            "model": self.model.name,
            "max_tokens": request.max_tokens,
            "messages": [{"role": "user", "content": request.prompt}],
        }
        if request.system:
            body["system"] = request.system
        if self.temperature is not None:
            body["temperature"] = self.temperature
        if self.model.reasoning_effort:
            body["output_config"] = {"effort": self.model.reasoning_effort}
        if request.schema and self.enforces_schemas:
            body.setdefault("output_config", {})["format"] = {"type": "json_schema", "schema": request.schema}
        return body | dict(self.model.extra_body)

    def parse(self, payload: Mapping[str, Any]) -> Reply:
        def joined(kind: str) -> str:
            return "".join(block[kind] for block in payload["content"] if block["type"] == kind)

        usage, stop = payload.get("usage") or {}, payload.get("stop_reason")
        sent = token_count(usage.get("input_tokens"))
        if sent is not None:
            sent += sum(token_count(usage.get(f"cache_{use}_input_tokens")) or 0 for use in ("creation", "read"))
        return Reply.received(
            joined("text"),
            trace=joined("thinking"),
            hit_limit=stop in ("max_tokens", "model_context_window_exceeded"),
            blocked=stop == "refusal",
            served_by=str(payload.get("model") or ""),
            usage=Usage(sent, token_count(usage.get("output_tokens"))),
        )
