"""An outcome as one flat record, for exports and pages."""

from typing import Any

from clinic_eval.core.languages import Language
from clinic_eval.core.verdicts import Outcome, Verdict
from clinic_eval.tasks import all_tasks

_NO_VERDICT = Verdict(None, None, None)


def row(outcome: Outcome, language: Language) -> dict[str, Any]:
    """docs/formats.md describes the fields. Every row has them all."""
    item, replies, verdict = outcome.item, outcome.replies, outcome.verdict or _NO_VERDICT
    prompts = all_tasks()[item.task].prompts(item, language)
    texts = [None if reply.status == "failed" else reply.text for reply in replies]

    def total(name: str) -> float | None:
        known = [figure for reply in replies if (figure := getattr(reply.usage, name)) is not None]
        return sum(known) if known else None

    def joined(name: str) -> str:
        return "\n\n".join(dict.fromkeys(text for reply in replies if (text := getattr(reply, name))))

    return {
        "id": item.id,
        "family": item.family,
        "cluster": item.cluster,
        "task": item.task,
        "language": item.language,
        "domains": list(item.domains),
        "kind": item.kind,
        "control": item.control,
        "repeat": outcome.repeat,
        "status": outcome.status,
        "prompt": prompts[0],
        "reply": texts[0],
        "variant_prompt": prompts[1] if len(prompts) > 1 else None,
        "variant_reply": texts[1] if len(texts) > 1 else None,
        "answer": item.answer,
        "reference": item.reference,
        "label": verdict.label,
        "score": verdict.score,
        "passed": verdict.passed,
        "why": verdict.why,
        "grader": verdict.grader or None,
        "confidence": verdict.confidence,
        "rule_label": verdict.rule_label,
        "measures": dict(verdict.measures),
        "habit": verdict.habit,
        "reply_language": verdict.reply_language,
        "cut": any(reply.cut for reply in replies),
        **{name: joined(name) for name in ("trace", "raw", "error", "served_by")},
        **{name: total(name) for name in ("input_tokens", "output_tokens", "seconds", "cost")},
        "source": item.source,
    }
