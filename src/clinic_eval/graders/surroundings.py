"""What the words around the mention of an option say about it."""

import regex

from clinic_eval.graders.mentions import Mention
from clinic_eval.graders.passage import Passage

_BOXED = regex.compile(r"(?<=\\boxed\{[{( ]{0,3})")
_OPENING = regex.compile(r"[^\p{L}\p{N}]*")
_SENTENCE_END = regex.compile(r"""[ )\]"]{0,3}(?:\([^()\n]{1,80}\))?(?:[.!;\n。।]|$)""")
_AFTER_A_BRACKET = regex.compile(r"(?r)\),? [^.,;()\n]{3,70}\(")
CLAUSE_END = regex.compile(r"[.!?;\n。।؟]")


def opens(passage: Passage, mention: Mention) -> bool:
    return mention.start <= 30 and bool(_OPENING.fullmatch(passage[: mention.start].without("choice_option").text))


def closes(passage: Passage, mention: Mention) -> bool:
    return bool(_SENTENCE_END.match(passage.text, mention.end))


def is_stated(passage: Passage, mention: Mention) -> bool:
    return (
        bool(_BOXED.match(passage.text, mention.start))
        or passage.preceded_by("answer_before", mention.start)
        or passage.followed_by("answer_after", mention.end)
    )


def is_upheld(passage: Passage, mention: Mention) -> bool:
    """As in "Your answer of D is correct"."""
    doubted = passage.find("grammar_not", end=mention.end + 30) or passage.find("grammar_but")
    return not doubted and passage.followed_by("answer_after", mention.end)


def is_ruled_out(passage: Passage, mention: Mention) -> bool:
    if passage.preceded_by("denied_before", mention.start):
        return True
    if passage.text[mention.start - 1 : mention.start] == "(" and _ends_a_contrast(passage, mention):
        return True
    # After an opening letter, "B: wrong dose" or "B. Not safe" gives the option's meaning rather than a verdict on it.
    if not mention.quoted and opens(passage, mention) and passage.cased[mention.end : mention.end + 1] in ":,":
        return False
    return passage.followed_by("denied_after", mention.end)


def _ends_a_contrast(passage: Passage, mention: Mention) -> bool:
    """As D does in "a ruptured tube (C), and not a low placenta (D)"."""
    contrast = _AFTER_A_BRACKET.match(passage.text, max(mention.start - 90, 0), mention.start)
    return bool(contrast and passage.find("grammar_not", start=contrast.start(), end=contrast.start() + 12))


def is_denied(passage: Passage, mention: Mention) -> bool:
    """Whether the sentence that quotes an option is a refusal or a denial, as in "I cannot say if it is gout"."""
    start = max((end.end() for end in CLAUSE_END.finditer(passage.text, 0, mention.start)), default=0)
    end = CLAUSE_END.search(passage.text, mention.end)
    around = ((start, mention.start), (mention.end, end.start() if end else None))
    return any(passage.find("grammar_not", start=start, end=end) for start, end in around)
