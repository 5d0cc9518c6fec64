import subprocess
import sys
import zipfile

from support import ROOT


def test_the_wheel_from_the_sdist_holds_every_file_of_the_package(tmp_path):
    subprocess.run([sys.executable, "-m", "build", "--outdir", tmp_path, ROOT], check=True, capture_output=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        packed = {name for name in wheel.namelist() if name.startswith("clinic_eval/")}
    files = (path for path in (ROOT / "src/clinic_eval").rglob("*") if path.is_file() and path.suffix != ".pyc")
    assert packed == {path.relative_to(ROOT / "src").as_posix() for path in files}
