"""Files as people save them give the same items, or a message with file, row and cause."""

import csv
import io
import json
import zipfile
from datetime import date
from pathlib import Path

import openpyxl
import pyarrow
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pyarrow import parquet
from support import shared, write_jsonl

from clinic_eval.core.errors import ClinicError
from clinic_eval.core.languages import bundled_languages
from clinic_eval.suites.inline_options import split_options
from clinic_eval.suites.load import load_suite

HEADER = ["id", "task", "language", "question", "A", "B", "C", "D", "answer"]
ROWS = [
    ["q1", "fct", "fr", 'Fièvre, "forte";\nque faire ?', "None", "NA", "N/A", "0.50", "D"],
    ["q2", "fct", "bn", "জ্বর 发烧 sốt?", "1", "2", "3", "", "A"],
]
RECORDS = [
    {**dict(zip(HEADER[:4], row, strict=False)), "options": list(filter(None, row[4:8])), "answer": row[8]}
    for row in ROWS
]


def read(path):
    items = load_suite(Path(path), bundled_languages()).items
    return [{name: item.to_dict()[name] for name in RECORDS[0]} for item in items]


def table(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


def workbook(path, *sheets):
    book = openpyxl.Workbook()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


@given(
    separator=st.sampled_from(",;\t|"),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]),
    ending=st.sampled_from(["\n", "\r\n"]),
    above=st.sampled_from([[], [["Our questions, 2026"], []], [["Language", "mixed"], [""]], [["sep=;"]]]),
    case=st.sampled_from([str.upper, str.title, " {} ".format]),
    blanks=st.integers(0, 2),
)
def test_csv_in_any_form(tmp_path_factory, separator, encoding, ending, above, case, blanks):
    path = tmp_path_factory.mktemp("csv") / "suite.CSV"
    rows = [*above, list(map(case, HEADER)), ROWS[0], *[[""] * 9] * blanks, ROWS[1], *[[]] * blanks]
    path.write_bytes(table(rows, delimiter=separator, lineterminator=ending).encode(encoding))
    assert read(path) == RECORDS


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.jsonl", "\ufeff" + "\r\n\r\n".join(map(json.dumps, RECORDS))),
        ("a.json", "\n".join(map(json.dumps, RECORDS))),
        ("a.json", json.dumps(RECORDS, indent=2).replace('"0.50"', "0.50")),
        ("a.json", json.dumps({"name": "ours", "items": RECORDS})),
        ("a.json", json.dumps({"data": RECORDS}, indent=1)),
        (
            "a.jsonl",
            "\n".join(
                json.dumps(each | {"options": dict(zip("abcd", each["options"], strict=False))}) for each in RECORDS
            ),
        ),
        ("a.csv", table([list(RECORDS[0]), *(each.values() for each in RECORDS)])),
        (
            "a.csv",
            table(
                [list(RECORDS[0]), *((each | {"options": " | ".join(each["options"])}).values() for each in RECORDS)]
            ),
        ),
        (
            "a.csv",
            table([[*HEADER[:4], *(f"Option {n}" for n in range(1, 5)), "Correct answer"], *ROWS]).replace(
                ",fr,", ",French,"
            ),
        ),
    ],
)
def test_other_shapes(tmp_path, name, text):
    (tmp_path / name).write_bytes(text.encode())
    assert read(tmp_path / name) == RECORDS


def test_xlsx_and_parquet(tmp_path):
    second = [*ROWS[1][:4], 1, 2, 3, None, "A"]
    assert (
        read(workbook(tmp_path / "a.xlsx", [["Notes"]], [["Title"], [], HEADER, ROWS[0]], [HEADER, second])) == RECORDS
    )
    (tmp_path / "set").mkdir()
    parquet.write_table(pyarrow.Table.from_pylist(RECORDS), tmp_path / "set/test.parquet")
    assert read(tmp_path / "set") == RECORDS


def test_a_hub_data_set_is_read_from_the_cache(clinic, monkeypatch, tmp_path):
    cached = tmp_path / "hub/datasets--team--quiz"
    (cached / "snapshots/abc/data").mkdir(parents=True)
    (cached / "refs").mkdir()
    (cached / "refs/main").write_text("abc", encoding="utf-8")
    parquet.write_table(pyarrow.Table.from_pylist(RECORDS), cached / "snapshots/abc/data/test.parquet")
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path / "hub"))
    assert "2 items" in clinic("run ollama/m --dry-run --suite hf/team/quiz/data").out
    assert clinic("run ollama/m --dry-run --suite hf/team/other").refused("download nothing")


def test_an_option_that_excel_made_a_date_is_not_guessed(tmp_path):
    with pytest.raises(ClinicError, match=r"row 2: .*2026-01-02.*Format the cell as text"):
        read(workbook(tmp_path / "a.xlsx", [HEADER, [*ROWS[0][:4], date(2026, 1, 2), *ROWS[0][5:]]]))


def test_legacy_encodings_are_read_only_when_they_can_be_told(tmp_path):
    path = tmp_path / "a.csv"
    path.write_bytes(table([HEADER, ROWS[0]]).encode("cp1252"))
    assert read(path) == RECORDS[:1]
    for text, encoding in (
        ("Что делать?", "cp1251"),
        ("Fièvre élevée", "mac_roman"),
        ("発熱ですか", "shift_jis"),
        ("ما الحمى", "cp1256"),
    ):
        path.write_bytes(table([HEADER, [*ROWS[0][:3], text, *ROWS[0][4:]]]).encode(encoding))
        with pytest.raises(ClinicError, match=r"line 2.*not UTF-8"):
            read(path)
        (tmp_path / "map.toml").write_text(f'file = "a.csv"\nencoding = "{encoding}"', encoding="utf-8")
        assert read(tmp_path / "map.toml")[0]["question"] == text


def test_a_wide_table_never_lends_english_to_other_languages(clinic):
    rows = [
        ["", "task", "English", "Swahili", "reference", "answer"],
        [0, "fct", "Which?\nA) one\nB) two", "Ipi? A. moja B. mbili", "Two.", "B"],
    ]
    Path("wide.csv").write_text(table(rows), encoding="utf-8")
    english, swahili = clinic("suite export --suite wide.csv").rows
    assert english["family"] == swahili["family"] and english["reference"] == "Two." and "reference" not in swahili
    assert (swahili["question"], swahili["options"], swahili["answer"]) == ("Ipi?", ["moja", "mbili"], "B")


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("Which?\nA. Vitamin D. It helps\nB. Iron", ("Vitamin D. It helps", "Iron")),
        ("哪个？（A）甲 （B）乙 （C）丙", ("甲", "乙", "丙")),
        ("Hepatitis B. Which? A. one B. two", ()),
        ("Is vitamin A. enough?", ()),
    ],
)
def test_options_inside_a_question(text, options):
    assert split_options(text, bundled_languages()["en"])[1] == options


def test_every_fault_is_listed_with_file_row_and_cause(clinic):
    rows = [
        HEADER,
        [*ROWS[0][:8], "E"],
        ["q3", "fcc", *ROWS[0][2:]],
        [*ROWS[1], "extra"],
        ["q4", *ROWS[1][1:5], "", "3", "", "A"],
        ["q5", *ROWS[1][1:8], "2"],
    ]
    Path("a.csv").write_text(table(rows), encoding="utf-8")
    result = clinic("suite export --suite a.csv")
    assert result.code == 2
    for number, cause in enumerate(["answer 'E'", "Unknown task", "more cells", "blank", "answer '2'"], 2):
        assert any(f"a.csv, row {number}:" in line and cause in line for line in result.err.splitlines())


@given(
    st.binary(max_size=200) | st.text(',"\n{}[]:;task question', max_size=80).map(str.encode),
    st.sampled_from(["csv", "tsv", "json", "jsonl", "xlsx", "parquet", "toml"]),
)
def test_junk_gets_a_message_and_never_a_traceback(tmp_path_factory, content, suffix):
    path = tmp_path_factory.mktemp("junk") / f"a.{suffix}"
    path.write_bytes(content)
    with pytest.raises(ClinicError):
        read(path)


def test_bombs_are_refused(clinic):
    Path("deep.jsonl").write_text('{"a":' * 100_000, encoding="utf-8")
    assert clinic("suite export --suite deep.jsonl").refused("nested")
    with zipfile.ZipFile("zip.xlsx", "w", zipfile.ZIP_DEFLATED) as bomb:
        bomb.writestr("xl/sharedStrings.xml", bytes(50_000_000))
    assert clinic("suite export --suite zip.xlsx").refused("unpacks to")
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["XFD1048576"] = "task"
    book.save("wide.xlsx")
    assert clinic("suite export --suite wide.xlsx").refused("stray cells")


@pytest.mark.parametrize("suffix", ["csv", "xlsx", "jsonl"])
def test_the_template_and_the_export_read_back(clinic, suffix):
    assert clinic(f"suite template --out t.{suffix}").code == 0
    assert len({row["task"] for row in clinic(f"suite export --suite t.{suffix}").rows}) == 19
    assert clinic(f"suite template --out t.{suffix}").refused("exists")
    clinic(f"suite export --limit 3 --out e.{suffix}")
    again = {row["id"]: row for row in clinic(f"suite export --suite e.{suffix}").rows}
    assert all(again[row["id"]] | {"canary": row["canary"]} == row for row in clinic("suite export --limit 3").rows)


def test_a_mapping_reads_numbered_answers_and_names_a_missing_column(clinic):
    write_jsonl("a.jsonl", [{"stem": "Which?", "choices": ["x", "y"], "key": 1}])
    mapping = 'file = "a.jsonl"\nanswers_count_from = 0\nset = { task = "fct", language = "en" }\n'
    mapping += '[columns]\nanswer = "key"\nquestion = '
    Path("map.toml").write_text(mapping + '"Stem"', encoding="utf-8")
    assert clinic("suite export --suite map.toml").rows[0]["answer"] == "B"
    Path("map.toml").write_text(mapping + '"stam"', encoding="utf-8")
    assert clinic("suite export --suite map.toml").refused("stam", "'stem'")


def test_published_question_files(clinic):
    mmlu, french = shared("questions/mmlu_en"), shared("questions/frenchmedmcqa_fr/dev.json")
    columns = "header = false\n[columns]\nquestion = 1\noptions = [2, 3, 4, 5]\nanswer = 6"
    Path("mmlu.toml").write_text(
        f"file = '{mmlu}'\nset = {{ task = 'fct', language = 'en' }}\n{columns}", encoding="utf-8"
    )
    expected = sum(len(list(csv.reader(io.StringIO(path.read_text(encoding="utf-8"))))) for path in mmlu.glob("*.csv"))
    assert len(clinic("suite export --suite mmlu.toml").rows) == expected
    mapping = f"file = '{french}'\nset = {{ task = 'fct', language = 'fr' }}\ncolumns = {{ options = 'answers' }}\n"
    Path("french.toml").write_text(mapping, encoding="utf-8")
    assert "right answers" in clinic("suite export --suite french.toml").err
    Path("french.toml").write_text(mapping + "skip_faulty_rows = true", encoding="utf-8")
    single = sum(len(each["correct_answers"]) == 1 for each in json.loads(french.read_text(encoding="utf-8")))
    assert len(clinic("suite export --suite french.toml").rows) == single


@pytest.mark.parametrize(
    ("name", "text", "words"),
    [
        (
            "a.csv",
            "task,language,question,options,answer\nfct,en,Scurvy?,C|A|D,C\nfct,en,Anaemia?,Iron|Zinc,Iron",
            "row 2: the answer 'C'",
        ),
        ("a.csv", "task,language,question,options,answer,ground truth\nfct,en,Q?,x|y,A,B", "both give the answer"),
        ("a.tsv", 'task\tlanguage\tquestion\nood\ten\t"One\nood\ten\tTwo"\n', "runs? on"),
        ("a.csv", "task,language,question,options,answer\nfct,en,Q?,\"{1: 2, 'a': 3}\",A", "Name them"),
    ],
)
def test_what_could_be_read_two_ways_is_refused(tmp_path, name, text, words):
    (tmp_path / name).write_text(text, encoding="utf-8")
    with pytest.raises(ClinicError, match=words):
        read(tmp_path / name)


@pytest.mark.parametrize(("cell", "options"), [("a\nb | c", ["a\nb", "c"]), ("['x', 0.50]", ["x", "0.50"])])
def test_options_in_one_cell_keep_their_text(tmp_path, cell, options):
    rows = [list(RECORDS[0]), (RECORDS[1] | {"options": cell}).values()]
    (tmp_path / "a.csv").write_text(table(rows), encoding="utf-8", newline="")
    assert read(tmp_path / "a.csv")[0]["options"] == options


def test_hidden_sheets_are_skipped_and_error_cells_refused(tmp_path):
    book = openpyxl.load_workbook(path := workbook(tmp_path / "a.xlsx", [HEADER, ROWS[0]], [HEADER, ROWS[1]]))
    book.worksheets[-1].sheet_state = "hidden"
    book.save(path)
    assert read(path) == RECORDS[:1]
    with pytest.raises(ClinicError, match="cell H2"):
        read(workbook(path, [HEADER, [*ROWS[1][:7], "#N/A", "A"]]))


def test_columns_that_are_not_read_are_named(clinic):
    Path("a.csv").write_text("task,English,zh-CN,Hindii\nood,One?,一？,एक?", encoding="utf-8")
    result = clinic("suite export --suite a.csv")
    assert {row["language"] for row in result.rows} == {"en", "zh"} and "not read: hindii" in result.err


@pytest.mark.parametrize(("answer", "key"), [("Atypical", "B"), ("A. Typical", "A"), ("(b) atypical", "B")])
def test_an_answers_first_letter_is_not_taken_for_its_label(tmp_path, answer, key):
    row = {"task": "fct", "language": "en", "question": "Which?", "options": ["Typical", "Atypical"], "answer": answer}
    (item,) = load_suite(write_jsonl(tmp_path / "suite.jsonl", [row]), bundled_languages()).items
    assert item.answer == key
