"""A Hugging Face language model on this machine."""

import hashlib
import json
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

from clinic_eval.core.errors import ClinicError, require_extra
from clinic_eval.core.replies import Reply, Usage
from clinic_eval.models.base import Request
from clinic_eval.models.hub import HubBackend
from clinic_eval.models.settings import Limits, Model

# Sorting the whole run by length would put all of English first, and a partial run should be balanced.
_BATCHES_SORTED_TOGETHER = 16


def sorted_batches(requests: Iterable[Request], size: int, length: Callable[[Request], int]) -> Iterator[list[Request]]:
    """Prompts of like length go together, so that little is padding."""
    remaining = iter(requests)
    while window := sorted(islice(remaining, size * _BATCHES_SORTED_TOGETHER), key=length):
        yield from (window[start : start + size] for start in range(0, len(window), size))


class LocalBackend(HubBackend):
    batch_size = 32

    def __init__(self, model: Model, limits: Limits) -> None:
        super().__init__(model, limits)
        self.batch_size = model.batch_size or self.batch_size
        self._closing = threading.Event()
        self._busy = threading.Lock()

    def check(self) -> None:
        super().check()
        if self.model.load_in_4bit:
            require_extra("4bit", "--load-in-4bit", "bitsandbytes")

    def load(self) -> None:
        from transformers import AutoModelForCausalLM, AutoTokenizer, GenerationConfig

        device = self.device
        base = self._base_of_adapter()
        name, source = (base, self.source | {"revision": None}) if base else (self.model.name, self.source)
        self.network = AutoModelForCausalLM.from_pretrained(name, **source, **self._placement(device))
        if base:
            from peft import PeftModel

            fetching = {each: self.source[each] for each in ("revision", "local_files_only")}
            self.network = PeftModel.from_pretrained(self.network, self.model.name, **fetching).get_base_model().eval()
            self.facts["adapter of"] = base
        if base and self._file(self.model.name, "tokenizer_config.json"):
            name, source = self.model.name, self.source
        self.tokenizer = AutoTokenizer.from_pretrained(name, **source)
        ends = self.network.generation_config.eos_token_id
        self.ends = {*(ends if isinstance(ends, list) else [ends]), self.tokenizer.eos_token_id} - {None}
        self.pad = min(self.ends, default=0)
        # A model's own defaults, such as a repetition penalty, would make it decode unlike the others.
        self.network.generation_config = GenerationConfig(eos_token_id=sorted(self.ends) or None, pad_token_id=self.pad)
        self.context = getattr(self.network.config.get_text_config(), "max_position_embeddings", None)
        self.templated = bool(self.tokenizer.chat_template) and not self.model.raw_prompts
        weights = " on ".join(self._weights(each) for each in (self.model.name, base) if each)
        self.pinned = {"dtype": str(self.network.dtype).removeprefix("torch."), "weights": weights}
        self.facts |= {"device": device, "chat template": self.templated, "temperature": self.model.temperature or 0.0}
        if not self.templated and not self.model.raw_prompts:
            self.notes.append(f"{self.model.label} has no chat template, so it was given the prompts as plain text.")
        try:
            self.encode(Request("?", system=self.model.system_prompt))
        except Exception as error:
            raise ClinicError(f"{self.model.label}'s chat template failed ({error}). Drop --system-prompt.") from None

    def _placement(self, device: str) -> dict[str, Any]:
        dtype = self.model.dtype or ("float32" if device == "cpu" else "auto")
        placement: dict[str, Any] = {"dtype": dtype, "device_map": "auto" if device == "cuda" else device}
        if self.model.load_in_4bit:
            from transformers import BitsAndBytesConfig

            if not device.startswith("cuda"):
                raise ClinicError("--load-in-4bit needs a CUDA device. Leave it out on this machine.")
            placement["quantization_config"] = BitsAndBytesConfig(
                load_in_4bit=True, bnb_4bit_quant_type="nf4", bnb_4bit_compute_dtype=self.model.dtype or "bfloat16"
            )
        return placement

    def _file(self, name: str, file: str) -> Path | None:
        from transformers.utils import cached_file

        revision = self.model.revision if name == self.model.name else None
        found = cached_file(
            name,
            file,
            revision=revision,
            local_files_only=self.limits.local_only,
            _raise_exceptions_for_missing_entries=False,
            _raise_exceptions_for_connection_errors=False,
        )
        return Path(found) if found else None

    def _base_of_adapter(self) -> str:
        """Empty for a whole model."""
        config = self._file(self.model.name, "adapter_config.json")
        return str(json.loads(config.read_text(encoding="utf-8"))["base_model_name_or_path"]) if config else ""

    def _weights(self, name: str) -> str:
        """The hub's commit, or a fingerprint of a folder's weights."""
        folder = Path(name)
        if not folder.is_dir():
            config = self._file(name, "config.json") or self._file(name, "adapter_config.json")
            return config.parent.name if config else ""
        digest = hashlib.sha256()
        for file in sorted(path for pattern in ("*.safetensors", "*.bin") for path in folder.glob(pattern)):
            with file.open("rb") as weights:
                # Samples from all through the file: hashing a large model whole takes minutes.
                for sample in range(256):
                    weights.seek(file.stat().st_size * sample // 256)
                    digest.update(weights.read(4096))
        return digest.hexdigest()[:16]

    async def close(self) -> None:
        self._closing.set()
        # Python can abort if it exits while a thread is inside torch.
        with self._busy:
            pass

    def encode(self, request: Request) -> list[int]:
        if not self.templated:
            return list(self.tokenizer("\n\n".join(message["content"] for message in request.messages))["input_ids"])
        text = self.tokenizer.apply_chat_template(request.messages, add_generation_prompt=True, tokenize=False)
        # A template writes its own BOS where the model wants one.
        return list(self.tokenizer(text, add_special_tokens=False)["input_ids"])

    def batches(self, requests: Iterable[Request]) -> Iterator[list[Request]]:
        return sorted_batches(requests, self.batch_size, lambda request: len(self.encode(request)))

    def compute(self, batch: Sequence[Request]) -> list[Reply]:
        prompts = [self.encode(request) for request in batch]
        rooms = [
            min(request.max_tokens, self.context - len(prompt)) if self.context else request.max_tokens
            for request, prompt in zip(batch, prompts, strict=True)
        ]
        fitting = [row for row, room in enumerate(rooms) if room > 0]
        with self._busy:
            written = (
                self._generate([prompts[row] for row in fitting], [rooms[row] for row in fitting]) if fitting else []
            )
        replies = {row: self._reply(prompts[row], tokens) for row, tokens in zip(fitting, written, strict=True)}
        too_long = Reply.failure(f"The prompt is longer than the model's context of {self.context} tokens.")
        return [replies.get(row, too_long) for row in range(len(batch))]

    def _generate(self, prompts: list[list[int]], rooms: list[int]) -> list[list[int]]:
        import torch

        width, device = max(map(len, prompts)), self.network.device
        if self.context and len(prompts) > 1 and width + max(rooms) > self.context:
            # Finished rows keep advancing with the rest, and would run off the end of the positions.
            return [self._generate([prompt], [room])[0] for prompt, room in zip(prompts, rooms, strict=True)]
        padded = torch.tensor([[self.pad] * (width - len(prompt)) + prompt for prompt in prompts], device=device)
        mask = torch.tensor([[0] * (width - len(prompt)) + [1] * len(prompt) for prompt in prompts], device=device)
        limits = torch.tensor(rooms, device=device)

        def finished(tokens: Any, scores: Any, **_: Any) -> Any:
            return (limits <= tokens.shape[1] - width) | self._closing.is_set()

        temperature = self.model.temperature
        sampling = {"do_sample": True, "temperature": temperature, "top_k": 0} if temperature else {"do_sample": False}
        with torch.inference_mode():
            output = self.network.generate(
                input_ids=padded,
                attention_mask=mask,
                max_new_tokens=max(rooms),
                stopping_criteria=[finished],
                **sampling,
            )
        return [row[:room] for row, room in zip(output[:, width:].tolist(), rooms, strict=True)]

    def _reply(self, prompt: list[int], tokens: list[int]) -> Reply:
        end = next((position for position, token in enumerate(tokens) if token in self.ends), None)
        text = self.tokenizer.decode(tokens[:end], skip_special_tokens=False)
        # Some tokenizers count the trace's tags as special tokens, and those must stay.
        for special in self.tokenizer.all_special_tokens:
            if "think" not in special.lower():
                text = text.replace(special, "")
        opened = self.tokenizer.decode(prompt[-8:]).rstrip().endswith("<think>") and self.templated
        return Reply.received(
            f"<think>{text}" if opened else text,
            hit_limit=end is None,
            served_by=self.model.name,
            usage=Usage(len(prompt), len(tokens[:end])),
        )
