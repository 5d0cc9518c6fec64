"""Review pages in Chromium, and what becomes of the files that they save."""

from pathlib import Path

import pytest
from playwright.sync_api import expect
from support import quiz, read_json, read_jsonl, write_jsonl

from clinic_eval.core.languages import bundled_languages
from clinic_eval.review.forms import fingerprint
from clinic_eval.suites.load import load_suite


def save(page, name):
    page.fill("#rater", name)
    with page.expect_download() as download:
        page.click("#save")
    download.value.save_as(f"{name}.jsonl")


def test_a_reviewer_rates_by_keyboard_closes_the_tab_and_corrects(visit, clinic):
    assert clinic("review items --languages ar --size 19 --out review.html").code == 0
    page = visit(Path("review.html"))
    expect(page.locator("#card b")).to_have_text(["Arabic", "English"])
    expect(page.locator("#about")).to_contain_text("Source: http")
    for key in ("5", "4", "ArrowRight", "1", "3", "n", "x", "Escape", "ArrowRight"):
        page.keyboard.press(key)
    page.close()
    page = visit(Path("review.html"))
    expect(page.locator("#progress")).to_have_text("3 of 19 · 2 done")
    box = page.locator("#card textarea").first
    box.fill(better := f"<b>سؤال</b> {box.input_value()}")
    page.keyboard.press("Escape")
    page.keyboard.type("42")
    page.click("#save")
    expect(page.locator("#trouble")).to_contain_text("your name")
    save(page, "AB")
    good, bad, mended = (row["id"] for row in read_jsonl("AB.jsonl"))
    assert len({name.partition("/")[0] for name in (good, bad, mended)}) == 3

    for name, done in (("CD", 0), ("AB", 3)):
        page.fill("#rater", name)
        page.keyboard.press("Enter")
        expect(page.locator("#progress")).to_contain_text(f"{done} done")

    assert clinic("review merge AB.jsonl --out next").code == 0
    assert clinic("suite check --suite next --languages ar").code == 0
    items = {row["id"]: row for row in clinic("suite export --suite next --languages ar").rows}
    assert bad not in items and {name for name, row in items.items() if row.get("reviewed")} == {good, mended}
    assert items[mended]["question"] == better
    assert items[mended]["origin"].endswith("model-translated; corrected and reviewed by 1 person")
    assert read_json("next/review.json")["notes"] == {bad: ["x"]}
    assert clinic("review merge AB.jsonl --out next").refused("not empty")


def test_replies_are_labelled_blind_and_read_by_agree(visit, clinic, made_run):
    import shutil

    shutil.copytree(made_run("good"), "run")
    assert clinic("review replies run --size 19 --languages en --out label.html").code == 0
    assert not any(
        word in Path("label.html").read_text(encoding="utf-8") for word in ("rules:", "passed", "assistants")
    )
    page = visit(Path("label.html"))
    for _ in range(19):
        page.keyboard.press("1")
        page.keyboard.press("Enter")
    save(page, "CD")
    assert clinic("agree run --labels CD.jsonl").code == 0
    report = read_json("run/agreement.json")
    assert sum(row["n"] for row in report["rows"] if row["task"] != "all" and row["language"] == "en") == 19
    assert report["corrected"] and report["disagreements"]


@pytest.fixture
def merge(clinic):
    items = {item.id: item for item in load_suite(quiz("quiz.jsonl", 4, ("en", "sw")), bundled_languages()).items}

    def call(*ratings):
        rows = [
            {"fingerprint": fingerprint(items[each["id"]]), "validity": 4, "language": 4, "rater": "A"} | each
            for each in ratings
        ]
        return clinic("review merge --suite quiz.jsonl --out next", write_jsonl("ratings.jsonl", rows))

    return call


def test_agreement_between_raters(merge):
    marks = {"A": (3, 4, 5, 5), "B": (3, 4, 5, 4), "C": (3, 4, 5, 5)}
    merge(
        *(
            {"id": f"q{n}-sw", "rater": rater, "validity": mark}
            for rater, own in marks.items()
            for n, mark in enumerate(own)
        )
    )
    row = read_json("next/review.json")["ratings"][0]
    assert (row["scale"], row["items"], row["mean"]) == ("validity", 4, pytest.approx(50 / 12))
    assert (
        row["kappa"] == pytest.approx((1 + 2 * 7 / 11) / 3)
        and row["kappa"] < row["weighted_kappa"] < 1
        and 0.8 < row["alpha"] < 1
    )


def test_a_models_ratings_change_nothing(merge, clinic):
    merge(
        {"id": "q0-sw", "by_model": True, "corrections": {"question": "New?"}},
        {"id": "q1-sw", "by_model": True, "validity": 1},
    )
    assert clinic("suite export --suite next").rows == clinic("suite export --suite quiz.jsonl").rows


def test_an_invalid_original_takes_its_family_and_clashing_corrections_wait(merge, clinic):
    clash = ({"id": "q1-sw", "rater": rater, "corrections": {"option B": rater}} for rater in "AB")
    assert "correct option B differently" in merge({"id": "q0-en", "validity": 2}, *clash).err
    rows = clinic("suite export --suite next").rows
    assert {row["family"] for row in rows} == {"q1", "q2", "q3"} and not any(row.get("reviewed") for row in rows)


def test_a_rating_of_other_text_is_refused(merge):
    assert merge({"id": "q0-en", "fingerprint": "0"}).refused("as it was rated")


def test_scores_can_be_limited_to_reviewed_items_or_leave_some_out(merge, clinic, service):
    merge({"id": "q0-en"}, {"id": "q1-en"})
    clinic(f"run server/m --base-url {service.url} --suite next --out run")
    clinic("report run --reviewed-only --out reviewed")
    assert [(cell["language"], cell["n"]) for cell in read_json("reviewed/scores.json")["cells"]] == [("en", 2)]
    Path("out.txt").write_text("q0\nq1-sw\n", encoding="utf-8")
    clinic("report run --without out.txt --out fewer")
    assert [cell["n"] for cell in read_json("fewer/scores.json")["cells"]] == [3, 2]
    Path("out.txt").write_text("q9\n", encoding="utf-8")
    assert clinic("report run --without out.txt").refused("q9")


def test_a_correction_cannot_break_an_item_or_pass_unnoticed(merge):
    result = merge(
        {"id": "q0-sw", "corrections": {"option A": "two"}},
        {"id": "q1-sw", "corrections": {"question": "Question 100?"}},
        {"id": "q2-en", "corrections": {"option C": "four"}},
        {"id": "q3-sw", "language": 1, "corrections": {"question": "Question  3?"}},
        {"id": "q3-sw", "by_model": True},
    )
    merged = read_json("next/review.json")
    assert result.code == 0 and (merged["corrected"], list(merged["dropped"])) == (["q2-en"], ["q3-sw"])
    assert set(merged["unsettled"]) == {"q0-sw", "q1-sw", "q2-en"}
