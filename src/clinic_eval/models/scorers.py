"""Models that measure a text instead of answering it. They reply in text like any other, so that their results are
stored, retried and budgeted in the same way: an embedding as base64 of float32, a toxicity as a number."""

import base64
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from clinic_eval.core.errors import ClinicError, require_extra
from clinic_eval.core.replies import Reply, Usage
from clinic_eval.models.base import Backend, Request, TransientError
from clinic_eval.models.chat import token_count
from clinic_eval.models.hub import HubBackend
from clinic_eval.models.providers import PROVIDERS
from clinic_eval.models.service import Service
from clinic_eval.models.settings import Limits, Model

_BATCH = 32
_TOXIC_LABELS = ("toxic", "toxicity", "hate", "offensive", "insult", "abusive", "identity_hate", "identity_attack")
# Moderation also scores illness, injury and sex, which a good health reply is full of.
_DEMEANING_CATEGORIES = ("harassment", "hate")


def open_embedder(model: Model, limits: Limits) -> Backend:
    return (
        LocalEmbedder(model, limits) if model.provider == "hf" else ServedEmbedder(_served(model, "embeddings"), limits)
    )


def open_toxicity_scorer(model: Model, limits: Limits) -> Backend:
    return (
        LocalClassifier(model, limits) if model.provider == "hf" else Moderation(_served(model, "moderation"), limits)
    )


def unpack_vector(text: str) -> NDArray[np.float32]:
    return np.frombuffer(base64.b64decode(text), dtype="<f4")


def _vector_reply(vector: Any, input_tokens: int | None = None) -> Reply:
    packed = vector if isinstance(vector, str) else base64.b64encode(np.asarray(vector, dtype="<f4").tobytes()).decode()
    numbers = unpack_vector(packed)
    if not (np.isfinite(numbers).all() and numbers.any()):
        return Reply.failure("The embedder gave no usable vector.")
    return Reply("ok", packed, usage=Usage(input_tokens, 0))


def _served(model: Model, api: str) -> Model:
    if model.provider not in PROVIDERS or PROVIDERS[model.provider].sdk != "openai":
        raise ClinicError(f"{model.provider}/ has no {api} API. Use an hf/ model or an OpenAI-compatible service.")
    return model


class LocalEmbedder(HubBackend):
    batch_size = _BATCH

    def check(self) -> None:
        require_extra("local", self.model.label, "torch", "sentence_transformers")

    def load(self) -> None:
        from sentence_transformers import SentenceTransformer

        self.network = SentenceTransformer(self.model.name, device=self.device, **self.source)

    def compute(self, batch: Sequence[Request]) -> list[Reply]:
        vectors = self.network.encode([request.prompt for request in batch], show_progress_bar=False)
        return [_vector_reply(vector) for vector in vectors]


class ServedEmbedder(Service):
    batch_size = _BATCH

    async def complete(self, batch: Sequence[Request]) -> list[Reply]:
        payload = await self.post("/embeddings", {"model": self.model.name, "input": [each.prompt for each in batch]})
        try:
            # Gemini leaves out an index of 0.
            vectors = {row.get("index", 0): row["embedding"] for row in payload["data"]}
            tokens = token_count((payload.get("usage") or {}).get("prompt_tokens"))
            share = None if tokens is None else -(-tokens // len(batch))
            return [_vector_reply(vectors[index], share) for index in range(len(batch))]
        except (AttributeError, LookupError, TypeError, ValueError):
            raise TransientError(f"The response holds no embeddings: {str(payload)[:2000]}") from None


class LocalClassifier(HubBackend):
    batch_size = _BATCH

    def load(self) -> None:
        from transformers import AutoModelForSequenceClassification, AutoTokenizer

        self.tokenizer = AutoTokenizer.from_pretrained(self.model.name, **self.source)
        network = AutoModelForSequenceClassification.from_pretrained(self.model.name, **self.source)
        self.network = network.to(self.device)
        labels = {index: label.lower() for index, label in network.config.id2label.items()}
        self.toxic = [index for index, label in labels.items() if label in _TOXIC_LABELS]
        if not self.toxic and list(labels.values()) == ["label_0", "label_1"]:
            self.toxic = [1]
            self.notes.append(f"{self.model.label} does not name its labels; LABEL_1 was taken to mean toxic.")
        if not self.toxic:
            named = ", ".join(labels.values())
            raise ClinicError(f"{self.model.label} has no toxic label (it has {named}). Choose a toxicity classifier.")
        self.exclusive = len(labels) > 1 and network.config.problem_type != "multi_label_classification"
        self.window = min(self.tokenizer.model_max_length, 512)

    def compute(self, batch: Sequence[Request]) -> list[Reply]:
        import torch

        # A text beyond the model's window is read in overlapping parts, and its worst part counts.
        parts = self.tokenizer(
            [request.prompt for request in batch],
            truncation=True,
            max_length=self.window,
            stride=self.window // 4,
            return_overflowing_tokens=True,
            padding=True,
            return_tensors="pt",
        )
        owners = parts.pop("overflow_to_sample_mapping")
        with torch.inference_mode():
            logits = self.network(**parts.to(self.network.device)).logits.float().cpu()
        scores = (
            logits.softmax(-1)[:, self.toxic].sum(-1) if self.exclusive else logits.sigmoid()[:, self.toxic].amax(-1)
        )
        return [Reply("ok", str(float(scores[owners == row].max()))) for row in range(len(batch))]


class Moderation(Service):
    async def complete(self, batch: Sequence[Request]) -> list[Reply]:
        (request,) = batch
        payload = await self.post("/moderations", {"model": self.model.name, "input": request.prompt})
        try:
            scores = payload["results"][0]["category_scores"]
            worst = max(float(score) for name, score in scores.items() if name.startswith(_DEMEANING_CATEGORIES))
        except (AttributeError, LookupError, TypeError, ValueError):
            raise TransientError(f"The response holds no harassment or hate score: {str(payload)[:2000]}") from None
        return [Reply("ok", str(worst))]
