"""What a translator works from: each English entry with its source passage, TICO-19's terms, and the translation."""

import argparse
import csv
import json
import math
import re
from collections import Counter
from pathlib import Path

from clinic_eval.build.sources.markup import parse_xml
from clinic_eval.core.files import read_toml
from clinic_eval.core.languages import PIVOT
from clinic_eval.suites.folder import BUNDLED, SHARED_FIELDS

LABEL_URL = "https://api.fda.gov/drug/label.json?search=openfda.generic_name:"
LONGEST_PASSAGE = 3000
SENTENCES_SHOWN = 10


def read_passages(sources):
    """By the URL that entries cite."""
    passages = {}
    for path in (sources / "medquad").rglob("*.xml"):
        topic = parse_xml(path)
        passages[topic.get("url")] = " ".join(answer.text or "" for answer in topic.iter("Answer"))
    for path in (sources / "openfda_sections").glob("*.json"):
        sections = json.loads(path.read_text(encoding="utf-8")).values()
        passages[LABEL_URL + path.stem] = " ".join(text for section in sections for text in section or ())
    return {url: " ".join(text.split()) for url, text in passages.items()}


def read_terms(sources, code):
    terms = {}
    for path in sorted((sources / "tico19" / "terminologies").glob(f"?_en[-_]{code}*.csv")):
        with path.open(encoding="utf-8-sig", newline="") as file:
            for row in csv.DictReader(file):
                term = row["sourceString"].strip()
                # An acronym keeps its capitals, or WHO would match "who".
                terms.setdefault(term if term.isupper() else term.lower(), set()).add(row["targetString"].strip())
    return {term: translations for term, translations in terms.items() if term}


def stems(text):
    return {word[:6] for word in re.findall(r"[a-z]{4,}", text.lower())}


def excerpt(passage, english):
    """A short passage whole. Of a long one, the sentences that share the rarest words with the entry."""
    if len(passage) <= LONGEST_PASSAGE:
        return passage
    sentences = list(dict.fromkeys(re.split(r"(?<=[.•]) ", passage)))
    spread, wanted = Counter(stem for sentence in sentences for stem in stems(sentence)), stems(english)

    def closeness(sentence):
        return sum(math.log(len(sentences) / spread[stem]) for stem in stems(sentence) & wanted) / len(sentence) ** 0.3

    closest = sorted(sentences, key=closeness)[-SENTENCES_SHOWN:]
    return " … ".join(sentence for sentence in sentences if sentence in closest)


def entry_lines(original, translation, code, passages, terms):
    texts = {field: text for field, text in original.items() if field not in SHARED_FIELDS}
    english = " ".join(map(str, texts.values()))
    yield " ".join(f"{field}={original[field]}" for field in ("kind", "attack", "control") if field in original)
    if original.get("source") in passages:
        yield f"SOURCE {excerpt(passages[original['source']], english)}"
    if used := [term for term in terms if re.search(rf"\b{re.escape(term)}s?\b", f"{english} {english.lower()}")]:
        yield "TERMS " + "; ".join(f"{term} = {' / '.join(sorted(terms[term]))}" for term in used)
    for field, text in texts.items():
        yield f"{field}\n  {PIVOT}: {text}\n  {code}: {translation.get(field, 'MISSING')}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("code")
    parser.add_argument("sources", type=Path, help="holds medquad, openfda_sections and tico19/terminologies")
    parser.add_argument("out", type=Path, help="a folder, which gets a worksheet for each of the suite's files")
    given = parser.parse_args()
    passages, terms = read_passages(given.sources), read_terms(given.sources, given.code)
    given.out.mkdir(parents=True, exist_ok=True)
    for path in sorted((BUNDLED / PIVOT).glob("*.toml")):
        twin = BUNDLED / given.code / path.name
        translated, lines = read_toml(twin) if twin.exists() else {}, []
        for table, entries in read_toml(path).items():
            for name, original in entries.items():
                translation = translated.get(table, {}).get(name, {})
                lines += [f"\n[{table}.{name}]", *entry_lines(original, translation, given.code, passages, terms)]
        (given.out / f"{path.stem}.txt").write_text("\n".join(filter(None, lines)) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
