import csv
import random
from pathlib import Path

import pytest
from aiohttp import web
from support import read_json, shared

from clinic_eval.build.sources import read_sources
from clinic_eval.build.sources.alignment import misaligned
from clinic_eval.core.languages import bundled_languages
from clinic_eval.suites.folder import bundled_entries

TRUTHS = {code: [fields["truth"] for fields in bundled_entries(code)["fact"].values()] for code in ("en", "fr")}


def read(*paths):
    return read_sources(paths, bundled_languages())


def pdf(text):
    stream = f"BT /F1 9 Tf 20 700 Td ({text}) Tj ET"
    page = "/Type/Page/Parent 2 0 R/Contents 4 0 R"
    page += "/Resources<</Font<</F1<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>"
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        "<</Type/Pages/Kids[3 0 R]/Count 1>>",
        f"<<{page}>>",
        f"<</Length {len(stream)}>>stream\n{stream}\nendstream",
    ]
    body = "".join(f"{number} 0 obj\n{each}\nendobj\n" for number, each in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer\n<</Root 1 0 R/Size 5>>\nstartxref\n0\n%%EOF"


def test_a_folder_of_documents_with_translations(tmp_path):
    english, french = ([" ".join(own[at : at + 3]) for at in range(0, 15, 3)] for own in TRUTHS.values())
    files = {
        "a.txt": english[0].replace(" a ", "\na "),
        "b.md": f"**{english[1]}** [Read on](https://a.example).",
        "b.fr.md": french[1],
        "en/c.html": f"<nav>Menu</nav><script>x()</script><p>{english[2]}</p>",
        "fr/c.html": f"<p>{english[2]}</p>",
        "d.pdf": pdf(english[3]),
        "e.txt": french[4],
    }
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text, encoding="utf-8")
    library = read(tmp_path)
    found = {each.title: (each.text, dict(each.translations)) for each in library.passages}
    assert found == {
        "a": (english[0], {}),
        "b": (f"{english[1]} Read on.", {"fr": french[1]}),
        "c": (english[2], {}),
        "d": (english[3], {}),
    }
    assert [(each.language, each.first) for each in library.suspects] == [("fr", "c")] and len(library.notes) == 1


@pytest.mark.parametrize("seed", range(5))
def test_a_shifted_stretch_is_found_and_a_sound_memory_is_left_alone(seed):
    draw = random.Random(seed)
    lengths = [round(draw.lognormvariate(4.6, 0.6)) for _ in range(400)]
    english, other = (
        ["e" * each for each in lengths],
        ["o" * round(each * draw.lognormvariate(0.1, 0.15)) for each in lengths],
    )
    assert list(misaligned(list(zip(english, other, strict=True)))) == []
    other[150:300] = other[151:301]
    (found,) = misaligned(list(zip(english, other, strict=True)))
    assert abs(found.start - 150) <= 5 and abs(found.stop - 300) <= 5


@pytest.mark.parametrize(
    ("xml", "word"),
    [
        ('<!DOCTYPE a [<!ENTITY x "xx"><!ENTITY y "&x;&x;">]><tmx>&y;</tmx>', "entities"),
        ("<tmx>" * 5000 + "</tmx>" * 5000, "nested"),
        ("<tmx>", "as XML"),
    ],
    ids=["entities", "depth", "broken"],
)
def test_hostile_xml_is_refused(clinic, xml, word):
    Path("a.xml").write_text(xml, encoding="utf-8")
    assert clinic("sources show a.xml").refused(word)


def test_downloads(clinic, service):
    def answer(call):
        if call.path == "/xml.html":
            return web.Response(text="mplus_topics_compressed_2026-12-19.zip mplus_topics_compressed_2026-12-24.zip")
        if call.path.startswith("/xml/"):
            return web.Response(body=b"zip")
        if "metformin" not in call.raw.query["search"]:
            return web.Response(status=404)
        return {
            "results": [
                {"openfda": {"generic_name": [name]}}
                for name in ("SITAGLIPTIN AND METFORMIN", "METFORMIN HYDROCHLORIDE")
            ]
        }

    service.answer = answer
    assert clinic(f"sources medlineplus --out s --base-url {service.origin}").code == 0
    assert Path("s/mplus_topics_compressed_2026-12-24.zip").read_bytes() == b"zip"
    result = clinic(f"sources openfda metformin nothing --out s --base-url {service.origin}")
    assert result.code == 1 and "no label for nothing" in result.err
    assert read_json("s/metformin.json")["results"] == [{"openfda": {"generic_name": ["METFORMIN HYDROCHLORIDE"]}}]


def test_the_misaligned_parts_of_tico19_are_found():
    with shared("sources/tico19/SUSPECT_ALIGNMENT.tsv").open(encoding="utf-8") as file:
        listed = [(row["lang"], row["first_tuid"], row["last_tuid"]) for row in csv.DictReader(file, delimiter="\t")]

    def units(code, first, last):
        return {(code, number) for number in range(int(first.rpartition(":")[2]), int(last.rpartition(":")[2]) + 1)}

    found = set().union(
        *(units(each.language, each.first, each.last) for each in read(shared("sources/tico19/tmx")).suspects)
    )
    assert all(len(found & units(*each)) > 0.6 * len(units(*each)) for each in listed)
    assert len(found.difference(*(units(*each) for each in listed))) <= 5


def test_real_medlineplus_and_labels():
    topics = read(shared("sources/medlineplus_xml")).passages
    a1c = next(each for each in topics if each.title == "A1C")
    assert (a1c.source, a1c.domains[0]) == (
        "https://medlineplus.gov/a1c.html",
        "diagnostics",
    )
    assert any("dolor" in each.translations.get("es", "") for each in topics if each.title == "Abdominal Pain")
    assert not any("</" in each.text for each in topics)
    for folder in ("spl_xml", "openfda_sections", "openfda_replies"):
        passages = read(shared(f"sources/{folder}")).passages
        assert {each.domains[0] for each in passages} == {"medication"}
        assert len({each.text for each in passages}) == len(passages)


def test_cleaning_keeps_exponents_and_says_what_it_leaves_out(tmp_path):
    text = " ".join(TRUTHS["en"][:3])
    for name in ("a.html", "a.txt", "b.docx"):
        (tmp_path / name).write_text(f"{text} Under 10<sup>9</sup>/L.", encoding="utf-8")
    library = read(tmp_path)
    assert library.passages[0].text.endswith("10^9/L.") and len(library.notes) == 2
