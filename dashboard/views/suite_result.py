"""What the two suite views share: their table, their sentence, and the words around their charts."""

from typing import Any

import numpy as np

from dashboard import formatting
from dashboard.analysis.comparison import Budget
from dashboard.analysis.left_off import LeftOff, of_runs
from dashboard.analysis.selection import Selection, remembered
from dashboard.analysis.suite import (
    Entry,
    Paired,
    Suite,
    is_cut_off,
    mean_over_exercises,
    needs_target,
    suite,
    suite_grid,
)
from dashboard.arrays import Floats
from dashboard.formatting import approximately, at_least, listing, plural
from dashboard.link import Stage
from dashboard.render.chart import Axis
from dashboard.render.scales import extent, make_axis
from dashboard.views import coverage_notes, wording
from dashboard.views.cells import NOTHING, count_cell
from dashboard.views.notes import Notes
from dashboard.views.view import Cell, Result, Row, Table

CONTROLS = ("logx", "budget", "target", "baseline", "missing", "unlimited", "matrix")
_MOST_ROWS = 50
_RATIO_FOR_LOG = 20
_ASK_FOR_TARGET = (
    "These scores are not all from 0 to 1 with higher better, so they cannot be averaged. "
    "Give a target score, and each run that reaches it counts as a solve."
)
_FIGURES = (
    *("runs", "no_score", "missing", "unfinished", "mean", "stderr", "low", "high", "mean_is_bound"),
    *("total_spend", "mean_spend", "spend_per_solve", "no_spend", "pass_at_k", "on_frontier"),
)
_PAIRED_FIGURES = ("difference", "wins", "ties", "losses", "p")
_MEANINGS = {
    "Solve rate": "The share of an exercise’s attempts that solved it, averaged over the exercises.",
    "Mean score": "The mean of an exercise’s best scores, with no score as 0, averaged over the exercises.",
    "95% interval": "Where the figure would plausibly lie over many more such exercises (Wilson’s interval).",
    "Mean spend": "What a run spent, up to the budget, averaged in each exercise and then over them.",
    "Total spend": "What all of the group’s compared runs spent, each up to the budget.",
    "Spend a solve": "The total spend, failures included, divided by the number of solves.",
    "Errors": "How many runs finished with no counted score, each of which counts as 0.",
    "Difference": "How many percentage points the group is above or below the baseline, or else the leader.",
    "Wins–ties–losses": "On how many exercises it does better than, as well as and worse than the reference.",
    "p": "How often chance alone would give so large a difference on these exercises; under 0.05 counts as clear.",
}


def mean_title(compared: Suite) -> str:
    return "Solve rate" if compared.is_pass_fail or not compared.entries else "Mean score"


def show_mean(entry: Entry) -> str:
    return at_least(approximately(formatting.rate(entry.mean), entry.mean_is_estimate), entry.mean_is_bound)


def show_interval(entry: Entry) -> str:
    interval = f"{formatting.rate(entry.low).removesuffix('%')}–{formatting.rate(entry.high)}"
    return approximately(interval, entry.mean_is_estimate or entry.mean_is_bound)


def mean_spend_is_estimate(entry: Entry) -> bool:
    return entry.spend_is_estimate or entry.no_spend > 0


def mean_axis(selection: Selection, columns: list[Floats]) -> Axis:
    """The axis of the mean outcome. It starts at zero, so that no gap looks larger than it is."""
    span, link = extent([np.zeros(1), *columns], log=False), selection.link
    span = span if span and span[1] else (0, 1)
    return make_axis(
        mean_title(suite(selection)), span, formatting.rate_tick, fixed=(link.ymin, link.ymax), from_zero=True
    )


def automatic_scale(selection: Selection) -> dict[str, Any]:
    """Choose a log axis where whole runs' spends span orders of magnitude, so that no budget flips it."""
    link, grid = selection.link, suite_grid(selection)
    means = mean_over_exercises(grid, selection.curves.total[grid.runs])
    spends = means[~np.isnan(means)].tolist()
    fixed = [value for value in (link.xmin, link.xmax, link.budget) if value is not None]
    is_positive = min([*spends, *fixed], default=0) > 0
    return {"logx": True} if spends and is_positive and max(spends) >= _RATIO_FOR_LOG * min(spends) else {}


def subtitle(selection: Selection) -> str:
    parts = [plural(len(suite(selection).grid.exercises), "exercise")]
    if (target := selection.link.target) is not None:
        signs = np.unique(selection.signs[suite_grid(selection).runs]).tolist()
        ways = {"least" if sign > 0 else "most" for sign in signs}
        score = formatting.score(target, 15)
        reaching = f"at {ways.pop()} {score}" if len(ways) == 1 else f"{score} or better"
        parts.append(f"solved means a {formatting.shortened(selection.score_name)} of {reaching}")
    return " · ".join(parts)


def why_empty(selection: Selection) -> str | None:
    if not suite(selection).grid.groups:
        return coverage_notes.why_nobody_is_compared(selection, suite(selection).grid)
    return _ASK_FOR_TARGET if needs_target(selection) else None


def notes(selection: Selection, *also_left_off: LeftOff) -> Notes:
    """What qualifies a suite's figures, wherever they are shown."""
    compared = suite(selection)
    sentences = coverage_notes.sentences(selection, compared.grid)

    def total(figure: str) -> int:
        return sum(getattr(entry, figure) for entry in compared.entries)

    if no_score := total("no_score"):
        sentences.append(f"{plural(no_score, 'run')} with no score, such as errors, counted as 0.")
    if cut_off := int(is_cut_off(selection).sum()):
        sentences.append(f"{plural(cut_off, 'unfinished run')} with no score yet not counted.")
    if unfinished := total("unfinished"):
        sentences.append(f"{plural(unfinished, 'unfinished run')} counted with the best score so far.")
    if no_spend := total("no_spend"):
        sentences.append(f"The spend leaves out {plural(no_spend, 'run')} whose total is not known.")
    if total("mean_is_bound"):
        sentences.append("≥: a score whose spend is not known counts as 0 under a budget.")
    if total("mean_is_estimate") or total("spend_is_estimate"):
        sentences.append(f"A tilde (~): from {selection.spend.estimate}.")
    hidden = of_runs(selection, np.flatnonzero(selection.curves.hidden), "estimated cost, hidden")
    return Notes([*hidden, *coverage_notes.left_off(selection, compared.grid), *also_left_off], sentences)


@remembered(Stage.COMPARISON)
def result(selection: Selection) -> Result:
    compared, names = suite(selection), selection.groups.names
    cut_off = np.bincount(selection.groups.of_run[is_cut_off(selection)], minlength=len(names)).tolist()
    reference = names[compared.reference.group] if compared.reference else None
    records = [
        _record(compared, entry, names[entry.group], cut_off[entry.group]) for entry in compared.entries
    ]
    rows = _rows(selection, compared)
    if compared.entries:
        nothing = dict.fromkeys(records[0])
        for group, ran in compared.grid.set_aside.items():
            records.append(
                nothing
                | {"name": names[group], "set_aside": True, "exercises": ran, "cut_off": cut_off[group]}
            )
            rows.append(
                dict.fromkeys(rows[0], NOTHING)
                | {"Group": coverage_notes.set_aside_cell(selection, compared.grid, group)}
            )
    remarks = (
        [f"Differences, wins and p are against {reference}."]
        if reference and len(compared.entries) > 1
        else []
    )
    if compared.entries and not reference:
        remarks.append("The baseline is set aside, so no group is tested against it.")
    return Result(
        Budget(selection.link.budget),
        _sentence(selection, compared),
        compared.grid.members,
        records,
        rows,
        reference,
        remarks,
        notes(selection),
    )


def groups_table(selection: Selection) -> Table:
    compared = result(selection)
    remark = " ".join(compared.remarks)
    if len(compared.rows) > _MOST_ROWS:
        remark += f" These are the best {_MOST_ROWS} of {len(compared.rows):,} groups; the CSV has them all."
    meanings = dict(_MEANINGS)
    if k := suite(selection).k:
        meanings[f"pass@{k}"] = f"The chance that at least one of {k} attempts solves an exercise."
    return Table.of("Groups", compared.rows[:_MOST_ROWS], remark=remark, is_paged=False, meanings=meanings)


def _record(compared: Suite, entry: Entry, name: str, cut_off: int) -> dict[str, Any]:
    return {
        "name": name,
        "set_aside": False,
        "exercises": len(compared.grid.exercises),
        "cut_off": cut_off,
        **{figure: getattr(entry, figure) for figure in _FIGURES},
        "k": compared.k,
        **{figure: entry.paired and getattr(entry.paired, figure) for figure in _PAIRED_FIGURES},
        "estimated": entry.mean_is_estimate or entry.spend_is_estimate,
    }


def _rows(selection: Selection, compared: Suite) -> list[Row]:
    groups, rows = selection.groups, []
    show = {
        figure: selection.spend.for_column([getattr(entry, figure) for entry in compared.entries])
        for figure in ("mean_spend", "total_spend", "spend_per_solve")
    }

    def spend(entry: Entry, figure: str, estimated: bool, is_bound: bool) -> Cell:
        value = getattr(entry, figure)
        return NOTHING if value is None else Cell(at_least(show[figure](value, estimated), is_bound))

    for entry in compared.entries:
        is_short, is_unsure = entry.no_spend > 0, entry.mean_is_estimate or entry.mean_is_bound
        remarks = [f"{plural(entry.missing, 'exercise')} missing"] if entry.missing else []
        row = {
            "Group": Cell(
                groups.names[entry.group], colour=groups.colours[entry.group], note=", ".join(remarks)
            ),
            mean_title(compared): Cell(show_mean(entry), strong=True),
            "95% interval": Cell(show_interval(entry), muted=True),
            "Mean spend": spend(entry, "mean_spend", mean_spend_is_estimate(entry), False),
            "Total spend": spend(entry, "total_spend", entry.spend_is_estimate, is_short),
            "Spend a solve": spend(
                entry, "spend_per_solve", entry.spend_is_estimate or is_unsure, is_short and not is_unsure
            ),
            "Errors": count_cell(entry.no_score),
        }
        if entry.pass_at_k is not None:
            passes = approximately(formatting.rate(entry.pass_at_k), entry.mean_is_estimate)
            row[f"pass@{compared.k}"] = Cell(at_least(passes, entry.mean_is_bound))
        if compared.reference and len(compared.entries) > 1:
            row |= _paired_cells(entry, compared.reference)
        rows.append(row)
    return rows


def _paired_cells(entry: Entry, reference: Entry) -> Row:
    if (paired := entry.paired) is None:
        return {"Difference": Cell("reference", muted=True), "Wins–ties–losses": NOTHING, "p": NOTHING}
    is_unsure = paired.p is None or entry.mean_is_estimate or reference.mean_is_estimate
    return {
        "Difference": Cell(approximately(formatting.points(paired.difference), is_unsure)),
        "Wins–ties–losses": Cell(
            approximately(f"{paired.wins:,}–{paired.ties:,}–{paired.losses:,}", is_unsure)
        ),
        "p": NOTHING
        if paired.p is None
        else Cell(wording.show_p(paired.p, is_unsure), muted=not paired.is_clear),
    }


def _sentence(selection: Selection, compared: Suite) -> str:
    if not compared.entries:
        return why_empty(selection) or wording.NOTHING_TO_COMPARE
    names, budget = selection.groups.names, selection.link.budget
    scene = f"Over {plural(len(compared.grid.exercises), 'exercise')}"
    if budget is not None:
        scene += f", with {wording.show_budget(selection, Budget(budget))} a run"
    hidden = np.bincount(selection.groups.of_run[selection.curves.hidden], minlength=len(names))
    left_off = wording.left_off_clause(
        {names[entry.group]: int(hidden[entry.group]) for entry in compared.entries},
        [names[group] for group in compared.grid.set_aside],
    )
    sentence = f"{scene}, {_claim(names, compared)}{left_off}."
    # Slow runs fail more often, so leaving them out can flatter a group.
    is_compared = np.isin(selection.groups.of_run, compared.grid.groups)
    if cut_off := int((is_cut_off(selection) & is_compared).sum()):
        sentence += f" This may change: it leaves out {plural(cut_off, 'unfinished run')}."
    return sentence


def _claim(names: list[str], compared: Suite) -> str:
    """What the exercises support about the first group, and no more."""
    first, *others = compared.entries
    name, measure = names[first.group], mean_title(compared).lower()
    if not others:
        return f"{name} has a {measure} of {show_mean(first)}"
    tests: list[tuple[Entry, Paired]] = list(zip(others, compared.against_leader, strict=True))
    rival, paired = next((test for test in tests if not test[1].is_clear), tests[0])
    if bounds := [names[entry.group] for entry in compared.entries if entry.mean_is_bound]:
        return (
            f"{name} has the best known {measure}, {show_mean(first)}, but no winner can be named, because "
            f"some scores of {listing(bounds)} have no known spend"
        )
    if len(tied := [names[entry.group] for entry in compared.entries if entry.mean == first.mean]) > 1:
        return f"{listing(tied)} tie for the best {measure}, {show_mean(first)}"
    against = f"{show_mean(first)} against {show_mean(rival)} for {names[rival.group]}"
    p = wording.p_clause(paired.p or 0, first.mean_is_estimate or rival.mean_is_estimate)
    if paired.is_clear:
        return f"{name} leads with a {measure} of {against} ({p})"
    beaten = wording.beaten_clause(name, [names[entry.group] for entry in others[: others.index(rival)]])
    best = f"{name} has the best {measure}, {against}"
    return f"there is no clear winner: {best}, but they do not clearly differ ({p}){beaten}"
