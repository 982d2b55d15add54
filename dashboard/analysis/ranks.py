"""The groups across exercises, by their ranks within each. Raw scores are never pooled.

A group's merit in an exercise is its median run's or, where the suite is graded, its runs' mean outcome.
"""

from bisect import bisect_left, bisect_right, insort
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pandas as pd

from dashboard.analysis.comparison import Budget, choose_budget, comparable_sets, cut_off_points
from dashboard.analysis.coverage import Grid, is_graded, make_grid
from dashboard.analysis.medians import LeadChange, Staircase, lead_changes, median_place, place_curves
from dashboard.analysis.selection import Selection, remembered
from dashboard.analysis.significance import CLEAR_BELOW, sign_test_p
from dashboard.arrays import Bools, Floats, Ints, closes_segment, keyed, opens_segment, segment_starts
from dashboard.link import Stage

MOST_CURVES = 200
"""Any group's rise can move every other's rank, so the curves of all groups grow with the square of their number."""
_MOST_STRETCHES = 64
_RISES_IN_STRETCH = 16
"""For each exercise. Bounding the ranks in a shorter stretch would cost more than working them out."""
_PARTS_OF_ONE = 10**12
"""Outcomes are added as whole numbers of these, so that equal means are exactly equal."""
_DECIMALS_OF_MEAN = 10
"""Fewer than the parts have, so that three thirds tie with one whole."""


@dataclass(frozen=True)
class Record:
    wins: int
    ties: int
    losses: int

    @property
    def p(self) -> float:
        return sign_test_p(self.wins, self.losses)

    @property
    def is_clear(self) -> bool:
        return self.wins > self.losses and self.p < CLEAR_BELOW


@dataclass(frozen=True)
class Ranking:
    group: int
    name: str
    exercises: int
    left_off: int
    cut_off: int = 0
    estimated: bool = False
    no_score: int | None = None
    mean_rank: float | None = None
    record: Record | None = None
    """Against the reference; None for the reference itself."""


@dataclass(frozen=True)
class Overview:
    budget: Budget
    grid: Grid
    is_graded: bool
    rankings: list[Ranking]
    """Best first."""
    reference: int | None
    merits: Floats
    """It has the grid's shape, as have the next three."""
    has_score: Bools
    ranks: Floats
    estimated: Bools
    lead: tuple[Ranking, Record] | None
    """The next group that the first does not clearly beat, or else the second; and the first's record against it."""
    lead_changes: list[LeadChange]


@dataclass(frozen=True)
class _Rises:
    """Each rise of a cell's merit, cell by cell and lower x first."""

    cell: Ints
    x: Floats
    merit: Floats
    is_graded: bool

    @property
    def before_any(self) -> float:
        """The merit of a cell with no score. Failing cheaply earns nothing in a graded suite."""
        return 0 if self.is_graded else -np.inf

    def merits_at(self, budget: float, grid: Grid) -> Floats:
        merits, reached = np.full(grid.shape, self.before_any, dtype=float), self.x <= budget
        np.maximum.at(merits.ravel(), self.cell[reached], self.merit[reached])
        return merits


@remembered(Stage.GROUPS)
def rank_grid(selection: Selection) -> Grid:
    group, width = selection.groups.of_run, len(selection.groups)
    cell, cells = pd.factorize(selection.exercise_codes[0] * width + group)
    is_eligible = comparable_sets(selection, group, width)
    is_usable = comparable_sets(selection, cell, len(cells))[cell] & is_eligible[group]
    return make_grid(selection, is_usable & ~selection.curves.left_off, is_eligible)


@remembered(Stage.GROUPS)
def _rises(selection: Selection) -> _Rises:
    grid, curves = rank_grid(selection), selection.curves
    steps, sizes = curves.steps_of(grid.runs), grid.sizes.ravel()
    cell = np.repeat(grid.cell, np.diff(curves.bounds)[grid.runs])
    x, merit = curves.steps.x[steps], curves.steps.merit[steps]
    if is_graded(selection, grid):
        parts = (merit * _PARTS_OF_ONE).round().astype(np.int64)
        order = np.argsort(keyed(cell, x), kind="stable")
        gain = (parts - np.where(opens_segment(curves.steps.run[steps]), 0, np.roll(parts, 1)))[order]
        so_far = np.cumsum(gain)
        so_far -= (so_far - gain)[np.searchsorted(cell, cell)]
        rose, mean = gain > 0, (so_far / sizes[cell] / _PARTS_OF_ONE).round(_DECIMALS_OF_MEAN)
        return _Rises(cell[rose], x[order][rose], mean[rose], True)

    # A cell's only run is its median.
    is_single, starts = sizes[cell] == 1, segment_starts(sizes)
    cells, xs, merits = [cell[is_single]], [x[is_single]], [merit[is_single]]
    for shared in np.flatnonzero(sizes > 1).tolist():
        runs = grid.runs[starts[shared] : starts[shared] + sizes[shared]]
        (median,) = place_curves(curves, runs, [median_place(len(runs))])
        cells.append(np.full(len(median.x), shared))
        xs.append(median.x)
        merits.append(median.merit)
    order = np.argsort(np.concatenate(cells), kind="stable")
    return _Rises(
        np.concatenate(cells)[order], np.concatenate(xs)[order], np.concatenate(merits)[order], False
    )


@remembered(Stage.COMPARISON)
def overview(selection: Selection) -> Overview:
    curves, groups, grid, rises = selection.curves, selection.groups, rank_grid(selection), _rises(selection)
    budget = choose_budget(selection, list(grid.members.values()))
    merits = rises.merits_at(budget.limit, grid)
    has_score = (
        grid.sums(curves.step_at(budget.limit)[grid.runs] >= 0) > 0 if rises.is_graded else merits > -np.inf
    )
    # Ties share their mean rank, and no score ties for last.
    ranks = pd.DataFrame(merits).rank(axis=1, ascending=False).to_numpy()
    estimated = grid.sums(curves.estimated[grid.runs]) > 0

    order = np.argsort(ranks.sum(axis=0), kind="stable").tolist()
    reference = grid.groups[order[0]] if order and selection.baseline is None else selection.baseline
    left_off = np.bincount(groups.of_run[curves.left_off], minlength=len(groups)).tolist()
    cut_off = grid.count(cut_off_points(selection)[grid.runs] < budget.limit)

    def record(column: int, other: int) -> Record:
        lead = ranks[:, other] - ranks[:, column]
        return Record(int((lead > 0).sum()), int((lead == 0).sum()), int((lead < 0).sum()))

    against = grid.groups.index(reference) if reference in grid.groups else None
    rankings = [
        Ranking(
            group=(group := grid.groups[column]),
            name=groups.names[group],
            exercises=len(grid.exercises),
            left_off=left_off[group],
            cut_off=cut_off[column],
            estimated=bool(estimated[:, column].any()),
            no_score=int((~has_score[:, column]).sum()),
            mean_rank=float(ranks[:, column].mean()),
            record=None if against in (None, column) else record(column, against),
        )
        for column in order
    ]
    rankings += [Ranking(group, groups.names[group], 0, left_off[group]) for group in grid.set_aside]
    lead, changes = None, []
    if len(order) > 1:
        leads = [(rankings[place], record(order[0], order[place])) for place in range(1, len(order))]
        lead = next((pair for pair in leads if not pair[1].is_clear), leads[0])
        contenders = rank_curves(selection, _contenders(selection, order[0], budget.limit))
        changes = lead_changes(contenders, rankings[0].group, budget.limit)
    return Overview(
        budget, grid, rises.is_graded, rankings, reference, merits, has_score, ranks, estimated, lead, changes
    )


def _contenders(selection: Selection, leader: int, budget: float) -> list[int]:
    """The groups whose curves tell who leads above the budget. `leader` is a column of the grid."""
    grid, rises = rank_grid(selection), _rises(selection)
    if len(grid.groups) <= MOST_CURVES:
        return grid.groups
    columns = np.arange(len(grid.groups))
    later, contends = np.sort(rises.x[rises.x > budget]), columns == leader
    stretches = min(len(later) // (_RISES_IN_STRETCH * len(grid.exercises)) + 1, _MOST_STRETCHES)
    ends = [budget, *(part[-1] for part in np.array_split(later, stretches) if len(part))]
    for before, after in pairwise(rises.merits_at(end, grid) for end in ends):
        # Merits only rise, so a group does best if it rises before all others, and worst if after them.
        at_best, at_worst = _half_places_behind(after, before), _half_places_behind(before, after)
        # Of many groups that are level, the first is named and the second shows that the lead is shared.
        firsts = np.argsort(at_worst, kind="stable")[:2]
        is_outdone = (columns > firsts.max()) & (after <= before[:, firsts].min(axis=1, keepdims=True)).all(
            axis=0
        )
        contends |= (at_best <= at_worst.min()) & ~is_outdone
    return [grid.groups[column] for column in np.flatnonzero(contends).tolist()]


def _half_places_behind(merits: Floats, rivals: Floats) -> Ints:
    """For each group with these merits, two for each other group's merit in `rivals` above it, and one for a tie."""
    exercises, width = merits.shape
    exercise = np.repeat(np.arange(exercises), width)
    ordered, sought = np.sort(keyed(exercise, rivals.ravel())), keyed(exercise, merits.ravel())
    passed = np.searchsorted(ordered, sought, "left") + np.searchsorted(ordered, sought, "right")
    behind = (2 * width * (exercise + 1) - passed).reshape(merits.shape)
    return (behind - (rivals > merits) - (rivals >= merits)).sum(axis=0)


@dataclass(frozen=True)
class _Turns:
    """The rises exercise by exercise, and lower x first.

    A level is a merit's place among all merits. Each exercise's levels lie above the last one's, from its
    `floor` for no score, so that one running maximum serves them all.
    """

    column: Ints
    floor: Ints
    old: Ints
    new: Ints
    climbed: Ints
    """The half places that the rising group gains."""
    by_x: Ints
    """The turns of all exercises together, lower x first."""
    x: Floats
    """In the order of `by_x`."""
    staircases: dict[int, Staircase]
    """Some of the curves that were asked for, by group, since a new budget moves none of them."""


@remembered(Stage.GROUPS)
def _turns(selection: Selection) -> _Turns:
    rises, width = _rises(selection), len(rank_grid(selection).groups)
    exercise, column = np.divmod(rises.cell, width)
    in_turn = np.argsort(keyed(exercise, rises.x), kind="stable")
    levels, level = np.unique(np.append(rises.merit, rises.before_any), return_inverse=True)
    floor = exercise[in_turn] * len(levels)
    old = floor + np.where(opens_segment(rises.cell), 0, np.roll(level[:-1], 1))[in_turn]
    new = floor + level[:-1][in_turn]
    x = rises.x[in_turn]
    by_x = np.argsort(x, kind="stable")
    return _Turns(column[in_turn], floor, old, new, _climbs(floor, old, new, width), by_x, x[by_x], {})


def _climbs(floors: Ints, olds: Ints, news: Ints, width: int) -> Ints:
    """Play the turns through, with each exercise's levels in a sorted list, and count the half places gained."""
    climbs, levels, current = [], [], -1
    for floor, old, new in zip(floors.tolist(), olds.tolist(), news.tolist(), strict=True):
        if floor != current:
            levels, current = [floor] * width, floor
        before = bisect_left(levels, old) + (end := bisect_right(levels, old))
        del levels[end - 1]
        insort(levels, new)
        climbs.append(bisect_left(levels, new) + bisect_right(levels, new) - before)
    return np.array(climbs, dtype=int)


def rank_curves(selection: Selection, groups: Iterable[int]) -> dict[int, Staircase]:
    """These ranked groups' mean ranks at every budget, negated, so that higher is better as for any merit."""
    grid = rank_grid(selection)
    if not grid.groups:
        return {}
    turns, staircases = _turns(selection), {}
    for group in groups:
        staircases[group] = turns.staircases.get(group) or _rank_curve(turns, grid, group)
        if len(turns.staircases) < 2 * MOST_CURVES:
            turns.staircases[group] = staircases[group]
    return staircases


def _rank_curve(turns: _Turns, grid: Grid, group: int) -> Staircase:
    exercises, width = grid.shape
    is_riser = turns.column == bisect_left(grid.groups, group)
    level = np.maximum.accumulate(np.where(is_riser, turns.new, turns.floor))
    overtaken = np.sign(turns.new - level) - np.sign(turns.old - level)
    half_places = np.where(is_riser, -turns.climbed, overtaken)[turns.by_x]
    moved = np.flatnonzero(half_places)
    at = np.append(0, turns.x[moved])
    rank_sum = ((width + 1) * exercises + np.cumsum(np.append(0, half_places[moved]))) / 2
    last = closes_segment(at)
    return Staircase(at[last], -rank_sum[last] / exercises)
