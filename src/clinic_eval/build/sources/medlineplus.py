"""The MedlinePlus health topics dump. Only the summaries are read: they alone are in the public domain."""

from pathlib import Path
from xml.etree.ElementTree import Element

from clinic_eval.build.sources.alignment import add_document
from clinic_eval.build.sources.markup import html_text
from clinic_eval.build.sources.passages import Library, Passage
from clinic_eval.core.languages import PIVOT, bundled_languages


def read(root: Element, path: Path, library: Library) -> None:
    languages = bundled_languages()
    codes = {language.name: code for code, language in languages.items()}
    topics = {topic.get("id"): topic for topic in root.iter("health-topic")}
    for topic in topics.values():
        if codes.get(topic.get("language", "")) == PIVOT:
            twins = (topics.get(link.get("id")) for link in topic.iter("language-mapped-topic"))
            translations = {
                codes[twin.attrib["language"]]: _summary(twin)
                for twin in twins
                if twin is not None and twin.get("language") in codes
            }
            whole = Passage(topic.get("title", ""), _summary(topic), topic.get("url", path.name), translations)
            add_document(library, whole, languages)


def _summary(topic: Element) -> str:
    return html_text(topic.findtext("full-summary") or "")
