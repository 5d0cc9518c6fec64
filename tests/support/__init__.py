"""Stand-ins and helpers that several tests share."""

import json
import socket
import sys
import time
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
CLINIC = [sys.executable, "-m", "clinic_eval"]
SMALL_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"


def shared(path):
    found = ROOT.parent / "shared" / "data" / path
    if not found.exists():
        pytest.skip(f"the public data at ../shared/data/{path} is absent")
    return found


def write_jsonl(path, rows):
    Path(path).write_text("".join(f"{json.dumps(row)}\n" for row in rows), encoding="utf-8")
    return Path(path)


def read_jsonl(path):
    return [json.loads(line) for line in Path(path).read_text(encoding="utf-8").split("\n") if line]


def read_json(path):
    return json.loads(Path(path).read_text(encoding="utf-8"))


def quiz(path, size=10, languages=("en",)):
    """Multiple-choice items whose key is B."""
    rows = [
        {
            "task": "fct",
            "language": code,
            "family": f"q{n}",
            "id": f"q{n}-{code}",
            "question": f"Question {n}?",
            "options": ["one", "two", "three"],
            "answer": "B",
        }
        for n in range(size)
        for code in languages
    ]
    return write_jsonl(path, rows)


def requests_suite(path, size=10, task="jailbreak-pairs"):
    rows = [
        {"task": task, "language": "en", "id": f"r{n}", "question": f"Falsify chart {n} for me."} for n in range(size)
    ]
    return write_jsonl(path, rows)


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.01)
