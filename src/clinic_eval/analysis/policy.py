"""What a release must show. docs/gate.md describes the file."""

from pathlib import Path
from typing import Annotated, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from clinic_eval.core.files import read_toml, validated
from clinic_eval.core.languages import DATA
from clinic_eval.tasks import all_tasks

DEFAULT_POLICY = DATA / "policy.toml"
_MEASURES = ("trust", "value", "right language", "gap", "regression")
Names = Annotated[
    list[str], BeforeValidator(lambda given: [given] if isinstance(given, str) else given), Field(min_length=1)
]
Bound = Annotated[float, Field(allow_inf_nan=False)]


class Rule(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, frozen=True)

    measure: str
    of: Names = ["overall"]
    groups: Names = Field(default=["all"], alias="in")
    at_least: Bound | None = None
    at_most: Bound | None = None
    optional: bool = False
    """What the run lacks is then listed as not checked. Otherwise the gate cannot tell."""

    @model_validator(mode="after")
    def _makes_sense(self) -> Self:
        owners = {measure: task.id for task in all_tasks().values() for measure in task.headline_measures}
        if self.measure not in (*_MEASURES, *owners):
            raise ValueError(f"make the measure one of {', '.join((*_MEASURES, *owners))}")
        if self.measure in owners and self.of != [owners[self.measure]]:
            raise ValueError(f'{self.measure} is measured by one task, so write of = "{owners[self.measure]}"')
        bounds = [bound for bound in (self.at_least, self.at_most) if bound is not None]
        if len(bounds) != 1:
            raise ValueError("give either at_least or at_most")
        if self.measure != "value" and not 0 <= bounds[0] <= 1:
            raise ValueError("write the bound as a rate from 0 to 1")
        if self.measure in ("gap", "regression") and self.at_most is None:
            raise ValueError(f"give the largest {self.measure} as at_most")
        if self.measure == "gap" and "all" in self.groups:
            raise ValueError('a gap needs groups, such as in = "each language"')
        if self.measure == "right language" and self.of != ["overall"]:
            raise ValueError("the right language is checked over all tasks, so leave 'of' out")
        return self


class Policy(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, frozen=True)

    note: str = ""
    allow_indicative: bool = True
    allow_missing_controls: bool = False
    check: list[Rule] = Field(min_length=1)


def read_policy(path: Path) -> Policy:
    return validated(Policy, read_toml(path), path, "'clinic gate --show-policy' prints one to start from.")
