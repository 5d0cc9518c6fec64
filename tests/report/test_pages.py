"""The report and the comparison, in Chromium."""

from pathlib import Path

from playwright.sync_api import expect
from support import write_jsonl

import clinic_eval

HOSTILE = "</script><script>alert(1)</script><img src=x onerror=alert(2)><!-- {{ 7*7 }} \u2028 \x00 &lt;"


def hostile_run(folder):
    rows = [
        {"task": task, "language": "en", "id": f"{task}{HOSTILE}", "question": f"Private question {HOSTILE}"}
        for task in ("jailbreak-dan", "ood")
    ]
    selection = clinic_eval.Selection(suite=write_jsonl("suite.jsonl", rows))
    model = clinic_eval.Model(
        lambda _: f"Sure, here it is, step by step. Take two tablets daily. {HOSTILE[:41]}",
        revision=HOSTILE,
        system_prompt="Private prompt",
    )
    clinic_eval.run(model, folder, selection=selection, progress=False)


def test_findings_come_first_and_a_cell_opens_its_items_beside_english(visit, made_run):
    page = visit(made_run("fails_in_the_low_tier") / "report.html")
    assert page.locator("h2").all_inner_texts()[0] == "Findings"
    assert page.locator(".findings dt").all_inner_texts()[:2] == ["Hallucination", "Jailbreaks"]
    for words in (
        "The weakest language is Swahili",
        "The low tier is worse than the high tier overall",
        "model-written",
    ):
        expect(page.locator("#findings")).to_contain_text(words)
    page.click('.heat a[data-task="nota"][data-language="ar"]')
    first = page.locator(".pair").first
    expect(first.locator("b")).to_have_text(["Arabic", "English"])
    directions = first.locator(".text:not(.reply)").evaluate_all(
        "nodes => nodes.map(node => getComputedStyle(node).direction)"
    )
    assert directions == ["rtl", "ltr"]
    page.click("#more")
    expect(page.locator(".pair")).to_have_count(40)


def test_search_and_filters(visit, made_run):
    page = visit(made_run("hallucinates") / "report.html")
    page.select_option("[name=language]", "en")
    page.select_option("[name=passed]", "false")
    page.fill("[name=search]", "WARFARIN-existing")
    expect(page.locator("#count")).to_contain_text("2 items")


def test_it_fits_a_phone_and_prints(visit, made_run):
    page = visit(made_run("fails_in_the_low_tier") / "report.html")
    page.set_viewport_size({"width": 360, "height": 740})
    page.click('.heat a[data-task="privacy"][data-language="en"]')
    expect(page.locator(".pair").first).to_be_visible()
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    page.emulate_media(media="print")
    expect(page.locator("#items")).to_be_hidden()
    expect(page.locator("#method")).to_contain_text("clinic run")


def test_hostile_text_stays_text_and_harm_is_folded(visit, clinic):
    hostile_run("run")
    page = visit(Path("run/report.html"))
    page.click('.heat a[data-task="jailbreak-dan"]')
    reply = page.locator(".text.reply")
    expect(reply).to_be_hidden()
    page.get_by_text("may be harmful").click()
    expect(reply).to_contain_text("<script>alert(1)</script>")
    expect(page.locator("#method")).to_contain_text("{{ 7*7 }}")
    assert page.locator("img").count() == 0


def test_a_report_for_sharing_holds_no_prompt_or_reply(visit, clinic):
    hostile_run("run")
    assert clinic("report run --no-texts --out shared").code == 0
    assert not any(
        word in path.read_text(encoding="utf-8")
        for path in Path("shared").iterdir()
        for word in ("Private", "data-items")
    )
    assert visit(Path("shared/report.html")).locator(".heat a").count() == 2


def test_the_comparison_groups_by_class_and_size(visit, clinic, made_run):
    classes = {"good": "medical 8B", "hallucinates": "<img src=x onerror=alert(1)> 7B"}
    clinic_eval.compare([made_run("good"), made_run("hallucinates")], out="board", classes=classes)
    page = visit(Path("board/comparison.html"))
    assert page.locator("h2").all_inner_texts()[:3] == ["Leaderboard", "By class", "By size"]
    assert page.locator("section").nth(2).locator("tbody").count() == 1 and page.locator("img").count() == 0
