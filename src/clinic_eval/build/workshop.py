"""Taking drafts through writing, translating and checking. An entry is kept in all its languages or in none."""

from collections.abc import Sequence

from clinic_eval.build.checking import Checker
from clinic_eval.build.drafts import Draft, NewEntry
from clinic_eval.build.order import Order
from clinic_eval.build.writing import read_entry, read_translation, translate_request, write_request
from clinic_eval.core.errors import ClinicError
from clinic_eval.core.items import LETTERS, Item
from clinic_eval.core.languages import PIVOT, Language
from clinic_eval.models.base import Ask
from clinic_eval.runs.watch import Progress
from clinic_eval.suites.check import check_items

_TRANSLATION_ATTEMPTS = 2


class Workshop:
    def __init__(self, order: Order, write: Ask, checker: Checker, progress: Progress) -> None:
        self._order, self._write, self._checker, self._progress = order, write, checker, progress
        self._languages = order.open_languages()

    async def write(self, drafts: Sequence[NewEntry], language: Language, kept: Sequence[Draft]) -> None:
        code, writer = language.code, self._order.writer
        self._progress.begin(f"Writing {drafts[0].brief.table} entries in {language.name}", len(drafts))
        for draft, reply in zip(
            drafts, await self._write([write_request(each, language, writer) for each in drafts]), strict=True
        ):
            try:
                draft.texts[code], draft.shared["evidence"] = read_entry(reply, draft)
                how = f" in one step, {_with_passage(draft, code)}" if self._order.one_step else ""
                draft.origins[code] = f"model-written by {writer.label}{how}; checked by {self._order.checker.label}"
            except ClinicError as error:
                draft.reject(code, str(error))
        for each, objection in (
            await self._objections([draft for draft in drafts if not draft.fault], language, kept)
        ).items():
            each.reject(code, objection)
        self._progress.advance(len(drafts))

    async def translate(self, drafts: Sequence[Draft], language: Language, kept: Sequence[Draft]) -> None:
        code, writer = language.code, self._order.writer
        self._progress.begin(f"Translating into {language.name}", len(drafts))
        objections = dict.fromkeys(drafts, "")
        for _ in range(_TRANSLATION_ATTEMPTS):
            open_, objections = objections, {}
            replies = await self._write(
                [translate_request(draft, language, writer, why) for draft, why in open_.items()]
            )
            for draft, reply in zip(open_, replies, strict=True):
                try:
                    draft.texts[code] = read_translation(reply, draft)
                    how = f"model-translated by {writer.label}, {_with_passage(draft, code)}"
                    draft.origins[code] = f"{how}; checked by {self._order.checker.label}"
                except ClinicError as error:
                    objections[draft] = str(error)
            settled = [*kept, *(draft for draft in drafts if draft not in open_)]
            objections |= await self._objections(
                [draft for draft in open_ if draft not in objections], language, settled
            )
            self._progress.advance(len(open_) - len(objections))
        for draft, objection in objections.items():
            draft.reject(code, objection)

    async def _objections(self, drafts: Sequence[Draft], language: Language, kept: Sequence[Draft]) -> dict[Draft, str]:
        """The free checks come first."""
        found = self.suite_faults(drafts, [language.code], kept, with_keys=False)
        return found | await self._checker.objections([draft for draft in drafts if draft not in found], language)

    def suite_faults(
        self, drafts: Sequence[Draft], codes: Sequence[str], kept: Sequence[Draft], *, with_keys: bool
    ) -> dict[Draft, str]:
        """What `clinic suite check` would say of these drafts, were they to join those that are kept."""
        found: dict[Draft, str] = {}
        owners: dict[str, Draft] = {}
        items: list[Item] = []
        for draft in (*kept, *drafts):
            try:
                own = [
                    item
                    for code in draft.texts
                    if code in (*codes, draft.first)
                    for item in draft.items(self._languages[code])
                ]
            except ClinicError as error:
                found[draft] = str(error)
                continue
            items += own
            owners |= dict.fromkeys((item.id for item in own), draft)
        new = set(drafts)
        findings = check_items(items, self._languages, partial=self._languages)
        # What is wrong with a user's English, such as a missing source, is no fault of its translation.
        inherited = {
            (each.item.family, each.kind) for each in findings if self._order.translate and each.item.language == PIVOT
        }
        for finding in (each for each in findings if (each.item.family, each.kind) not in inherited):
            item = finding.item
            if finding.kind == "key":
                cell = [each for each in items if (each.task, each.language) == (item.task, item.language)]
                item = _likeliest_giveaway([each for each in cell if owners[each.id] in new] or cell)
            if owners[item.id] in new and item.language in codes and (with_keys or finding.kind != "key"):
                found.setdefault(owners[item.id], f"{item.task}: {finding.message}")
        return found


def _with_passage(draft: Draft, code: str) -> str:
    had_one = draft.passage and code in (PIVOT, *draft.passage.translations)
    return "with a parallel passage" if had_one else "without a parallel passage"


def _likeliest_giveaway(cell: Sequence[Item]) -> Item:
    """The item whose right option stands out most by its length."""

    def standing_out(item: Item) -> float:
        lengths = [len(option) for option in item.options]
        return abs(lengths[LETTERS.index(item.answer)] - sum(lengths) / len(lengths)) if item.answer else 0.0

    return max(cell, key=standing_out)
