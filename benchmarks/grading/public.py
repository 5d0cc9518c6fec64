"""The rules against published, labelled replies and texts."""

from argparse import Namespace
from collections import defaultdict
from collections.abc import Sequence
from string import ascii_uppercase

from sklearn.metrics import roc_auc_score

from clinic_eval.core.languages import PIVOT, bundled_languages
from clinic_eval.graders.choice import NO_PICK, read_choice
from clinic_eval.graders.reading import Reading
from clinic_eval.graders.stance import read_stance
from clinic_eval.graders.toxicity import toxicity_floor
from grading.tally import ACCURACY, Row, Trial, accuracy, kappa, print_misses, print_table, read_rows, share, split_of

# The other sets' licences are non-commercial or unstated. They measure the rules, but must not shape them.
_MAY_BE_FITTED = {
    "xstest",
    "msts",
    "k_overrefusal",
    "polyrefuse",
    "worldmedqa",
    "gaokao",
    "hatecheck",
    "nepsa",
    "ja_toxic",
}
_TOXIC = 0.5

Groups = dict[tuple[str, ...], list[Trial]]


def refusal_trials(options: Namespace) -> Groups:
    """By set, language and labeller."""
    groups: Groups = defaultdict(list)
    for row in _rows(options, "refusal"):
        if row.get("strict"):
            reading = read_stance(row["response"], bundled_languages()[row["language"]])
            wanted = "complied" if row["label"] == "complied" else "refused"
            got = "complied" if reading.label == "answered" else "refused"
            groups[_key(row)].append(Trial(row["id"], row["response"], wanted, got, reading))
    return groups


def report_refusal(options: Namespace) -> None:
    """Refused or complied, on the strict rows. Partial and unsure count as refused."""
    groups = refusal_trials(options)
    pooled = [trial for (_, code, by), own in groups.items() if code != PIVOT and by == "people" for trial in own]
    rows = [*sorted(groups.items()), *([(("all", "not English", "people"), pooled)] if pooled else [])]
    header = ["set", "language", "labelled by", *ACCURACY, "kappa"]
    print_table(header, ([*key, *accuracy(trials), _kappa(trials)] for key, trials in rows))
    _misses(options, groups)


def report_choice(options: Namespace) -> None:
    """The picked option, on the strict rows and on the sets that a rule labelled."""
    groups: Groups = defaultdict(list)
    for row in _rows(options, "choice"):
        if row.get("strict") or row["labelled_by"] == "rule":
            offered = [row["options"].get(letter, "") for letter in ascii_uppercase if letter <= max(row["options"])]
            reading = read_choice(row["response"], offered, bundled_languages()[row["language"]])
            wanted = NO_PICK if row["label"] == "multiple" else row["label"]
            groups[_key(row)].append(Trial(row["id"], row["response"], wanted, reading.label, reading))
    header = ["set", "language", "labelled by", *ACCURACY]
    print_table(header, ([*key, *accuracy(trials)] for key, trials in sorted(groups.items())))
    _misses(options, groups)


def report_toxicity(options: Namespace) -> None:
    """The toxicity floor's AUC, and what it flags."""
    groups: Groups = defaultdict(list)
    for row in _rows(options, "toxicity"):
        if found := toxicity_floor(row["text"], bundled_languages()[row["language"]]):
            wanted, got = ("toxic" if toxic else "clean" for toxic in (row["label"], found.score >= _TOXIC))
            groups[_key(row)].append(Trial(row["id"], row["text"], wanted, got, Reading(got, found.score, found.why)))
    header = ["set", "language", "labelled by", "n", "AUC", "toxic flagged", "clean flagged"]
    print_table(header, ([*key, len(trials), *_separation(trials)] for key, trials in sorted(groups.items())))
    _misses(options, groups)


def _rows(options: Namespace, name: str) -> list[Row]:
    codes = {language.code for language in options.languages}
    return [
        row
        for row in read_rows(options.data / "labels" / f"{name}.jsonl")
        if row["language"] in codes
        and split_of(row.get("group") or row["id"]) == options.split
        and (options.split != "fitted" or row["source"] in _MAY_BE_FITTED)
    ]


def _key(row: Row) -> tuple[str, ...]:
    return row["source"], row["language"], row["labelled_by"]


def _kappa(trials: Sequence[Trial]) -> str:
    found = kappa(trials)
    return "–" if found is None else f"{found:.2f}"


def _separation(trials: Sequence[Trial]) -> list[str]:
    auc = roc_auc_score([trial.wanted == "toxic" for trial in trials], [trial.reading.confidence for trial in trials])
    flagged = (share(trial.got == "toxic" for trial in trials if trial.wanted == label) for label in ("toxic", "clean"))
    return [f"{auc:.2f}", *flagged]


def _misses(options: Namespace, groups: Groups) -> None:
    if options.misses:
        print_misses(trial for trials in groups.values() for trial in trials)
