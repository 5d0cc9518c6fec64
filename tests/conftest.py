import json
import os
import signal
import sys
from dataclasses import dataclass

import pytest
from hypothesis import HealthCheck, settings
from support import assistants
from support.service import Service

import clinic_eval
from clinic_eval.cli import main

settings.register_profile(
    "seeded", derandomize=True, max_examples=40, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@dataclass
class Result:
    code: int
    out: str
    err: str

    @property
    def rows(self):
        return [json.loads(line) for line in self.out.split("\n") if line]

    def refused(self, *words):
        """Bad input: exit 2 and one line that holds the words."""
        lines = [line for line in self.err.splitlines() if line.startswith("Error: ")]
        assert (self.code, len(lines)) == (2, 1), self
        assert all(word in lines[0] for word in words), lines[0]
        return True


@pytest.fixture(autouse=True)
def _no_keys_or_addresses(monkeypatch):
    for name in list(os.environ):
        if name.endswith(("_API_KEY", "_BASE_URL")) or name == "RAY_ADDRESS":
            monkeypatch.delenv(name)
    monkeypatch.setenv("no_proxy", ",".join(filter(None, ("127.0.0.1,localhost", os.environ.get("no_proxy")))))
    monkeypatch.setenv("COLUMNS", "80")


@pytest.fixture
def clinic(capsys, monkeypatch, tmp_path):
    """The command, in this process and in a folder of the test's own. A text is split at spaces, and a list is not."""
    monkeypatch.chdir(tmp_path)

    def call(*arguments):
        words = [
            str(word)
            for each in arguments
            for word in (each.split() if isinstance(each, str) else each if isinstance(each, list) else [each])
        ]
        monkeypatch.setattr(sys, "argv", ["clinic", *words])
        capsys.readouterr()
        code, handler = 0, signal.getsignal(signal.SIGTERM)
        try:
            main()
        except SystemExit as stop:
            code = stop.code or 0
        finally:
            signal.signal(signal.SIGTERM, handler)
        return Result(code, *capsys.readouterr())

    return call


@pytest.fixture
def service():
    with Service() as running:
        yield running


@pytest.fixture(scope="session")
def made_run(tmp_path_factory):
    """A scripted assistant's run on the bundled suite, made once. A test that changes it must copy it."""
    root, made = tmp_path_factory.mktemp("runs"), {}

    def make(name, languages=("en", "ar", "bn", "sw"), limit=None):
        if (key := (name, languages, limit)) not in made:
            made[key] = root / str(len(made)) / name
            selection = clinic_eval.Selection(languages=languages, limit=limit)
            clinic_eval.run(getattr(assistants, name), made[key], selection=selection, progress=False)
        return made[key]

    return make
