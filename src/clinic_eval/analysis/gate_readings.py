"""The figures that a policy's rule speaks of."""

from collections.abc import Iterator, Sequence

from clinic_eval.analysis.estimates import Interval, clustered_interval
from clinic_eval.analysis.pairing import Pairing
from clinic_eval.analysis.policy import Rule
from clinic_eval.analysis.scores import ALL, Average, Cell, Scores, by_tier
from clinic_eval.analysis.tally import Tally
from clinic_eval.core.errors import ClinicError, unknown
from clinic_eval.core.languages import PIVOT, TIERS, bundled_languages
from clinic_eval.tasks import all_tasks
from clinic_eval.tasks.base import DIMENSIONS


class Readings:
    def __init__(self, scores: Scores, tally: Tally, against_baseline: Pairing | None) -> None:
        self._scores = scores
        self._tally = tally
        self._pairing = against_baseline
        self._figures: dict[tuple[str, str], Average | Cell] = {
            (each.name, each.group): each for each in scores.averages
        }
        self._figures |= {(cell.task, cell.language): cell for cell in scores.cells}

    def of(self, rule: Rule) -> Iterator[tuple[str, Interval | None]]:
        """Each figure with its name. None stands for one that the run lacks."""
        scores, tasks = self._scores, list(dict.fromkeys(cell.task for cell in self._scores.cells))
        codes = [each.language for each in scores.languages]
        subjects: dict[str, list[str]] = {
            "each dimension": [name for name in DIMENSIONS if any(cell.dimension == name for cell in scores.cells)],
            "each task": tasks,
        }
        groups: dict[str, list[str]] = {
            "each tier": list(by_tier(scores)),
            "each language": codes,
        }
        if rule.measure == "gap":
            groups = {name: [each for each in own if each not in (PIVOT, TIERS[0])] for name, own in groups.items()}
        names = _expanded(rule.of, subjects, ["overall", *DIMENSIONS, *all_tasks()], "task or dimension")
        places = _expanded(rule.groups, groups, [ALL, *TIERS, *bundled_languages(), *codes], "language or tier")
        if rule.measure == "value" and (others := [name for name in names if name not in all_tasks()]):
            raise ClinicError(f"The policy asks for the value of {others[0]}, and only a task has one. Use trust.")
        if not (names and places):
            yield f"{rule.measure} of {', '.join(rule.of)} in {', '.join(rule.groups)}", None
        for name in names:
            for group in places:
                subject = rule.measure if rule.measure == "right language" else f"{rule.measure} of {name}"
                yield subject + ("" if group == ALL else f" in {group}"), self._figure(rule.measure, name, group)

    def _figure(self, measure: str, name: str, group: str) -> Interval | None:
        members = [each for each in self._scores.languages if group in (ALL, each.tier, each.language)]
        if measure == "right language":
            return clustered_interval(
                [each for member in members for each in self._tally.languages[member.language].in_its_language]
            )
        if name in all_tasks() and measure in all_tasks()[name].headline_measures:
            cells = filter(None, (self._tally.cells.get((name, member.language)) for member in members))
            taken = [
                (cluster, verdict.measures[measure])
                for cell in cells
                for cluster, verdict in zip(cell.clusters, cell.verdicts, strict=True)
                if measure in verdict.measures
            ]
            return clustered_interval(taken)
        if measure == "gap":
            gap = next((gap for gap in self._scores.gaps if (gap.name, gap.group) == (name, group)), None)
            return Interval(abs(gap.gap), max(0.0, gap.low, -gap.high), max(-gap.low, gap.high)) if gap else None
        if measure == "regression" and self._pairing:
            scope = next((scope for scope in self._pairing.scopes if scope.name == name), None)
            drop = (
                self._pairing.difference(1, 0, scope, [each.language for each in members])
                if scope and members
                else None
            )
            return drop.difference_interval() if drop else None
        if not (found := self._figures.get((name, group))):
            return None
        value, low, high = (
            (found.value, found.low, found.high)
            if measure == "value"
            else (found.trust, found.trust_low, found.trust_high)
        )
        return None if value is None or low is None or high is None else Interval(value, low, high)


def _expanded(given: Sequence[str], shorthands: dict[str, list[str]], known: Sequence[str], what: str) -> list[str]:
    for name in given:
        if name not in (*shorthands, *known):
            raise unknown(f"{what} in the policy:", name, dict.fromkeys([*shorthands, *known]))
    return list(dict.fromkeys(each for name in given for each in shorthands.get(name, [name])))
