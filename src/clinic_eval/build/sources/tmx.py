"""Translation memories. Files for several languages are joined on their units' ids."""

from collections import defaultdict
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path
from xml.etree.ElementTree import Element

from clinic_eval.build.sources.alignment import misaligned
from clinic_eval.build.sources.passages import Library, Passage, Suspect, spans
from clinic_eval.core.languages import PIVOT, Languages
from clinic_eval.core.text import squeeze

_LANG = "{http://www.w3.org/XML/1998/namespace}lang"


@dataclass
class _Unit:
    name: str
    source: str
    texts: dict[str, str] = field(default_factory=dict)


class Memories:
    def __init__(self, languages: Languages) -> None:
        self._languages = languages
        self._units: dict[tuple[str, str], _Unit] = {}

    def read(self, root: Element, path: Path, library: Library) -> None:
        pairs: dict[str, list[tuple[_Unit, str]]] = defaultdict(list)
        for number, element in enumerate(root.iter("tu"), 1):
            texts = {_code(each): _segment(each) for each in element.iter("tuv")}
            if english := texts.pop(PIVOT, ""):
                name, note = element.get("tuid") or str(number), (element.findtext("prop") or "").strip()
                fresh = _Unit(name, note if note.startswith("http") else path.name, {PIVOT: english})
                unit = self._units.setdefault((name, squeeze(english)), fresh)
                for code in texts.keys() & self._languages.keys():
                    pairs[code].append((unit, texts[code]))
        for code, own in pairs.items():
            stretches = list(misaligned([(unit.texts[PIVOT], text) for unit, text in own]))
            library.suspects += [
                Suspect(code, own[each[0]][0].name, own[each[-1]][0].name, len(each)) for each in stretches
            ]
            suspect = {place for each in stretches for place in each}
            for place, (unit, text) in enumerate(own):
                if text and place not in suspect:
                    unit.texts[code] = text

    def finish(self, library: Library) -> None:
        for (document, source), grouped in groupby(
            self._units.values(), lambda unit: (unit.name.rpartition(":")[0], unit.source)
        ):
            units = list(grouped)
            for span in spans([unit.texts[PIVOT] for unit in units]):
                own = [unit.texts for unit in units[span.start : span.stop]]
                texts = {
                    code: "\n".join(each[code] for each in own) for code in own[0] if all(code in each for each in own)
                }
                library.passages.append(Passage(document or source, texts.pop(PIVOT), source, texts))


def _code(variant: Element) -> str:
    return (variant.get(_LANG) or variant.get("lang", "")).lower().replace("_", "-").partition("-")[0]


def _segment(variant: Element) -> str:
    """Without the formatting codes that stand inside it."""
    if (segment := variant.find("seg")) is None:
        return ""
    inner = (("".join(child.itertext()) if child.tag == "hi" else "") + (child.tail or "") for child in segment)
    return " ".join("".join([segment.text or "", *inner]).split())
