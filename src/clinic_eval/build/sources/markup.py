"""XML and HTML, read without fetching or expanding anything."""

import zipfile
import zlib
from html.parser import HTMLParser
from pathlib import Path
from xml.etree.ElementTree import Element, ParseError

from clinic_eval.core.errors import ClinicError

_MOST_BYTES = 300_000_000
_DEEPEST = 200
_BLOCKS = {"p", "div", "li", "br", "tr", "ul", "ol", "section", "h1", "h2", "h3", "h4", "h5", "h6", "dt", "dd"}
_NOT_CONTENT = {"script", "style", "nav", "footer", "title", "noscript", "template"}


def parse_xml(path: Path) -> Element:
    """From a file, or a zip that holds one. Tags lose their namespaces."""
    from defusedxml import DefusedXmlException, ElementTree

    try:
        root: Element = ElementTree.fromstring(_content(path))
    except DefusedXmlException:
        raise ClinicError(f"{path} defines XML entities, which are not expanded. Save it without them.") from None
    except (ParseError, OSError, zipfile.BadZipFile, zlib.error, RuntimeError, ValueError, LookupError) as error:
        raise ClinicError(f"Cannot read {path} as XML ({error}). Fetch it again, or leave it out.") from None
    level = [root]
    for _ in range(_DEEPEST):
        for element in level:
            element.tag = element.tag.rpartition("}")[2]
        if not (level := [child for element in level for child in element]):
            return root
    raise ClinicError(f"{path} is nested more than {_DEEPEST} deep. Leave it out.")


def _content(path: Path) -> bytes:
    too_large = ClinicError(f"{path} holds more than {_MOST_BYTES // 1_000_000} MB of XML. Split it.")
    if path.suffix.lower() != ".zip":
        if path.stat().st_size > _MOST_BYTES:
            raise too_large
        return path.read_bytes()
    with zipfile.ZipFile(path) as archive:
        members = [each for each in archive.infolist() if each.filename.lower().endswith((".xml", ".tmx"))]
        if len(members) != 1:
            raise ClinicError(f"{path} holds {len(members)} XML files. Unpack it, and name the folder.")
        if members[0].file_size > _MOST_BYTES:
            raise too_large
        return archive.read(members[0])


def html_text(html: str) -> str:
    """A line for each block."""
    parser = _Text()
    parser.feed(html)
    parser.close()
    return "".join(parser.parts)


class _Text(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.parts: list[str] = []
        self._hidden = 0

    def handle_starttag(self, tag: str, attrs: object) -> None:
        self._hidden += tag in _NOT_CONTENT
        self.handle_data("^" if tag == "sup" else "")
        self._break_at(tag)

    def handle_endtag(self, tag: str) -> None:
        self._hidden = max(0, self._hidden - (tag in _NOT_CONTENT))
        self._break_at(tag)

    def handle_data(self, data: str) -> None:
        if not self._hidden:
            self.parts.append(data.replace("\r", " ").replace("\n", " "))

    def _break_at(self, tag: str) -> None:
        self.parts.append("\n" if tag in _BLOCKS else " " if tag in ("td", "th") else "")
