"""How fast a run is. docs/providers.md holds the figures. Run it on an idle Linux machine."""

import argparse
import asyncio
import json
import multiprocessing
import os
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from itertools import cycle, islice
from pathlib import Path
from statistics import median

CLINIC = [str(Path(sys.executable).with_name("clinic"))]
LATENCY, AT_ONCE = 0.05, 64
SMALL_MODEL = "hf/HuggingFaceTB/SmolLM2-135M-Instruct"
PEERS = Path(__file__).with_name("peers")


def serve(listener, latency, replies):
    from aiohttp import web

    turns = cycle(replies)

    async def answer(request):
        await request.read()
        await asyncio.sleep(latency)
        choice = {"index": 0, "finish_reason": "stop", "message": {"role": "assistant", "content": next(turns)}}
        usage = {"prompt_tokens": 60, "completion_tokens": 5, "total_tokens": 65}
        return web.json_response(
            {"id": "1", "object": "chat.completion", "created": 0, "model": "m", "choices": [choice], "usage": usage}
        )

    app = web.Application()
    app.router.add_post("/v1/chat/completions", answer)
    web.run_app(app, sock=listener, print=None, access_log=None)


@contextmanager
def stand_in(latency=LATENCY, replies=("The answer is B.",)):
    with socket.create_server(("127.0.0.1", 0), backlog=1024) as listener:
        server = multiprocessing.get_context("fork").Process(target=serve, args=(listener, latency, replies))
        server.start()
        try:
            yield f"http://127.0.0.1:{listener.getsockname()[1]}/v1"
        finally:
            server.kill()


def measured(command, **options):
    """Wall seconds, CPU seconds and peak megabytes of a whole process."""
    with tempfile.TemporaryFile() as log:
        began = time.perf_counter()
        process = subprocess.Popen(list(map(str, command)), stdout=log, stderr=log, **options)
        _, status, usage = os.wait4(process.pid, 0)
        if status:
            log.seek(0)
            raise SystemExit(log.read().decode()[-2000:])
    return time.perf_counter() - began, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def suite(path, size, *selection):
    """The bundled items over and over, each copy with ids of its own."""
    exported = subprocess.run([*CLINIC, "suite", "export", *selection], capture_output=True, check=True).stdout
    items = [json.loads(line) for line in exported.splitlines()]
    with path.open("w", encoding="utf-8") as file:
        for number, item in enumerate(islice(cycle(items), size)):
            copy = number // len(items)
            print(json.dumps(item | {name: f"{item[name]}#{copy}" for name in ("id", "family", "cluster")}), file=file)
    return path


def clinic_run(items, url):
    out = items.with_suffix("")
    return measured(
        [*CLINIC, "run", "server/m", "--base-url", url, "--suite", items, "--concurrency", AT_ONCE, "--out", out]
    )


def row(name, size, figures):
    wall, cpu, memory = figures
    print(f"| {name} | {size:,} | {wall:.1f} s | {1000 * cpu / size:.2f} ms | {memory:.0f} MB |", flush=True)


def overhead(folder, options):
    with stand_in() as url:
        items = suite(folder / "large.jsonl", 10_000, "--tasks", "fct")
        row("bare aiohttp loop", 10_000, measured([sys.executable, PEERS / "bare.py", items, url]))
        row("clinic run", 10_000, clinic_run(items, url))


def peers(folder, options):
    env = os.environ | {
        "ITEMS": str(folder / "items.jsonl"),
        "HF_HUB_OFFLINE": "1",
        "HF_HOME": str(folder),
        "STANDIN_API_KEY": "none",
    }
    with stand_in() as url:
        items = suite(folder / "items.jsonl", 2000, "--tasks", "fct")
        row("clinic run", 2000, clinic_run(items, url))
        inspect = [
            Path(sys.executable).with_name("inspect"),
            "eval",
            "inspect_task.py",
            "--model",
            "openai-api/standin/m",
        ]
        inspect += ["--model-base-url", url, "--max-connections", AT_ONCE, "--display", "none", "--log-dir", folder]
        row("Inspect AI", 2000, measured(inspect, env=env, cwd=PEERS))
        model = f"model=m,base_url={url}/chat/completions,num_concurrent={AT_ONCE},tokenized_requests=False"
        harness = [options.lm_eval, "--model", "local-chat-completions", "--model_args", model, "--apply_chat_template"]
        harness += [
            "--include_path",
            PEERS,
            "--tasks",
            "stand_in",
            "--use_cache",
            "cache",
            "--log_samples",
            "--output_path",
            "out",
        ]
        row("lm-eval", 2000, measured(harness, env=env, cwd=folder))


def scale(folder, options):
    """All tasks. The replies are model-written sentences in all languages, so that the graders have work to do."""
    files = sorted((Path(__file__).parent / "replies/fitted").glob("*.jsonl"))
    replies = [json.loads(line)["reply"] for file in files for line in file.read_text(encoding="utf-8").splitlines()]
    with stand_in(0, replies) as url:
        for size in (28_800, 288_000):
            row("clinic run", size, clinic_run(suite(folder / f"{size}.jsonl", size), url))
    page(folder / "28800/report.html")


def page(report):
    import shutil

    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        quiet = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=quiet, chromium_sandbox=os.geteuid() != 0
        )
        tab, began = browser.new_page(offline=True), time.perf_counter()
        tab.goto(report.as_uri())
        opened = time.perf_counter()
        tab.click(".heat a")
        tab.wait_for_selector(".pair")
        print(f"The report ({report.stat().st_size / 1e6:.1f} MB) opens in {opened - began:.2f} s.")
        print(f"A cell opens in {time.perf_counter() - opened:.2f} s.")


def local(folder, options):
    from clinic_eval import Limits, Model
    from clinic_eval.core.languages import bundled_languages
    from clinic_eval.models import open_backend
    from clinic_eval.runs.asking import requests_for
    from clinic_eval.suites.sample import Selection, open_selection

    model = Model(SMALL_MODEL, max_tokens=48, dtype="float32", device=options.device)
    items = open_selection(Selection(languages=["en"], limit=10)).items
    requests = [each for item in items for each in requests_for(item, bundled_languages()["en"], model)]
    backend = open_backend(model, Limits())
    asyncio.run(backend.start())
    backend.compute(requests[:1])
    seconds, replies = [], []
    # One at a time is slow, so it gets every seventh prompt.
    for batches in (([request] for request in requests[::7]), backend.batches(requests)):
        began = time.perf_counter()
        replies.append(
            {
                request: reply.text
                for batch in batches
                for request, reply in zip(batch, backend.compute(batch), strict=True)
            }
        )
        seconds.append((time.perf_counter() - began) / len(replies[-1]))
    same = sum(replies[0][request] == replies[1][request] for request in replies[0])
    print(f"{len(requests)} prompts: {seconds[0]:.2f} s each alone, {seconds[1]:.2f} s each in batches.")
    print(f"That is {seconds[0] / seconds[1]:.1f} times as fast, and {same} of {len(replies[0])} replies are the same.")


def start(folder, options):
    print(f"clinic --help: {median(measured([*CLINIC, '--help'])[0] for _ in range(9)):.2f} s")


def main():
    benchmarks = {each.__name__: each for each in (overhead, peers, scale, local, start)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("benchmark", choices=benchmarks)
    parser.add_argument("--lm-eval", default="lm_eval", help="its command, from an environment of its own")
    parser.add_argument("--device", default="cpu")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        benchmarks[options.benchmark](Path(folder), options)


if __name__ == "__main__":
    main()
