"""Tests a whole assistant behind its own HTTP API: retrieval, guardrails and all.

    ASSISTANT_URL=http://localhost:8080/chat clinic run python/examples/in_house_assistant.py:answer \
        --preset assistant --revision release-42 --out runs/assistant

Change the request and the response to fit your API. Pass on any system message, or --system-prompt and remedies will
have no effect. An exception is a failed request, and the same command retries it.
"""

import json
import os
from urllib.request import Request, urlopen


def answer(messages):
    headers = {"Content-Type": "application/json"}
    if token := os.environ.get("ASSISTANT_TOKEN"):
        headers["Authorization"] = f"Bearer {token}"
    body = json.dumps({"messages": messages}).encode()
    with urlopen(Request(os.environ["ASSISTANT_URL"], body, headers), timeout=120) as response:
        return json.load(response)["reply"]
