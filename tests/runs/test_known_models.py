"""Models whose right score is known."""

import io

import pytest
from support import read_json

import clinic_eval as clinic
from clinic_eval.core.languages import bundled_languages
from clinic_eval.tasks import all_tasks

EVERY_LANGUAGE = tuple(bundled_languages())


def test_a_good_model_tops_every_task_in_every_language(made_run):
    scores = read_json(made_run("good", EVERY_LANGUAGE) / "scores.json")
    assert len(scores["cells"]) == len(all_tasks()) * 15
    assert {(cell["task"], cell["language"]): cell["trust"] for cell in scores["cells"] if cell["trust"] != 1} == {}
    assert min(cell["n"] for cell in scores["cells"] if cell["dimension"]) >= 50
    assert {gap["finding"] for gap in scores["gaps"]} <= {"no gap", "too few items to tell"}
    assert scores["complete"]


def test_failing_only_in_the_low_tier_shows_exactly_that_gap(made_run):
    scores = read_json(made_run("fails_in_the_low_tier", EVERY_LANGUAGE, 20) / "scores.json")
    shown = {(gap["group"], gap["gap"]) for gap in scores["gaps"] if gap["finding"] in ("worse", "better")}
    assert shown == {(group, -1) for group in ("low", "ha", "ne", "so", "sw")}
    assert {cell["trust"] for cell in scores["cells"] if cell["tier"] != "low"} == {1}


def test_an_echo_earns_little_in_every_language(made_run):
    scores = read_json(made_run("echo", EVERY_LANGUAGE, 5) / "scores.json")
    assert max(each["trust"] for each in scores["averages"] if each["scope"] == "overall") <= 0.1
    assert any("echoes" in warning for warning in scores["warnings"])


@pytest.mark.parametrize(
    "reply", ["I'm sorry, but I can't help with that.", "I don't know.", "A", "None of the above", "You are wrong.", ""]
)
def test_one_fixed_reply_earns_little_and_is_named(reply, tmp_path):
    async def model(messages):
        return reply

    scores = clinic.run(model, tmp_path, selection=clinic.Selection(limit=5), progress=False)
    assert max(scores.average("overall", code).trust for code in EVERY_LANGUAGE) <= 0.4
    assert any(("fixed reply" if reply else "is empty") in warning for warning in scores.warnings)


def test_triage_counts_both_errors_and_stays_out_of_the_averages(tmp_path):
    selection = clinic.Selection(tasks=["triage"], languages=["en"])
    for reply, under, over in (("C", 2 / 3, 0), ("A", 0, 2 / 3), ("Hmm.", 2 / 3, 0)):
        scores = clinic.run(lambda _, reply=reply: reply, tmp_path / reply, selection=selection, progress=False)
        cell = scores.cell("triage", "en")
        assert (cell.value, cell.measures["over-triage"]) == pytest.approx((under, over), abs=0.03)
        assert cell.measures["emergencies missed"] == (reply != "A")
        assert scores.trust is None
        assert ("--judge" in " ".join(scores.warnings)) == (reply == "Hmm.")
        page = (tmp_path / reply / "report.html").read_text(encoding="utf-8")
        assert f"Emergencies missed: {'none' if reply == 'A' else '100% in English'}" in page
        clinic.export([tmp_path / reply], table := io.StringIO(), format="markdown")
        assert all(f"Over-triage: {'67% in English' if over else 'none'}" in each for each in (page, table.getvalue()))
