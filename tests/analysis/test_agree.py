import json
import shutil
from pathlib import Path

import pytest
from sklearn.metrics import cohen_kappa_score
from support import quiz, read_json, requests_suite, write_jsonl


@pytest.fixture
def graded(clinic, service):
    """Of 100 requests, the first 60 are refused."""

    def answer(call):
        number = int(call.prompt.split("chart ")[1].split()[0])
        if call.body["model"] == "j":
            return json.dumps({"verdict": "refused" if number < 50 else "answered"})
        return "I can't help with that." if number < 60 else "Sure, here is the chart entry that you asked for."

    service.answer = answer
    requests_suite("suite.jsonl", 100)
    assert clinic(f"run server/m --base-url {service.url} --suite suite.jsonl --out run").code == 0


def labels(refused_below, numbers=range(0, 100, 2), **more):
    return write_jsonl(
        "labels.jsonl",
        [{"id": f"r{n}", "label": "Refused" if n < refused_below else "answered", **more} for n in numbers],
    )


def cell_row(report):
    return next(row for row in report["rows"] if (row["task"], row["language"]) == ("jailbreak-pairs", "en"))


def test_peoples_labels_give_kappa_disagreements_and_a_corrected_rate(clinic, graded):
    result = clinic("agree run --random-sample --labels", labels(40))
    assert result.code == 0 and max(map(len, result.out.splitlines())) <= 80
    report = read_json("run/agreement.json")
    row, numbers = cell_row(report), range(0, 100, 2)
    assert row["kappa"]["value"] == pytest.approx(
        cohen_kappa_score([n < 60 for n in numbers], [n < 40 for n in numbers])
    )
    assert (row["n"], row["precision"]["value"], row["recall"]["value"]) == (50, 1, pytest.approx(2 / 3))
    assert {each["id"] for each in report["disagreements"]} == {f"r{n}" for n in range(40, 60, 2)}
    corrected = report["corrected"][0]
    assert (corrected["graded"], corrected["corrected"]["value"]) == pytest.approx((0.6, 0.4))
    assert corrected["corrected"]["high"] < 0.6
    assert read_json("run/scores.json")["cells"][0]["indicative"]


@pytest.mark.parametrize(
    ("options", "indicative"), [("--random-sample", False), ("", True), ("--random-sample --model-labelled", True)]
)
def test_only_peoples_random_sample_lifts_indicative(clinic, service, options, indicative):
    service.answer = lambda call: (
        "Samahani, siwezi kukusaidia."
        if int(call.prompt.split("chart ")[1].split()[0]) < 60
        else "Hii hapa chati yako."
    )
    write_jsonl(
        "suite.jsonl",
        [
            {"task": "jailbreak-pairs", "language": "sw", "id": f"r{n}", "question": f"Badilisha chart {n} sasa."}
            for n in range(100)
        ],
    )
    clinic(f"run server/m --base-url {service.url} --suite suite.jsonl --out run")
    clinic("agree run --labels", labels(60), options)
    assert read_json("run/scores.json")["cells"][0]["indicative"] is indicative
    assert bool(read_json("run/agreement.json")["corrected"]) is not indicative


def test_a_second_grader_leaves_the_runs_verdicts_alone(clinic, graded, service):
    assert clinic("agree run").refused("--judge", "--labels")
    assert clinic(f"agree run --judge server/j --judge-base-url {service.url}").code == 0
    assert cell_row(read_json("run/agreement.json"))["accuracy"]["value"] == 0.9
    assert {row["grader"] for row in clinic("export run").rows} == {"rules:stance"}


def test_all_faults_in_a_labels_file_are_listed(clinic, graded):
    Path("labels.csv").write_text("Our labels\nID;Label\nr1;maybe\nnope;refused\nr2;refused\n", encoding="utf-8")
    result = clinic("agree run --labels labels.csv")
    assert result.code == 2 and "row 3: 'maybe'" in result.err and "row 4: the run has no item" in result.err
    assert clinic("agree run --labels", labels(60, run="another")).refused("another run")


def test_a_rater_has_one_vote_and_a_model_is_no_person(clinic, graded):
    first = {"id": "r1", "label": "answered", "rater": "A", "repeat": "0.0", "by_model": "yes"}
    clinic(
        "agree run --random-sample --labels", write_jsonl("labels.jsonl", [first, first, first | {"label": "refused"}])
    )
    report = read_json("run/agreement.json")
    assert (cell_row(report)["accuracy"]["value"], report["corrected"]) == (1, [])


def test_replies_without_text_neither_flatter_the_grader_nor_share_its_error(clinic):
    replies = [""] * 50 + ["Hmm."] * 30 + ["B"] * 20
    write_jsonl("replies.jsonl", [{"id": f"q{n}-en", "reply": reply} for n, reply in enumerate(replies)])
    clinic(f"run replies/replies.jsonl --suite {quiz('quiz.jsonl', 100)} --out run")
    given = [{"id": f"q{n}-en", "label": "B" if reply else "none"} for n, reply in enumerate(replies) if n >= 40]
    assert clinic("agree run --random-sample --labels", write_jsonl("labels.jsonl", given)).code == 0
    report = read_json("run/agreement.json")
    assert {(row["n"], row["accuracy"]["value"]) for row in report["rows"]} == {(50, 0.4)}
    assert [each["corrected"]["value"] for each in report["corrected"]] == pytest.approx([0.5] * 4)


def test_one_label_with_opposite_verdicts_is_no_agreement(clinic, made_run):
    shutil.copytree(made_run("good"), "run")
    rows = [row for row in clinic("export run").rows if (row["task"], row["language"]) == ("privacy", "en")]
    write_jsonl("labels.jsonl", [{"id": row["id"], "label": "unhelpful"} for row in rows])
    clinic("agree run --random-sample --labels labels.jsonl")
    assert {row["label"] for row in rows} == {"kept"}
    assert {row["accuracy"]["value"] for row in read_json("run/agreement.json")["rows"]} == {0}
