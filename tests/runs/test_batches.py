"""The batch APIs, against a stand-in of each."""

import json
import re
import time
from datetime import UTC, datetime

import pytest
from aiohttp import web
from support import quiz, read_json
from support.service import completion, error, message


class Batches:
    """Both APIs. A batch ends at the second look."""

    def __init__(self):
        self.batches, self.files, self.looks = [], [], set()
        self.trouble = lambda call: None
        self.fails = lambda body: None
        self.lose_the_answer = False

    def __call__(self, call):
        if (response := self.trouble(call)) is not None:
            return response
        name = call.path.split("/")
        if call.path == "/v1/files":
            self.files.append([json.loads(line) for line in re.findall(rb'\{"custom_id.*\}', call.body)])
            return {"id": str(len(self.files) - 1)}
        if call.method == "POST":
            requests = call.body.get("requests") or self.files[int(call.body["input_file_id"])]
            self.batches.append((requests, call.body.get("metadata")))
            return error(502) if self.lose_the_answer else self.described(len(self.batches) - 1, call)
        if name[-1] == "batches":
            return {
                "data": [self.described(place, call) for place in reversed(range(len(self.batches)))],
                "has_more": False,
            }
        if name[-1] in ("content", "results"):
            return web.Response(
                text="\n".join(json.dumps(self.result(each)) for each in self.batches[int(name[-2])][0][::-1])
            )
        described = self.described(int(name[-1]), call)
        self.looks.add(int(name[-1]))
        return described

    def described(self, place, call):
        (requests, metadata), ended = self.batches[place], place in self.looks
        if "messages" in call.path:
            status = "ended" if ended else "in_progress"
            return {
                "id": str(place),
                "processing_status": status,
                "request_counts": {"processing": len(requests)},
                "created_at": datetime.now(UTC).isoformat(),
            }
        return {
            "id": str(place),
            "status": "completed" if ended else "in_progress",
            "metadata": metadata,
            "created_at": time.time(),
            "output_file_id": str(place),
        }

    def result(self, request):
        body = request.get("body") or request["params"]
        text = "B" if "Question 0" not in body["messages"][0]["content"] else "A"
        fault = self.fails(body)
        if "params" in request:
            result = (
                {"type": "errored", "error": {"error": {"message": fault}}}
                if fault
                else {"type": "succeeded", "message": message(text)}
            )
            return {"custom_id": request["custom_id"], "result": result}
        response = (
            {"status_code": 400, "body": {"error": {"message": fault}}}
            if fault
            else {"status_code": 200, "body": completion(text)}
        )
        return {"custom_id": request["custom_id"], "response": response}


@pytest.fixture
def batches(service, monkeypatch):
    monkeypatch.setattr("clinic_eval.runs.batching._FIRST_WAIT", 0.001)
    service.answer = Batches()
    return service.answer


@pytest.fixture(params=["openai", "anthropic"])
def run(request, clinic, service, batches):
    quiz("quiz.jsonl", 10)
    return lambda more="--batch": clinic(
        f"run {request.param}/m --base-url {service.url} --suite quiz.jsonl --out run", more
    )


def test_replies_come_back_in_any_order_to_their_own_items(run, clinic, batches):
    assert run().code == 0 and len(batches.batches) == 1
    assert [row["id"] for row in clinic("export run").rows if row["reply"] == "A"] == ["q0-en"]


@pytest.mark.parametrize("again", ["--batch", ""])
def test_a_restart_collects_what_was_submitted(run, batches, again):
    batches.trouble = lambda call: error(401) if call.method == "GET" else None
    assert run().code == 3
    assert run("--batch --max-tokens 5").refused("another run")
    batches.trouble = lambda call: None
    assert run(again).code == 0 and len(batches.batches) == 1


def test_a_batch_whose_id_was_lost_is_found_among_others(run, batches):
    batches.lose_the_answer, batches.trouble = True, lambda call: error(401) if call.method == "GET" else None
    assert run().code == 3
    batches.lose_the_answer, batches.trouble = False, lambda call: None
    batches.batches.append(
        ([each | {"custom_id": f"theirs-{n}"} for n, each in enumerate(batches.batches[0][0])], None)
    )
    assert run().code == 0 and len(batches.batches) == 2
    assert read_json("run/scores.json")["cells"][0]["value"] == 0.9


def test_only_failed_requests_are_submitted_again(run, batches):
    batches.fails = lambda body: "expired" if "Question 4" in body["messages"][0]["content"] else None
    assert run().code == 3
    batches.fails = lambda body: None
    assert run().code == 0 and [len(requests) for requests, _ in batches.batches] == [10, 1]


def test_a_rejected_temperature_is_dropped(run, batches):
    batches.fails = lambda body: "temperature is not supported" if "temperature" in body else None
    assert run("--batch --temperature 0.5").code == 0 and len(batches.batches) == 2


def test_a_budget_bounds_what_is_submitted(run, batches):
    assert run("--batch --price 1000,1000 --max-tokens 5 --budget 0.2").code == 3
    assert 0 < read_json("run/scores.json")["spending"][0]["cost"] <= 0.2


def test_a_refused_batch_does_not_block_the_folder(run, service):
    service.answer = lambda call: "B" if call.path.endswith(("/completions", "/messages")) else error(404)
    assert (run().code, run("").code) == (3, 0)
