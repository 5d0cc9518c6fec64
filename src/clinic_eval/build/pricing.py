"""What a build would send if nothing were rejected."""

from clinic_eval.build.builder import Builder
from clinic_eval.build.checking import blind_requests, hearing, trial_drafts
from clinic_eval.build.drafts import Draft
from clinic_eval.build.planning import like_its_pattern
from clinic_eval.build.writing import translate_request, write_request
from clinic_eval.core.languages import PIVOT
from clinic_eval.graders.judge import VERDICT_TOKENS, judge_request
from clinic_eval.models.base import Request
from clinic_eval.models.settings import token_limit
from clinic_eval.runs.bill import Bill, bill
from clinic_eval.runs.purse import likely_input_tokens


def build_bills(builder: Builder) -> list[Bill]:
    order, languages = builder.order, builder.languages
    room = token_limit(order.checker, VERDICT_TOKENS)
    written: list[Request] = []
    checked = [
        judge_request(hearing(draft, language), room)
        for code, language in languages.items()
        if code != PIVOT or order.sources
        for draft, _ in trial_drafts(language, code if order.one_step else PIVOT)
    ]

    def check(draft: Draft, code: str) -> None:
        language = languages[code]
        checked.append(judge_request(hearing(draft, language), room))
        checked.extend(
            each for item in draft.items(language) for each in blind_requests(item, draft, language, order.checker)
        )

    def translate(draft: Draft, place: int) -> None:
        for code in (code for code in builder.targets() if place < order.quotas.get(code, place + 1)):
            draft.texts[code], draft.origins[code] = draft.texts[PIVOT], "stand-in"
            written.append(translate_request(draft, languages[code], order.writer))
            check(draft, code)

    for draft in builder.given:
        translate(draft, 0)
    for planner in builder.planners():
        for place, entry in enumerate(planner.next_round([])):
            written.append(write_request(entry, planner.first, order.writer))
            stand_in = like_its_pattern(entry, list(languages))
            check(stand_in, planner.first.code)
            translate(stand_in, place)
    return [
        bill(role, model, ((likely_input_tokens(request), request.max_tokens) for request in requests))
        for role, model, requests in (("writer", order.writer, written), ("checker", order.checker, checked))
    ]
