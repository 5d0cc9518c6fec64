"""A loopback stand-in for the OpenAI and Anthropic APIs, for faults and known answers."""

import asyncio
import inspect
import threading
from dataclasses import dataclass
from typing import Any

from aiohttp import web


@dataclass
class Call:
    method: str
    path: str
    headers: dict
    body: Any
    raw: web.Request

    @property
    def prompt(self):
        return self.body["messages"][-1]["content"]

    @property
    def system(self):
        first = self.body["messages"][0]
        return self.body.get("system") or (first["content"] if first["role"] == "system" else "")


def completion(content, finish="stop", model="m", **message):
    choice = {"finish_reason": finish, "message": {"role": "assistant", "content": content, **message}}
    return {"model": model, "choices": [choice], "usage": {"prompt_tokens": 10, "completion_tokens": 5}}


def message(text, stop="end_turn", model="m"):
    return {
        "model": model,
        "content": [{"type": "text", "text": text}],
        "stop_reason": stop,
        "usage": {"input_tokens": 10, "output_tokens": 5},
    }


def error(status, text="no", headers=None, **fields):
    return web.json_response({"error": {"message": text, **fields}}, status=status, headers=headers)


class Service:
    """`answer` takes a Call, and gives a reply's text, a JSON body or a response."""

    def __init__(self, tls=None):
        self._tls = tls
        self.calls = []
        self.answer = lambda call: "B"
        self.under_way = self.most_at_once = 0
        self._loop = asyncio.new_event_loop()

    def __enter__(self):
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()
        asyncio.run_coroutine_threadsafe(self._start(), self._loop).result()
        return self

    def __exit__(self, *_):
        asyncio.run_coroutine_threadsafe(self._runner.cleanup(), self._loop).result()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    async def _start(self):
        app = web.Application(client_max_size=1 << 28)
        app.router.add_route("*", "/{path:.*}", self._handle)
        self._runner = web.AppRunner(app, shutdown_timeout=0.01, handler_cancellation=True)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0, ssl_context=self._tls).start()
        self.origin = f"{'https' if self._tls else 'http'}://127.0.0.1:{self._runner.addresses[0][1]}"
        self.url = f"{self.origin}/v1"

    async def _handle(self, request):
        is_json = request.can_read_body and request.content_type == "application/json"
        headers = {name.lower(): value for name, value in request.headers.items()}
        call = Call(
            request.method, request.path, headers, await (request.json() if is_json else request.read()), request
        )
        self.calls.append(call)
        self.under_way += 1
        self.most_at_once = max(self.most_at_once, self.under_way)
        try:
            given = self.answer(call)
            given = await given if inspect.isawaitable(given) else given
        finally:
            self.under_way -= 1
        if isinstance(given, str):
            given = (message if call.path.endswith("/messages") else completion)(given, model=call.body["model"])
        return web.json_response(given) if isinstance(given, dict) else given
