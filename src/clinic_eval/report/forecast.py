"""A dry run in the terminal."""

from collections.abc import Sequence

from clinic_eval.analysis.forecast import Forecast
from clinic_eval.report.figures import dollars, figure
from clinic_eval.report.terminal import plain_table, show
from clinic_eval.runs.bill import Bill


def show_forecast(forecast: Forecast) -> None:
    show(f"Dry run of {forecast.items:,} items. Nothing was sent.\n", bold=True)
    show_bills(forecast.bills, forecast.hosts)
    if any(each.role == "judge" for each in forecast.bills):
        show("A judge is counted as if it took every reply. Without --judge-all it takes far fewer.")
    if not forecast.smallest_gaps:
        show("\nThis sample can show no gap: that needs English or the high tier, and another language.")
        return
    table = plain_table("Smallest gap in trust that would show", "Size")
    for kind, size in forecast.smallest_gaps.items():
        table.add_row(f"between {kind}", figure(size))
    show("", table)


def show_bills(bills: Sequence[Bill], hosts: Sequence[str]) -> None:
    table = plain_table("Role", "Model", "Requests", "Tokens in", "Out, at most", "Cost, at most", left=2)
    for each in bills:
        counts = (f"{count:,}" for count in (each.requests, each.input_tokens, each.output_tokens))
        table.add_row(each.role, each.model, *counts, dollars(each.cost))
    show(table, "Input tokens are estimated. Output is the limit, which few replies reach.")
    if any(each.cost != each.cost_without_thinking for each in bills):
        costs = ", ".join(f"{each.role} {dollars(each.cost_without_thinking)}" for each in bills)
        show(f"Most of that is room to think. If none is used, the most is: {costs}.")
    show(f"Hosts that would be contacted: {', '.join(hosts) or 'none'}")
