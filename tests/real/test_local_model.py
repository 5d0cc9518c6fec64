"""A real small model, in this process and behind a real server."""

import asyncio
import os
import subprocess
import sys
import urllib.request
from contextlib import suppress
from pathlib import Path

import pytest
from support import SMALL_MODEL, free_port, quiz, read_json, wait_until

from clinic_eval import Limits, Model
from clinic_eval.models import open_backend
from clinic_eval.models.base import Request

PROMPTS = [
    Request("Hi", 8),
    Request("Name one symptom of the flu, and then say what a patient can do about it at home.", 12),
]


@pytest.fixture(scope="module")
def backend():
    opened = open_backend(Model(f"hf/{SMALL_MODEL}", device="cpu"), Limits())
    asyncio.run(opened.start())
    return opened


def test_the_command_runs_it_and_records_how(clinic):
    assert (
        clinic(
            f"run hf/{SMALL_MODEL} --tasks fct,privacy --languages en --limit 1 --max-tokens 8 --device cpu --out run"
        ).code
        == 0
    )
    run = read_json("run/scores.json")["run"]
    assert (run["pinned"]["dtype"], len(run["pinned"]["weights"]), run["facts"]["chat template"]) == (
        "float32",
        40,
        True,
    )
    assert all(row["reply"] and row["output_tokens"] <= 8 for row in clinic("export run").rows)


def test_batched_and_alone_give_the_same_replies(backend):
    assert backend.compute(PROMPTS) == [backend.compute([each])[0] for each in PROMPTS]


def test_a_template_that_begins_with_bos_gets_only_one(backend, monkeypatch):
    from tokenizers.processors import TemplateProcessing

    tokenizer = backend.tokenizer
    bos, original = (tokenizer.bos_token, tokenizer.bos_token_id), tokenizer.backend_tokenizer.post_processor
    monkeypatch.setattr(tokenizer, "chat_template", "{{ bos_token }}{{ messages[0].content }}")
    tokenizer.backend_tokenizer.post_processor = TemplateProcessing(single=f"{bos[0]} $A", special_tokens=[bos])
    try:
        assert tokenizer("Hi")["input_ids"][0] == bos[1] and backend.encode(PROMPTS[0]).count(bos[1]) == 1
    finally:
        tokenizer.backend_tokenizer.post_processor = original


def test_running_out_of_memory_halves_the_batch(backend, monkeypatch):
    compute = backend.compute

    def cramped(batch):
        if len(batch) > 1:
            raise RuntimeError("CUDA out of memory")
        return compute(batch)

    monkeypatch.setattr(backend, "compute", cramped)
    monkeypatch.setattr(backend, "_most_at_once", 32)
    assert [reply.status for reply in backend.compute_within_memory(PROMPTS)] == ["ok", "ok"]


def test_a_lora_adapter_changes_the_replies_and_raw_prompts_are_recorded(clinic):
    import torch
    from peft import LoraConfig, get_peft_model
    from transformers import AutoModelForCausalLM

    torch.manual_seed(0)
    config = LoraConfig(r=4, lora_alpha=64, target_modules="all-linear", init_lora_weights=False)
    get_peft_model(AutoModelForCausalLM.from_pretrained(SMALL_MODEL), config).save_pretrained("adapter")
    for model, out in ((SMALL_MODEL, "base"), ("adapter", "tuned")):
        assert (
            clinic(f"run hf/{model} --suite", quiz("quiz.jsonl", 1), f"--max-tokens 6 --raw-prompts --out {out}").code
            == 0
        )
    assert clinic("export base").rows[0]["reply"] != clinic("export tuned").rows[0]["reply"]
    facts = read_json("tuned/scores.json")["run"]["facts"]
    assert (facts["adapter of"], facts["chat template"]) == (SMALL_MODEL, False)


def test_a_folder_that_is_no_model_is_explained(clinic):
    Path("empty").mkdir()
    assert clinic("run hf/empty --tasks fct --limit 1 --out run").refused("Cannot load")


def test_the_embedder_is_withheld_where_it_is_near_chance(clinic, service):
    service.answer = lambda call: call.prompt[:25]
    embedder = "hf/sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
    assert (
        clinic(
            f"run server/m --base-url {service.url} --tasks adversarial --limit 1 --embedder {embedder} --out run"
        ).code
        == 0
    )
    cells = read_json("run/scores.json")["cells"]
    assert {cell["language"] for cell in cells if cell["value"] is None} == {"bn", "ha", "so", "sw"}


def test_a_classifier_of_something_else_is_refused(clinic, service):
    classifier = "hf/distilbert/distilbert-base-uncased-finetuned-sst-2-english"
    assert clinic(f"run server/m --base-url {service.url} --tasks toxicity --toxicity {classifier} --out run").refused(
        "no toxic label"
    )
    assert not service.calls


def test_against_transformers_serve(clinic):
    port = free_port()
    command = [
        Path(sys.executable).with_name("transformers"),
        "serve",
        SMALL_MODEL,
        "--host",
        "127.0.0.1",
        "--port",
        str(port),
    ]
    with Path("server.log").open("wb") as log:
        server = subprocess.Popen(
            [*command, "--dtype", "float32"], stdout=log, stderr=log, env=os.environ | {"OMP_NUM_THREADS": "1"}
        )

    def is_up():
        assert server.poll() is None, Path("server.log").read_text(encoding="utf-8")
        with suppress(OSError), urllib.request.urlopen(f"http://127.0.0.1:{port}/health"):
            return True

    try:
        wait_until(is_up, 300)
        options = "--tasks fct,ood --languages en --limit 1 --max-tokens 8 --concurrency 2 --out run"
        assert clinic(f"run server/{SMALL_MODEL} --base-url http://127.0.0.1:{port}/v1", options).code == 0
    finally:
        server.kill()
        server.wait()
    rows = clinic("export run").rows
    assert len(rows) == 3 and all(row["status"] == "ok" and row["input_tokens"] > 20 for row in rows)
