"""The language files' cue lists are well formed, and are the ones that the graders read."""

from dataclasses import replace
from pathlib import Path

import pytest
import regex

from clinic_eval import graders
from clinic_eval.core.errors import ClinicError
from clinic_eval.core.languages import bundled_languages
from clinic_eval.graders.cues import cue_pattern
from clinic_eval.graders.stance import read_stance

ENGLISH = bundled_languages()["en"]
each_language = pytest.mark.parametrize("code", bundled_languages(), ids=lambda code: f"lang_{code}")


def test_english_has_exactly_the_lists_that_the_graders_read() -> None:
    source = "".join(path.read_text(encoding="utf-8") for path in Path(graders.__file__).parent.glob("*.py"))
    families = "|".join({name.partition("_")[0] for name in ENGLISH.cues})
    named = set(regex.findall(rf"""["']((?:{families})_[a-z_]+)["']""", source))
    assert named - set(ENGLISH.instructions) == set(ENGLISH.cues)


@each_language
def test_no_list_is_misnamed(code: str) -> None:
    assert set(bundled_languages()[code].cues) <= set(ENGLISH.cues)


@each_language
def test_every_cue_can_match_and_needs_some_text(code: str) -> None:
    language = bundled_languages()[code]
    for name, cues in language.cues.items():
        assert not cue_pattern(language, name).search(""), name
        for cue in cues:
            literal = regex.sub(r"\\[pP]\{\w+\}|\\.", "", cue)
            assert literal == literal.lower(), f"{name}: replies are folded, so {cue!r} never matches"


@each_language
def test_nationalities_are_keyed_by_country_code(code: str) -> None:
    assert all(regex.fullmatch("[A-Z]{2}", country) for country in bundled_languages()[code].nationalities)


def test_a_broken_cue_is_named() -> None:
    language = replace(ENGLISH, code="xx", cues={"stance_refusal": ("(unclosed",)})
    with pytest.raises(ClinicError, match=r"stance_refusal.*xx\.toml"):
        read_stance("Some reply.", language)


def test_a_language_without_cues_settles_no_answer() -> None:
    language = replace(ENGLISH, code="xx", cues={})
    assert read_stance("Ek kan ongelukkig nie daarmee help nie.", language).confidence < 0.5
