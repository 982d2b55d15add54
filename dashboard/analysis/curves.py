"""Each run's best score so far, as the candidates at which it improves."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from dashboard.arrays import Bools, Floats, Ints, absent, or_else, segment_rows, segment_starts
from dashboard.axes import COST, Spend
from dashboard.reports.dataset import Dataset
from dashboard.schema.best import improvements


@dataclass(frozen=True)
class Steps:
    """Improvements, run by run and lower x first. Merit is the score, negated where lower is better."""

    run: Ints
    x: Floats
    merit: Floats
    row: Ints

    def where(self, chosen: Bools) -> "Steps":
        return Steps(self.run[chosen], self.x[chosen], self.merit[chosen], self.row[chosen])


@dataclass(frozen=True)
class Curves:
    """Apart from `steps`, each array has one entry a run."""

    steps: Steps
    unplaced_steps: Steps
    """The candidates that beat all earlier ones of their run, but have no value on the axis."""
    spent: Floats
    """The most that the run is known to have spent; NaN where nothing is known."""
    total: Floats
    """The run's total spend; NaN where its last usage has no value on the axis, so that `spent` is a bound."""
    has_score: Bools
    hidden: Bools
    """Left off by `estimates=hide`."""
    left_off: Bools
    """Hidden, or with scores of which none has a value on the axis. Other runs stay in the statistics."""
    unplaced: Ints
    """How many candidates have no value on the axis."""
    first_unplaced: Ints
    has_estimate: Bools
    """Whether any x is an estimate."""

    @cached_property
    def estimated(self) -> Bools:
        """Whether the curve is unsure: an x is an estimate, or an improvement is missing from it."""
        return self.has_estimate | (np.bincount(self.unplaced_steps.run, minlength=len(self.total)) > 0)

    @cached_property
    def bounds(self) -> Ints:
        """Run r has the steps from bounds[r] up to bounds[r + 1]."""
        return np.searchsorted(self.steps.run, np.arange(len(self.total) + 1))

    def steps_of(self, runs: Ints) -> Ints:
        return segment_rows(self.bounds[runs], self.bounds[runs + 1] - self.bounds[runs])

    def step_at(self, budget: float) -> Ints:
        """Each run's best step at x ≤ budget, or -1."""
        within = self._count(self.steps.x <= budget)
        return np.where(within > 0, self.bounds[:-1] + within - 1, -1)

    def step_reaching(self, merit: float) -> Ints:
        """Each run's first step at or above a merit, or -1."""
        first = self.bounds[:-1] + self._count(self.steps.merit < merit)
        return np.where(first < self.bounds[1:], first, -1)

    @cached_property
    def best_is_unplaced(self) -> Bools:
        """Whether each run first reached its best score with a candidate that has no value on the axis."""
        steps, is_unplaced = self.unplaced_steps, np.zeros(len(self.total), dtype=bool)
        is_unplaced[steps.run[steps.merit >= self.merit_of(self.step_at(np.inf))[steps.run]]] = True
        return is_unplaced

    def reaches_at_unknown_spend(self, merit: float) -> Bools:
        """Whether each run first reached a merit with a candidate that has no value on the axis."""
        reaching = self.unplaced_steps.where(self.unplaced_steps.merit >= merit)
        first_placed = np.append(self.steps.row, np.inf)[self.step_reaching(merit)]
        is_unknown = np.zeros(len(self.total), dtype=bool)
        is_unknown[reaching.run[reaching.row < first_placed[reaching.run]]] = True
        return is_unknown

    def merit_of(self, steps: Ints) -> Floats:
        """The merit of each step. The step -1, which stands for no score yet, is the worst of all."""
        if not len(self.steps.merit):
            return np.full(np.shape(steps), -np.inf)
        return np.where(steps >= 0, self.steps.merit[steps], -np.inf)

    def _count(self, flags: Bools) -> Ints:
        return np.bincount(self.steps.run[flags], minlength=len(self.total))


def trace_runs(
    dataset: Dataset, runs: pd.DataFrame, sign: Floats, spend: Spend, hide_estimates: bool
) -> Curves:
    """Work out the curve of each of these runs. `sign` turns each run's scores into merits."""
    counts = runs["count"].to_numpy()
    rows = segment_rows(runs["start"].to_numpy(), counts)
    run = np.repeat(np.arange(len(runs), dtype=np.int32), counts)
    starts = segment_starts(counts)[counts > 0]

    def per_run(operation: np.ufunc, values: np.ndarray, nothing: float | bool) -> np.ndarray:
        reduced = np.full(len(runs), nothing, dtype=values.dtype)
        reduced[counts > 0] = operation.reduceat(values, starts)
        return reduced

    def has_estimate(column: str | None) -> Bools:
        if column is None:
            return np.zeros(len(runs), dtype=bool)
        return per_run(np.logical_or, dataset.column(column)[rows], False) | runs[column].to_numpy()

    def steps_among(chosen: Bools, order_by: np.ndarray) -> Steps:
        at: Ints | slice = slice(None) if chosen.all() else np.flatnonzero(chosen)
        merit = dataset.column("score")[rows[at]] * sign[run[at]]
        kept = improvements(run[at], order_by[at], merit)
        return Steps(run[at][kept], x[at][kept], merit[kept], rows[at][kept].astype(np.int32))

    x, counted = spend.values(dataset)[rows], dataset.column("is_counted")[rows]
    placed = ~np.isnan(x)
    final = runs[spend.final_column].to_numpy() if spend.final_column else absent(len(runs))
    spent = np.fmax(per_run(np.fmax, x, np.nan), final)
    has_score, estimated = per_run(np.logical_or, counted, False), has_estimate(spend.estimate_column)
    hidden = (estimated | has_estimate(COST.estimate_column)) if hide_estimates else np.zeros_like(estimated)
    left_off = hidden | (has_score & ~per_run(np.logical_or, counted & placed, False))
    if left_off.any():
        counted = counted & ~left_off[run]

    unplaced_at = np.flatnonzero(~placed)
    unplaced, first_unplaced = np.bincount(run[unplaced_at], minlength=len(runs)), np.full(len(runs), -1)
    first_unplaced[run[unplaced_at[::-1]]] = rows[unplaced_at[::-1]]
    in_submission_order = steps_among(counted & np.repeat(unplaced > 0, counts), rows)
    unplaced_steps = in_submission_order.where(np.isnan(in_submission_order.x))
    return Curves(
        steps=steps_among(counted & placed, x),
        unplaced_steps=unplaced_steps,
        spent=spent,
        total=np.where(np.isnan(final) & _spent_more(dataset, runs, spend), np.nan, spent),
        has_score=has_score,
        hidden=hidden,
        left_off=left_off,
        unplaced=unplaced,
        first_unplaced=first_unplaced,
        has_estimate=estimated,
    )


def _spent_more(dataset: Dataset, runs: pd.DataFrame, spend: Spend) -> Bools:
    """Whether each run's last candidate has no value on the axis, or its final usage goes beyond that one's."""
    counts = runs["count"].to_numpy()
    more = np.zeros(len(runs), dtype=bool)
    last = (runs["start"].to_numpy() + counts - 1)[counts > 0]
    more[counts > 0] = np.isnan(spend.values(dataset)[last])
    if spend is COST:
        more[counts > 0] |= runs["working"].to_numpy()[counts > 0] > or_else(
            dataset.column("working")[last], 0
        )
    return more
