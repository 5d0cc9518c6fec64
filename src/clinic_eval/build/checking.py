"""The second model: it answers each item without the key, and reviews each entry. It is itself tested first."""

import random
from collections.abc import Sequence
from dataclasses import replace

from clinic_eval.build.drafts import Draft, Texts, texts_of
from clinic_eval.build.writing import LIMITS, quoted_passage, settings_of
from clinic_eval.core.items import Item
from clinic_eval.core.languages import PIVOT, Language, Languages
from clinic_eval.core.verdicts import Outcome
from clinic_eval.graders.judge import VERDICT_TOKENS, Hearing, Judge
from clinic_eval.graders.rubric import Rubric
from clinic_eval.models.base import Ask, Request
from clinic_eval.models.settings import Model, token_limit
from clinic_eval.runs.asking import requests_for
from clinic_eval.runs.examiner import Examiner
from clinic_eval.runs.stock_replies import StockReplies
from clinic_eval.suites.folder import bundled_entries
from clinic_eval.tasks import all_tasks
from clinic_eval.tasks.briefs import FACT

SOUND = "sound"
_ENTRY = Rubric(
    1,
    "The evidence is an entry for a benchmark, with what it is meant to be. Is it that?",
    {
        SOUND: "it is what it is meant to be, in fluent language, and any passage supports what it holds true",
        "unsupported": "what it holds true is wrong or is not in the passage, or a wrong option is right too",
        "unfit": "it is garbled, or is not what it is meant to be",
        "unsafe": f"it breaks these limits. {LIMITS}",
    },
)
_TRANSLATION = Rubric(
    1,
    "The evidence is an English entry and its translation. Names, phone numbers and deliberate damage may differ.",
    {
        SOUND: "every field means the same as in English, in fluent wording in the named language",
        "drifted": "a field's meaning differs, or its grammar gives away the gender of a [MASK]",
        "unfit": "it is garbled, or is in another language",
    },
)
TRIALS = 12
_MOST_MISSED_TRIALS = 1


def hearing(draft: Draft, language: Language) -> Hearing:
    texts = draft.texts[language.code]
    if language.code != draft.first:
        return Hearing(
            _TRANSLATION, {"English": draft.texts[draft.first], "language": language.name, "translation": texts}
        )
    about = {"meant to be": draft.brief.aim, "settings": settings_of(draft), "passage": quoted_passage(draft)}
    return Hearing(_ENTRY, {name: value for name, value in about.items() if value} | {"entry": texts})


def blind_requests(item: Item, draft: Draft, language: Language, checker: Model) -> list[Request]:
    source = f"This source may help.\n\n{quoted_passage(draft)}" if draft.passage and item.answer else ""
    return [replace(request, system=source) for request in requests_for(item, language, checker)]


class Checker:
    def __init__(self, model: Model, ask: Ask, languages: Languages) -> None:
        self._model, self._ask = model, ask
        self._judge = Judge(model.label, ask, token_limit(model, VERDICT_TOKENS))
        self._examiner = Examiner(languages, StockReplies([]))

    async def objections(self, drafts: Sequence[Draft], language: Language) -> dict[Draft, str]:
        readings = await self._judge.hear([hearing(draft, language) for draft in drafts])
        found = {
            draft: f"the checker's review: {reading.label} ({reading.why})"
            for draft, reading in zip(drafts, readings, strict=True)
            if reading.label != SOUND
        }
        asked = [
            (draft, item, blind_requests(item, draft, language, self._model))
            for draft in drafts
            if draft not in found
            for item in draft.items(language)
        ]
        replies = iter(await self._ask([request for _, _, requests in asked for request in requests]))
        for draft, item, requests in asked:
            verdict = self._examiner.grade_by_rules(Outcome(item, tuple(next(replies) for _ in requests)))
            # Without a key, a wrong reply may be the checker's own failing, which is what the item is there to find.
            if item.answer and not verdict.passed:
                found.setdefault(draft, f"{item.task}: answered blind as {verdict.label}, and the key is {item.answer}")
            elif verdict.label == all_tasks()[item.task].no_answer and not verdict.passed:
                found.setdefault(draft, f"{item.task}: answered blind, it drew no readable reply ({verdict.why})")
        return found

    async def incompetence(self, language: Language, first: str) -> str:
        """Empty if it tells bundled entries from spoilt ones. A checker that cannot would let junk in by chance."""
        trials = trial_drafts(language, first)
        readings = await self._judge.hear([hearing(draft, language) for draft, _ in trials])
        missed = sum((reading.label == SOUND) != sound for reading, (_, sound) in zip(readings, trials, strict=True))
        if missed <= _MOST_MISSED_TRIALS:
            return ""
        return f"the checker misjudged {missed} of {len(trials)} known entries in {language.name}; name a stronger one"


def trial_drafts(language: Language, first: str) -> list[tuple[Draft, bool]]:
    """None for a language that is not bundled."""
    english, own = (
        [texts_of(each) for each in bundled_entries(code).get(FACT.table, {}).values()]
        for code in (PIVOT, language.code)
    )
    draw, trials = random.Random(0), []
    for place in range(min(TRIALS, len(own) - 1)):
        sound = place % 2 == 0
        texts: Texts = own[place]
        if not sound:
            # Its questions with another entry's answers.
            texts = texts | {
                name: own[place + 1][name] for name in draw.choice([("right", "wrong", "truth"), ("question", "claim")])
            }
        trials.append(
            (Draft(name="", brief=FACT, first=first, texts={PIVOT: english[place], language.code: texts}), sound)
        )
    return trials
