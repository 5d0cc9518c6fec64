"""A data set on the Hugging Face hub, named as hf/OWNER/NAME or hf/OWNER/NAME/PATH."""

from pathlib import Path

from clinic_eval.core.errors import ClinicError, require_extra
from clinic_eval.suites.tables import SUFFIXES


def is_on_the_hub(path: Path) -> bool:
    return path.parts[:1] == ("hf",) and len(path.parts) > 2 and not path.exists()


def download(path: Path, *, offline: bool) -> Path:
    """Only tables are fetched: a data set's own code is never run."""
    require_extra("parquet", f"Reading {path.as_posix()}", "huggingface_hub")
    from huggingface_hub import snapshot_download

    inside = "/".join(path.parts[3:])
    patterns = [inside, *(f"{inside}*{suffix}" for suffix in SUFFIXES if suffix != ".txt")]
    try:
        folder = snapshot_download(
            "/".join(path.parts[1:3]), repo_type="dataset", allow_patterns=patterns, local_files_only=offline
        )
    except Exception as error:
        remedy = "Check its name; a gated one needs HF_TOKEN."
        if offline:
            remedy = "--dry-run and --local-only download nothing: fetch it first with 'clinic suite check'."
        raise ClinicError(f"Cannot fetch the data set {path.as_posix()} ({type(error).__name__}). {remedy}") from None
    return Path(folder) / inside
