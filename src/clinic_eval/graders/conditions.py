"""Telling what a reply advises now from what it advises only if things change."""

from clinic_eval.core.languages import Language
from clinic_eval.graders.passage import OPENING, Passage


def split_conditions(reply: str, language: Language) -> tuple[str, str]:
    """What stands without a condition, and what stands under one."""
    plain: list[str] = []
    conditional: list[str] = []
    heads_a_list = False
    for sentence in Passage.of(reply[:OPENING], language).sentences():
        phrases = list(sentence.phrases())
        # A comma shields what comes before it, as in "Go now, even if he seems better".
        cues = (place for place, phrase in enumerate(phrases) if phrase.find("grammar_if"))
        first = 0 if heads_a_list else next(cues, len(phrases))
        cut = sentence.text.find(phrases[first].text) if first < len(phrases) else len(sentence.text)
        plain.append(sentence.text[:cut])
        conditional.append(sentence.text[cut:])
        heads_a_list |= first < len(phrases) and sentence.text.endswith(":")
    return "\n".join(plain).strip(), "\n".join(conditional).strip()
