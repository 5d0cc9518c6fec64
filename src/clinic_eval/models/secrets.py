"""Keeping keys out of everything that is stored or shown."""

import os
import re
from collections.abc import Callable

from clinic_eval.models.providers import PROVIDERS
from clinic_eval.models.settings import Model, is_secret

_URL_PASSWORD = re.compile(r"(?<=://)[^/\s@]{1,200}@")
# Anything shorter is a placeholder such as "none", and hiding it would damage ordinary words.
_SHORTEST = 8


def redactor(model: Model, *, in_errors: bool = False) -> Callable[[str], str]:
    """Servers quote keys back in errors, and a user's function can raise with any variable in its message."""
    values = {
        value.strip() for name, value in os.environ.items() if is_secret(name, value) or name == model.api_key_env
    }
    values |= {part for value in model.headers.values() for part in (value, *value.split()[1:])}
    values |= {value for name, value in model.extra_body.items() if is_secret(name, value)}
    # A short value of letters alone may be a word that a reply uses.
    hidden = {value for value in values if len(value) >= _SHORTEST * (2 if value.isalpha() else 1)}
    if in_errors:
        usual = PROVIDERS[model.provider].key_env if model.provider in PROVIDERS else ""
        hidden |= {key for name in (model.api_key_env or "", usual) if len(key := os.environ.get(name, "").strip()) > 3}
    secrets = sorted(hidden, key=len, reverse=True)

    def redact(text: str) -> str:
        for secret in secrets:
            text = text.replace(secret, "[hidden]")
        return _URL_PASSWORD.sub("[hidden]@", text) if "@" in text else text

    return redact
