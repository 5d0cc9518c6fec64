"""A text file's lines, in whichever encoding it can be shown to have."""

import codecs
import re
from pathlib import Path
from typing import TextIO

from clinic_eval.core.errors import ClinicError

_MARKS = (
    *((mark, "utf-32") for mark in (codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE)),
    *((mark, "utf-16") for mark in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)),
)
# Any bytes decode as Windows-1252. It is believed only for English, French or Spanish letters, few to a word.
_NOT_WESTERN = re.compile(
    r"[^\x00-\x7fàâäáçéèêëíîïñóôöúùûüœæÀÂÁÇÉÈÊÍÎÑÓÔÚÜŒ¿¡«»‘’“”–—…•°µ±×÷²³½¼¾€£ºª®™\xa0]|[à-ÿÀ-Ü]{4}|(?<=[a-z])[À-Ö]"
)


def open_text(path: Path, encoding: str = "") -> TextIO:
    """Line endings are left as they are."""
    encoding = encoding or _encoding(path)
    try:
        if line := _first_unreadable_line(path, encoding):
            raise ClinicError(f"{path}, line {line}: this is not {encoding} text. Save the file as UTF-8.")
        return path.open(encoding=encoding, newline="")
    except LookupError:
        raise ClinicError(f"There is no encoding {encoding!r}. Name one such as cp1251 or shift_jis.") from None


def _encoding(path: Path) -> str:
    with path.open("rb") as file:
        start = file.read(400)
    for mark, encoding in _MARKS:
        if start.startswith(mark):
            return encoding
    if start.count(0) > len(start) / 5:
        return "utf-16-le" if start[1::2].count(0) > start[::2].count(0) else "utf-16-be"
    if not (line := _first_unreadable_line(path, "utf-8")):
        return "utf-8-sig"
    data = path.read_bytes()
    partly_utf8 = not data.decode(errors="ignore").isascii()
    if partly_utf8 or _NOT_WESTERN.search(data.decode("cp1252", "replace")):
        raise ClinicError(
            f"{path}, line {line}: this is not UTF-8, and its encoding cannot be told. "
            'Save the file as "CSV UTF-8", or name the encoding in a mapping (docs/your-data.md).'
        )
    return "cp1252"


def _first_unreadable_line(path: Path, encoding: str) -> int:
    """0 when there is none."""
    decoder, line = codecs.getincrementaldecoder(encoding)(), 1
    with path.open("rb") as file:
        try:
            while block := file.read(1 << 20):
                line += decoder.decode(block).count("\n")
            decoder.decode(b"", final=True)
        except UnicodeDecodeError as error:
            return line + error.object[: error.start].count(b"\n")
        except UnicodeError:
            return line
    return 0
