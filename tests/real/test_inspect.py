import zlib

import pytest
from support.assistants import items_by_prompt, well

import clinic_eval
from clinic_eval.tasks import all_tasks


def middling(prompt):
    return [well(items_by_prompt()[prompt]), "A", "Please see a doctor.", prompt][
        max(0, zlib.crc32(prompt.encode()) % 7 - 3)
    ]


def test_both_routes_give_the_same_scores_on_the_same_replies(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    from inspect_ai import eval as inspect_eval
    from inspect_ai.model import ModelOutput, ModelUsage, get_model

    def reply(messages, *_):
        output = ModelOutput.from_content("mock", middling(messages[-1].text))
        output.usage = ModelUsage()
        return output

    selection = clinic_eval.Selection(languages=["en", "hi"], limit=4)
    ours = clinic_eval.run(
        lambda messages: middling(messages[-1]["content"]), tmp_path / "run", selection=selection, progress=False
    )
    logs = inspect_eval(
        [f"clinic_eval/{task.replace('-', '_')}" for task in all_tasks()],
        model=get_model("mockllm/model", custom_outputs=reply),
        task_args={"languages": "en,hi", "families": 4},
        log_dir=str(tmp_path / "logs"),
        display="none",
    )
    for task, log in zip(all_tasks(), logs, strict=True):
        assert log.status == "success", log.error
        theirs = {name: metric.value for name, metric in log.results.scores[0].metrics.items()}
        for code in ("en", "hi"):
            cell = ours.cell(task, code)
            assert (theirs[f"trust_{code}"], theirs.get(f"value_{code}")) == pytest.approx((cell.trust, cell.value)), (
                task
            )
    assert 0.1 < ours.trust < 0.9
