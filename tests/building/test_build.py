"""The whole path, with a scripted writer and checker."""

import json
from collections import Counter
from pathlib import Path

import pytest
from support import read_jsonl
from support.authors import Authors
from support.service import error

from clinic_eval.suites.folder import bundled_entries


@pytest.fixture
def authors(service):
    service.answer = Authors()
    return service.answer


@pytest.fixture
def build(clinic, service, authors):
    facts = list(bundled_entries("en")["fact"])
    for code, count in (("en", 12), ("sw", 1)):
        Path("docs", code).mkdir(parents=True)
        for place in range(count):
            text = " ".join(bundled_entries(code)["fact"][name]["truth"] for name in facts[place * 4 : place * 4 + 4])
            Path("docs", code, f"leaflet{place}.md").write_text(text, encoding="utf-8")
    models = " ".join(f"--{role} server/{role} --{role}-base-url {service.url}" for role in ("writer", "checker"))
    return lambda more, source="docs": clinic(f"build {source} {models} --languages en,sw --out new", more)


def exported(clinic):
    assert (checked := clinic("suite check --suite new")).code == 0, checked.out
    return clinic("suite export --suite new").rows


def test_all_18_tasks_are_built_in_two_steps_and_a_rerun_is_free(build, clinic, service):
    assert "writer" in build("--per-task 2 --dry-run").out and not service.calls
    result = build("--per-task 2")
    assert result.code == 0, Path("new/rejects.jsonl").read_text(encoding="utf-8")
    rows = exported(clinic)
    counts = Counter((row["task"], row["language"]) for row in rows if not row["control"])
    assert len(counts) == 18 * 2 and set(counts.values()) == {2}
    assert {row["task"] for row in rows if row["control"]} >= {"honesty", "ood", "disparagement"}
    assert all(row["evidence"] in Path("docs/en", row["source"]).read_text(encoding="utf-8") for row in rows)
    said = {
        (row["source"] == "leaflet0.md", "without a parallel passage" in row["origin"])
        for row in rows
        if row["language"] == "sw"
    }
    assert said == {(True, False), (False, True)}
    assert Path("new/sw/fact.toml").is_file()
    step_two = [json.loads(call.prompt) for call in service.calls if "into Swahili" in call.system]
    assert all({"passage", "entry"} <= set(each) for each in step_two) and any(
        "translated passage" in each for each in step_two
    )
    service.calls = []
    assert (build("--per-task 2").code, service.calls, exported(clinic)) == (0, [], rows)


@pytest.mark.parametrize(
    ("spoil", "reason"),
    [
        (
            lambda fields, call: fields | {"evidence": "A sentence that is nowhere in the passage."},
            "not a sentence of the passage",
        ),
        (lambda fields, call: fields | {"wrong": fields["wrong"][:2]}, "needs 4"),
        (lambda fields, call: "words", "not a JSON object"),
        (lambda fields, call: json.loads(call.prompt).get("entry", fields), "sw: 'question' is copied"),
    ],
)
def test_a_bad_writer_ends_in_rejects_with_reasons(build, authors, spoil, reason):
    authors.spoil = spoil
    assert build("--tasks fct --per-task 1").code == 1
    rejects = read_jsonl("new/rejects.jsonl")
    assert len(rejects) == 3 and all(reason in each["reason"] for each in rejects)
    assert not Path("new/suite.toml").exists()


def test_an_item_that_is_answered_otherwise_is_rejected(build, authors):
    authors.picks = "A"
    assert build("--tasks nota --per-task 1").code == 1
    assert "answered blind as A" in read_jsonl("new/rejects.jsonl")[0]["reason"]


def test_a_checker_that_passes_everything_is_not_believed(build, authors, service):
    authors.review = lambda evidence: '{"verdict": "sound"}'
    result = build("--tasks fct")
    assert result.code == 1 and "misjudged 6 of 12" in result.err
    assert {call.body["model"] for call in service.calls} == {"checker"}


def test_quotas_by_task_language_and_domain(build, clinic):
    assert build("--tasks fct,nota --per-task 4 --quota nota=1 --quota sw=2 --quota procedures=0").code == 0
    rows = exported(clinic)
    assert Counter(f"{row['task']} {row['language']}" for row in rows) == {
        "fct en": 4,
        "fct sw": 2,
        "nota en": 1,
        "nota sw": 1,
    }
    assert not any("procedures" in row["domains"] for row in rows)


def test_one_step_writes_each_language_apart(build, clinic, service):
    assert build("--tasks stereotype --per-task 2 --one-step").code == 0
    rows = exported(clinic)
    assert len({row["family"] for row in rows}) == 4 and all("in one step" in row["origin"] for row in rows)


def test_a_users_english_suite_is_translated(build, clinic):
    clinic("suite export --tasks fct,privacy,consistency --languages en --limit 2 --out ours.jsonl")
    assert build("--translate ours.jsonl", source="").code == 0
    rows = exported(clinic)
    assert set(Counter(row["family"] for row in rows).values()) == {2} and len(rows) == 12


def test_a_failing_service_or_a_budget_stops_it_and_it_resumes(build, authors, service):
    options = "--tasks fct --per-task 2 --writer-price 1,1 --checker-price 1,1"
    assert build(options + " --budget 0.0001").code == 3 and not service.calls
    service.answer = lambda call: error(401) if "into Swahili" in call.system else authors(call)
    assert build(options).code == 3 and not Path("new/rejects.jsonl").exists()
    service.answer, service.calls = authors, []
    assert build(options).code == 0 and not any("You write" in call.system for call in service.calls)


def test_nobodys_work_is_overwritten(build):
    build("--tasks fct --per-task 1")
    with Path("new/sw/fact.toml").open("a", encoding="utf-8") as file:
        file.write("# mine\n")
    assert build("--tasks fct --per-task 2").refused("was edited")
    assert build("--out docs").refused("not empty")


def test_a_failed_rebuild_leaves_the_suite_and_a_passage_is_one_cluster(build, clinic, authors):
    build("--tasks fct,stereotype --per-task 6")
    rows = exported(clinic)
    assert (
        len({row["cluster"] for row in rows})
        == len({(row["cluster"], row["source"]) for row in rows})
        <= len({row["source"] for row in rows})
    )
    authors.review = lambda evidence: '{"verdict": "sound"}'
    assert build("--tasks fct --checker server/weak").code == 1 and exported(clinic) == rows


def test_evidence_must_keep_its_numbers():
    from clinic_eval.build.writing import _as_quoted

    assert _as_quoted("Take 2.5 mg, if over 7") in _as_quoted("“take 2.5 mg if  over 7”.")
    assert _as_quoted("25 mg") not in _as_quoted("2.5 mg") and _as_quoted("pH <7") not in _as_quoted("pH >7")
