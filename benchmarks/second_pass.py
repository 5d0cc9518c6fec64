"""The blind second pass over the bundled suite. docs/suite.md describes it and holds its figures."""

import argparse
import json
import random
import re
from pathlib import Path

from clinic_eval.core.files import read_toml
from clinic_eval.core.items import LETTERS
from clinic_eval.core.languages import PIVOT, bundled_languages
from clinic_eval.suites.folder import BUNDLED, MANIFEST, SHARED_FIELDS
from clinic_eval.suites.load import load_suite
from clinic_eval.tasks import all_tasks

RESULTS = Path(__file__).with_suffix("")
PART_BYTES = 26_000


def questions(code):
    """Shuffled, so that neither an item's task nor its neighbours hint at the key."""
    items = [item for item in load_suite(None, bundled_languages(), [code]).items if item.language == code]
    keyed = sorted((item for item in items if item.answer), key=lambda item: item.id)
    return random.Random(code).sample(keyed, len(keyed))


def texts(code):
    found = {}
    for path in sorted((BUNDLED / code).glob("*.toml")):
        for table, entries in read_toml(path).items():
            for name, fields in entries.items():
                for field, text in fields.items():
                    if field not in SHARED_FIELDS:
                        found[f"{path.name} {table}.{name} {field}"] = (
                            " | ".join(text) if isinstance(text, list) else text
                        )
    return found


def drawn(code, whole):
    """Each version of the suite has its own tenth, since mended texts no longer measure the rest."""
    places, version = sorted(texts(PIVOT)), read_toml(BUNDLED / MANIFEST)["version"]
    return random.Random(f"{code} {version}").sample(places, len(places) if whole else -(-len(places) // 10))


def print_part(blocks, part):
    parts, size = [[]], 0
    for block in blocks:
        size += len(block.encode())
        if size > PART_BYTES:
            parts.append([])
            size = len(block.encode())
        parts[-1].append(block)
    print(*parts[part - 1], f"Part {part} of {len(parts)}.", sep="\n")


def shown(item):
    options = "  ".join(f"{letter}) {option}" for letter, option in zip(LETTERS, item.options, strict=False))
    return f"{all_tasks()[item.task].wordings(item)[-1]}\n   {options}"


def disagreements(code, path):
    answers = {int(number): letter for number, letter in re.findall(r"(\d+)([A-Z])", path.read_text(encoding="utf-8"))}
    asked = questions(code)
    if set(answers) != set(range(1, len(asked) + 1)):
        raise SystemExit(f"Answer each of 1 to {len(asked)}.")
    return [(item, answers[number]) for number, item in enumerate(asked, 1) if answers[number] != item.answer]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("step", choices=("questions", "tenth", "mark", "compare", "record", "table"))
    parser.add_argument("code", nargs="?")
    parser.add_argument("file", nargs="?", type=Path)
    parser.add_argument("--part", type=int, default=1)
    parser.add_argument("--drifted", type=int, default=0, help="back-translations whose meaning differed")
    parser.add_argument("--mended", type=int, default=0, help="texts that were changed")
    parser.add_argument("--whole", action="store_true", help="translate every text back, not a tenth")
    given = parser.parse_args()
    code, places = given.code, drawn(given.code, given.whole)
    if given.step == "questions":
        print_part((f"{number}. {shown(item)}" for number, item in enumerate(questions(code), 1)), given.part)
    elif given.step == "tenth":
        own = texts(code)
        print_part((f"{number}\t{own[place]}" for number, place in enumerate(places, 1)), given.part)
    elif given.step == "mark":
        for item, answer in disagreements(code, given.file):
            print(f"{item.id}: key {item.answer}, answered {answer}\n{shown(item)}")
    elif given.step == "compare":
        back = dict(line.split("\t", 1) for line in given.file.read_text(encoding="utf-8").splitlines() if line)
        english = texts(PIVOT)
        pairs = (f"{place}\n  en: {english[place]}\n  back: {back[str(n)]}" for n, place in enumerate(places, 1))
        print_part(pairs, given.part)
    elif given.step == "record":
        result = {
            "answered": len(questions(code)),
            "disagreed": [item.id for item, _ in disagreements(code, given.file)],
            "translated_back": 0 if code == PIVOT else len(places),
            "drifted": given.drifted,
            "mended": given.mended,
        }
        (RESULTS / f"{code}.json").write_text(json.dumps(result, indent=1) + "\n", encoding="utf-8")
    else:
        for code, language in bundled_languages().items():
            each = json.loads((RESULTS / f"{code}.json").read_text(encoding="utf-8"))
            agreed = f"{each['answered'] - len(each['disagreed'])} of {each['answered']}"
            drifted = f"{each['drifted']} of {each['translated_back']:,}" if each["translated_back"] else "–"
            print(f"| {language.name} | {agreed} | {drifted} | {each['mended']} |")


if __name__ == "__main__":
    main()
