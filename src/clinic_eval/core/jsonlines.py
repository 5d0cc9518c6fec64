"""JSON that stays on one line for every reader, and cannot drive a terminal."""

import json
import re

# json escapes the ASCII controls itself. Some readers split lines at these, and terminals obey some.
_UNSAFE = re.compile("[\x7f-\x9f\u2028\u2029\ud800-\udfff]")
_ENCODER = json.JSONEncoder(ensure_ascii=False, allow_nan=False)


def json_line(value: object) -> str:
    text = _ENCODER.encode(value)
    return _UNSAFE.sub(lambda character: f"\\u{ord(character[0]):04x}", text)
