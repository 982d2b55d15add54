"""How each group fared on each exercise, including those that the suite's figures leave out."""

from dataclasses import dataclass
from enum import IntEnum
from typing import Any

import numpy as np

from dashboard.analysis.run_summaries import summarise_runs
from dashboard.analysis.selection import Selection, remembered
from dashboard.analysis.significance import SAME_WITHIN
from dashboard.analysis.suite import is_cut_off, outcomes_of, suite, suite_grid
from dashboard.arrays import Bools, Floats, Ints, or_else
from dashboard.link import Stage


class State(IntEnum):
    """What became of one group's attempts at one exercise."""

    SOLVED = 0
    PARTLY_SOLVED = 1
    FAILED = 2
    ERRORED = 3
    CUT_OFF = 4
    MISSING = 5
    NEEDS_TARGET = 6
    """Only where the cell is not compared, since the compared scores are graded or have a target."""


@dataclass(frozen=True)
class Tally:
    """The attempts of some cells, or of single runs, added up. The arrays have one shape."""

    attempts: Ints
    outcomes: Floats
    """The sum of the attempts' outcomes; NaN where a score cannot be judged without a target."""
    errors: Ints
    cut_off: Ints
    partial: Ints
    """How many outcomes are neither 0 nor 1."""
    bounds: Ints
    """How many outcomes might be higher, if the spend of every score were known."""
    estimates: Ints

    def at(self, index: Any) -> "Tally":
        return Tally(**{name: values[index] for name, values in vars(self).items()})

    @property
    def means(self) -> Floats:
        return np.where(self.attempts > 0, self.outcomes / np.maximum(self.attempts, 1), np.nan)

    @property
    def states(self) -> Ints:
        means, is_empty = self.means, self.attempts == 0
        first_that_holds = {
            State.CUT_OFF: is_empty & (self.cut_off > 0),
            State.MISSING: is_empty,
            State.NEEDS_TARGET: np.isnan(means),
            State.SOLVED: means == 1,
            State.PARTLY_SOLVED: means > 0,
            State.ERRORED: self.errors == self.attempts,
        }
        return np.select(list(first_that_holds.values()), list(first_that_holds), State.FAILED)


@dataclass(frozen=True)
class Matrix:
    """It has a row for each exercise of the selection, and a column for each of its groups."""

    width: int
    filled: Ints
    """The cells that have runs, in order. Where groups ran different exercises, most cells have none."""
    sums: Tally
    """An entry for each of `filled`, and last an empty one for all the other cells."""
    runs: Tally
    cell_of_run: Ints
    """Row times width plus column, or -1 for a hidden run."""
    candidate_of_run: Ints
    """The candidate that the run is credited with, else its best, else its last; -1 where it has none."""
    is_compared: Bools
    """Whether the suite's figures rest on each exercise."""

    def cells(self, rows: Ints | int, columns: Ints | int) -> Tally:
        """The cells at these rows and columns, which are broadcast against each other."""
        cell = np.asarray(rows * self.width + columns)
        place = np.searchsorted(self.filled, cell)
        return self.sums.at(np.where(np.append(self.filled, -1)[place] == cell, place, -1))

    def runs_in(self, cell: int) -> Ints:
        return np.flatnonzero(self.cell_of_run == cell)

    def openings(self, rows: Ints) -> dict[int, int]:
        """For each cell in these rows that has a candidate, the one of its best attempt."""
        is_in_rows = np.isin(self.cell_of_run // self.width, rows)
        runs = np.flatnonzero(is_in_rows & (self.candidate_of_run >= 0))
        runs = runs[np.lexsort((self.runs.at(runs).states, -self.runs.outcomes[runs]))]
        cells, firsts = np.unique(self.cell_of_run[runs], return_index=True)
        return dict(zip(cells.tolist(), self.candidate_of_run[runs[firsts]].tolist(), strict=True))


@remembered(Stage.COMPARISON)
def matrix(selection: Selection) -> Matrix:
    curves, summary, budget = selection.curves, summarise_runs(selection), selection.link.budget
    counts, starts = selection.runs["count"].to_numpy(), selection.runs["start"].to_numpy()
    candidate = np.where(summary.best_row >= 0, summary.best_row, np.where(counts, starts + counts - 1, -1))
    merit = or_else(summary.best_score * selection.signs, -np.inf)
    if budget is not None:
        step = curves.step_at(budget)
        merit = curves.merit_of(step)
        candidate[step >= 0] = curves.steps.row[step[step >= 0]]
    outcomes, cut_off = outcomes_of(selection, merit, selection.signs), is_cut_off(selection)
    runs = Tally(
        attempts=(~cut_off).astype(np.int8),
        outcomes=outcomes,
        errors=(~curves.has_score & ~cut_off).astype(np.int8),
        cut_off=cut_off.astype(np.int8),
        partial=((outcomes > 0) & (outcomes < 1)).astype(np.int8),
        bounds=(outcomes_of(selection, summary.best_unplaced_merit, selection.signs) > outcomes).astype(
            np.int8
        ),
        estimates=(curves.has_estimate & ~cut_off & (budget is not None)).astype(np.int8),
    )

    (cell, filled, place), is_shown = _cells_of_runs(selection), ~curves.hidden
    sums = {
        name: np.bincount(place, values[is_shown], len(filled) + 1).astype(
            float if name == "outcomes" else np.int32
        )
        for name, values in vars(runs).items()
    }
    is_compared = selection.exercise_codes[1].isin(suite_grid(selection).exercises)
    return Matrix(len(selection.groups), filled, Tally(**sums), runs, cell, candidate, is_compared)


@remembered(Stage.GROUPS)
def _cells_of_runs(selection: Selection) -> tuple[Ints, Ints, Ints]:
    """Each run's cell, the cells that have runs, and the place among those of each run that is not hidden."""
    is_shown, groups = ~selection.curves.hidden, selection.groups
    cell = np.where(is_shown, selection.exercise_codes[0] * len(groups) + groups.of_run, -1)
    filled, place = np.unique(cell[is_shown], return_inverse=True)
    return cell, filled, place


def group_means(selection: Selection, group: int) -> Floats:
    """A group's mean outcome on each exercise; NaN where it has no attempt."""
    whole = matrix(selection)
    return whole.cells(np.arange(len(whole.is_compared)), group).means


def exercise_means(selection: Selection) -> Floats:
    """Each exercise's mean outcome over the compared groups; NaN for an exercise that is not compared."""
    is_compared = matrix(selection).is_compared
    means = np.full(len(is_compared), np.nan)
    means[is_compared] = suite(selection).cell_means.mean(axis=1).round(12)
    return means


def leads(selection: Selection, group: int, other: int) -> Floats:
    """For each compared exercise that both ran, 1 where the group does better, -1 where the other does, else 0."""
    whole = matrix(selection)
    cells = whole.cells(np.arange(len(whole.is_compared)), np.array([[group], [other]]))
    means = np.where(cells.attempts == 0, 0, cells.means) if selection.link.missing == "zero" else cells.means
    difference = np.where(whole.is_compared, means[0] - means[1], np.nan)
    return np.where(abs(difference) <= SAME_WITHIN, 0, np.sign(difference))
