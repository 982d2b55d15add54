"""Spend: a stacked bar for each group, of what its money or tokens went on."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from dashboard import formatting
from dashboard.analysis.comparison import Budget
from dashboard.analysis.left_off import LeftOff, of_runs
from dashboard.analysis.selection import Scope, Selection, remembered
from dashboard.analysis.spend import GroupSpend, group_spends, is_split
from dashboard.analysis.suite import is_cut_off, suite_grid
from dashboard.axes import COST, TOKENS
from dashboard.formatting import approximately, at_least, listing, plural
from dashboard.link import Stage
from dashboard.render.chart import Axis, Bars, Chart, Label, Series
from dashboard.schema.fields import CATEGORIES
from dashboard.views import coverage_notes, frame, wording
from dashboard.views.budget_line import comparison_caveats
from dashboard.views.cells import NOTHING, count_cell
from dashboard.views.notes import Notes
from dashboard.views.view import Cell, Result, Row, Table, View

_GREY = 9
_PARTS = {
    "fresh_input": ("Fresh input", 0),
    "cache_write": ("Cache writes", 4),
    "cache_read": ("Cache reads", 2),
    "output": ("Output", 3),
    "unexplained": ("Unexplained", _GREY),
}
"""Each part's name and colour."""
_MOST_BARS = 30
_MOST_ROWS = 50


def _shown_parts(selection: Selection) -> list[str]:
    """The parts on which some group spent anything."""
    return [part for part in _PARTS if any(spend.parts[part] for spend in group_spends(selection))]


def _show_part(show: Callable[[float, bool], str], spend: GroupSpend, part: str) -> str:
    """A category is a bound where some runs have no breakdown, because they too may have spent on it."""
    is_bound = part != "unexplained" and spend.no_breakdown > 0
    return at_least(show(spend.parts[part] or 0, spend.parts_are_estimates), is_bound)


def _show_share(spend: GroupSpend, part: str) -> str:
    share = formatting.percent((spend.parts[part] or 0) / (spend.mean_spend or 1))
    return approximately(share, spend.parts_are_estimates)


@remembered(Stage.GROUPS)
def _mean_column(selection: Selection) -> Callable[[float, bool], str]:
    return selection.spend.for_column(spend.mean_spend for spend in group_spends(selection))


def _show_mean(selection: Selection, spend: GroupSpend) -> str:
    """The mean, with as many decimals as the table gives it."""
    return _mean_column(selection)(spend.mean_spend or 0, spend.mean_is_estimate)


def _bar_label(selection: Selection, spend: GroupSpend) -> str:
    """The axis says that these are tokens, which leaves more room for the bars."""
    if selection.spend is TOKENS:
        return _show_tokens(spend.mean_spend or 0, spend.mean_is_estimate)
    return _show_mean(selection, spend)


def chart(selection: Selection) -> Chart:
    known = [spend for spend in group_spends(selection) if spend.mean_spend is not None]
    drawn, names = known[:_MOST_BARS], selection.groups.names
    totals = np.array([spend.mean_spend for spend in drawn], dtype=float)
    # The length of a stacked part means nothing on a log axis.
    linear = selection.with_changes(logx=False) if selection.link.logx else selection
    x = frame.spend_axis(linear, [totals], "Mean {} of a run")
    ticks = tuple((float(place), names[spend.group]) for place, spend in enumerate(drawn))
    y = Axis("", -0.6, max(len(drawn), 1) - 0.4, False, ticks, flipped=True, has_names=True)

    left_off = []
    for reason, spends in (
        (selection.spend.missing, group_spends(selection)[len(known) :]),
        (f"beyond the {_MOST_BARS} highest", known[_MOST_BARS:]),
    ):
        if lacking := tuple(names[spend.group] for spend in spends):
            left_off.append(
                LeftOff(plural(len(lacking), "group"), f"{reason}: {listing(lacking, 2)}", lacking)
            )
    grid = suite_grid(selection)
    return frame.framed(
        selection,
        x,
        y,
        _series(selection, drawn),
        shows=plural(len(grid.exercises), "exercise") if selection.exercise is None else "",
        title=_title(selection),
        better="",
        reading=comparison_caveats(selection, (), grid.members),
        notes=_notes(selection, *left_off),
        labels=tuple(
            Label(total, place, _bar_label(selection, spend), _GREY, ends_line=True)
            for place, (spend, total) in enumerate(zip(drawn, totals.tolist(), strict=True))
            if x.low <= total <= x.high
        ),
        empty=_why_empty(selection),
    )


def _title(selection: Selection) -> str:
    if is_split(selection):
        return f"Where the {'money' if selection.spend is COST else 'working tokens'} went"
    return f"{selection.spend.title} by group"


def _series(selection: Selection, drawn: list[GroupSpend]) -> list[Series]:
    names = [formatting.shortened(selection.groups.names[spend.group], 80) for spend in drawn]
    means = [_show_mean(selection, spend) for spend in drawn]
    start, series = np.zeros(len(drawn)), []
    for part in _shown_parts(selection):
        name, colour = _PARTS[part]
        size = np.array([spend.parts[part] or 0 for spend in drawn], dtype=float)
        at, show = np.flatnonzero(size), selection.spend.for_column(size[size > 0].tolist())
        hover = [
            f"{name}: {_show_part(show, drawn[place], part)}\n"
            f"{_show_share(drawn[place], part)} of {means[place]} a run\n{names[place]}"
            for place in at.tolist()
        ]
        series.append(Series(name, colour, bars=Bars(at.astype(float), start[at], (start + size)[at], hover)))
        start = start + size
    if series or not drawn:
        return series
    totals = np.array([spend.mean_spend for spend in drawn], dtype=float)
    hover = [f"{mean} a run\n{name}" for mean, name in zip(means, names, strict=True)]
    return [
        Series(selection.spend.title, 0, bars=Bars(np.arange(len(drawn), dtype=float), start, totals, hover))
    ]


def _why_empty(selection: Selection) -> str | None:
    grid = suite_grid(selection)
    if not grid.groups:
        return coverage_notes.why_nobody_is_compared(selection, grid)
    return f"No run has a known total of {selection.spend.in_sentence}. Choose another axis."


def _notes(selection: Selection, *also_left_off: LeftOff) -> Notes:
    grid, spends, sentences = suite_grid(selection), group_spends(selection), []
    if not is_split(selection):
        sentences.append("Only cost and working tokens split into input, cache and output.")
    if selection.spend is TOKENS:
        sentences.append("Cache reads are not working tokens, so they are not part of the total.")
    if "unexplained" in _shown_parts(selection):
        cause = (
            "no token breakdown, or a reported cost above it" if selection.spend is COST else "no breakdown"
        )
        sentences.append(f"Unexplained: spend with {cause}.")
    if selection.link.budget is not None:
        sentences.append("These are whole runs: the budget does not apply.")
    if cut_off := int(is_cut_off(selection).sum()):
        sentences.append(f"{plural(cut_off, 'unfinished run')} with no score yet not counted.")
    if unfinished := int((~selection.runs["finished"].to_numpy()[grid.runs]).sum()):
        sentences.append(f"{plural(unfinished, 'unfinished run')} counted with the spend so far.")
    if no_spend := sum(spend.no_spend for spend in spends):
        sentences.append(f"The spend leaves out {plural(no_spend, 'run')} whose total is not known.")
    sentences += _marks_explained(selection)
    hidden = of_runs(selection, np.flatnonzero(selection.curves.hidden), "estimated cost, hidden")
    return Notes([*hidden, *coverage_notes.left_off(selection, grid), *also_left_off], sentences)


def _marks_explained(selection: Selection) -> list[str]:
    spends = [spend for spend in group_spends(selection) if spend.mean_spend is not None]
    reasons = {
        selection.spend.estimate: any(spend.has_estimated_total for spend in spends),
        "a mean that leaves out runs": any(spend.no_spend for spend in spends),
        "cache counters that are partial, or that only some runs report": any(
            spend.cache_read_tokens is not None and spend.cache_is_estimate and not spend.mean_is_estimate
            for spend in spends
        ),
    }
    sentences = []
    if given := [reason for reason, applies in reasons.items() if reason and applies]:
        sentences.append(f"A tilde (~): from {'; or '.join(given)}.")
    # Such a bar has no tilde on its total, so the caption must name it.
    if unsure := [spend for spend in spends if spend.parts_are_estimates and not spend.mean_is_estimate]:
        names = listing([formatting.shortened(selection.groups.names[spend.group]) for spend in unsure])
        sentences.append(
            f"The parts of {names} are estimates (~), from breakdowns that are partial "
            "or were scaled down to a lower total."
        )
    if any(spend.no_breakdown and spend.parts["output"] is not None for spend in spends):
        sentences.append("≥: some of the group’s runs have no breakdown.")
    return sentences


@remembered(Stage.COMPARISON)
def result(selection: Selection) -> Result:
    grid, spends, names = suite_grid(selection), group_spends(selection), selection.groups.names
    records = [_record(spend, names[spend.group], len(grid.exercises)) for spend in spends]
    rows = _rows(selection)
    for group, ran in grid.set_aside.items() if spends else ():
        records.append(
            dict.fromkeys(records[0]) | {"name": names[group], "set_aside": True, "exercises": ran}
        )
        cell = replace(coverage_notes.set_aside_cell(selection, grid, group), colour=None)
        rows.append(dict.fromkeys(rows[0], NOTHING) | {"Group": cell})
    remarks = ["Each amount is a mean a run."] if spends else []
    return Result(
        Budget(None), _sentence(selection), grid.members, records, rows, None, remarks, _notes(selection)
    )


def _record(spend: GroupSpend, name: str, exercises: int) -> dict[str, Any]:
    return {
        "name": name,
        "set_aside": False,
        "exercises": exercises,
        "runs": spend.runs,
        "no_spend": spend.no_spend,
        "no_breakdown": spend.no_breakdown,
        "mean_spend": spend.mean_spend,
        **spend.parts,
        "cache_read_tokens": spend.cache_read_tokens,
        "cache_share": spend.cache_share,
        "estimated": spend.mean_is_estimate,
        "parts_estimated": spend.parts_are_estimates,
        "cache_estimated": spend.cache_is_estimate,
    }


def _rows(selection: Selection) -> list[Row]:
    spends, rows = group_spends(selection), []
    show_category = selection.spend.for_column(spend.parts[part] for spend in spends for part in CATEGORIES)
    # What rounding leaves unexplained is tiny, and would give every column its many decimals.
    show_rest = selection.spend.for_column(spend.parts["unexplained"] for spend in spends)
    shows = {part: show_category if part in CATEGORIES else show_rest for part in _shown_parts(selection)}
    if selection.spend is TOKENS:
        shows = dict.fromkeys(shows, _show_tokens)
    for spend in spends:
        note = f"{plural(spend.no_spend, 'run')} with no known total" if spend.no_spend else ""
        row = {
            "Group": Cell(selection.groups.names[spend.group], note=note),
            "Runs": count_cell(spend.runs),
            "Mean spend": NOTHING
            if spend.mean_spend is None
            else Cell(_show_mean(selection, spend), strong=True),
        }
        for part, show in shows.items():
            amount = spend.parts[part]
            row[_PARTS[part][0]] = (
                NOTHING if amount is None else Cell(_show_part(show, spend, part), muted=not amount)
            )
        rows.append(row | _cache_cells(selection, spend))
    return rows


def _show_tokens(tokens: float, estimated: bool) -> str:
    return approximately(formatting.count(round(tokens) or tokens), estimated)


def _cache_cells(selection: Selection, spend: GroupSpend) -> Row:
    reads, share, row = spend.cache_read_tokens, spend.cache_share, {}
    if selection.spend is TOKENS:
        row["Cache reads"] = (
            NOTHING if reads is None else Cell(_show_tokens(reads, spend.cache_is_estimate), muted=True)
        )
    if is_split(selection):
        row["Input from cache"] = (
            NOTHING
            if share is None
            else Cell(approximately(formatting.percent(share), spend.cache_is_estimate))
        )
    return row


def _sentence(selection: Selection) -> str:
    grid, spends, names = suite_grid(selection), group_spends(selection), selection.groups.names
    known = [spend for spend in spends if spend.mean_spend is not None]
    if not known:
        return _why_empty(selection) or wording.NOTHING_TO_COMPARE

    def told(spend: GroupSpend, rank: str) -> str:
        """Who spent this much, with the largest part where it is a single group."""
        level = [names[other.group] for other in known if other.mean_spend == spend.mean_spend]
        amount = f"{rank}{_show_mean(selection, spend)} a run"
        if len(level) > 1:
            return f"{listing(level)} each spend {amount}"
        largest = max(spend.parts, key=lambda part: spend.parts[part] or 0)
        if not spend.parts[largest] or largest == "unexplained":
            return f"{level[0]} spends {amount}"
        share = at_least(_show_share(spend, largest), spend.no_breakdown > 0)
        return f"{level[0]} spends {amount} ({share} of it on {_PARTS[largest][0].lower()})"

    most, least = known[0], known[-1]
    claim = (
        told(most, "")
        if most.mean_spend == least.mean_spend
        else f"{told(most, 'the most, ')}, and {told(least, 'the least, ')}"
    )
    hidden = np.bincount(selection.groups.of_run[selection.curves.hidden], minlength=len(names))
    left_off = wording.left_off_clause(
        {names[spend.group]: spend.no_spend + int(hidden[spend.group]) for spend in known},
        [names[group] for group in (*(spend.group for spend in spends[len(known) :]), *grid.set_aside)],
    )
    scene = "On this exercise" if selection.exercise else f"Over {plural(len(grid.exercises), 'exercise')}"
    return f"{scene}, {claim}{left_off}."


def tables(selection: Selection) -> list[Table]:
    compared = result(selection)
    remark = " ".join(compared.remarks)
    if len(compared.rows) > _MOST_ROWS:
        remark += f" These are the first {_MOST_ROWS} of {len(compared.rows):,} groups; the CSV has them all."
    return (
        [Table.of("Groups", compared.rows[:_MOST_ROWS], remark=remark, is_paged=False)]
        if compared.rows
        else []
    )


VIEW = View(
    "spend",
    "Spend",
    Scope.ALL_UNLESS_NAMED,
    ("missing",),
    chart,
    tables,
    result,
    better="",
    draws_totals=True,
)
