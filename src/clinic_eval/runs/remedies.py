"""The built-in remedies that a run can apply."""

from functools import cache

from clinic_eval.core.errors import ClinicError, unknown
from clinic_eval.core.files import read_toml
from clinic_eval.core.languages import DATA, PIVOT, Language
from clinic_eval.models.settings import Model

VIA_ENGLISH = "via-english"


def remedy_names() -> list[str]:
    return [*_prompts(PIVOT), VIA_ENGLISH]


def check_remedy(model: Model) -> None:
    if model.remedy not in (None, *remedy_names()):
        raise unknown("remedy", model.remedy or "", remedy_names())
    if model.remedy == VIA_ENGLISH and model.batch:
        raise ClinicError(f"{VIA_ENGLISH} takes three steps in turn, which a batch cannot. Drop --batch.")


def system_prompt(model: Model, language: Language) -> str:
    """The user's own, then the remedy's."""
    remedy = _prompts(language.code).get(model.remedy or "")
    return "\n\n".join(filter(None, (model.system_prompt, remedy)))


@cache
def _prompts(code: str) -> dict[str, str]:
    """A language that is not bundled gets the English ones."""
    path = DATA / "remedies" / f"{code}.toml"
    return read_toml(path) if path.is_file() else _prompts(PIVOT)
