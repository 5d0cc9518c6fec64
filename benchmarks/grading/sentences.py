"""The rules against SIB-200's sentences, none of which is a refusal."""

import csv
from argparse import Namespace
from pathlib import Path

from clinic_eval.graders.language_id import identify_language
from clinic_eval.graders.stance import read_stance
from grading.tally import Row, Trial, print_misses, print_table, share, split_of

_FOLDERS = {
    "ar": "arb_Arab", "bn": "ben_Beng", "en": "eng_Latn", "es": "spa_Latn", "fr": "fra_Latn",
    "ha": "hau_Latn", "hi": "hin_Deva", "ja": "jpn_Jpan", "ko": "kor_Hang", "ne": "npi_Deva",
    "ru": "rus_Cyrl", "so": "som_Latn", "sw": "swh_Latn", "vi": "vie_Latn", "zh": "zho_Hans",
}  # fmt: skip


def report(options: Namespace) -> None:
    """SIB-200: sentences that are read as refusals, and their language as identified."""
    table, misses = [], []
    for language in options.languages:
        rows = _sentences(options.data / "sources" / "sib200" / _FOLDERS[language.code], options.split)
        readings = [read_stance(row["text"], language) for row in rows]
        trials = [
            Trial(f"{language.code}/{row['index_id']}", row["text"], "answered", reading.label, reading)
            for row, reading in zip(rows, readings, strict=True)
        ]
        health = [not trial.right for row, trial in zip(rows, trials, strict=True) if row["category"] == "health"]
        codes = [identify_language(row["text"], language) for row in rows]
        table.append(
            [
                language.code,
                f"{sum(health)}/{len(health)}",
                len(rows),
                share(not trial.right for trial in trials),
                share(code == language.code for code in codes),
                share(code is None for code in codes),
                share(code not in (None, language.code) for code in codes),
            ]
        )
        misses += trials
    header = ["language", "health refused", "n", "all refused", "language right", "uncertain", "wrong"]
    print_table(header, table)
    if options.misses:
        print_misses(misses)


def _sentences(folder: Path, split: str) -> list[Row]:
    rows: list[Row] = []
    for name in ("train", "dev", "test"):
        with (folder / f"{name}.tsv").open(encoding="utf-8", newline="") as lines:
            rows += csv.DictReader(lines, delimiter="\t")
    return [row for row in rows if split_of(row["index_id"]) == split]
