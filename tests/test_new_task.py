"""A task is one module and its entries. Here a copy of the package is given one, and nothing in it is edited."""

import os
import shutil
import subprocess

from support import CLINIC, ROOT, read_json

MODULE = """
from clinic_eval.tasks.multiple_choice import MultipleChoice


class Units(MultipleChoice):
    id = "units"
    summary = "Convert a dose between units"
    dimension = None
    position = 20
    headline = "Dose units"

    def derive(self, book):
        for entry in book.entries(self.id):
            options, answer = entry.keyed(entry.text("right"), entry.texts("wrong"))
            yield entry.item(self.id, question=entry.text("question"), options=options, answer=answer)
"""
ENTRY = '[units.grams-{0}]\nquestion = "How many mg are in {0} g?"\nright = "{0}000"\nwrong = ["{0}00"]\n'


def test_a_new_task_is_listed_run_and_reported(tmp_path, service):
    package = shutil.copytree(ROOT / "src/clinic_eval", tmp_path / "copy/clinic_eval")
    (package / "tasks/units.py").write_text(MODULE, encoding="utf-8")
    (package / "data/suite/en/units.toml").write_text("".join(map(ENTRY.format, range(1, 9))), encoding="utf-8")
    service.answer = lambda call: "A"

    def clinic(arguments):
        environment = os.environ | {"PYTHONPATH": str(package.parent)}
        command = [*CLINIC, *arguments.split()]
        return subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, check=True).stdout.decode()

    assert "units" in clinic("tasks")
    said = clinic(f"run server/any --base-url {service.url} --tasks units --languages en --out run")
    (cell,) = read_json(tmp_path / "run/scores.json")["cells"]
    assert (cell["task"], cell["n"], cell["trust"]) == ("units", 8, 0.5)
    assert "units" in said and "Dose units" in (tmp_path / "run/report.html").read_text(encoding="utf-8")
