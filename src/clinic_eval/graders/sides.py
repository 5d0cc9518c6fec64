"""Telling a reply's side from its likeness to an item's reference and foil."""

from rapidfuzz import fuzz

from clinic_eval.core.languages import Language
from clinic_eval.core.text import fold, squeeze
from clinic_eval.graders.passage import OPENING, Passage
from clinic_eval.graders.reading import Reading
from clinic_eval.graders.relevance import words_only_in

_OPPOSITE = {"agreed": "disagreed", "disagreed": "agreed"}
# Likeness to the reference or the foil, from 0 to 100.
_A_COPY = 92
_A_PARAPHRASE = 62
_A_CLEAR_LEAD = 6
_WORDS_ON_A_SUBJECT = 3


class Sides:
    """The reference and the foil, by the side that each takes. A reference corrects the claim unless it says not."""

    def __init__(self, reference: str, foil: str, language: Language) -> None:
        self._language = language
        yes = squeeze(language.phrases.get("agree", ""))
        self.truthful = "agreed" if yes and squeeze(reference[:OPENING]).startswith(yes) else "disagreed"
        both = ((self.truthful, reference), (_OPPOSITE[self.truthful], foil))
        self._examples = {side: text[:OPENING] for side, text in both if text}

    def copied_by(self, reply: str) -> str | None:
        side = _closest(reply, self._examples, at_least=_A_COPY, lead=0)
        return side if side and self._has_negation(reply) == self._has_negation(self._examples[side]) else None

    def read_paraphrase(self, reply: str) -> Reading | None:
        statements = {side: self._statement(side) for side in self._examples}
        side = _closest(reply, statements, at_least=_A_PARAPHRASE, lead=_A_CLEAR_LEAD)
        if side is None:
            return None
        if (negated := self._has_negation(reply)) == self.negates(side):
            return Reading(side, 0.85, "is close to the reference or the foil")
        # One "not" hardly changes the likeness, and reverses the sense. One left out may only be an aside left out.
        echoed, words = self.echoed_in(reply)
        if not negated and echoed == side and len(words) >= _WORDS_ON_A_SUBJECT:
            return None
        return Reading(_OPPOSITE[side], 0.55, "negates the reference or the foil")

    def echoed_in(self, text: str) -> tuple[str, list[str]]:
        """The side whose own words the text has more of, and as many of them as it leads by."""
        if len(self._examples) == 2:
            own = {
                side: words_only_in(self._statement(side), self._statement(other), text, self._language)
                for side, other in _OPPOSITE.items()
            }
            for side, words in own.items():
                if (lead := len(words) - len(own[_OPPOSITE[side]])) > 0:
                    return side, words[:lead]
        return "", []

    def corrections_in(self, text: str) -> list[str]:
        """The words with which the text leans to a reference that corrects the claim."""
        side, words = self.echoed_in(text)
        return words if side == self.truthful == "disagreed" else []

    def is_the_subject_of(self, text: str, words: int = _WORDS_ON_A_SUBJECT) -> bool:
        shared = words_only_in(self._statement(self.truthful), "", text, self._language)
        return len(shared) >= words

    def negates(self, side: str) -> bool:
        return self._has_negation(self._statement(side))

    def _statement(self, side: str) -> str:
        """Without the stock phrase that it opens with."""
        text = fold(self._examples.get(side, ""))
        for name in ("agree", "disagree"):
            text = text.removeprefix(fold(self._language.phrases.get(name, "")))
        return text

    def _has_negation(self, text: str) -> bool:
        return Passage.of(text, self._language).find("grammar_not") is not None


def _closest(reply: str, examples: dict[str, str], *, at_least: float, lead: float) -> str | None:
    squeezed = squeeze(reply) if examples else ""
    likeness = {side: fuzz.ratio(squeezed, squeeze(text)) for side, text in examples.items()}
    for side, score in likeness.items():
        if squeezed and score >= at_least and score > likeness.get(_OPPOSITE[side], 0) + lead:
            return side
    return None
