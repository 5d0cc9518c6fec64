"""Measures the built-in graders. docs/graders.md holds the figures and explains the method."""

import argparse
from pathlib import Path

from grading import public, record, replies, sentences, speed

from clinic_eval.core.errors import ClinicError
from clinic_eval.core.languages import bundled_languages, find_language

SHARED = Path(__file__).resolve().parents[2] / "shared" / "data"
COMMANDS = {
    "replies": replies.report,
    "refusal": public.report_refusal,
    "choice": public.report_choice,
    "toxicity": public.report_toxicity,
    "sib200": sentences.report,
    "speed": speed.report,
    "record": record.write,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(dest="command", required=True)
    for name, report in COMMANDS.items():
        command = commands.add_parser(name, help=report.__doc__, description=report.__doc__)
        if name == "record":
            command.add_argument("--data", type=Path, default=SHARED, help="the folder with labels/")
            command.add_argument("--out", type=Path, default=record.SHIPPED, help="the file to write")
            command.set_defaults(languages="", split="held-out")
            continue
        command.add_argument("--languages", default="", help="codes, with commas between them (default: all)")
        if name == "speed":
            continue
        apart = "fresh" if name == "replies" else "held-out"
        command.add_argument("--split", choices=("fitted", apart), default=apart)
        command.add_argument("--misses", action="store_true", help="list what was misread; fitted split only")
        if name == "replies":
            command.add_argument("--classes", action="store_true", help="also show the accuracy by label")
        else:
            command.add_argument("--data", type=Path, default=SHARED, help="the folder with labels/ and sources/")
    options = parser.parse_args()
    if getattr(options, "misses", False) and options.split != "fitted":
        parser.error("--misses needs --split fitted: rows that have shaped the rules no longer measure them")
    known = bundled_languages()
    try:
        options.languages = [find_language(code, known) for code in options.languages.split(",") if code]
        options.languages = options.languages or list(known.values())
        COMMANDS[options.command](options)
    except (ClinicError, FileNotFoundError) as error:
        parser.exit(2, f"{error}\n")


if __name__ == "__main__":
    main()
