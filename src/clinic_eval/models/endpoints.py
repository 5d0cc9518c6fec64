"""Where requests go, and which key goes with them."""

import ipaddress
import os
from dataclasses import dataclass, field
from urllib.parse import urlsplit
from urllib.request import getproxies, proxy_bypass

from clinic_eval.core.errors import ClinicError
from clinic_eval.models.providers import PROVIDERS
from clinic_eval.models.settings import Limits, Model


@dataclass(frozen=True)
class Endpoint:
    url: str
    key_env: str = ""
    """Empty where no key is to be sent."""
    proxy: str = field(default="", repr=False)
    own: bool = False
    """Whether this is the provider's own address."""

    @property
    def key(self) -> str:
        return os.environ.get(self.key_env, "").strip() if self.key_env else ""

    @property
    def hosts(self) -> list[str]:
        return [_host(self.url), *([f"{_host(self.proxy)} (proxy)"] if self.proxy else [])]

    def require_key(self, model: Model) -> None:
        if self.key_env and not self.key:
            raise ClinicError(f"{model.label} needs a key. Set the environment variable {self.key_env}.")
        if not (self.key.isascii() and self.key.isprintable()):
            raise ClinicError(f"{self.key_env} holds characters that no key has. Set it again.")


def endpoints(model: Model, limits: Limits) -> list[Endpoint]:
    provider = PROVIDERS[model.provider]
    usual = os.environ.get(provider.url_env) or provider.url
    if not (model.base_urls or usual):
        raise ClinicError(f"{model.label} needs an address. Give --base-url, such as http://localhost:8000/v1.")
    found = []
    for url in model.base_urls or [usual]:
        _check_url(url, limits)
        own = not usual or _origin(url) in (_origin(usual), _origin(provider.url))
        key_env = model.api_key_env or (provider.key_env if own else "")
        found.append(Endpoint(url.rstrip("/"), key_env, "" if limits.local_only else _proxy(url), own))
    return found


def _check_url(url: str, limits: Limits) -> None:
    try:
        parts = urlsplit(url)
        valid = parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        valid = False
    # The address is not quoted back, since it may hold a password.
    if not valid:
        raise ClinicError("The base URL is not a web address. Write it as http://HOST:PORT/v1 or https://HOST/v1.")
    if "@" in parts.netloc or parts.query:
        raise ClinicError("A base URL cannot hold a password or a query. Use --api-key-env or --header for those.")
    if limits.local_only and not is_loopback(parts.hostname or ""):
        raise ClinicError(f"--local-only rules out {parts.hostname}. Use a server on this machine, or drop the option.")


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def _proxy(url: str) -> str:
    parts, proxies = urlsplit(url), getproxies()
    proxy = proxies.get(parts.scheme) or proxies.get("all", "")
    if not proxy or proxy_bypass(parts.netloc):
        return ""
    if proxy.startswith("socks"):
        raise ClinicError("A SOCKS proxy is set, and only HTTP proxies work. Set HTTPS_PROXY to one, or use NO_PROXY.")
    return proxy if "://" in proxy else f"http://{proxy}"


def _origin(url: str) -> tuple[str, str]:
    return urlsplit(url).scheme, _host(url).lower()


def _host(url: str) -> str:
    return urlsplit(url).netloc.rpartition("@")[2]
