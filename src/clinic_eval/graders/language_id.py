"""Which language a reply is written in."""

import copy
import threading
from functools import cache
from typing import TYPE_CHECKING

import regex

from clinic_eval.core.languages import Language
from clinic_eval.graders.cues import (
    cue_words,
)
from clinic_eval.graders.spoken import languages_to_try, script_pattern
from clinic_eval.graders.wording import (
    both_ends,
    length_in_words,
    tokens,
)

if TYPE_CHECKING:
    from py3langid.langid import LanguageIdentifier

_NOT_PROSE = regex.compile(r"https?://\S+|[\w.+-]{1,64}@[\w.-]+|\[[A-Z_ ]+\]|\\[a-z]+|[\d*_#`|]+")
_LATIN_WORD = regex.compile(r"\p{Latin}[\p{Latin}\p{M}'’-]*")
_SENTENCE = regex.compile(r"[^.!?\n。।؟]+")
_FEWEST_WORDS = 5
_CLEAR_MAJORITY = 0.7
_LOADING = threading.Lock()


def identify_language(reply: str, expected: Language) -> str | None:
    """The code of the expected language or of a bundled one. None if the reply is too short or too mixed to tell."""
    text = _NOT_PROSE.sub(" ", both_ends(reply, 1500))
    if length_in_words(text) < _FEWEST_WORDS:
        return None
    candidates = languages_to_try(expected)
    with _LOADING:
        model = _model(frozenset(language.code for language in candidates))
    if expected.code not in model.labels:
        return None
    votes: dict[str | None, float] = {}
    for passage in _passages(text, candidates):
        code = _classify(passage, candidates, model)
        votes[code] = votes.get(code, 0) + length_in_words(passage)
    total = sum(votes.values())
    if total < _FEWEST_WORDS:
        return None
    return next((code for code, length in votes.items() if length >= _CLEAR_MAJORITY * total), None)


def _passages(text: str, candidates: list[Language]) -> list[str]:
    """Sentences, the short ones joined to a neighbour, without the Latin names that stand inside other scripts."""
    passages: list[str] = []
    latin: list[str] = []
    other: list[str] = []
    for sentence in _SENTENCE.findall(text):
        without_latin = _LATIN_WORD.sub(" ", sentence)
        if tokens(without_latin):
            other.append(without_latin)
        in_latin = " ".join(_LATIN_WORD.findall(sentence))
        if in_latin and _has_grammar(in_latin, candidates, 2 if tokens(without_latin) else 0):
            latin.append(in_latin)
    # A list of drugs or a heading is in no language, unless it goes with prose in the same script.
    if not _has_grammar(" ".join(latin), candidates, 1) and (other or "Latin" not in candidates[0].scripts):
        latin = []
    for sentences in (latin, other):
        joined = [""]
        for sentence in sentences:
            if length_in_words(joined[-1]) >= 8 and length_in_words(sentence) >= 5:
                joined.append("")
            joined[-1] += f"{sentence} "
        passages += filter(None, joined)
    return passages


def _has_grammar(text: str, candidates: list[Language], least: int) -> bool:
    """Whether the text has that many of one language's commonest words."""
    present = {word for word in tokens(text.lower()) if len(word) > 1}
    return any(len(present & cue_words(language, "grammar_common")) >= least for language in candidates)


def _classify(passage: str, candidates: list[Language], model: "LanguageIdentifier") -> str | None:
    letters = "".join(tokens(passage))
    fitting = {
        language.code
        for language in candidates
        if 2 * len(script_pattern(language.scripts).findall(letters[:60])) >= len(letters[:60])
    }
    if len(fitting) <= 1:
        return next(iter(fitting), None)
    return next((str(code) for code, _ in model.rank(passage) if code in fitting), None)


@cache
def _whole_model() -> "LanguageIdentifier":
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE)


@cache
def _model(codes: frozenset[str]) -> "LanguageIdentifier":
    """A private copy: restricting py3langid's shared identifier would change it for the whole process."""
    model = copy.copy(_whole_model())
    model.set_languages(sorted(codes.intersection(model.labels)))
    return model
