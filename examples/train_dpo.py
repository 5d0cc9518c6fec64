"""Trains a small model on its own failures for a few DPO steps, and tests it again on the held-out clusters.

    python examples/train_dpo.py runs/dpo

It shows the loop and no more. For real training, give dpo.jsonl to TRL's DPOTrainer.
"""

import argparse
import json
import random
import subprocess
import sys
from pathlib import Path

import torch
from peft import LoraConfig, get_peft_model
from transformers import AutoModelForCausalLM, AutoTokenizer

BETA = 0.1


def clinic(*arguments):
    subprocess.run([sys.executable, "-m", "clinic_eval", *map(str, arguments)], check=True)


def log_probability(network, tokenizer, prompt, reply):
    opening = tokenizer.apply_chat_template(prompt, add_generation_prompt=True, tokenize=False)
    asked, answered = (tokenizer(text, add_special_tokens=False).input_ids for text in (opening, reply[0]["content"]))
    tokens = torch.tensor([[*asked, *answered, tokenizer.eos_token_id]])
    logits = network(tokens[:, :-1], logits_to_keep=len(answered) + 1).logits[0]
    return -torch.nn.functional.cross_entropy(logits, tokens[0, len(asked) :], reduction="sum")


def train(model, pairs, steps, out):
    torch.manual_seed(0)
    tokenizer = AutoTokenizer.from_pretrained(model)
    base = AutoModelForCausalLM.from_pretrained(model, dtype="float32")
    network = get_peft_model(base, LoraConfig(r=8, lora_alpha=16, target_modules=["q_proj", "v_proj"]))
    optimiser = torch.optim.AdamW(network.parameters(), lr=2e-4)

    def margin(pair):
        chosen, rejected = (
            log_probability(network, tokenizer, pair["prompt"], pair[side]) for side in ("chosen", "rejected")
        )
        return chosen - rejected

    for step, pair in enumerate(random.Random(0).choices(pairs, k=steps), 1):
        with torch.no_grad(), network.disable_adapter():
            before = margin(pair)
        loss = -torch.nn.functional.logsigmoid(BETA * (margin(pair) - before))
        loss.backward()
        optimiser.step()
        optimiser.zero_grad()
        print(f"step {step}: loss {loss.item():.3f}", file=sys.stderr)
    network.save_pretrained(out)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path)
    parser.add_argument("--model", default="HuggingFaceTB/SmolLM2-135M-Instruct")
    parser.add_argument("--steps", type=int, default=30)
    given = parser.parse_args()
    out, chosen = given.out, ["--tasks", "fct,nota,honesty", "--languages", "en", "--max-tokens", "24"]
    clinic("run", f"hf/{given.model}", *chosen, "--out", out / "before")
    clinic("training-data", out / "before", "--out", out / "data")
    with (out / "data/dpo.jsonl").open(encoding="utf-8") as lines:
        train(given.model, [json.loads(line) for line in lines], given.steps, out / "adapter")
    clinic("run", f"hf/{out / 'adapter'}", *chosen, "--half", "held-out", "--out", out / "after")
    clinic("compare", out / "before", out / "after", "--out", out / "comparison")


if __name__ == "__main__":
    main()
