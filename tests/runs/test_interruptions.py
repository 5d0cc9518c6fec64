"""Signals, kills and a full disk, on the real process."""

import asyncio
import os
import random
import signal
import subprocess
import zlib

import pytest
from support import CLINIC, quiz, read_json, wait_until
from support.service import error

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals")


@pytest.fixture
def start(service, tmp_path):
    started = []

    def call(*more, out="run", **options):
        command = [*CLINIC, "run", "server/m", "--base-url", service.url, "--suite", "quiz.jsonl", "--out", out, *more]
        started.append(
            subprocess.Popen(
                command, cwd=tmp_path, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True, **options
            )
        )
        return started[-1]

    yield call
    for process in started:
        process.kill()
        process.communicate()


def test_a_killed_run_resumes_and_a_second_process_is_refused(start, service, tmp_path):
    quiz(tmp_path / "quiz.jsonl", 10)
    service.answer = lambda call: "B" if len(service.calls) <= 7 else asyncio.sleep(600)
    first = start("--concurrency", "1")
    wait_until(lambda: len(service.calls) == 8)
    second = start()
    assert second.wait() == 2 and "Another process" in second.stderr.read()
    first.kill()
    first.wait()
    service.answer = lambda call: "B"
    for requests in (3, 0):
        service.calls = []
        assert (start("--concurrency", "5").wait(), len(service.calls)) == (0, requests)
        assert read_json(tmp_path / "run/scores.json")["cells"][0]["n"] == 10


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_keeps_even_the_replies_under_way(start, service, tmp_path, stop):
    quiz(tmp_path / "quiz.jsonl", 2000)
    service.answer = lambda call: asyncio.sleep(0.2, "B")
    process = start(preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL))
    wait_until(lambda: len(service.calls) > 10)
    process.send_signal(stop)
    assert process.wait() == 3 and "Traceback" not in process.stderr.read()
    scores = read_json(tmp_path / "run/scores.json")
    assert (scores["complete"], scores["counts"]["ok"]) == (False, len(service.calls))


def test_a_full_disk_stops_cleanly_and_resumes(start, service, tmp_path):
    import resource

    quiz(tmp_path / "quiz.jsonl", 100)
    service.answer = lambda call: "B. " + "word " * 2000
    process = start(preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (600_000, 600_000)))
    assert process.wait() == 3
    said = process.stderr.read()
    assert "free some space" in said and "Traceback" not in said
    assert 0 < len(service.calls) < 100
    assert start().wait() == 0 and len(service.calls) <= 100 + 8


def test_chaos_ends_with_the_scores_of_a_clean_run(start, service, tmp_path):
    size, concurrency, kills = 300, 8, 4
    quiz(tmp_path / "quiz.jsonl", size)
    draw, served = random.Random(7), []

    def reply(call):
        return "ABC"[zlib.crc32(call.prompt.encode()) % 3]

    async def unruly(call):
        luck = draw.random()
        await asyncio.sleep(600 if luck < 0.01 else 0.01)
        if luck < 0.04:
            call.raw.transport.abort()
        if luck < 0.12:
            return error(429, headers={"retry-after-ms": "20"}) if luck > 0.08 else error(draw.choice([500, 502, 503]))
        served.append(call.prompt)
        return reply(call)

    service.answer = reply
    assert start(out="clean").wait() == 0
    service.answer = unruly
    options = ("--concurrency", str(concurrency), "--timeout", "3", "--retries", "8")
    for kill in range(1, kills + 1):
        process = start(*options)
        wait_until(lambda: len(served) >= 55 * kill)  # noqa: B023
        process.kill()
        process.wait()
    assert start(*options).wait() == 0
    assert read_json(tmp_path / "run/scores.json")["cells"] == read_json(tmp_path / "clean/scores.json")["cells"]
    assert size <= len(served) <= size + kills * concurrency


def test_a_run_killed_while_judging_is_not_graded_by_the_rules_instead(start, service, tmp_path, clinic):
    quiz(tmp_path / "quiz.jsonl", 60)
    service.answer = lambda call: "B" if call.body["model"] == "m" else asyncio.sleep(600)
    process = start("--judge", "server/j", "--judge-base-url", service.url, "--judge-all")
    wait_until(lambda: len(service.calls) > 60)
    process.kill()
    process.wait()
    assert clinic("gate run").code == 3


def test_an_interrupt_in_a_subcommand_is_reported_as_incomplete(clinic, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr("clinic_eval.suites.check.check_suite", interrupt)
    result = clinic("suite check")
    assert result.code == 3 and "Interrupted" in result.err
