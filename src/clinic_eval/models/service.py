"""A model behind an HTTP API, reached through its maker's SDK."""

import asyncio
import importlib
import json
import os
import ssl
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from itertools import cycle
from typing import Any

from clinic_eval.core.errors import ClinicError
from clinic_eval.models.base import Backend, FatalError, TransientError, UnreachableError
from clinic_eval.models.endpoints import Endpoint, endpoints
from clinic_eval.models.http_errors import classify, classify_payload
from clinic_eval.models.providers import PROVIDERS
from clinic_eval.models.settings import Limits, Model

_CONNECT_SECONDS = 5.0
_REST_SECONDS = 15.0
# As the SDK's own methods pass them. Left out, they are deep-copied from defaults for every request.
_OPTIONS = {"openai": {"security": {"bearer_auth": True}, "params": {}}, "anthropic": {}}
_CA_FILE_VARIABLES = ("SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE")


class Service(Backend):
    """Requests take turns over the model's addresses."""

    def __init__(self, model: Model, limits: Limits) -> None:
        super().__init__(model, limits)
        self.parallel = limits.concurrency
        self.provider = PROVIDERS[model.provider]
        self.endpoints = endpoints(model, limits)
        self.addresses = [endpoint.url for endpoint in self.endpoints]
        self.clients: list[Any] = []
        self._turns = cycle(range(len(self.endpoints)))
        self._resting_until: dict[int, float] = {}

    @property
    def hosts(self) -> list[str]:
        return [host for endpoint in self.endpoints for host in endpoint.hosts]

    def check(self) -> None:
        for endpoint in self.endpoints:
            endpoint.require_key(self.model)
        for name, value in self.model.headers.items():
            if not (name + value).isascii() or not (name + value).isprintable():
                raise ClinicError(f"The header {name!r} holds characters that HTTP does not allow. Use plain ASCII.")

    async def start(self) -> None:
        self.sdk = importlib.import_module(self.provider.sdk)
        self._http = importlib.import_module("httpx2")
        self.clients = [self._client(endpoint) for endpoint in self.endpoints]
        # Joined here once, since the SDK would parse both parts again for every request.
        self._bases = [str(client.base_url).rstrip("/") for client in self.clients]

    async def close(self) -> None:
        for client in self.clients:
            await client.close()

    async def post(self, path: str, body: Mapping[str, Any]) -> dict[str, Any]:
        turn = self._next_turn()
        endpoint = self.endpoints[turn]
        try:
            with self.translated_errors(endpoint):
                # The SDK's typed responses cost CPU, and reject what many compatible servers send.
                response = await self.clients[turn].post(
                    self._bases[turn] + path,
                    content=json.dumps(body).encode(),
                    options=_OPTIONS[self.provider.sdk],
                    cast_to=self._http.Response,
                )
        except (TransientError, asyncio.CancelledError):
            self._resting_until[turn] = time.monotonic() + _REST_SECONDS
            raise
        self._resting_until.pop(turn, None)
        try:
            payload = json.loads(response.content)
        except (ValueError, RecursionError):
            payload = None
        if not isinstance(payload, dict):
            raise TransientError(f"{endpoint.url} did not reply in JSON: {response.text[:2000]!r}")
        if payload.get("error"):
            raise classify_payload(payload, self._key_advice(endpoint))
        return payload

    async def call(self, method: str, path: str, **options: Any) -> bytes:
        """At the first address, for what must always go to the same one."""
        with self.translated_errors(self.endpoints[0]):
            return bytes((await getattr(self.clients[0], method)(path, cast_to=self._http.Response, **options)).content)

    @contextmanager
    def translated_errors(self, endpoint: Endpoint) -> Iterator[None]:
        try:
            yield
        except self.sdk.APIStatusError as error:
            response = error.response
            raise classify(response.status_code, response.text, response.headers, self._key_advice(endpoint)) from None
        except self.sdk.APIConnectionError as error:
            cause = error.__cause__
            if "CERTIFICATE_VERIFY_FAILED" in str(cause):
                raise FatalError(
                    f"{endpoint.url} has an untrusted certificate. Name its CA in SSL_CERT_FILE."
                ) from None
            # The aiohttp transport reports a refused connection as a timeout.
            if isinstance(cause, (self._http.ConnectError, self._http.ConnectTimeout, self._http.ProxyError)):
                raise UnreachableError(f"Cannot connect to {endpoint.url} ({cause})") from None
            raise TransientError(f"The connection to {endpoint.url} broke ({cause})") from None

    def _next_turn(self) -> int:
        """An address that has just failed rests while there is another, so that a retry goes elsewhere."""
        now = time.monotonic()
        for _ in self.endpoints:
            turn = next(self._turns)
            if self._resting_until.get(turn, 0) <= now:
                return turn
        return next(self._turns)

    def _client(self, endpoint: Endpoint) -> Any:
        http_client = self.sdk.DefaultAioHttpClient(
            verify=trusted_authorities() if endpoint.url.startswith("https") else False,
            proxy=endpoint.proxy or None,
            trust_env=False,
            follow_redirects=False,
            limits=self._http.Limits(max_connections=self.parallel + 2, keepalive_expiry=4),
        )
        key = endpoint.key
        kind = self.sdk.AsyncAnthropic if self.provider.sdk == "anthropic" else self.sdk.AsyncOpenAI
        # An SDK adds its own variables, such as the organisation and extra headers, wherever it is pointed.
        its_own = endpoint.own and self.model.provider == self.provider.sdk
        with _without_variables("" if its_own else f"{self.provider.sdk.upper()}_"):
            return kind(
                # The Anthropic SDK adds /v1 to its paths, but people write it as they do for the others.
                base_url=endpoint.url.removesuffix("/v1") if self.provider.sdk == "anthropic" else endpoint.url,
                api_key=key or "none",
                default_headers=dict(self.model.headers),
                http_client=http_client,
                max_retries=0,
                timeout=self._http.Timeout(None, connect=_CONNECT_SECONDS),
            )

    def _key_advice(self, endpoint: Endpoint) -> str:
        if endpoint.key_env:
            return f"Check {endpoint.key_env} and what it may use."
        return f"No key was sent to {endpoint.hosts[0]}. To send one, name its variable with --api-key-env."


def trusted_authorities() -> ssl.SSLContext:
    import truststore

    context: ssl.SSLContext = truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    for variable in _CA_FILE_VARIABLES:
        if path := os.environ.get(variable):
            try:
                context.load_verify_locations(path)
            except OSError as error:
                raise ClinicError(
                    f"Cannot read the certificates in {variable} ({error}). Point it at a PEM file."
                ) from None
    return context


@contextmanager
def _without_variables(prefix: str) -> Iterator[None]:
    hidden = {name: os.environ.pop(name) for name in list(os.environ) if prefix and name.startswith(prefix)}
    try:
        yield
    finally:
        os.environ.update(hidden)
