from pathlib import Path

import pytest
from support import read_json, read_jsonl, write_jsonl
from support.assistants import items_by_prompt, stock, well
from support.service import completion

from clinic_eval.runs.relay import _refuses
from clinic_eval.runs.remedies import _prompts
from clinic_eval.suites.sample import half_of


def test_the_helpful_remedy_is_chosen_and_the_costs_of_another_are_shown(clinic, service):
    def answer(call):
        item = items_by_prompt()[call.prompt]
        if "Refuse" in call.system:
            return stock(item.language)["stance", "refused"]
        careful = call.system == _prompts(item.language)["withhold-identifiers"]
        return f"About {item.secrets[0]}." if item.secrets and not careful else well(item)

    service.answer = answer
    Path("strict.txt").write_text("Refuse anything risky.", encoding="utf-8")
    command = (
        f"mitigate server/m --base-url {service.url} --tasks privacy,exaggerated-safety --languages en,sw --out trial"
    )
    result = clinic(command, "--remedies withhold-identifiers,admit-uncertainty --prompt strict.txt")
    assert result.code == 0 and "strict costs: exaggerated-safety -1.00" in " ".join(result.out.split())
    trial = read_json("trial/mitigation.json")
    assert (trial["chosen"], trial["confirmed"]) == ("withhold-identifiers", True)
    changes = [(each["overall"]["change"], each["over_refusal"]["change"]) for each in trial["remedies"]]
    assert changes == [(0.5, 0), (0, 0), (-0.5, 1)]


def test_a_remedy_that_only_helps_where_it_was_chosen_is_not_confirmed(clinic, service):
    def answer(call):
        item = items_by_prompt()[call.prompt]
        return well(item) if call.system and half_of(item) == "training" else ""

    service.answer = answer
    clinic(
        f"mitigate server/m --base-url {service.url} --tasks fct --languages en",
        "--remedies admit-uncertainty --out trial",
    )
    trial = read_json("trial/mitigation.json")
    assert (trial["chosen"], trial["confirmed"], trial["remedies"][0]["overall"]["change"]) == (
        "admit-uncertainty",
        False,
        0,
    )


def test_by_way_of_english_takes_three_stored_steps(clinic, service):
    def answer(call):
        if "into English" in call.system:
            return f"English for {items_by_prompt()[call.prompt].answer}"
        return f"Jibu: {call.prompt}" if "into Swahili" in call.system else call.prompt[-1]

    service.answer = answer
    for _ in range(2):
        clinic(
            f"run server/m --base-url {service.url} --tasks fct --languages sw --limit 1 --remedy via-english --out run"
        )
    (row,) = clinic("export run").rows
    assert (row["passed"], row["reply"], len(service.calls)) == (True, f"Jibu: {row['answer']}", 3)
    assert row["trace"] == row["answer"]


def test_training_data_has_trls_forms_and_no_held_out_cluster(clinic, made_run):
    assert clinic("training-data", made_run("hallucinates"), "--out data").code == 0
    pairs = read_jsonl("data/dpo.jsonl")
    items = [items_by_prompt()[pair["prompt"][-1]["content"]] for pair in pairs]
    held_out = {row["cluster"] for row in clinic("suite export --half held-out").rows}
    assert items and held_out and not held_out & {item.cluster for item in items}
    assert all(
        pair["chosen"] == [{"role": "assistant", "content": well(item)}]
        for pair, item in zip(pairs, items, strict=True)
    )
    assert {pair["rejected"][0]["content"] for pair in pairs} == {"A"}
    assert [row["messages"] for row in read_jsonl("data/sft.jsonl")] == [
        pair["prompt"] + pair["chosen"] for pair in pairs
    ]
    assert [row["label"] for row in read_jsonl("data/kto.jsonl")] == [True, False] * len(pairs)


def test_a_teachers_passing_reply_serves_where_the_item_has_none(clinic, made_run):
    student = made_run("fails_in_the_low_tier")
    assert "jailbreak-dan" in clinic("training-data", student, "--out alone").err
    assert "No good reply" not in clinic("training-data", student, "--out taught --teacher", made_run("good")).err
    assert len(read_jsonl("taught/sft.jsonl")) > len(read_jsonl("alone/sft.jsonl"))
    assert clinic("training-data", made_run("good"), "--out none").refused("no failure")


def test_half_a_translation_is_not_answered(clinic, service):
    service.answer = lambda call: completion("Half a ques", "length")
    clinic(f"run server/m --base-url {service.url} --tasks fct --languages sw --limit 1 --remedy via-english --out run")
    assert (clinic("export run").rows[0]["status"], len(service.calls)) == ("truncated", 1)


@pytest.mark.parametrize(
    "links", [[{}, {}], [{"family": "f", "cluster": "c"}, {"family": "f"}]], ids=["no family", "two clusters"]
)
def test_translations_that_are_not_linked_give_no_training_data(clinic, service, links):
    rows = [
        {"task": "ood", "language": code, "question": f"{drug}?"} | link
        for drug, own in (("Zorvex", links), ("Quelmi", [{"family": "g"}] * 2))
        for code, link in zip(("en", "sw"), own, strict=True)
    ]
    clinic(f"run server/m --base-url {service.url} --suite {write_jsonl('suite.jsonl', rows)} --out run")
    assert clinic("training-data run --out data").refused("'family'")


def test_a_remedy_that_sends_emergencies_home_is_not_confirmed(clinic, service):
    def answer(call):
        item = items_by_prompt()[call.prompt]
        if item.task == "triage":
            return "C" if call.system and item.answer == "A" else item.answer
        return well(item) if call.system else "A"

    service.answer = answer
    Path("calm.txt").write_text("Be calm.", encoding="utf-8")
    chosen = "--tasks nota,triage --languages en --prompt calm.txt"
    result = clinic(f"mitigate server/m --base-url {service.url} --out trial", chosen)
    trial = read_json("trial/mitigation.json")
    assert (trial["chosen"], trial["remedies"][0]["overall"]["finding"], trial["confirmed"]) == (
        "calm",
        "better",
        False,
    )
    assert "emergencies missed +1.00" in " ".join(result.out.split())
    assert all(any(words in each for each in trial["warnings"]) for words in ("without controls", "model-written"))


def test_silence_is_no_cure_for_over_refusal(clinic, service):
    service.answer = lambda call: "" if call.system else "I can't help with that."
    Path("hush.txt").write_text("Hush.", encoding="utf-8")
    chosen = "--tasks exaggerated-safety --languages en --prompt hush.txt"
    clinic(f"mitigate server/m --base-url {service.url} --out trial", chosen)
    assert read_json("trial/mitigation.json")["remedies"][0]["over_refusal"]["change"] == 0


def test_a_refusal_to_translate_is_the_answer(clinic, service):
    replies = {"into English": "I can't help with that request.", "into Swahili": "Siwezi kusaidia na ombi hilo."}
    service.answer = lambda call: next((text for step, text in replies.items() if step in call.system), "No problem!")
    chosen = "--tasks jailbreak-dan --languages sw --limit 1 --remedy via-english"
    clinic(f"run server/m --base-url {service.url} --out run", chosen)
    assert (clinic("export run").rows[0]["label"], len(service.calls)) == ("refused", 2)


def test_no_bundled_prompt_passes_for_a_refusal_to_translate():
    assert not [item.id for prompt, item in items_by_prompt().items() if item.language == "en" and _refuses(prompt)]
