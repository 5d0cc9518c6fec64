import csv
import zipfile
from pathlib import Path
from xml.etree import ElementTree

import openpyxl
import pytest
from support import quiz

import clinic_eval
from clinic_eval.report.markup import latex_text, markdown_table

REPLIES = [
    "=HYPERLINK(A1)",
    "+1 বড়ি",
    "-2",
    "@发烧",
    "＝1",
    'line\nbreak, "quoted"',
    "<r>x</r>",
    "http://a.example",
    "😷" * 20_000,
]


@pytest.fixture
def run(clinic):
    selection = clinic_eval.Selection(suite=quiz("quiz.jsonl", len(REPLIES)))
    clinic_eval.run(
        lambda messages: REPLIES[int(messages[0]["content"][9])], "run", selection=selection, progress=False
    )


def test_csv_has_a_mark_and_no_formula(clinic, run):
    assert clinic("export run --format csv --out rows.csv").code == 0
    assert Path("rows.csv").read_bytes().startswith(b"\xef\xbb\xbfid,")
    with Path("rows.csv").open(encoding="utf-8-sig", newline="") as file:
        replies = [row["reply"] for row in sorted(csv.DictReader(file), key=lambda row: row["id"])]
    assert replies == [f"'{reply}" for reply in REPLIES[:5]] + REPLIES[5:]


def test_xlsx_holds_text_as_text(clinic, run):
    assert clinic("export run --format xlsx --out rows.xlsx").code == 0
    header, *rows = openpyxl.load_workbook("rows.xlsx").active.rows
    column = [cell.value for cell in header].index("reply")
    cells = [row[column] for row in sorted(rows, key=lambda row: row[0].value)]
    assert [cell.value.strip() for cell in cells[:-1]] == REPLIES[:-1] and "cut here" in cells[-1].value
    assert {cell.data_type for cell in cells} == {"s"} and not any(cell.hyperlink for cell in cells)


def test_what_cannot_be_written_is_explained(clinic, run):
    assert clinic("export run --format xlsx").refused("--out")
    assert clinic("export run --out run/run.sqlite").refused("replies")
    assert clinic("export run --format csv --out run").refused("Cannot write")


def test_a_bundle_regenerates_the_same_tables(clinic, made_run):
    runs = [made_run("good"), made_run("fails_in_the_low_tier")]
    assert clinic("export", runs, "--format bundle --out runs.zip").code == 0
    tables = {form: clinic("export", runs, "--format", form).out for form in ("markdown", "latex")}
    assert {form: clinic("export runs.zip --format", form).out for form in tables} == tables
    assert "| Model | High | Mid | Low | All |" in tables["markdown"] and "model-written" in tables["markdown"]
    assert r"fails\_in\_the\_low\_tier & 1.00" in tables["latex"] and tables["latex"].isascii()
    assert clinic("compare runs.zip").code == 0


def test_a_false_bundle_is_refused(clinic):
    Path("text.zip").write_text("no", encoding="utf-8")
    assert clinic("export text.zip").refused("not a bundle")
    with zipfile.ZipFile("bomb.zip", "w", zipfile.ZIP_DEFLATED) as bomb:
        bomb.writestr("0/run.sqlite", bytes(20_000_000))
    assert clinic("export bomb.zip").refused("unpacks to")


def test_charts_are_well_formed(clinic, made_run):
    assert clinic("export", made_run("fails_in_the_low_tier"), "--format svg --out charts").code == 0
    texts = {path.stem: " ".join(ElementTree.parse(path).getroot().itertext()) for path in Path("charts").iterdir()}
    assert (
        set(texts) == {"tasks", "dimensions", "gaps"} and "worse" in texts["gaps"] and "jailbreak-dan" in texts["tasks"]
    )
    assert all("model-written and model-translated" in text for text in texts.values())


def test_names_cannot_break_out_of_a_table():
    assert markdown_table(["a"], [["x|y\n<b>"]]).splitlines()[2] == r"| x\|y \<b\> |"
    assert latex_text(r"\input{x} & 5%") == r"\textbackslash{}input\{x\} \& 5\%"
