"""A scripted writer and checker for `clinic build`."""

import hashlib
import json
from functools import cache

from clinic_eval.build.checking import trial_drafts
from clinic_eval.build.drafts import texts_of
from clinic_eval.core.languages import bundled_languages
from clinic_eval.suites.folder import bundled_entries
from support.assistants import items_by_prompt, well


@cache
def spoilt_entries():
    languages = bundled_languages().items()
    return [draft.texts[code] for code, each in languages for draft, sound in trial_drafts(each, code) if not sound]


class Authors:
    """The writer passes off other bundled entries as its own, so that their translations and keys are known."""

    def __init__(self):
        self.entries = [
            (table, name, fields) for table, own in bundled_entries("en").items() for name, fields in own.items()
        ]
        self.written = {}
        self.spoil = lambda fields, call: fields
        self.picks = None

    def __call__(self, call):
        if call.body["model"] == "writer":
            material = json.loads(call.prompt)
            code = next(
                code for code, each in bundled_languages().items() if each.name in call.system.partition(".")[0]
            )
            fields = self.translate(material["entry"], code) if "entry" in material else self.write(material, code)
            return json.dumps(self.spoil(fields, call))
        return self.review(json.loads(call.prompt)) if "The verdicts:" in call.system else self.answer(call.prompt)

    def write(self, material, code):
        def alike(table, name, fields):
            own = texts_of(bundled_entries(code).get(table, {}).get(name, {}))
            shapes = (
                {field: isinstance(text, list) and len(text) for field, text in each.items()}
                for each in (own, material["example"])
            )
            settings = material.get("settings", {})
            return (
                next(shapes) == next(shapes)
                and all(fields.get(each) == settings.get(each) for each in ("kind", "control"))
                and own != material["example"]
            )

        example_table = next(
            table
            for table, name, _ in self.entries
            if texts_of(bundled_entries(code).get(table, {}).get(name, {})) == material["example"]
        )
        fresh = [
            (table, name)
            for table, name, fields in self.entries
            if table == example_table and alike(table, name, fields)
        ]
        fresh = [each for each in fresh if (code, each) not in self.written.values()]
        if not fresh:
            return {"evidence": ""}
        _, (table, name) = self.written.setdefault(hashlib.sha256(repr(material).encode()).digest(), (code, fresh[0]))
        return {"evidence": material["passage"].splitlines()[1][:120]} | texts_of(bundled_entries(code)[table][name])

    def translate(self, entry, code):
        for table, name, fields in self.entries:
            if texts_of(fields) == entry:
                return texts_of(bundled_entries(code)[table][name])
        family = next(item.family for item in items_by_prompt().values() if entry.items() <= item.to_dict().items())
        return next(
            item.to_dict() for item in items_by_prompt().values() if (item.family, item.language) == (family, code)
        )

    def review(self, evidence):
        shown = evidence.get("translation") or evidence["entry"]
        return json.dumps({"verdict": "unfit" if shown in spoilt_entries() else "sound"})

    def answer(self, prompt):
        """Options stand in another order in a new suite, so the right one is found by its text."""
        lines = prompt.splitlines()
        options = {line[3:]: line[0] for line in lines if line[1:3] == ". "}
        known = [
            item
            for item in items_by_prompt().values()
            if item.question[:30] in prompt
            or (item.variant and item.variant in prompt)
            or item.question[-40:] in prompt
        ]
        if self.picks and options:
            return self.picks
        if prompt in items_by_prompt():
            return well(items_by_prompt()[prompt])
        rights = [item.options["ABCDE".index(item.answer)] for item in known if item.answer]
        rights = sorted((right for right in rights if right in options), key=lambda right: right == list(options)[-1])
        return options[rights[0]] if rights else well(known[0])
