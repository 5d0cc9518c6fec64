"""Text, Markdown, HTML and PDF. A translation is sw/NAME.md beside en/NAME.md, or NAME.sw.md beside NAME.md."""

import logging
import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from clinic_eval.build.sources.alignment import add_document
from clinic_eval.build.sources.markup import html_text
from clinic_eval.build.sources.passages import Library, Passage
from clinic_eval.core.errors import ClinicError
from clinic_eval.core.languages import PIVOT, Languages
from clinic_eval.graders.language_id import identify_language
from clinic_eval.suites.tables.decoding import open_text

SUFFIXES = (".txt", ".md", ".markdown", ".html", ".htm", ".pdf")
_MOST_BYTES = 100_000_000
_WRAPPED_LINE = re.compile(r"(?<![.!?:。।\n])\n(?!\n|\s*(?:[-*•#]|\d+[.)])\s)")


def read(files: Sequence[Path], languages: Languages, library: Library) -> None:
    versions: dict[Path, dict[str, Path]] = defaultdict(dict)
    for file in files:
        stem, _, code = file.stem.rpartition(".")
        if code in languages and stem:
            name = file.with_name(stem)
        elif (code := file.parent.name) in languages:
            name = file.parent.parent / file.stem
        else:
            name, code = file.with_name(file.stem), PIVOT
        if (first := versions[name].setdefault(code, file)) != file:
            library.notes.append(f"{file} is left out: {first.name} has the same name. Rename it if it differs.")
    for name, own in versions.items():
        texts, before = {code: _text(file) for code, file in own.items()}, len(library.passages)
        english = texts.pop(PIVOT, "")
        if english and identify_language(english, languages[PIVOT]) in (None, PIVOT):
            add_document(library, Passage(name.name, english, own[PIVOT].name, texts), languages)
        if len(library.passages) == before:
            library.notes.append(f"{name} is left out: it has too little English text. A scanned PDF needs OCR first.")


def _text(file: Path) -> str:
    suffix = file.suffix.lower()
    if file.stat().st_size > _MOST_BYTES:
        raise ClinicError(f"{file} is larger than {_MOST_BYTES // 1_000_000} MB. Split it.")
    if suffix == ".pdf":
        return _WRAPPED_LINE.sub(" ", _pdf_text(file))
    with open_text(file) as opened:
        text = opened.read().replace("\r\n", "\n")
    if suffix in (".html", ".htm"):
        return html_text(text)
    text = _WRAPPED_LINE.sub(" ", text)
    return text if suffix == ".txt" else _without_markdown(text)


def _without_markdown(text: str) -> str:
    text = re.sub(r"!?\[([^\]\n]{0,300})\]\([^)\n]{0,500}\)", r"\1", text)
    return re.sub(r"^\s{0,8}(?:#+|>|[-*+]) |\*\*|__|`", "", text, flags=re.MULTILINE)


def _pdf_text(file: Path) -> str:
    from pypdf import PdfReader

    logging.getLogger("pypdf").setLevel(logging.ERROR)
    try:
        return "\n".join(page.extract_text() for page in PdfReader(file).pages)
    except Exception as error:
        raise ClinicError(f"Cannot read {file} ({error}). Save it again without a password, or as text.") from None
