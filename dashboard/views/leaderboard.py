"""Leaderboard: one named point for each group, its mean outcome against its mean spend."""

import numpy as np

from dashboard import formatting
from dashboard.analysis.comparison import Budget
from dashboard.analysis.left_off import LeftOff
from dashboard.analysis.selection import Scope, Selection
from dashboard.analysis.suite import Entry, suite
from dashboard.render.chart import Axis, Chart, Interval, Label, Line, Marks, Role, Series
from dashboard.views import frame, suite_result, wording
from dashboard.views.budget_line import comparison_caveats
from dashboard.views.suite_result import mean_spend_is_estimate, show_interval, show_mean
from dashboard.views.view import Table, View


def chart(selection: Selection) -> Chart:
    compared, groups, budget = suite(selection), selection.groups, selection.link.budget
    with_spend = [entry for entry in compared.entries if entry.mean_spend is not None]
    x = frame.spend_axis(
        selection, [np.array([entry.mean_spend for entry in with_spend], dtype=float)], "Mean {} of a run"
    )
    y = suite_result.mean_axis(selection, [np.array([entry.high for entry in with_spend])])
    drawn = [entry for entry in with_spend if x.low <= _x(entry) <= x.high and y.low <= entry.mean <= y.high]

    left_off = []
    for reason, entries in (
        (selection.spend.missing, [entry for entry in compared.entries if entry.mean_spend is None]),
        ("zero on a log axis", [entry for entry in with_spend if x.log and _x(entry) <= 0]),
    ):
        if names := tuple(groups.names[entry.group] for entry in entries):
            left_off.append(
                LeftOff(
                    formatting.plural(len(names), "group"), f"{reason}: {formatting.listing(names, 2)}", names
                )
            )

    edge = sorted({(_x(entry), entry.mean) for entry in with_spend if entry.on_frontier})
    edge_x, edge_y = np.array(edge).reshape(-1, 2).T
    steps = frame.split_at(edge_x, edge_y, np.inf, x.high)
    reading = [
        "Whiskers: 95% intervals over the exercises.",
        "Dotted line and bold names: the Pareto frontier, where no group did better for less.",
    ]
    if any(entry.mean_is_estimate or mean_spend_is_estimate(entry) or entry.mean_is_bound for entry in drawn):
        reading.append("A hollow marker: an estimate (~) or a bound (≥).")
    shows = suite_result.subtitle(selection)
    if budget is not None:
        shows += f" · at most {wording.show_budget(selection, Budget(budget))} a run"
    series = [_series(selection, entry, y) for entry in drawn]
    return frame.framed(
        selection,
        x,
        y,
        series,
        shows=shows,
        reading=[*reading, *comparison_caveats(selection, series, compared.grid.members)],
        better="",
        notes=suite_result.notes(selection, *left_off),
        frontier=frame.drawable(Line(steps[0].x, steps[0].y), x, y) if steps else None,
        # Where there is room for only some names, those on the frontier come first.
        names=tuple(
            Label(_x(entry), entry.mean, groups.names[entry.group], groups.colours[entry.group])
            for entry in sorted(drawn, key=lambda entry: not entry.on_frontier)
        ),
        empty=suite_result.why_empty(selection),
    )


def _x(entry: Entry) -> float:
    return entry.mean_spend or 0.0


def _series(selection: Selection, entry: Entry, y: Axis) -> Series:
    spend = selection.spend.show(_x(entry), mean_spend_is_estimate(entry))
    name = formatting.shortened(selection.groups.names[entry.group], 80)
    hover = f"{show_mean(entry)} for {spend} a run\n95% interval {show_interval(entry)}\n{name}"
    is_hollow = entry.mean_is_estimate or entry.mean_is_bound or mean_spend_is_estimate(entry)
    point = Marks(
        Role.MAIN, np.array([_x(entry)]), np.array([entry.mean]), np.array([is_hollow]), [hover], []
    )
    interval = Interval(_x(entry), max(entry.low, y.low), min(entry.high, y.high))
    return frame.series_of(
        selection, entry.group, [{entry.group: point}], interval=interval, stands_out=entry.on_frontier
    )


def tables(selection: Selection) -> list[Table]:
    return [suite_result.groups_table(selection)] if suite(selection).entries else []


VIEW = View(
    "leaderboard",
    "Leaderboard",
    Scope.ALL_EXERCISES,
    suite_result.CONTROLS,
    chart,
    tables,
    suite_result.result,
    better="",
    automatic=suite_result.automatic_scale,
    draws_totals=True,
)
