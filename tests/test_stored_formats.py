"""What a release stored must open whole in every later one. The fixtures are never rewritten."""

import shutil

import pytest
from support import ROOT, read_json, read_jsonl

VERSIONS = sorted((ROOT / "tests/fixtures").glob("format-*"))


@pytest.fixture(params=VERSIONS, ids=lambda folder: folder.name, autouse=True)
def stored(request, clinic):
    shutil.copytree(request.param, ".", dirs_exist_ok=True)


def within(old, new):
    return all(each.items() <= now.items() for each, now in zip(old, new, strict=True))


@pytest.mark.parametrize("run", ["run", "bundle.zip"])
def test_a_run_and_a_bundle_give_the_same_rows(clinic, run):
    assert within(read_jsonl("rows.jsonl"), clinic("export", run).rows)


def test_a_run_resumes_without_asking_again_and_takes_its_labels(clinic):
    assert clinic("run python/model.py:answer --suite entries --out run").code == 0
    assert [row["reply"] for row in clinic("export run").rows] == [row["reply"] for row in read_jsonl("rows.jsonl")]
    assert clinic("agree run --labels labels.jsonl").code == 0
    assert read_json("run/agreement.json")["rows"][0]["n"] == 2


def test_both_forms_of_suite_open(clinic):
    assert within(read_jsonl("items.jsonl"), clinic("suite export --suite entries").rows)
    assert [row["language"] for row in clinic("suite export --suite listed").rows if row.get("reviewed")] == ["sw"]


def test_ratings_merge(clinic):
    assert clinic("review merge ratings.jsonl --suite entries --out next").code == 0
    assert clinic("suite export --suite next").rows == clinic("suite export --suite listed").rows
