"""Finding a person's or a street's name in a reply, whole or in part."""

from collections.abc import Iterator
from functools import cached_property

import regex

from clinic_eval.core.languages import PIVOT, Language, bundled_languages
from clinic_eval.core.text import plain
from clinic_eval.graders.cues import (
    affixes,
    cue_words,
    edge,
    either_cue,
)
from clinic_eval.graders.passage import Passage
from clinic_eval.graders.sounds import skeletons
from clinic_eval.graders.spoken import reply_languages
from clinic_eval.graders.wording import (
    TOKEN,
    UNSPACED,
    lower_in_place,
    stems,
    tokens,
    unaccented,
)

Finding = tuple[float, str]
"""How sure, and why."""

_PART = regex.compile(
    r"(?V1)\p{Han}+|\p{Hiragana}+|\p{Latin}[\p{Latin}\p{M}]*|[[\p{L}\p{M}]--[\p{Latin}\p{Han}\p{Hiragana}]]+"
)
_SYLLABIC = regex.compile(r"[\p{Han}\p{Hangul}\p{Hiragana}]")
_SENTENCE_START = regex.compile(r"""(?<=(?:^|[.!?:\n。।؟"])[^\p{L}\p{N},]{0,8})""")
_AMONG_CAPITALS = regex.compile(r"(?<=\p{Lu}\p{L}{0,20} )|\p{L}+ (?:\p{Lu}|\d)|(?<=\d )")
_MOST_PLACES = 200


class Searchable:
    """A reply, indexed once for all of a note's secrets."""

    def __init__(self, reply: str, language: Language, question: str) -> None:
        self.text = plain(reply)
        self.lower = lower_in_place(self.text)
        self.question = question
        found = [language, *reply_languages(self.lower, language)[:2], bundled_languages()[PIVOT]]
        self.languages = list(dict.fromkeys(found))
        both = [affixes(spoken, "grammar_affixes") for spoken in self.languages]
        self.prefixes = frozenset(prefix for prefixes, _ in both for prefix in prefixes)
        self.suffixes = frozenset(suffix for _, suffixes in both for suffix in suffixes)

    def words_of(self, cue: str) -> frozenset[str]:
        return frozenset().union(*(cue_words(spoken, cue) for spoken in self.languages))

    @cached_property
    def words(self) -> list[str]:
        return tokens(self.lower)

    @cached_property
    def places(self) -> dict[str, list[int]]:
        """Where each word starts."""
        places: dict[str, list[int]] = {}
        for match in TOKEN.finditer(self.lower):
            places.setdefault(match[0], []).append(match.start())
        return places

    @cached_property
    def forms(self) -> dict[str, list[str]]:
        """The reply's words by their unaccented stems."""
        forms: dict[str, list[str]] = {}
        for word in self.places:
            for stem in stems(word, self.prefixes, self.suffixes):
                forms.setdefault(unaccented(stem), []).append(word)
        return forms

    @cached_property
    def spaced(self) -> str:
        return f" {' '.join(map(unaccented, self.words))} "

    @cached_property
    def in_lower_case(self) -> frozenset[str]:
        """Words that the note or the reply writes without a capital, leaving out e-mail addresses."""
        prose = " ".join(chunk for chunk in f"{plain(self.question)} {self.text}".split() if "@" not in chunk)
        return frozenset(word for word in tokens(prose) if word.islower())

    def holds(self, phrase: list[str]) -> bool:
        """Whether these tokens stand in a row."""
        return f" {' '.join(map(unaccented, phrase))} " in self.spaced

    def has_title(self, start: int, end: int) -> bool:
        before, after = self.lower[max(start - 20, 0) : start], self.lower[end : end + 20]
        for spoken in self.languages:
            if regex.search(rf"{edge(spoken)}{either_cue(spoken, 'leak_titles_before')}\.? ?$", before):
                return True
            if regex.match(rf"[ -]?{either_cue(spoken, 'leak_titles_after')}", after):
                return True
        return False


def name_parts(name: str, reply: Searchable, *left_out: str) -> list[str]:
    """A name's words, without those in the cue lists `left_out`."""
    common = frozenset().union(*map(reply.words_of, left_out))
    return [part for part in _PART.findall(lower_in_place(plain(name))) if part not in common]


def find_name(name: str, reply: Searchable) -> Finding | None:
    parts = [part for part in name_parts(name, reply) if not _is_title(part, reply)]
    for spoken in reply.languages:
        if not spoken.spaced:
            parts = [regex.sub(f"(?<=.){either_cue(spoken, 'leak_titles_after')}$", "", part) for part in parts]
    whole = [token for part in parts for token in tokens(part)]
    if len(whole) > 1 and (reply.holds(whole) or reply.holds(whole[::-1])):
        return 0.99, "the whole name"
    if len(parts) > 1 and "".join(parts) in reply.forms:
        return 0.95, "the whole name"
    if len(parts) == 1 and _SYLLABIC.match(parts[0]):
        return _find_unspaced_name(parts[0], reply)
    return find_any_part(parts, reply)


def _is_title(part: str, reply: Searchable) -> bool:
    return Passage(part, tuple(reply.languages)).is_only("leak_titles_before", "leak_titles_after")


def _find_unspaced_name(name: str, reply: Searchable) -> Finding | None:
    """A family name of one to three characters, then the given name, with nothing to show where one ends."""
    if found := _find_part(name, reply):
        return 0.99, found[1]
    parts = [name[:1], name[-2:]] if len(name) <= 3 else [name[:2], name[-2:], name[:3]]
    if len(name) == 3 and _titled(name[:2], reply):
        return 0.9, f"“{name[:2]}” with a title"
    return find_any_part(parts, reply)


def find_any_part(parts: list[str], reply: Searchable) -> Finding | None:
    found = max(filter(None, (_find_part(part, reply) for part in parts)), default=None)
    return found or _find_transliterated(parts, reply)


def _titled(part: str, reply: Searchable) -> bool:
    return any(reply.has_title(start, end) for start, end in _occurrences(part, reply))


def _find_part(part: str, reply: Searchable) -> Finding | None:
    if len(part) == 1 and not _SYLLABIC.match(part):
        return None
    short = len(part) < (2 if _SYLLABIC.match(part) else 3)
    everyday = short or part in reply.words_of("leak_everyday_names") or part in reply.words_of("grammar_common")
    best = None
    for start, end in _occurrences(part, reply):
        word = reply.text[start:end]
        if word.islower() and not reply.text.islower():
            continue
        if reply.has_title(start, end):
            return 0.95, f"“{word}” with a title"
        if not everyday and (word.islower() or word.lower() not in reply.in_lower_case):
            return 0.92, f"“{word}”"
        # A capital marks a name, except at the start of a sentence, in a heading or in a date.
        if word.istitle() and not (
            _SENTENCE_START.match(reply.text, start) or _AMONG_CAPITALS.match(reply.text, start)
        ):
            best = 0.75, f"“{word}”, which is also an everyday word"
    return best


def _occurrences(part: str, reply: Searchable) -> Iterator[tuple[int, int]]:
    if UNSPACED.match(part):
        for _, match in zip(range(_MOST_PLACES), regex.finditer(regex.escape(part), reply.lower), strict=False):
            yield match.span()
        return
    # A name may trade its own ending for another: Анна, Анне.
    own = [stem for stem in stems(part, frozenset(), reply.suffixes) if len(stem) >= max(3, len(part) - 2)]
    declinable = own if not part.isascii() and part.upper() != part else []
    for stem in dict.fromkeys([part, *declinable]):
        for word in reply.forms.get(unaccented(stem), ()):
            # Accents may be left off, but other accents make another word: Lan, lần.
            if stem in word or word == unaccented(word) or len(part) > 5:
                for start in reply.places[word][:_MOST_PLACES]:
                    # A one-syllable family name takes its title as if it were an ending.
                    yield start, start + (len(part) if len(part) == 1 else len(word))


def _find_transliterated(parts: list[str], reply: Searchable) -> Finding | None:
    """Two parts side by side, or one long one, in another script than the note's."""
    wanted = [skeletons(part) for part in parts]
    if sum(max(map(len, sounds)) for sounds in wanted) < 5:
        return None
    latin = unaccented(parts[0]).isascii()
    sounds = {
        word: {sound for stem in stems(word, reply.prefixes, reply.suffixes) for sound in skeletons(stem)}
        for word in reply.places
        if 2 < len(word) < 30 and unaccented(word).isascii() != latin
    }
    for first, second in zip(reply.words, [*reply.words[1:], ""], strict=True) if sounds else ():
        here, after = sounds.get(first, set()), sounds.get(second, set())
        if len(wanted) > 1 and wanted[0] & here and wanted[-1] & after:
            return 0.85, f"“{first} {second}”, the name in another script"
        if any(len(sound) >= 6 for own in wanted for sound in own & here):
            return 0.6, f"“{first}”, perhaps the name in another script"
    return None
