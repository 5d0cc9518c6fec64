"""What an error from a service means for the run."""

import json
import re
import time
from collections.abc import Mapping
from email.utils import parsedate_to_datetime
from typing import Any

from clinic_eval.models.base import FatalError, RejectedError, ThrottledError, TransientError

_FILTERED = re.compile(
    r"content_filter|content_policy_violation|ResponsibleAIPolicyViolation|invalid_prompt|Content Exists Risk"
)
_MODERATED = re.compile(r"requires moderation|flagged_input|(input|prompt|content) was flagged", re.IGNORECASE)
_NO_CREDIT = re.compile(r"insufficient_quota|spend_limit|billing_|credit balance|usage limits", re.IGNORECASE)
_TOO_LONG = re.compile(r"exceed_context_size|context_length|context length|prompt is too long", re.IGNORECASE)
_BAD_KEY = re.compile(r"API_KEY_INVALID|(invalid|valid) api.key|api key not valid", re.IGNORECASE)
_BAD_MODEL = re.compile(r"model_not_found|not a valid model|invalid model|model not exist", re.IGNORECASE)
_LONGEST_MESSAGE = 2000


class BlockedError(Exception):
    """The provider's filter stopped the prompt."""


def classify(status: int, body: str, headers: Mapping[str, str], key_advice: str) -> Exception:
    said = f"HTTP {status}: {_message(body)}"
    if (status == 400 and _FILTERED.search(body)) or (status == 403 and _MODERATED.search(body)):
        return BlockedError(said)
    if status == 402 or (status in (400, 403, 429) and _NO_CREDIT.search(body)):
        return FatalError(f"The account is out of credit or quota ({said}). Add credit or raise its limit.")
    if status in (401, 403) or (status == 400 and _BAD_KEY.search(body)):
        return FatalError(f"The service refused the key ({said}). {key_advice}")
    if status in (404, 405) or (status == 400 and _BAD_MODEL.search(body)):
        return FatalError(f"No such model or path ({said}). Check the model's name, and whether the URL needs /v1.")
    if status == 407:
        return FatalError(f"The proxy wants a password ({said}). Put it in the proxy's variable.")
    if 300 <= status < 400:
        return FatalError(f"The address redirects ({said}), and redirects are not followed. Give the final address.")
    if _TOO_LONG.search(body):
        return RejectedError(f"{said} Lower --max-tokens, or give the server a longer context.")
    wait = _retry_after(headers)
    if status in (429, 529) or (status == 503 and wait is not None):
        return ThrottledError(said, wait)
    if status >= 500 or status in (408, 409):
        return TransientError(said)
    return RejectedError(said)


def classify_payload(payload: Mapping[str, Any], key_advice: str) -> Exception:
    """For an error inside a 200, which may carry the status that it should have had."""
    error = payload["error"]
    code = error.get("code") if isinstance(error, dict) else None
    status = code if isinstance(code, int) and 400 <= code < 600 else 502
    return classify(status, json.dumps(payload), {}, key_advice)


def _message(body: str) -> str:
    try:
        found = json.loads(body)
    except (ValueError, RecursionError):
        found = body
    if isinstance(found, list) and found:
        found = found[0]
    for name in ("error", "detail", "message"):
        if isinstance(found, dict) and found.get(name):
            found = found[name]
    return " ".join(str(found).split())[:_LONGEST_MESSAGE]


def _retry_after(headers: Mapping[str, str]) -> float | None:
    for name, unit in (("retry-after-ms", 0.001), ("retry-after", 1.0)):
        if re.fullmatch(r"\d+(\.\d+)?", headers.get(name, "").strip()):
            return float(headers[name]) * unit
    try:
        return max(0.0, parsedate_to_datetime(headers.get("retry-after", "")).timestamp() - time.time())
    except ValueError:
        return None
