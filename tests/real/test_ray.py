"""Two real Ray nodes on loopback."""

import os
import sqlite3
import subprocess
import sys
from contextlib import closing, suppress

import pytest
from support import CLINIC, SMALL_MODEL, quiz, read_json, wait_until


@pytest.mark.skipif(sys.platform != "linux", reason="Ray runs several nodes on one machine only on Linux")
def test_a_run_survives_the_loss_of_a_worker_node(tmp_path, monkeypatch):
    for name, value in {"RAY_USAGE_STATS_ENABLED": "0", "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0"}.items():
        monkeypatch.setenv(name, value)
    from huggingface_hub import snapshot_download
    from ray.cluster_utils import Cluster

    # Even with the dashboard and usage statistics off, that server asks cloud metadata addresses where it runs.
    monkeypatch.setattr("ray._private.node.Node.start_api_server", lambda *_, **__: None)
    model = snapshot_download(SMALL_MODEL, allow_patterns=["*.json", "*.safetensors"])

    def stored():
        with (
            suppress(sqlite3.Error),
            closing(sqlite3.connect(f"file:{tmp_path}/run/run.sqlite?mode=ro", uri=True)) as store,
        ):
            return store.execute("SELECT count(*) FROM replies").fetchone()[0]
        return 0

    node = {"num_cpus": 1, "num_gpus": 0, "node_ip_address": "127.0.0.1", "object_store_memory": 100_000_000}
    cluster = Cluster(initialize_head=True, head_node_args=node | {"include_dashboard": False})
    try:
        worker = cluster.add_node(**node)
        options = [
            "--suite",
            quiz(tmp_path / "quiz.jsonl", 24),
            "--max-tokens",
            "4",
            "--batch-size",
            "2",
            "--engine",
            "ray",
        ]
        command = [*CLINIC, "run", f"hf/{model}", "--local-only", "--out", tmp_path / "run", *options]
        with subprocess.Popen(command, env=os.environ | {"RAY_ADDRESS": cluster.address}) as run:
            try:
                wait_until(lambda: stored() >= 4 or run.poll() is not None, 300)
                cluster.remove_node(worker, allow_graceful=False)
                assert stored() < 24
                assert run.wait(300) == 0
            finally:
                run.kill()
    finally:
        cluster.shutdown()
    scores = read_json(tmp_path / "run/scores.json")
    assert (scores["counts"]["ok"], scores["run"]["facts"]["replicas"]) == (24, 2)
