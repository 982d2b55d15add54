"""Overview: each group's mean rank across exercises, against budget."""

from collections.abc import Container
from dataclasses import asdict, replace
from typing import Any

import numpy as np

from dashboard import formatting
from dashboard.analysis.colours import HUES
from dashboard.analysis.comparison import cut_off_points
from dashboard.analysis.left_off import LeftOff
from dashboard.analysis.ranks import MOST_CURVES, Overview, Ranking, overview, rank_curves
from dashboard.analysis.selection import Scope, Selection, remembered
from dashboard.analysis.significance import CLEAR_BELOW, sign_test_p
from dashboard.arrays import Floats, Ints
from dashboard.formatting import approximately, listing, plural
from dashboard.link import MAX_PIXELS, Stage, written
from dashboard.render.chart import Chart, Marks, Role
from dashboard.render.scales import extent, make_axis
from dashboard.render.thinning import thinned
from dashboard.schema.best import merit_sign
from dashboard.views import coverage_notes, frame, strategies, wording
from dashboard.views.budget_line import budget_column, budget_rule, comparison_caveats, hover_budgets
from dashboard.views.cells import NO_SCORE, NOT_COMPARABLE, count_cell, group_cell
from dashboard.views.notes import Notes, curve_notes
from dashboard.views.view import Cell, Result, Row, Table, View

_MOST_ROWS = 50
_MOST_COLUMNS = 12
_BETTER = "rank 1 is best"


def chart(selection: Selection) -> Chart:
    link, ranked = selection.link, overview(selection)
    staircases = rank_curves(selection, _drawn_groups(selection))
    grid, estimated = ranked.grid, bool(ranked.estimated.any())
    spans = [
        selection.curves.spent[grid.runs],
        budget_column(ranked.budget),
        *(curve.x for curve in staircases.values()),
    ]
    x = frame.spend_axis(selection, spans)
    span = extent([-curve.merit for curve in staircases.values()], log=False)
    y = make_axis("Mean rank", span, formatting.score_tick, fixed=(link.ymin, link.ymax), flipped=True)
    end, stop = (extent(spans, log=False) or (0, 0))[1], cut_off_points(selection)
    budget = budget_rule(selection, ranked.budget, x)
    samples = hover_budgets(x, end, len(staircases))
    members = grid.members

    def marks(group: int, role: Role, at: Floats) -> Marks:
        ranks, name = -staircases[group].at(at), formatting.shortened(selection.groups.names[group], 80)
        is_estimate = role is Role.MAIN and ranked.budget.estimated
        hover = [
            f"Mean rank {formatting.rank(rank, estimated)}\nat {selection.spend.show(where, is_estimate)}\n{name}"
            for where, rank in zip(at.tolist(), ranks.tolist(), strict=True)
        ]
        return Marks(role, at, ranks, np.full(len(at), estimated), hover, [])

    series = []
    for group, curve in staircases.items():
        layers = [{group: marks(group, Role.HOVER, samples)}]
        if budget:
            layers.append({group: marks(group, Role.MAIN, budget_column(ranked.budget))})
        lines = frame.split_at(curve.x, -curve.merit, stop[members[group]].min(initial=np.inf), end)
        series.append(
            frame.series_of(
                selection, group, layers, lines=tuple(frame.drawable(line, x, y) for line in lines)
            )
        )

    ranked_by = (
        "mean scores are ranked, with no score as 0"
        if ranked.is_graded
        else "medians are ranked, with no score last"
    )
    reading = [f"In each exercise the groups’ {ranked_by}; the ranks are averaged."]
    reading += comparison_caveats(selection, series, members)
    labels = [
        frame.label_of(
            selection,
            ranking.group,
            budget.value,
            ranking.mean_rank,
            figures=formatting.rank(ranking.mean_rank, estimated),
        )
        for ranking in ranked.rankings
        if link.labels and budget and ranking.group in staircases and ranking.mean_rank is not None
    ]
    whole = frame.framed(
        selection,
        x,
        y,
        series,
        shows=plural(len(grid.exercises), "exercise"),
        better=_BETTER,
        reading=reading,
        notes=_notes(selection, *_undrawn(selection, staircases)),
        line_width=2.2 if len(series) <= 12 else 1.2,
        budget=budget,
        names=frame.names_among(selection, labels or frame.line_ends(series, x, -1), x, y),
        empty=coverage_notes.why_nobody_is_compared(selection, grid) if not grid.groups else None,
    )
    # A line may have a step for nearly every run in the suite, and the chart is kept for each budget.
    return thinned(whole, MAX_PIXELS)


def _drawn_groups(selection: Selection) -> list[int]:
    """The best groups at the budget, and any others that have a hue or that the sentence and the table turn on."""
    ranked, colours = overview(selection), selection.groups.colours
    chosen = {ranking.group for ranking in ranked.rankings[:MOST_CURVES]}
    chosen |= {change.group for change in ranked.lead_changes}
    return [
        group
        for group in ranked.grid.groups
        if group in chosen or group == ranked.reference or colours[group] < HUES
    ]


def _undrawn(selection: Selection, drawn: Container[int]) -> list[LeftOff]:
    ranked = [ranking for ranking in overview(selection).rankings if ranking.mean_rank is not None]
    names = tuple(ranking.name for ranking in ranked if ranking.group not in drawn)
    reason = f"ranked, but not among the best {MOST_CURVES} at the budget"
    return [LeftOff(plural(len(names), "line"), reason, names)] if names else []


def _notes(selection: Selection, *also_left_off: LeftOff) -> Notes:
    grid = overview(selection).grid
    notes = curve_notes(selection, *also_left_off, *coverage_notes.left_off(selection, grid))
    return replace(notes, caveats=[*notes.caveats, *coverage_notes.sentences(selection, grid)])


@remembered(Stage.COMPARISON)
def result(selection: Selection) -> Result:
    ranked = overview(selection)
    # A rank depends on every group's median, so one estimate makes all ranks estimates.
    estimated = bool(ranked.estimated.any())
    reference = None if ranked.reference is None else selection.groups.names[ranked.reference]

    def record(ranking: Ranking) -> dict[str, Any]:
        names = ("name", "exercises", "no_score", "mean_rank", "left_off", "cut_off")
        against = asdict(ranking.record) if ranking.record else dict.fromkeys(("wins", "ties", "losses"))
        is_estimate = estimated and ranking.mean_rank is not None
        return {name: getattr(ranking, name) for name in names} | against | {"estimated": is_estimate}

    def row(ranking: Ranking, figures: dict[str, Any]) -> Row:
        rank = ranking.mean_rank
        return {
            "Group": coverage_notes.set_aside_cell(selection, ranked.grid, ranking.group)
            if ranked.grid.set_aside.get(ranking.group)
            else group_cell(selection, ranking.group, ranking.left_off),
            "Mean rank": NOT_COMPARABLE if rank is None else Cell(formatting.rank(rank, estimated)),
            "Exercises": count_cell(ranking.exercises),
            "No score": count_cell(ranking.no_score, ranking.estimated),
            "Runs cut off": count_cell(ranking.cut_off, ranking.estimated and ranking.cut_off > 0),
            **{name.title(): count_cell(figures[name], estimated) for name in ("wins", "ties", "losses")},
        }

    remarks = [f"Wins, ties and losses are against {reference}."] if reference else []
    records = [record(ranking) for ranking in ranked.rankings]
    return Result(
        ranked.budget,
        _sentence(selection, ranked),
        ranked.grid.members,
        records,
        [row(*pair) for pair in zip(ranked.rankings, records, strict=True)],
        reference,
        remarks,
        _notes(selection),
    )


def _sentence(selection: Selection, ranked: Overview) -> str:
    if not ranked.grid.groups:
        return coverage_notes.why_nobody_is_compared(selection, ranked.grid) or wording.NOTHING_TO_COMPARE
    first, at = ranked.rankings[0], f"At {wording.show_budget(selection, ranked.budget)}"
    exercises, estimated = plural(first.exercises, "exercise"), bool(ranked.estimated.any())
    if ranked.lead is None:
        return f"{first.name} is the only group to rank, on {exercises}."
    if not ranked.has_score.any():
        return f"{at}, no {'run' if ranked.is_graded else 'group’s median run'} has a score yet."
    rival, record = ranked.lead
    split = " to ".join(approximately(f"{count:,}", estimated) for count in (record.wins, record.losses))
    if record.ties:
        split += f", with {approximately(plural(record.ties, 'tie'), estimated)}"
    if len(tied := [ranking.name for ranking in ranked.rankings if ranking.mean_rank == first.mean_rank]) > 1:
        claim = f"{listing(tied)} tie for the best mean rank over {exercises}"
    elif record.is_clear:
        p = wording.p_clause(record.p, estimated)
        claim = f"{first.name} leads over {exercises}: it beats {rival.name} {split} ({p})"
    elif sign_test_p(first.exercises, 0) >= CLEAR_BELOW:
        claim = f"{first.name} ranks best over {exercises}, which is too few to call a winner"
    else:
        claim = f"there is no clear winner: {first.name} ranks best, but splits {exercises} with {rival.name} {split}"
        between = ranked.rankings[1 : ranked.rankings.index(rival)]
        claim += wording.beaten_clause(first.name, [ranking.name for ranking in between])
    left_off = wording.left_off_clause(
        {ranking.name: ranking.left_off for ranking in ranked.rankings if ranking.mean_rank is not None},
        [ranking.name for ranking in ranked.rankings if ranking.mean_rank is None],
    )
    cut_off = wording.cut_off_clause(sum(ranking.cut_off for ranking in ranked.rankings))
    later = wording.lead_changes_clause(selection, first.name, ranked.lead_changes, estimated)
    return f"{at}, {claim}{left_off}{cut_off}{later}."


def tables(selection: Selection) -> list[Table]:
    compared = result(selection)
    remark = " ".join(compared.remarks)
    if len(compared.rows) > _MOST_ROWS:
        remark += f" These are the best {_MOST_ROWS} of {len(compared.rows):,} groups; the CSV has them all."
    groups = Table.of("Groups", compared.rows[:_MOST_ROWS], remark=remark, is_paged=False)
    return [groups, _by_exercise(selection)] if overview(selection).grid.exercises else [groups]


def _by_exercise(selection: Selection) -> Table:
    ranked = overview(selection)
    grid = ranked.grid
    shown = [ranking for ranking in ranked.rankings if ranking.mean_rank is not None][:_MOST_COLUMNS]
    columns = {
        "Exercise (group)" if ranking.name == "Exercise" else ranking.name: grid.groups.index(ranking.group)
        for ranking in shown
    }
    leads_in = {
        "view": strategies.VIEW.name,
        "x": selection.spend.key,
        "budget": written(ranked.budget.value),
    }

    def cell(exercise: int, column: int, digits: int) -> Cell:
        if not ranked.has_score[exercise, column]:
            return NO_SCORE
        sign = merit_sign(selection.direction_of(grid.exercises[exercise]))
        score = formatting.score(ranked.merits[exercise, column] * sign, digits)
        is_first = bool(ranked.ranks[exercise, column] == ranked.ranks[exercise].min())
        return Cell(approximately(score, ranked.estimated[exercise, column]), strong=is_first)

    def row(exercise: int) -> Row:
        name = grid.exercises[exercise]
        digits = formatting.digits_to_tell_apart(ranked.merits[exercise].tolist())
        cells = {heading: cell(exercise, column, digits) for heading, column in columns.items()}
        return {"Exercise": Cell(name, leads_in | {"exercise": name})} | cells

    def rows_at(exercises: Ints) -> list[Row]:
        return [row(exercise) for exercise in exercises.tolist()]

    keys: dict[str, Floats | Ints] = {"Exercise": np.arange(len(grid.exercises))}
    keys |= {name: ranked.ranks[:, column] for name, column in columns.items()}
    figure = "mean" if ranked.is_graded else "median"
    about = f"Each group’s {figure} at the budget, the best in bold. A group’s column sorts by its rank."
    if len(shown) < len(grid.groups):
        about += f" These are the best {len(shown)} of {len(grid.groups):,} groups."
    return Table("Exercises", len(grid.exercises), rows_at, keys, "By exercise", about)


VIEW = View(
    "overview",
    "Overview",
    Scope.ALL_EXERCISES,
    ("logx", "budget", "baseline", "missing"),
    chart,
    tables,
    result,
    _BETTER,
)
