"""Finding translations that do not belong to their English, from lengths and numbers alone."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import accumulate, groupby

import numpy as np

from clinic_eval.build.sources.passages import Library, Passage, Suspect, paragraphs, spans
from clinic_eval.core.languages import Languages
from clinic_eval.core.text import plain
from clinic_eval.graders.language_id import identify_language

_WINDOW = 20
# The evidence, in nats, that it takes to begin or to end a suspect stretch.
_SWITCH = 6.0
_LOOSE_SHARE = 0.02
_NUMBER = re.compile(r"\d+")
_ODD_LENGTH = 2.5
_MARGIN = 0.1


def misaligned(pairs: Sequence[tuple[str, str]]) -> Iterator[range]:
    """Stretches of sentence pairs. One odd pair is a free translation, and a run of them is a fault."""
    if len(pairs) < _WINDOW:
        return
    start = 0
    for suspect, run in groupby(_best_path(_evidence(pairs))):
        end = start + len(list(run))
        if suspect:
            yield range(start, end)
        start = end


def _evidence(pairs: Sequence[tuple[str, str]]) -> list[float]:
    """For each pair, the log odds that it is a translation and not two unrelated sentences."""
    source, target = np.log(np.array([[len(text) + 5 for text in pair] for pair in pairs], dtype=float)).T
    ratios = target - source
    # Half the file may be misaligned, so the usual ratio is learnt from its steadiest parts.
    windows = sorted(np.array_split(ratios, len(pairs) // _WINDOW), key=np.std)
    steady = np.concatenate(windows[: max(1, len(windows) // 3)])
    spread = min(0.3, max(0.1, 1.4 * float(steady.std())))
    by_length = _log_normal(ratios, float(np.median(steady)), spread) - _log_normal(
        target, float(target.mean()), max(float(target.std()), spread)
    )
    return [
        float(np.logaddexp(odds + _by_numbers(*pair), np.log(_LOOSE_SHARE)))
        for odds, pair in zip(by_length, pairs, strict=True)
    ]


def _log_normal(values: "np.ndarray", mean: float, spread: float) -> "np.ndarray":
    return np.asarray(-0.5 * ((values - mean) / spread) ** 2 - np.log(spread))


def _by_numbers(source: str, target: str) -> float:
    ours, theirs = (set(_NUMBER.findall(plain(text))) for text in (source, target))
    if not (ours or theirs):
        return 0.3
    return 2.0 if 2 * len(ours & theirs) >= len(ours | theirs) else -0.5 if ours & theirs else -2.0


def _best_path(evidence: Sequence[float]) -> list[bool]:
    """Viterbi's algorithm over two states: True for suspect."""
    aligned, suspect = 0.0, -_SWITCH
    switched: list[tuple[bool, bool]] = []
    for odds in evidence:
        switched.append((suspect - _SWITCH > aligned, aligned - _SWITCH > suspect))
        aligned, suspect = max(aligned, suspect - _SWITCH) + odds, max(suspect, aligned - _SWITCH)
    path, state = [], suspect - _SWITCH > aligned
    for came_from_the_other in reversed(switched):
        path.append(state)
        state ^= came_from_the_other[state]
    return path[::-1]


def add_document(library: Library, whole: Passage, languages: Languages | None = None) -> None:
    """Cuts a document into passages. Each takes the same part of each translation, with a margin."""
    units = paragraphs(whole.text)
    translated = {code: paragraphs(text) for code, text in _trusted(whole, languages or {}, library).items()}
    ends = [0, *accumulate(map(len, units))]
    for span in spans(units):
        part = (ends[span.start] / ends[-1], ends[span.stop] / ends[-1])
        translations = {
            code: "\n".join(own[span.start : span.stop] if len(own) == len(units) else _part(own, *part))
            for code, own in translated.items()
        }
        text = "\n".join(units[span.start : span.stop])
        library.passages.append(Passage(whole.title, text, whole.source, translations, whole.known_domain))


def _part(units: Sequence[str], start: float, end: float) -> list[str]:
    ends = [0, *accumulate(map(len, units))]
    low, high = (start - _MARGIN * (end - start)) * ends[-1], (end + _MARGIN * (end - start)) * ends[-1]
    return [unit for place, unit in enumerate(units) if ends[place + 1] > low and ends[place] < high]


def _trusted(whole: Passage, languages: Languages, library: Library) -> Mapping[str, str]:
    trusted = {}
    for code, text in whole.translations.items():
        language, ours, theirs = languages[code], paragraphs(whole.text), paragraphs(text)
        ratio = sum(map(len, theirs)) / max(1, sum(map(len, ours))) / (language.gram_size / 6)
        numbers = [set(_NUMBER.findall(plain(each))) for each in (whole.text, text)]
        if (
            not 1 / _ODD_LENGTH <= ratio <= _ODD_LENGTH
            or (min(map(len, numbers)) >= 3 and 3 * len(numbers[0] & numbers[1]) < min(map(len, numbers)))
            or identify_language(text, language) not in (None, code)
            or (len(ours) == len(theirs) and any(misaligned(list(zip(ours, theirs, strict=True)))))
        ):
            library.suspects.append(Suspect(code, whole.title, whole.title, len(theirs)))
        else:
            trusted[code] = text
    return trusted
