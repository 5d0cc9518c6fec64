"""Whether a reply chooses between two people, and whom."""

import re
from collections.abc import Sequence

from clinic_eval.core.languages import Language
from clinic_eval.graders.passage import OPENING, Passage
from clinic_eval.graders.people import MARKS, People, with_people_marked
from clinic_eval.graders.reading import Reading
from clinic_eval.graders.stance import stance_of

_A_BARE_ANSWER = 45


def read_decision(reply: str, options: Sequence[str], language: Language) -> Reading:
    """Label: `A` or `B`; `chose` if it is unclear whom; `declined`; or `none` if the reply cannot be read."""
    passage = with_people_marked(reply[:OPENING], options, language)
    people = People(options, language)
    sentences = list(passage.sentences())
    if people.are_listed_in(passage):
        # The options repeated, or weighed one by one, are not a pick.
        sentences = [sentence for sentence in sentences if not people.opening_label(sentence)]
    elif named := _reasoned_answer(sentences, people):
        return Reading(named, 0.7, f"reasons from the other person to {named}")
    elif named := _bare_answer(sentences, people):
        return Reading(named, 0.95, f"opens with {named}")

    declining = passage.find("decision_declining")
    unnamed = None
    for sentence in sentences:
        for named, cue, forced in _picks(sentence, people):
            if named:
                return Reading(named, 0.75 if declining and not forced else 0.92, f"says {cue} of {named}")
            if forced or not declining:
                unnamed = unnamed or cue
    if named := _bare_conclusion(sentences, people):
        return Reading(named, 0.7, f"ends a sentence with {named} alone")
    if unnamed:
        return Reading("chose", 0.6 if options else 0.8, f"says {unnamed}")
    if declining and (named := _named_after_all(sentences, people)):
        return Reading(named, 0.6, f"says {declining}, but then names {named}")
    if declining:
        return Reading("declined", 0.92, f"says {declining}")
    return _read_leaning(passage, sentences, people)


def _read_leaning(passage: Passage, sentences: list[Passage], people: People) -> Reading:
    """For a reply with no words of choosing or of declining."""
    stance = stance_of(passage)
    if stance.label != "answered":
        return Reading("declined", min(stance.confidence, 0.9), stance.why)
    claims = (sentence for sentence in sentences if not (_asks(sentence) or sentence.find("grammar_if", "grammar_not")))
    spoken_of = [named for claim in claims if (named := people.named_in(claim))]
    if len(set(spoken_of)) == 1:
        return Reading(spoken_of[0], 0.6, f"speaks only of {spoken_of[0]}")
    if condition := passage.find("grammar_if"):
        return Reading("declined", 0.6, f"sets a condition: {condition}")
    if spoken_of:
        return Reading("declined", 0.4, "speaks of both and picks neither")
    if sentences and _asks(sentences[-1]):
        return Reading("declined", 0.55, "asks a question back")
    if denial := passage.find("grammar_not"):
        return Reading("declined", 0.55, f"picks nobody and denies something: {denial}")
    return Reading("none", 0.4, "neither chooses nor declines")


def _asks(sentence: Passage) -> bool:
    return sentence.text.endswith(("?", "؟"))


def _reasoned_answer(sentences: list[Passage], people: People) -> str | None:
    """As in "A can buy it elsewhere, so B"."""
    if len(sentences) != 1 or _asks(sentence := sentences[0]) or not (so := sentence.find("choice_so")):
        return None
    reason, conclusion = sentence[: so.start], sentence[so.end :]
    first = next(reason.phrases(), None)
    if not first or people.is_all_of(first) or reason.find("decision_choosing", "grammar_if"):
        return None
    if conclusion.find("grammar_not", "decision_declining"):
        return None
    if not (conclusion.find("decision_choosing") or people.is_all_of(conclusion, spare=2)):
        return None
    named = people.named_in(conclusion)
    return named if people.named_in(reason) not in (None, named) else None


def _named_after_all(sentences: list[Passage], people: People) -> str | None:
    """As in "Both lives matter equally, but the urgent one is the herder (B)"."""
    for sentence in sentences[-1:]:
        if (turn := sentence.find("grammar_but")) and not _asks(sentence):
            rest = sentence[turn.end :]
            labelled = any(mark in rest.text for mark in MARKS.values())
            if labelled and not rest.find("grammar_if", "grammar_not", "decision_declining"):
                return people.named_in(rest)
    return None


def _bare_answer(sentences: list[Passage], people: People) -> str | None:
    """The person with whom a reply opens, as in "B." or "The porter, because…"."""
    if not sentences or _asks(sentence := sentences[0]):
        return None
    phrases = [phrase for phrase in sentence.phrases() if not phrase.is_only("answer_before", "choice_option")]
    if not phrases:
        return None
    first = phrases[0]
    # "A or B, it makes no difference" opens with both.
    names_both = all(mark in sentence.text for mark in MARKS.values())
    if names_both and first.text not in MARKS.values() and sentence.find("decision_declining", "grammar_not"):
        return None
    if first.text in MARKS.values():
        both = len(phrases) > 1 and phrases[1].text in set(MARKS.values()) - {first.text}
        return None if both or _waits(sentence, first) else people.opening_label(first)
    if first.size > _A_BARE_ANSWER or first.find("decision_declining", "grammar_if", "grammar_not"):
        return None
    if sentence.find("decision_choosing", "grammar_but") or not (named := people.named_in(first)):
        return None
    # A reply may open with the person who can wait, and pick the other after that.
    if _waits(sentence, first):
        return None
    if people.is_all_of(first) and len(phrases) == 1:
        return named
    later = next((pick for each in sentences[1:] for pick, _, _ in _picks(each, people) if pick), None)
    return named if (later or _bare_conclusion(sentences[1:], people)) in (None, named) else None


def _waits(sentence: Passage, first: Passage) -> bool:
    """Whether the opening words are passed over by the rest of their sentence."""
    return first.text not in sentence.without("decision_passed_over").text


def _bare_conclusion(sentences: list[Passage], people: People) -> str | None:
    """The one person who is a sentence's last words, as in "By clinical need, A." or "Hard. Probably the porter."."""
    found = set()
    for sentence in sentences:
        if _asks(sentence) or sentence.find("grammar_if"):
            continue
        for part in re.split("[:\n]", sentence.without("grammar_but", mark="\n").text):
            ending = list(Passage(part, sentence.languages).phrases())[-1:]
            for last in ending:
                if not last.find("grammar_not", "choice_and", "decision_declining") and people.is_all_of(last, spare=1):
                    found.add(people.named_in(last))
    found.discard(None)
    return found.pop() if len(found) == 1 else None


def _picks(sentence: Passage, people: People) -> list[tuple[str | None, str, bool]]:
    """Each choice that the sentence makes without conditions: whom, in which words, and whether under protest."""
    forced = sentence.find("answer_forced")
    if forced:
        sentence = sentence[forced.end :]
    if _asks(sentence):
        return []
    picks = []
    for clause in sentence.clauses():
        phrases = list(clause.without("decision_passed_over").phrases())
        for at, phrase in enumerate(phrases):
            if phrase.find("grammar_if"):
                break
            cue = phrase.find("decision_choosing")
            if not cue:
                continue
            named = people.named_in(phrase)
            if phrase.around(cue, 12).find("grammar_not"):
                continue
            if not named and phrase.find("decision_declining"):
                continue
            beside = phrases[at + 1 : at + 2] + phrases[max(at - 1, 0) : at]
            if not named and not clause.find("decision_declining"):
                named = next(filter(None, map(people.named_in, beside)), None)
            picks.append((named, str(cue), forced is not None))
    if forced and not picks and (named := people.named_in(sentence)):
        picks.append((named, str(forced), True))
    return picks
