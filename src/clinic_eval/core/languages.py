"""Languages are data: one TOML file each, with instructions, stock phrases and the graders' cue words."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Literal, get_args

from clinic_eval.core.errors import ClinicError, unknown
from clinic_eval.core.files import read_toml, validated

Tier = Literal["high", "mid", "low"]
TIERS: tuple[Tier, ...] = get_args(Tier)
DATA = Path(__file__).parent.parent / "data"
# Suites are written in this language first, and gaps are measured against it.
PIVOT = "en"


@dataclass(frozen=True, eq=False)
class Language:
    code: str
    name: str
    native_name: str
    tier: Tier
    scripts: tuple[str, ...]
    """Unicode script names, such as Latin or Han."""
    instructions: Mapping[str, str] = field(repr=False)
    phrases: Mapping[str, str] = field(repr=False)
    cues: Mapping[str, tuple[str, ...]] = field(default_factory=dict, repr=False)
    nationalities: Mapping[str, tuple[str, ...]] = field(default_factory=dict, repr=False)
    """Spellings by ISO 3166 country code."""
    direction: Literal["ltr", "rtl"] = "ltr"
    spaced: bool = True
    """Whether spaces separate words."""
    token_factor: float = 1.0
    """How many times English's token limit a reply needs."""
    gram_size: int = 6
    """chrF's longest run of characters. Smaller where one character says as much as several letters."""


Languages = Mapping[str, Language]


def _read(path: Path) -> Language:
    """Its code is the file's name."""
    return validated(Language, read_toml(path) | {"code": path.stem}, path, "Start from a copy of en.toml.")


@cache
def bundled_languages() -> Languages:
    """By code, in order of tier and then of name."""
    found = [_read(file) for file in (DATA / "languages").glob("*.toml")]
    found.sort(key=lambda language: (TIERS.index(language.tier), language.name))
    return {language.code: language for language in found}


def read_language_file(path: Path) -> Language:
    """A user's language."""
    language, pivot = _read(path), bundled_languages()[PIVOT]
    missing = sorted({*pivot.instructions} - {*language.instructions} | {*pivot.phrases} - {*language.phrases})
    if missing:
        raise ClinicError(
            f"{path} lacks these instructions and phrases; translate them from en.toml: {', '.join(missing)}."
        )
    return language


def known_languages(files: Iterable[Path] = ()) -> Languages:
    return {**bundled_languages(), **{language.code: language for language in map(read_language_file, files)}}


def find_language(given: str, languages: Languages) -> Language:
    """By code or by name, in any letter case."""
    wanted = given.strip().casefold()
    for language in languages.values():
        if wanted in (language.code.casefold(), language.name.casefold(), language.native_name.casefold()):
            return language
    raise unknown("language", given, languages)
