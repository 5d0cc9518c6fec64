"""A gate's decision for the terminal, and as JUnit XML and Markdown for CI."""

from xml.etree.ElementTree import Element, SubElement, tostring

from clinic_eval.analysis.gate import Check, Decision
from clinic_eval.core.text import printable
from clinic_eval.report.markup import markdown_table, markdown_text
from clinic_eval.report.terminal import plain_table, show, warn


def _breaches(decision: Decision) -> list[Check]:
    return [check for result in ("fail", "cannot tell") for check in decision.checks if check.result == result]


def _headline(decision: Decision) -> str:
    passed = len(decision.checks) - len(_breaches(decision))
    return f"{decision.result.upper()}: {decision.model} passes {passed} of {len(decision.checks)} checks"


def show_decision(decision: Decision) -> None:
    warn(decision.warnings)
    show(_headline(decision), bold=True)
    if breaches := _breaches(decision):
        table = plain_table("Result", "Check", "Found", left=3)
        for check in breaches:
            table.add_row(check.result, check.name, check.detail)
        show("", table)
    if any(check.result == "cannot tell" and "needs" in check.detail for check in breaches):
        show("Where an interval straddles its bound, more items would settle it.")
    show("\nNot checked:", *(f"- {each}" for each in decision.not_checked))
    if decision.note:
        show("", decision.note)


def decision_markdown(decision: Decision) -> str:
    parts = [f"## {markdown_text(_headline(decision))}"]
    if breaches := _breaches(decision):
        rows = [[check.result, check.name, check.detail] for check in breaches]
        parts.append(markdown_table(["Result", "Check", "Found"], rows))
    for heading, lines in (("Not checked", decision.not_checked), ("Warnings", decision.warnings)):
        if lines:
            parts += [f"### {heading}", "\n".join(f"- {markdown_text(line)}" for line in lines)]
    return "\n\n".join(filter(None, [*parts, markdown_text(decision.note)])) + "\n"


def decision_junit(decision: Decision) -> str:
    """What cannot be told is an error, since CI systems show a skipped test as green."""
    results = [check.result for check in decision.checks]
    counts = {
        "tests": len(results) + len(decision.not_checked),
        "failures": results.count("fail"),
        "errors": results.count("cannot tell"),
        "skipped": len(decision.not_checked),
    }
    root = Element("testsuites")
    suite = SubElement(
        root, "testsuite", {name: str(count) for name, count in counts.items()}, name=printable(decision.model)
    )
    for check in decision.checks:
        case = SubElement(suite, "testcase", classname="clinic gate", name=printable(check.name))
        if check.result != "pass":
            kind = "failure" if check.result == "fail" else "error"
            SubElement(case, kind, type=check.result, message=printable(check.detail))
    for each in decision.not_checked:
        SubElement(SubElement(suite, "testcase", classname="clinic gate", name=printable(each)), "skipped")
    SubElement(suite, "system-out").text = printable("\n".join([*decision.warnings, decision.note]))
    return '<?xml version="1.0" encoding="utf-8"?>\n' + tostring(root, encoding="unicode") + "\n"
