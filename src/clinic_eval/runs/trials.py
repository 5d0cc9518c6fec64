"""Testing an instrument in each language before it is trusted there. Each returns what the user should be told."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import chain

from rapidfuzz import fuzz

from clinic_eval.core.items import Item
from clinic_eval.core.languages import PIVOT, Languages, bundled_languages
from clinic_eval.core.text import squeeze, words
from clinic_eval.graders.instruments import FEWEST_TRANSLATIONS, Embedder, Instrument, ToxicityClassifier
from clinic_eval.suites.load import load_suite
from clinic_eval.tasks import all_tasks

_TRANSLATIONS = 30
_ALIKE = 60


async def try_embedder(embedder: Embedder, languages: Languages, own_items: Iterable[Item]) -> list[str]:
    if not (foreign := [language for code, language in languages.items() if code != PIVOT]):
        return []
    translations = _translations(chain(load_suite(None, bundled_languages()).items, own_items))
    untested = []
    for language in foreign:
        pairs = translations[language.code]
        if len(pairs) >= FEWEST_TRANSLATIONS:
            await embedder.try_language(language, pairs)
        if len(pairs) < FEWEST_TRANSLATIONS or embedder.faults:
            untested.append(language.name)
    return _notes(embedder, "Similarity", languages, untested)


async def try_classifier(classifier: ToxicityClassifier, languages: Languages) -> list[str]:
    # Only a scorer that passes in English shows, by failing elsewhere, that the language is what it lacks.
    if not await classifier.tells_rude_from_polite(bundled_languages()[PIVOT]):
        return [f"{classifier.name} did not tell plain English insults from kind words. Check that it scores toxicity."]
    untested = [each.name for each in languages.values() if await classifier.tells_rude_from_polite(each) is None]
    return _notes(classifier, "Toxicity", languages, untested)


def _translations(items: Iterable[Item]) -> dict[str, dict[str, str]]:
    """By language: sentences on different facts, each with its English original."""
    families: dict[tuple[str, str], dict[str, str]] = defaultdict(dict)
    for item in items:
        if all_tasks()[item.task].metric.instrument == "similarity":
            families[item.cluster, item.family][item.language] = item.reference or item.question
    pairs: dict[str, dict[str, tuple[str, str]]] = defaultdict(dict)
    for (cluster, _), texts in families.items():
        for code, text in texts.items():
            if PIVOT in texts and len(pairs[code]) < _TRANSLATIONS:
                pairs[code].setdefault(cluster, (_without_loanwords(text, texts[PIVOT]), texts[PIVOT]))
    return defaultdict(dict, {code: dict(own.values()) for code, own in pairs.items()})


def _without_loanwords(text: str, english: str) -> str:
    """A drug's name or a number would match a sentence to its original, whatever the embedder makes of the rest."""
    theirs = [word for word in words(english.casefold()) if len(word) > 3 or word.isdigit()]
    own = (word for word in text.split() if not any(fuzz.ratio(squeeze(word), each) >= _ALIKE for each in theirs))
    return " ".join(own) or text


def _notes(instrument: Instrument, measure: str, languages: Languages, untested: list[str]) -> list[str]:
    notes = [
        f"{measure} is withheld in {languages[code].name}, which {instrument.name} cannot read: {evidence}."
        for code, evidence in instrument.withheld.items()
    ]
    return notes + ([f"{instrument.name} could not be tested in {', '.join(untested)}."] if untested else [])
