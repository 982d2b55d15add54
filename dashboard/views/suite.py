"""Solve rate by budget: each group's mean outcome against the budget that a run is allowed."""

from dataclasses import replace

import numpy as np

from dashboard import formatting
from dashboard.analysis.comparison import Budget
from dashboard.analysis.selection import Selection
from dashboard.analysis.suite import Entry, has_unplaced_solve, mean_curves, suite
from dashboard.render.chart import Chart, Label, Marks, Role, Rule, Series
from dashboard.render.scales import extent
from dashboard.views import frame, leaderboard, suite_result
from dashboard.views.budget_line import budget_rule, comparison_caveats, hover_budgets

_FIRST_RISE = 0.02
"""The share of the highest line's height that a line may have reached at the left of a log axis."""


def chart(selection: Selection) -> Chart:
    compared, curves, groups, budget = (
        suite(selection),
        mean_curves(selection),
        selection.groups,
        selection.link.budget,
    )
    # A log axis would give whole decades to the few cheapest runs, where every line lies along zero.
    top = max((curve.merit.max(initial=0) for curve in curves.values()), default=0)
    rises = [
        curve.x[curve.merit >= min(_FIRST_RISE * top, curve.merit.max(initial=0))]
        for curve in curves.values()
    ]
    spans = [np.array([budget], dtype=float), *rises]
    x = frame.spend_axis(selection, spans, "Budget of a run, in {}")
    y = suite_result.mean_axis(selection, [curve.merit[-1:] for curve in curves.values()])
    end = min((extent(spans, log=False) or (0, 0))[1], x.high)
    rule = (
        Rule(end, "No budget", is_handle=True)
        if budget is None
        else budget_rule(selection, Budget(budget), x)
    )
    samples = hover_budgets(x, end, len(curves))
    has_unplaced = has_unplaced_solve(selection)

    def series_of(entry: Entry) -> Series:
        curve, name = curves[entry.group], formatting.shortened(groups.names[entry.group], 80)
        runs = compared.grid.members[entry.group]
        is_estimate = bool(selection.curves.has_estimate[runs].any())
        is_bound = bool(has_unplaced[runs].any())
        layers = []
        for role, at in (
            (Role.HOVER, samples),
            (Role.MAIN, np.array([budget] if rule and budget is not None else [])),
        ):
            means = curve.at(at)
            shown = (formatting.approximately(formatting.rate(mean), is_estimate) for mean in means.tolist())
            hover = [
                f"{formatting.at_least(text, is_bound and mean < 1)} "
                f"with {selection.spend.show(where, False)} a run\n{name}"
                for text, mean, where in zip(shown, means.tolist(), at.tolist(), strict=True)
            ]
            layers.append(
                {entry.group: Marks(role, at, means, np.full(len(at), is_estimate), hover, [])}
                if len(at)
                else {}
            )
        lines = frame.split_at(curve.x, curve.merit, np.inf, end)
        return frame.series_of(
            selection, entry.group, layers, lines=tuple(frame.drawable(line, x, y) for line in lines)
        )

    # A group with no known spend would lie along zero, as if it had solved nothing.
    drawn = [
        entry
        for entry in compared.entries
        if not np.isnan(selection.curves.spent[compared.grid.members[entry.group]]).all()
    ]
    series = [series_of(entry) for entry in drawn]
    reading = ["A run is credited only from the spend at which it was scored."]
    if unplaced := int(has_unplaced[compared.grid.runs].sum()):
        reading.append(
            f"The lines leave out the scores of {formatting.plural(unplaced, 'run')} with {selection.spend.missing}."
        )
    if selection.curves.has_estimate[compared.grid.runs].any():
        reading.append(f"Some lines rest on {selection.spend.estimate}.")
    heights = {entry.group: float(curves[entry.group].at(np.array([end]))[0]) for entry in drawn}
    return frame.framed(
        selection,
        x,
        y,
        series,
        shows=suite_result.subtitle(selection),
        title=f"{y.title} by budget",
        reading=[*reading, *comparison_caveats(selection, series, compared.grid.members)],
        better="",
        notes=suite_result.notes(selection),
        line_width=2 if len(series) <= 12 else 1.3,
        budget=rule if rule and x.low <= rule.value <= x.high else None,
        names=tuple(
            Label(end, height, groups.names[group], groups.colours[group], ends_line=True)
            for group, height in heights.items()
            if y.low <= height <= y.high
        ),
        empty=suite_result.why_empty(selection),
    )


VIEW = replace(leaderboard.VIEW, name="suite", label="By budget", chart=chart, draws_totals=False)
