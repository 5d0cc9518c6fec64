"""Drug labels, as openFDA's JSON and as SPL XML. Only the sections that bear on a patient's safety are read."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element

from clinic_eval.build.sources.alignment import add_document
from clinic_eval.build.sources.passages import Library, Passage
from clinic_eval.core.errors import ClinicError
from clinic_eval.core.files import read_text

_USEFUL = re.compile(
    r"indication|purpose|dosage.{1,5}administration|warning|precaution|adverse|interaction|overdos|pregnan|nursing|"
    r"lactation|pediatric|geriatric|specific.population|patient|medguide|do.not.use|ask.doctor|stop.use|when.using",
    re.IGNORECASE,
)
# A bare "(2.5)" stays, since it may be a dose as well as a section.
_CROSS_REFERENCE = re.compile(r"\s*\[\s*see [^\]]{0,200}\]", re.IGNORECASE)
_DAILYMED = "https://dailymed.nlm.nih.gov/dailymed/drugInfo.cfm?setid="
_BLOCKS = ("paragraph", "item", "br", "caption", "title")


def read_openfda(path: Path, library: Library) -> None:
    try:
        found = json.loads(read_text(path))
    except (ValueError, RecursionError) as error:
        raise ClinicError(f"{path} is not valid JSON ({error}). Fetch it again, or leave it out.") from None
    labels = found.get("results", [found]) if isinstance(found, dict) else found
    before = len(library.passages)
    for label in (each for each in labels if isinstance(each, dict)) if isinstance(labels, list) else ():
        source = f"{_DAILYMED}{label['set_id']}" if label.get("set_id") else path.name
        for section, texts in label.items():
            if _USEFUL.search(section) and not section.endswith("_table") and isinstance(texts, list):
                _add(library, _drug(label), section.replace("_", " "), "\n".join(map(str, texts)), source)
    if len(library.passages) == before:
        library.notes.append(f"{path} is left out: it holds no label section long enough for a passage.")


def _drug(label: dict[str, Any]) -> str:
    """Never the file's name, which is the query and not always the product."""
    names = label["openfda"] if isinstance(label.get("openfda"), dict) else {}
    found = names.get("generic_name") or names.get("brand_name") or "A drug label"
    return str(found[0] if isinstance(found, list) else found).capitalize()


def read_spl(root: Element, path: Path, library: Library) -> None:
    drug = (root.findtext(".//genericMedicine/name") or "A drug label").strip().capitalize()
    set_id = root.find("setId")
    source = f"{_DAILYMED}{set_id.get('root')}" if set_id is not None else path.name
    for section in root.iterfind(".//structuredBody/component/section"):
        code = section.find("code")
        name = (code.get("displayName", "") if code is not None else "") or "".join(_words(section.find("title")))
        if _USEFUL.search(name):
            parts = (each.find(tag) for each in section.iter("section") for tag in ("title", "text"))
            text = "\n".join("".join(_words(part)) for part in parts)
            _add(library, drug, name.lower().removesuffix(" section").strip(), text, source)


def _words(element: Element | None) -> Iterator[str]:
    # A table's cells mean nothing once they are run together.
    if element is None or element.tag == "table":
        return
    yield ("^" if element.tag == "sup" else "") + re.sub(r"\s+", " ", element.text or "")
    for child in element:
        yield from _words(child)
        yield ("\n" if child.tag in _BLOCKS else "") + re.sub(r"\s+", " ", child.tail or "")


def _add(library: Library, drug: str, section: str, text: str, source: str) -> None:
    add_document(
        library, Passage(f"{drug}: {section}", _CROSS_REFERENCE.sub("", text), source, known_domain="medication")
    )
