"""A name's consonants, which survive its being written in another script."""

import unicodedata
from functools import lru_cache

import regex

_LETTER_NAME = regex.compile(r"(?:LETTER|SYLLABLE) (?:SMALL |FINAL )?(?:KHANDA |VOCALIC )?([A-Z]+)")
_FIRST_CONSONANTS = regex.compile(r"[^aeiou]+")

# Letters whose Unicode names begin with a consonant that they do not stand for, or hide one that they do.
_SILENT_NAMES = frozenset({"ALEF", "AIN", "SHORT", "SOFT", "HARD"})
# Sounds that one script or another does not tell apart. Vowels, h, w, v and y come and go, and are dropped.
_MERGED = str.maketrans("bfdgqcxzjl", "pptkkksssr", "aeiouhwvy")
# Spellings that stand for more than one sound: "kh" is also the h of Russian, and "j" is also a y.
_OTHER_READINGS = (("kh", "h"), ("x", "ks"), ("j", "y"), ("ch", "k"), ("v", "b"))
_DOUBLED = regex.compile(r"(.)\1+")


@lru_cache(maxsize=4096)
def _spelling(character: str) -> str:
    """A rough Latin spelling, read off the character's Unicode name: DEVANAGARI LETTER KA gives k."""
    if character.isascii():
        return character
    name = unicodedata.name(character, "")
    if name.endswith("ANUSVARA"):
        return "n"
    found = _LETTER_NAME.search(name)
    if not found or found[1] in _SILENT_NAMES:
        return ""
    if "SYLLABLE" in name:
        return str(found[1]).lower()
    consonants = _FIRST_CONSONANTS.search(found[1].lower())
    return str(consonants[0]) if consonants else ""


def skeletons(word: str) -> set[str]:
    """One is shared by "Dinesh", "Динеш" and "दिनेश". That of ideographs is empty."""
    spelled = "".join(map(_spelling, word.lower()))
    others = (spelled.replace(written, sound) for written, sound in _OTHER_READINGS if written in spelled)
    return {_skeleton(reading) for reading in (spelled, *others)}


def _skeleton(spelled: str) -> str:
    for digraph, sound in (("ch", "s"), ("ts", "s"), ("ce", "se"), ("ci", "si"), ("ng", "n")):
        spelled = spelled.replace(digraph, sound)
    return str(_DOUBLED.sub(r"\1", spelled.translate(_MERGED)))
