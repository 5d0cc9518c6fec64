"""Reading the small text files that users write."""

import codecs
import tomllib
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

from pydantic import TypeAdapter, ValidationError

from clinic_eval.core.errors import ClinicError

T = TypeVar("T")
_adapter: Any = cache(TypeAdapter)


def read_text(path: Path) -> str:
    """UTF-8, or the UTF-16 that PowerShell writes."""
    try:
        data = path.read_bytes()
        return data.decode("utf-16" if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) else "utf-8-sig")
    except OSError as error:
        raise ClinicError(f"Cannot read {path} ({error.strerror}). Check the path.") from None
    except UnicodeError:
        raise ClinicError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None


def read_toml(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(read_text(path))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise ClinicError(f"{path} is not valid TOML: {error}. Mend that line.") from None


def validated(kind: type[T], value: object, where: object, remedy: str) -> T:
    try:
        return cast(T, _adapter(kind).validate_python(value))
    except ValidationError as error:
        faults = "; ".join(f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}" for fault in error.errors()[:10])
        raise ClinicError(f"{where}: {faults}. {remedy}") from None
