"""Which groups are compared across exercises, and on which exercises."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from dashboard.analysis.selection import Selection
from dashboard.analysis.set_aside import Attempted, ran_enough
from dashboard.arrays import Bools, Floats, Ints
from dashboard.reports.dataset import Dataset


@dataclass(frozen=True)
class Grid:
    """The compared exercises and groups. A cell is one group on one exercise, and cells go exercise by exercise."""

    exercises: list[str]
    skipped: list[str]
    """The exercises that some compared group ran, but that are not compared on."""
    groups: list[int]
    set_aside: dict[int, int]
    """How many exercises each of the other groups ran."""
    widest: int
    """How many exercises the group with the most ran."""
    runs: Ints
    """The compared runs, as positions in the selection, cell by cell."""
    cell: Ints
    """The cell of each of `runs`."""

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.exercises), len(self.groups)

    @cached_property
    def sizes(self) -> Ints:
        """How many runs each cell has, in the grid's shape. Only `missing=zero` leaves cells with none."""
        return self.sums(np.ones(len(self.runs))).astype(int)

    @cached_property
    def column(self) -> Ints:
        """For each of `runs`, the position of its group in `groups`."""
        return self.cell % max(len(self.groups), 1)

    @cached_property
    def members(self) -> dict[int, Ints]:
        """The compared runs of each compared group."""
        parts = np.split(self.runs[np.argsort(self.column, kind="stable")], np.cumsum(self.sizes.sum(axis=0)))
        return dict(zip(self.groups, parts, strict=False))

    def sums(self, values: Floats | Bools) -> Floats:
        """Add up a value of each of `runs` within each cell."""
        totals = np.bincount(self.cell, values, len(self.exercises) * len(self.groups))
        return totals.astype(float, copy=False).reshape(self.shape)

    def count(self, flags: Bools) -> list[int]:
        """Count, for each compared group, those of `runs` that are flagged."""
        return np.bincount(self.column[flags], minlength=len(self.groups)).tolist()


def make_grid(selection: Selection, is_attempt: Bools, is_eligible: Bools) -> Grid:
    """Choose who is compared, given which runs are attempts and which groups can be compared at all."""
    group, width, missing = selection.groups.of_run, len(selection.groups), selection.link.missing
    exercise, names = selection.exercise_codes
    attempted = Attempted.of(exercise[is_attempt], group[is_attempt], len(names), width)
    coverage = attempted.coverage()

    if missing == "zero":
        kept = is_eligible
        shared = np.full(len(names), kept.any())
    else:
        kept = coverage > 0 if missing == "skip" else ran_enough(attempted)
        shared = (attempted.turnout(kept) == kept.sum()) & kept.any()
    compared = kept & shared.any()

    runs = np.flatnonzero(is_attempt & shared[exercise] & compared[group])
    cell = (np.cumsum(shared) - 1)[exercise[runs]] * compared.sum() + (np.cumsum(compared) - 1)[group[runs]]
    order = np.argsort(cell, kind="stable")
    is_skipped = ~shared & (np.bincount(exercise[kept[group]], minlength=len(names)) > 0)
    return Grid(
        exercises=names[shared].tolist(),
        skipped=names[is_skipped].tolist(),
        groups=np.flatnonzero(compared).tolist(),
        set_aside={int(other): int(coverage[other]) for other in np.flatnonzero(~compared)},
        widest=int(coverage.max(initial=0)),
        runs=runs[order],
        cell=cell[order],
    )


def is_graded(selection: Selection, grid: Grid) -> bool:
    """Whether every counted score of the compared runs is from 0 to 1, and higher is better."""
    dataset = selection.dataset
    is_unbounded = dataset.remember("unbounded runs", lambda: _has_unbounded_score(dataset))
    return not (is_unbounded[selection.runs.index[grid.runs]].any() or (selection.signs[grid.runs] < 0).any())


def _has_unbounded_score(dataset: Dataset) -> Bools:
    score = dataset.column("score")
    return dataset.any_in_run(dataset.column("is_counted") & ((score < 0) | (score > 1)))
