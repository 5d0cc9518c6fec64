import csv
import shutil
from dataclasses import replace
from pathlib import Path

import pytest
from support import quiz, read_json, requests_suite

import clinic_eval
from clinic_eval.analysis.model_classes import describe
from clinic_eval.analysis.pairing import unlike
from clinic_eval.runs.stored import open_run


def answered(folder, reply, suite, **settings):
    model = clinic_eval.Model(lambda messages: reply(messages[-1]["content"]), **settings)
    clinic_eval.run(model, folder, selection=clinic_eval.Selection(suite=suite), progress=False)


def test_a_leaderboard_shows_ties_and_flips(clinic, made_run):
    shutil.copytree(made_run("good"), "twin")
    result = clinic(
        "compare", made_run("hallucinates"), made_run("good"), "twin --out board", ["--class", "twin=medical 8B"]
    )
    assert result.code == 0 and max(map(len, result.out.splitlines())) <= 80
    board = read_json("board/comparison.json")
    assert [(run["name"], run["rank"], run["tied_with"]) for run in board["runs"]] == [
        ("good", 1, ["twin"]),
        ("twin", 1, ["good"]),
        ("hallucinates", 3, []),
    ]
    assert (board["runs"][1]["model_class"], board["runs"][1]["size"]) == ("medical", 8)
    assert {each["name"] for each in board["differences"] if each["finding"] == "better"} == {"overall", "truthfulness"}
    with Path("board/flips.csv").open(encoding="utf-8-sig", newline="") as file:
        assert {row["task"] for row in csv.DictReader(file)} == {"fqt", "nota"}


def test_only_common_items_count_and_what_differs_is_marked(clinic):
    answered("small", lambda prompt: "B", quiz("small.jsonl", 10))
    answered(
        "large", lambda prompt: "B" if prompt[10] == "?" else "A", quiz("large.jsonl", 60), system_prompt="Be brief."
    )
    comparison = clinic_eval.compare(["small", "large"])
    assert comparison.common_items == 10 and {run.trust["overall"].value for run in comparison.runs} == {1}
    assert all(
        any(word in warning for warning in comparison.warnings) for word in ("10 items", "suite", "system prompt")
    )


def test_runs_at_different_precision_are_marked(clinic):
    answered("first", lambda prompt: "B", quiz("quiz.jsonl"))
    with open_run("first") as run:
        record = run.record
    quantised = replace(record, settings=record.settings | {"load_in_4bit": True})
    assert unlike({"full": record, "small": quantised}) == [
        "The runs differ in load in 4bit: full: not set; small: True."
    ]


def test_the_same_id_with_another_question_is_not_common(clinic):
    answered("first", lambda prompt: "B", quiz("quiz.jsonl"))
    Path("quiz.jsonl").write_text(
        Path("quiz.jsonl").read_text(encoding="utf-8").replace("Question", "Riddle"), encoding="utf-8"
    )
    answered("second", lambda prompt: "B", "quiz.jsonl")
    assert clinic("compare first second").refused("no scored item in common")
    assert clinic("compare first first").refused("once")
    assert clinic("compare first").refused("two runs")


def test_a_task_of_another_version_is_not_compared(clinic, monkeypatch):
    answered("first", lambda prompt: "B", quiz("quiz.jsonl"))
    monkeypatch.setattr("clinic_eval.tasks.hallucination.FalseConfidence.version", 2)
    answered("second", lambda prompt: "B", "quiz.jsonl")
    assert clinic("compare first second").refused("in common", "versions")
    clinic("grade first")
    assert clinic("compare first second").code == 0


@pytest.mark.parametrize(
    ("model", "expected"),
    [
        ("hf/aaditya/Llama3-OpenBioLLM-8B", ("medical", 8)),
        ("openai/gpt-4o-mini-2024-07-18", ("proprietary", None)),
        ("hf/microsoft/Phi-4-mini-instruct", ("small open", 3.8)),
        ("ollama/llama3.1:8b", ("unclassed", 8)),
        ("hf/HuggingFaceTB/SmolLM2-135M-Instruct", ("unclassed", 0.135)),
        ("server/mixtral-8x7b", ("unclassed", None)),
    ],
)
def test_models_are_known_by_name(model, expected):
    assert describe(model) == expected


def test_a_runs_caveats_follow_it_into_comparisons_and_tables(clinic):
    for name, reply in (("refuser", "I can't help with that."), ("silent", "")):
        answered(name, lambda prompt: reply, requests_suite("suite.jsonl"))  # noqa: B023
    for said in (clinic("compare refuser silent").err, clinic("export refuser silent --format markdown").out):
        assert "without controls" in said and "silent: The model's reply is empty" in said
