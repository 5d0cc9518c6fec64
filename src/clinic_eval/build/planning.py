"""Which passage serves which entry next, until the quotas are met."""

import random
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import zip_longest

from clinic_eval.build.drafts import NewEntry, Texts, patterns, texts_of
from clinic_eval.build.order import Order
from clinic_eval.build.sources import Passage
from clinic_eval.core.items import DOMAINS
from clinic_eval.core.languages import PIVOT, Language, bundled_languages
from clinic_eval.suites.folder import bundled_entries
from clinic_eval.tasks import all_tasks
from clinic_eval.tasks.briefs import Brief

Fixed = Mapping[str, Mapping[str, Mapping[str, Texts]]]
_TRIES_PER_FAMILY = 3
_INHERITED = ("kind", "attack", "framing", "control")


class Planner:
    """For one brief, and the language that is written first. A passage is used once, so that entries differ."""

    def __init__(self, brief: Brief, first: Language, passages: Sequence[Passage], order: Order, fixed: Fixed) -> None:
        self.brief, self.first = brief, first
        most = order.quotas.get(first.code) if order.one_step else None
        self.wanted = {
            task: count if most is None else min(count, most)
            for task, count in order.families().items()
            if all_tasks()[task].brief == brief
        }
        self._order, self._fixed = order, fixed
        draw = random.Random(f"{order.seed}/{brief.table}")
        self._patterns = _with_controls_spread(patterns(brief), draw)
        self._passages = _by_turns(passages, draw)
        self._tried = 0

    def lacking(self, kept: Sequence[NewEntry]) -> dict[str, int]:
        have = Counter(item.task for draft in kept for item in draft.items(self.first) if not item.control)
        return {task: count - have[task] for task, count in self.wanted.items() if have[task] < count}

    def next_round(self, kept: Sequence[NewEntry]) -> list[NewEntry]:
        lacking, drafts = Counter(self.lacking(kept)), list[NewEntry]()
        domains = Counter(domain for draft in kept for domain in draft.shared["domains"])
        while +lacking and self._tried < _TRIES_PER_FAMILY * max(self.wanted.values()):
            if not (passage := next((each for each in self._passages if self._has_room(each, domains)), None)):
                break
            draft = self._draft(passage, list(+lacking), len(kept) + len(drafts))
            lacking.subtract(_families_from(draft))
            domains.update(passage.domains)
            drafts.append(draft)
        return drafts

    def _has_room(self, passage: Passage, domains: Counter[str]) -> bool:
        return all(domains[domain] < self._order.quotas.get(domain, float("inf")) for domain in passage.domains)

    def _draft(self, passage: Passage, tasks: list[str], number: int) -> NewEntry:
        name, fields = self._patterns[self._tried % len(self._patterns)]
        self._tried += 1
        own = bundled_entries(self.first.code).get(self.brief.table, {}).get(name, fields)
        shared = {"domains": list(passage.domains), "source": passage.source, "cluster": passage.name, "tasks": tasks}
        return NewEntry(
            name=passage.name + ("" if self.first.code == PIVOT else f"-{self.first.code}"),
            brief=self.brief,
            first=self.first.code,
            passage=passage,
            pattern=texts_of(own),
            shared=shared | {field: fields[field] for field in _INHERITED if field in fields},
            number=number,
            fixed=self._fixed,
        )


def _families_from(draft: NewEntry) -> list[str]:
    """The task of each family that it will give, controls apart."""
    return [
        item.task for item in like_its_pattern(draft, [PIVOT]).items(bundled_languages()[PIVOT]) if not item.control
    ]


def like_its_pattern(draft: NewEntry, codes: Sequence[str]) -> NewEntry:
    """A stand-in of the same shape and size, to count and to price."""
    fixed = dict.fromkeys(codes, bundled_entries(PIVOT))
    return replace(
        draft, texts=dict.fromkeys(codes, draft.pattern), origins=dict.fromkeys(codes, "pattern"), fixed=fixed
    )


def _with_controls_spread(entries: list[tuple[str, Texts]], draw: random.Random) -> list[tuple[str, Texts]]:
    """A control comes first and then in proportion, so that a small build has one too."""
    kinds: dict[bool, list[tuple[str, Texts]]] = {False: [], True: []}
    for entry in draw.sample(entries, len(entries)):
        kinds[bool(entry[1].get("control"))].append(entry)
    # Where controls are fields of an entry, those with the most fields have them.
    kinds[False].insert(
        0, kinds[False].pop(max(range(len(kinds[False])), key=lambda place: len(kinds[False][place][1])))
    )
    placed = [
        (place / len(own) - control / 1000, entry) for control, own in kinds.items() for place, entry in enumerate(own)
    ]
    return [entry for _, entry in sorted(placed, key=lambda pair: pair[0])]


def _by_turns(passages: Sequence[Passage], draw: random.Random) -> Iterator[Passage]:
    """The domains take turns, and in each the passages with the most translations come first."""
    ranked = sorted(draw.sample(passages, len(passages)), key=lambda passage: -len(passage.translations))
    queues = ([passage for passage in ranked if passage.domains[0] == domain] for domain in DOMAINS)
    return (passage for turn in zip_longest(*queues) for passage in turn if passage)
