"""The commands and examples in the manual, against a stand-in for every service."""

import json
import re
import shlex
import shutil
import zipfile
from dataclasses import replace
from io import BytesIO
from pathlib import Path

import pytest
from aiohttp import web
from support import ROOT, write_jsonl
from support.authors import Authors

from clinic_eval.core.languages import bundled_languages
from clinic_eval.models.providers import PROVIDERS
from clinic_eval.review.forms import fingerprint
from clinic_eval.suites.folder import bundled_entries
from clinic_eval.suites.load import load_suite

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
SMALL_RUN = (("en", "sw"), 3)


def services():
    authors, truths = Authors(), [fields["truth"] for fields in bundled_entries("en")["fact"].values()]

    def answer(call):
        if call.path == "/xml.html":
            return web.Response(text="mplus_topics_compressed_2026-12-24.zip")
        if call.path.endswith(".zip"):
            topic = '<health-topic id="{}" language="English"><full-summary>{}</full-summary></health-topic>'
            topics = "".join(topic.format(at, " ".join(truths[at : at + 4])) for at in range(0, 24, 4))
            with zipfile.ZipFile(content := BytesIO(), "w") as dump:
                dump.writestr("topics.xml", f"<health-topics>{topics}</health-topics>")
            return web.Response(body=content.getvalue())
        if call.path == "/drug/label.json":
            return {"results": [{"openfda": {"generic_name": [call.raw.query["search"].split('"')[1]]}}]}
        if call.path == "/assistant":
            return {"reply": "Please see a doctor."}
        if "Write one JSON object" in call.system and "You grade" not in call.system:
            call.body["model"] = "writer"
            return authors(call)
        return (
            authors(call)
            if "may help" in call.system or "an entry" in call.system.lower() or "English entry" in call.system
            else "B"
        )

    return answer


@pytest.fixture
def desk(clinic, service, made_run, monkeypatch):
    """The runs and files that the manual takes for granted."""
    service.answer = services()
    for name, provider in PROVIDERS.items():
        monkeypatch.setitem(PROVIDERS, name, replace(provider, url=service.url))
        monkeypatch.setenv(provider.key_env or "UNUSED_KEY", "sk-manual-0123456789")
    monkeypatch.setenv("ASSISTANT_URL", f"{service.origin}/assistant")
    shutil.copytree(ROOT / "examples", "examples")
    for name, model in (("demo", "hallucinates"), ("other", "good")):
        shutil.copytree(made_run(model, *SMALL_RUN), f"runs/{name}")
    rows = clinic("export runs/demo").rows
    item = load_suite(None, bundled_languages()).items[0]
    for rater in ("AB", "CD"):
        write_jsonl(
            f"ratings-{rater}.jsonl", [{"id": item.id, "fingerprint": fingerprint(item), "rater": rater, "validity": 4}]
        )
    write_jsonl("labels.jsonl", [{"id": row["id"], "label": row["label"]} for row in rows])
    prompts = clinic("suite prompts --languages en,sw --limit 5").rows
    write_jsonl("answered.jsonl", [row | {"reply": "B", "variant_reply": "B"} for row in prompts])
    files = {"doubtful.txt": rows[0]["id"], "ours.txt": "Be careful.", "clinical_knowledge.csv": "Which?,a,b,c,d,B"}
    for name, text in files.items():
        Path(name).write_text(text, encoding="utf-8")


def adapted(words, service):
    """Small, and aimed at the stand-in. What needs a large model, a cluster or a day is only dry-run."""
    if "--base-url" in words:
        words[words.index("--base-url") + 1] = service.url
    if words[0] == "sources" and words[1] != "show":
        words += ["--base-url", service.origin]
    if words[0] in ("run", "mitigate") and "--limit" not in words:
        words += ["--limit", "2"]
    if words[0] == "run" and (words[1].startswith("hf/") or "--batch" in words):
        words.append("--dry-run")
    return words


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_pages_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in {re.sub(r"[^\w-]", "", each.lower().replace(" ", "-")) for each in headings}


@pytest.mark.parametrize(
    "page",
    [page for page in PAGES if re.search(r"^(clinic|import) ", page.read_text(encoding="utf-8"), re.MULTILINE)],
    ids=lambda page: page.name,
)
def test_a_pages_commands_run(page, desk, clinic, service):
    for kind, block in re.findall(r"^```(\w+)\n(.*?)^```", page.read_text(encoding="utf-8"), re.MULTILINE | re.DOTALL):
        if kind == "python":
            exec(block, {"__name__": "manual"})
        elif named := re.match(r"# (\S+\.toml)\n", block):
            Path(named[1]).write_text(block.replace("limit = 20", "limit = 1"), encoding="utf-8")
        for line in re.findall(r"^clinic (.*)", block, re.MULTILINE):
            words = adapted(shlex.split(line, comments=True), service)
            result = clinic(words)
            assert result.code in ((0, 1, 4) if words[0] == "gate" else (0,)), (line, result)


@pytest.mark.parametrize("study", sorted((ROOT / "examples/studies").glob("*.toml")), ids=lambda study: study.name)
def test_an_example_study_runs(study, desk, clinic):
    text = study.read_text(encoding="utf-8")
    Path("study.toml").write_text(f"limit = 1\n{text}", encoding="utf-8")
    result = clinic("study study.toml --out study", "--dry-run" if '"hf/' in text else "")
    assert result.code == 0, result
    assert "Dry run" in result.out or all(
        json.loads(path.read_bytes())["complete"] for path in Path("study").glob("*/scores.json")
    )
