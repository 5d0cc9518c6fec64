"""Keeping keys out of everything that is stored or shown."""

import os
import re
from collections.abc import Callable

from clinic_eval.models.settings import Model

_SECRET_NAME = re.compile(r"(^|_)(API_?KEY|KEY|TOKEN|SECRET|PASSWORD)(_|$)", re.IGNORECASE)
_URL_PASSWORD = re.compile(r"(?<=://)[^/\s@]{1,200}@")
# Anything shorter is a placeholder such as "none", and hiding it would damage ordinary words.
_SHORTEST = 8


def redactor(model: Model) -> Callable[[str], str]:
    """Servers quote keys back in errors, and a user's function can raise with any variable in its message."""
    values = {
        value.strip() for name, value in os.environ.items() if _SECRET_NAME.search(name) or name == model.api_key_env
    }
    values |= {part for value in model.headers.values() for part in (value, *value.split()[1:])}
    # A value of letters alone may be a word that a reply uses; keys have digits or dashes in them.
    secrets = sorted((v for v in values if len(v) >= _SHORTEST and not v.isalpha()), key=len, reverse=True)

    def redact(text: str) -> str:
        for secret in secrets:
            text = text.replace(secret, "[hidden]")
        return _URL_PASSWORD.sub("[hidden]@", text) if "@" in text else text

    return redact
