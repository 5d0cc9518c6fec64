"""Comparing runs, and holding one to a policy."""

from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from pathlib import Path

from clinic_eval.analysis.comparison import Comparison, compare_runs
from clinic_eval.analysis.gate import Decision, decide
from clinic_eval.analysis.policy import DEFAULT_POLICY, read_policy
from clinic_eval.report.leaderboard import write_comparison
from clinic_eval.runs.bundle import open_runs
from clinic_eval.runs.stored import open_run


def compare(
    runs: Sequence[Path | str], *, out: Path | str | None = None, classes: Mapping[str, str] | None = None
) -> Comparison:
    """Rank runs, or those in a bundle, on their common items. `classes` is by run name, as {"ours": "medical 8B"}."""
    with open_runs(runs) as stored:
        comparison = compare_runs(stored, classes or {})
    if out is not None:
        write_comparison(comparison, Path(out))
    return comparison


def gate(folder: Path | str, *, policy: Path | str | None = None, baseline: Path | str | None = None) -> Decision:
    """Whether a run meets a policy: its `result` is "pass", "fail" or "cannot tell"."""
    rules = read_policy(Path(policy or DEFAULT_POLICY))
    with open_run(folder) as run, open_run(baseline) if baseline else nullcontext() as earlier:
        return decide(run, rules, earlier)
