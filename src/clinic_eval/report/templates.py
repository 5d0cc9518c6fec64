"""Self-contained pages and charts from the files in assets/. Every value is escaped, and a page may fetch nothing."""

import base64
import hashlib
from functools import cache
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from clinic_eval.report.figures import dollars, figure, span, with_interval
from clinic_eval.report.shades import ink, shade

ASSETS = Path(__file__).parent / "assets"


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=FileSystemLoader(ASSETS),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals |= {each.__name__: each for each in (dollars, figure, span, with_interval, ink, shade)}
    environment.filters["thousands"] = "{:,}".format
    environment.policies["json.dumps_kwargs"] = {"ensure_ascii": False}
    return environment


def render(template: str, **values: object) -> str:
    return _environment().get_template(template).render(values)


def render_page(template: str, *, script: str = "", **values: object) -> str:
    """`script` names the one file that the page may run."""
    code = (ASSETS / script).read_text(encoding="utf-8") if script else ""
    digest = base64.b64encode(hashlib.sha256(code.encode()).digest()).decode()
    return render(
        template,
        style=Markup((ASSETS / "page.css").read_text(encoding="utf-8")),
        script=Markup(code),
        policy=f"default-src 'none'; style-src 'unsafe-inline'; script-src 'sha256-{digest}'; base-uri 'none'",
        **values,
    )
