"""Languages are data: one TOML file each, with instructions, stock phrases and the graders' cue words."""

import tomllib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Literal, get_args

from pydantic import TypeAdapter, ValidationError

from clinic_eval.core.errors import ClinicError, unknown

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
_LANGUAGE = TypeAdapter(Language)


def parse_language(code: str, text: str, where: str) -> Language:
    try:
        return _LANGUAGE.validate_python(tomllib.loads(text) | {"code": code})
    except tomllib.TOMLDecodeError as error:
        raise ClinicError(f"{where} is not valid TOML: {error}.") from None
    except ValidationError as error:
        faults = "; ".join(f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}" for fault in error.errors())
        raise ClinicError(f"{where} is not a language file ({faults}). Start from a copy of en.toml.") from None


@cache
def bundled_languages() -> Languages:
    """By code, in order of tier and then of name."""
    files = (DATA / "languages").glob("*.toml")
    found = [parse_language(file.stem, file.read_text(encoding="utf-8"), str(file)) for file in files]
    found.sort(key=lambda language: (TIERS.index(language.tier), language.name))
    return {language.code: language for language in found}


def read_language_file(path: Path) -> Language:
    """A user's language. Its code is the file's name."""
    try:
        language = parse_language(path.stem, path.read_text(encoding="utf-8-sig"), str(path))
    except (OSError, UnicodeError) as error:
        raise ClinicError(
            f"Cannot read the language file {path} ({error}). Check the path; save it as UTF-8."
        ) from None
    pivot = bundled_languages()[PIVOT]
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
