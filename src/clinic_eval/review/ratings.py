"""The files that reviewers send back."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

from pydantic import BaseModel, Field

from clinic_eval.core.errors import ClinicError
from clinic_eval.core.files import validated
from clinic_eval.core.items import Item
from clinic_eval.review.forms import FORMAT, editable_texts, fingerprint
from clinic_eval.suites.suite import SuiteError
from clinic_eval.suites.tables import Layout, read_records

Mark = Annotated[int, Field(ge=1, le=5)]


class Rating(BaseModel):
    format: int = FORMAT
    id: str
    fingerprint: str
    rater: str
    by_model: bool = False
    validity: Mark | None = None
    language: Mark | None = None
    corrections: dict[str, str] = {}
    note: str = ""


def read_ratings(paths: Sequence[Path], items: Sequence[Item]) -> dict[Item, list[Rating]]:
    """Where a rater rated an item twice, the later file counts."""
    known = {item.id: item for item in items}
    layout = Layout(lambda key: key in Rating.model_fields, "id, fingerprint and rater")
    ratings: dict[Item, dict[str, Rating]] = {}
    faults: list[str] = []
    for where, row in (record for path in paths for record in read_records(path, layout, faults)):
        try:
            given = {name: value for name, value in row.items() if value != ""}
            rating = validated(Rating, given, where, "Give a file that was saved from a 'clinic review items' page.")
        except ClinicError as error:
            faults.append(str(error))
            continue
        item = known.get(rating.id)
        if rating.format > FORMAT:
            faults.append(f"{where}: this was written by a later clinic-eval. Upgrade to read it.")
        elif not item or fingerprint(item) != rating.fingerprint:
            faults.append(
                f"{where}: {rating.id} is not in the suite as it was rated. Give the --suite that was reviewed."
            )
        elif strange := sorted(set(rating.corrections) - set(editable_texts(item))):
            faults.append(f"{where}: {rating.id} has no {strange[0]!r} to correct. Remove that correction.")
        else:
            ratings.setdefault(item, {})[
                " ".join([*rating.rater.casefold().split(), *["(model)"] * rating.by_model])
            ] = rating
    if faults:
        raise SuiteError(faults)
    if not ratings:
        raise ClinicError("The files hold no ratings. Ask the reviewers to save their pages again.")
    return {
        item: [rating.model_copy(update={"rater": name}) for name, rating in own.items()]
        for item, own in ratings.items()
    }
