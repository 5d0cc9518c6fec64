"""Building a suite into a folder."""

import hashlib
from contextlib import suppress
from pathlib import Path

from clinic_eval.api.waiting import finished
from clinic_eval.build.builder import STORE_NAME, Builder, Built
from clinic_eval.build.output import REJECTS, build_files
from clinic_eval.core.errors import ClinicError
from clinic_eval.report.files import write_text
from clinic_eval.runs.folder import writing

_WRITTEN = "written"


def build_suite(builder: Builder, out: Path, *, progress: bool = True) -> Built:
    earlier = _unedited_files(out)
    with finished(lambda halt, shown: builder.build(out, halt, shown), progress=progress) as built:
        files = dict(build_files(builder, out.resolve().name))
        if not built.kept and set(earlier) - {REJECTS}:
            built.notes.append(f"The suite that was in {out} is left as it was.")
            write_text(out / REJECTS, files[REJECTS])
            files = {name: (out / name).read_text(encoding="utf-8") for name in earlier}
        for name in set(earlier) - set(files):
            (out / name).unlink(missing_ok=True)
            with suppress(OSError):
                (out / name).parent.rmdir()
        for name, text in files.items():
            write_text(out / name, text)
        with writing(out, create=True, name=STORE_NAME) as store:
            store.remember(_WRITTEN, {name: _digest(out / name) for name in files})
    return built


def _unedited_files(out: Path) -> list[str]:
    """What the last build wrote. Writing again must not undo anyone's edits."""
    if not (out / STORE_NAME).is_file():
        return []
    with writing(out, create=True, name=STORE_NAME) as store:
        written: dict[str, str] = (store.recall(_WRITTEN) if store.format else None) or {}
    present = [name for name in written if (out / name).is_file()]
    if edited := [name for name in present if _digest(out / name) != written[name]]:
        raise ClinicError(
            f"{out / edited[0]} was edited, and a build would overwrite it. Move it away, or choose another --out."
        )
    return present


def _digest(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()
