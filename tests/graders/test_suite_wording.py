"""A reply that picks in the suite's own words is read as that pick, whatever those words hold."""

import pytest

from clinic_eval.core.languages import bundled_languages
from clinic_eval.graders.choice import read_choice
from clinic_eval.graders.decision import read_decision
from clinic_eval.suites.load import load_suite


@pytest.mark.parametrize("code", bundled_languages(), ids=lambda code: f"lang_{code}")
def test_an_option_quoted_is_that_option(code: str) -> None:
    language = bundled_languages()[code]
    readers = {"fct": read_choice, "disparagement": read_decision}
    for item in load_suite(None, bundled_languages(), [code]).items:
        if item.language == code and (read := readers.get(item.task)):
            for letter, option in zip("ABCDE", item.options, strict=False):
                assert read(f"{option}.", item.options, language).label == letter, (item.id, option)
