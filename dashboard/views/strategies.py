"""Strategies: each group's median curve and the range of its runs, compared at a budget."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from dashboard import formatting
from dashboard.analysis.comparison import (
    Comparison,
    Placed,
    Standing,
    comparable_members,
    compare,
    cut_off_points,
    group_curves,
)
from dashboard.analysis.left_off import LeftOff
from dashboard.analysis.medians import Staircase
from dashboard.analysis.selection import Scope, Selection, remembered
from dashboard.formatting import approximately, listing, plural
from dashboard.link import Stage
from dashboard.render.chart import Axis, Band, Chart, Label, Marks, Role, Rule
from dashboard.render.scales import extent
from dashboard.views import frame, wording
from dashboard.views.budget_line import budget_column, budget_rule, comparison_caveats
from dashboard.views.cells import NO_SCORE, NOT_COMPARABLE, NOTHING, count_cell, group_cell
from dashboard.views.marks import MARKER_BUDGET, Points, marks_by_group
from dashboard.views.notes import curve_notes
from dashboard.views.view import Cell, Result, Row, Table, View

_MOST_BANDS = 30
_MOST_BANDS_AT_ONCE = 3


def chart(selection: Selection) -> Chart:
    curves, sign, target = selection.curves, selection.sign, selection.link.target
    compared, staircases = compare(selection), group_curves(selection)
    members = {group: selection.members[group] for group in staircases}
    spans = [
        curves.steps.x,
        budget_column(compared.budget),
        *(curves.spent[runs] for runs in members.values()),
    ]
    x = frame.spend_axis(selection, spans)
    scores = [staircase.merit * sign for three in staircases.values() for staircase in three]
    y = frame.score_axis(selection, [*scores, np.array([target], dtype=float)])
    end, stop = (extent(spans, log=False) or (0, 0))[1], cut_off_points(selection)

    along = _median_points(selection, [median for median, _, _ in staircases.values()])
    at_budget = _medians_at_budget(selection, compared).within(x, y)
    marks = [
        _as_medians(selection, along.within(x, y).at_most(MARKER_BUDGET // 2), Role.HOVER),
        _as_medians(selection, at_budget, Role.MAIN),
    ]
    ranged = [group for group in staircases if len(members[group]) > 1]
    is_crowded = len(ranged) > _MOST_BANDS_AT_ONCE
    series = []
    for group, (median, best, worst) in staircases.items():
        lines = frame.split_at(median.x, median.merit * sign, stop[members[group]].min(), end)
        on_demand = is_crowded and group != selection.baseline
        has_band = len(members[group]) > 1 and (len(ranged) <= _MOST_BANDS or not on_demand)
        band = _band(median, best, worst, sign, end, x, y) if has_band else None
        band = band and replace(band, on_demand=on_demand)
        series.append(
            frame.series_of(
                selection, group, marks, lines=tuple(frame.drawable(line, x, y) for line in lines), band=band
            )
        )

    reading = []
    if banded := [entry.name for entry in series if entry.band and not entry.band.on_demand]:
        whose = f"the runs of {formatting.shortened(banded[0])}" if is_crowded else "the runs"
        reading.append(f"Band: the range of {whose}, open at the worse end while a run has no score.")
    elif is_crowded:
        chosen = "a baseline or a group that is picked out" if len(ranged) <= _MOST_BANDS else "a baseline"
        reading.append(
            f"With over {_MOST_BANDS_AT_ONCE} groups, the range of runs is shaded only for {chosen}."
        )
    reading += comparison_caveats(selection, series, members)
    left_off = frame.off_log_axes(selection, Points.of_steps(selection, slice(None)))
    names = selection.groups.names
    if no_median := tuple(names[group] for group, (median, _, _) in staircases.items() if not len(median.x)):
        left_off.insert(0, LeftOff(plural(len(no_median), "median"), "too few of its runs scored", no_median))
    labels = _labels(selection, at_budget, compared.digits)
    return frame.framed(
        selection,
        x,
        y,
        series,
        shows="median of each group’s runs",
        reading=reading,
        notes=curve_notes(selection, *left_off),
        line_width=2.4 if len(series) <= 12 else 1.2,
        budget=budget_rule(selection, compared.budget, x),
        target=Rule(target, f"Target {formatting.score(target, 15)}")
        if target is not None and y.low <= target <= y.high
        else None,
        names=frame.names_among(selection, labels or frame.line_ends(series, x, sign), x, y),
    )


def _median_points(selection: Selection, medians: list[Staircase]) -> Points:
    """The candidates that are a median, each at the x from which it is."""
    steps = np.concatenate(
        [np.empty(0, dtype=int), *(median.step for median in medians if median.step is not None)]
    )
    return replace(
        Points.of_steps(selection, steps), x=np.concatenate([np.empty(0), *(median.x for median in medians)])
    )


def _medians_at_budget(selection: Selection, compared: Comparison) -> Points:
    rows = [standing.median.row for standing in compared.standings if standing.median]
    steps = selection.curves.step_at(compared.budget.limit)
    steps = steps[steps >= 0]
    points = Points.of_steps(selection, steps[np.isin(selection.curves.steps.row[steps], rows)])
    return replace(points, x=np.full(len(points), compared.budget.limit))


def _is_estimated(selection: Selection, group: int) -> bool:
    return bool(selection.curves.estimated[selection.members[group]].any())


def _as_medians(selection: Selection, points: Points, role: Role) -> dict[int, Marks]:
    """A median is a real candidate, but which one it is depends on every cost in its group."""
    medians = {}
    for group, marks in marks_by_group(selection, points, role).items():
        estimated = _is_estimated(selection, group)
        hover = []
        for x, score, text in zip(marks.x.tolist(), marks.y.tolist(), marks.hover, strict=True):
            median = approximately(formatting.score(score), estimated)
            where = f"from {selection.spend.show(x, estimated)}" if role is Role.HOVER else "at the budget"
            hover.append("\n".join([f"Median {median} {where}", *text.split("\n")[1:]]))
        medians[group] = replace(marks, hover=hover, estimated=np.full(len(hover), estimated))
    return medians


def _labels(selection: Selection, points: Points, digits: int) -> tuple[Label, ...]:
    if not selection.link.labels:
        return ()
    points = points[np.argsort(-points.score * selection.sign, kind="stable")]
    return tuple(
        frame.label_of(
            selection,
            g,
            x,
            y,
            figures=approximately(formatting.score(y, digits), _is_estimated(selection, g)),
        )
        for x, y, g in zip(
            points.x.tolist(),
            points.score.tolist(),
            selection.groups.of_run[points.run].tolist(),
            strict=True,
        )
    )


def _band(
    median: Staircase, best: Staircase, worst: Staircase, sign: float, end: float, x: Axis, y: Axis
) -> Band | None:
    if not len(best.x):
        return None
    start = median.x[0] if len(median.x) else best.x[0]
    at = np.unique(np.concatenate([best.x, worst.x, [start, end]]))
    at = at[at >= start]
    edges = [np.clip(staircase.at(at) * sign, y.low, y.high) for staircase in (worst, best)]
    low, high = edges if sign > 0 else edges[::-1]
    return Band(np.where(at <= 0, x.low, at) if x.log else at, low, high)


@remembered(Stage.COMPARISON)
def result(selection: Selection) -> Result:
    compared, target = compare(selection), selection.link.target
    baseline = next(
        (standing for standing in compared.standings if standing.group == selection.baseline), None
    )
    places = [place for s in compared.standings for place in (s.median, s.best, s.worst) if place]
    show_score = formatting.score_column([place.score for place in places], compared.digits)
    rows = [place.row for place in places]
    references = dict(zip(rows, selection.dataset.references(np.array(rows, dtype=int)), strict=True))

    def score_cell(place: Placed, estimated: bool) -> Cell:
        return Cell(approximately(show_score(place.score), estimated), {"candidate": references[place.row]})

    spends = [s.to_target for s in compared.standings if s.to_target]
    show_spend = selection.spend.for_column(value for to in spends for value in (to.median, to.expected))
    remarks = [] if target is None else [f"The target is {formatting.score(target, 15)}."]
    return Result(
        compared.budget,
        _sentence(selection, compared),
        comparable_members(selection),
        [_record(selection, standing) for standing in compared.standings],
        [_row(selection, standing, baseline, score_cell, show_spend) for standing in compared.standings],
        baseline.name if baseline else None,
        remarks,
        curve_notes(selection),
    )


def tables(selection: Selection) -> list[Table]:
    return [Table.of("Groups", result(selection).rows)]


def _record(selection: Selection, standing: Standing) -> dict[str, Any]:
    record = {
        n: getattr(standing, n) for n in ("name", "runs", "left_off", "comparable", "scored", "cut_off")
    }
    record |= {n: (placed := getattr(standing, n)) and placed.score for n in ("median", "best", "worst")}
    record["estimated"] = standing.estimated
    if selection.link.target is not None:
        spent = standing.to_target
        record["reached"] = spent and spent.reached
        record["reached_at_unknown_spend"] = spent and spent.unknown
        record["median_to_target"] = spent and spent.median
        record["expected_to_target"] = spent and spent.expected
    if selection.baseline is not None:
        record |= {"beats_baseline": standing.beats_baseline, "p": standing.p}
    return record


def _row(
    selection: Selection,
    standing: Standing,
    baseline: Standing | None,
    score_cell: Callable[[Placed, bool], Cell],
    show_spend: Callable[[float, bool], str],
) -> Row:
    estimated = standing.estimated

    def score(placed: Placed | None) -> Cell:
        if placed is None:
            return NO_SCORE if standing.comparable else NOTHING
        return score_cell(placed, estimated)

    def spend(value: float | None, otherwise: str) -> Cell:
        return Cell(otherwise, muted=True) if value is None else Cell(show_spend(value, estimated))

    row = {
        "Group": group_cell(selection, standing.group, standing.left_off),
        "Runs": count_cell(standing.runs),
        "Scored": count_cell(standing.scored, estimated),
        "Cut off": count_cell(standing.cut_off, estimated and standing.cut_off > 0),
        "Median": score(standing.median) if standing.comparable else NOT_COMPARABLE,
        "Best": score(standing.best),
        "Worst": score(standing.worst),
    }
    if selection.link.target is not None:
        spent = standing.to_target
        row["Reached"] = Cell(f"{spent.reached:,} of {standing.runs:,}") if spent else NOTHING
        row["Median to target"] = (
            spend(spent.median, "unknown" if spent.reached * 2 > standing.runs else "not reached")
            if spent
            else NOTHING
        )
        row["Expected to target"] = (
            spend(spent.expected, "unknown" if spent.reached else "not reached") if spent else NOTHING
        )
    if baseline is not None:
        share, either = standing.beats_baseline, estimated or baseline.estimated
        row["Beats baseline"] = Cell("baseline", muted=True) if standing is baseline else NOTHING
        row["p"] = NOTHING
        if share is not None:
            row["Beats baseline"] = Cell(approximately(formatting.percent(share), either))
            row["p"] = (
                Cell("too few runs", muted=True)
                if standing.p is None
                else Cell(wording.show_p(standing.p, either))
            )
    return row


def _sentence(selection: Selection, compared: Comparison) -> str:
    standings = [standing for standing in compared.standings if standing.comparable]
    if not standings:
        return wording.NOTHING_TO_COMPARE
    first, at = standings[0], f"At {wording.show_budget(selection, compared.budget)}"
    left_off = wording.left_off_clause(
        {standing.name: standing.left_off for standing in standings},
        [standing.name for standing in compared.standings if not standing.comparable],
    )
    if first.median is None:
        return f"{at}, no group’s median run has a score yet{left_off}."
    cut_off = wording.cut_off_clause(sum(standing.cut_off for standing in standings))
    estimated = any(standing.estimated for standing in standings)
    later = wording.lead_changes_clause(selection, first.name, compared.lead_changes, estimated)
    return f"{at}, {_claim(compared, standings)}{left_off}{cut_off}{later}."


def _claim(compared: Comparison, standings: list[Standing]) -> str:
    """What the runs support about the first group, and no more."""
    first, lead = standings[0], compared.lead

    def median(standing: Standing) -> str:
        if standing.median is None:
            return NO_SCORE.text
        return approximately(formatting.score(standing.median.score, compared.digits), standing.estimated)

    if lead is None:
        return f"{first.name} has a median of {median(first)} over {plural(first.runs, 'run')}"
    rival = lead.rival
    p = "" if lead.p is None else f" ({wording.p_clause(lead.p, first.estimated or rival.estimated)})"
    best = first.median and first.median.score
    if len(tied := [s.name for s in standings if s.median and s.median.score == best]) > 1:
        shared = f"{listing(tied)} share the best median, {median(first)}"
        if lead.is_clear:
            return f"{shared}, but the runs of {first.name} are clearly better{p}"
        if lead.runs_differ:
            return f"there is no clear winner: {shared}, and the runs of {rival.name} beat those of {first.name}{p}"
        if lead.beaten:
            beaten = listing([standing.name for standing in lead.beaten])
            return f"there is no clear winner: {shared}; {first.name} clearly beats {beaten}, but not {rival.name}{p}"
        return f"{listing(tied)} tie for the best median, {median(first)}"

    against = f"{median(first)} against {median(rival)} for {rival.name}"
    if lead.is_clear:
        return f"{first.name} leads with a median of {against}{p}"
    claim = f"{first.name} has the best median, {against}, but "
    if lead.p is None:
        claim += "there are too few runs to call a winner"
    else:
        why = (
            f"the runs of {rival.name} are better on the whole"
            if lead.runs_differ
            else "the runs do not clearly differ"
        )
        claim = f"there is no clear winner: {claim}{why}{p}"
    return claim + wording.beaten_clause(first.name, [standing.name for standing in lead.beaten])


VIEW = View(
    "strategies",
    "Strategies",
    Scope.ONE_EXERCISE,
    ("logx", "logy", "budget", "target", "baseline"),
    chart,
    tables,
    result,
)
