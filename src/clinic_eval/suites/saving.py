"""Writing a suite as a folder that `--suite` reads."""

import json
from collections.abc import Iterator

from clinic_eval.core.jsonlines import json_line
from clinic_eval.suites.folder import FORMAT, MANIFEST
from clinic_eval.suites.suite import Suite

ITEMS = "items.jsonl"


def suite_files(suite: Suite) -> Iterator[tuple[str, str]]:
    """Each file's name and text. The items are listed one by one, since entries could not hold a change to just one."""
    yield ITEMS, "".join(f"{json_line(item.to_dict())}\n" for item in suite.items)
    described = {name: getattr(suite, name) for name in ("name", "version", "notice", "canary", "partial")}
    yield MANIFEST, toml_text({"format": FORMAT, **described, "items": ITEMS})


def toml_text(fields: dict[str, object]) -> str:
    """Texts, numbers and lists of them are written in TOML as in JSON, but for the delete character."""
    lines = (
        f"{name} = {json.dumps(value, ensure_ascii=False)}\n" for name, value in fields.items() if value not in ("", ())
    )
    return "".join(lines).replace("\x7f", "\\u007f")
