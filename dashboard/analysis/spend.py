"""What each group's money or tokens went on, as a mean a run."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa

from dashboard.accounting.categories import (
    CACHE_READ,
    has_doubtful_counters,
    split_cost,
    split_working_tokens,
    tokens_by_category,
)
from dashboard.analysis.run_summaries import summarise_runs
from dashboard.analysis.selection import Selection, remembered
from dashboard.analysis.suite import mean_over_exercises, suite_grid
from dashboard.arrays import Bools, Floats, Ints, or_else, segment_rows
from dashboard.axes import COST, TOKENS
from dashboard.link import Stage
from dashboard.reports.pricing import usage_in
from dashboard.schema.fields import CATEGORIES, FINAL, PARTS, USAGE_FIELDS


@dataclass(frozen=True)
class GroupSpend:
    """The figures of one compared group. docs/spend.md defines them."""

    group: int
    runs: int
    no_spend: int
    no_breakdown: int
    """How many of the runs with a known spend have no breakdown of it."""
    mean_spend: float | None
    has_estimated_total: bool
    parts: dict[str, float | None]
    """By the names in PARTS. A category is None where no run has a breakdown."""
    parts_are_estimates: bool
    cache_read_tokens: float | None
    cache_share: float | None
    cache_is_estimate: bool

    @property
    def mean_is_estimate(self) -> bool:
        return self.has_estimated_total or self.no_spend > 0


@dataclass(frozen=True)
class _RunSplits:
    """The last axis of each array has an entry for each run of the selection."""

    parts: Floats
    tokens: Floats
    estimated: Bools
    tokens_estimated: Bools


def is_split(selection: Selection) -> bool:
    """Time and candidates have no categories."""
    return selection.spend in (COST, TOKENS)


@remembered(Stage.GROUPS)
def group_spends(selection: Selection) -> list[GroupSpend]:
    """The compared groups, the highest spend first. They and their means are those of the leaderboard."""
    grid, splits = suite_grid(selection), _split_runs(selection)
    runs, total = grid.runs, selection.curves.total[grid.runs]
    parts, tokens, has_spend = splits.parts[:, runs], splits.tokens[:, runs], ~np.isnan(total)
    has_breakdown, has_reads = ~np.isnan(parts[0]), ~np.isnan(tokens[CACHE_READ])

    def means(values: Floats, among: Bools) -> Floats:
        return mean_over_exercises(grid, np.where(among, or_else(values, 0), np.nan))

    def in_group(flags: Bools) -> Bools:
        return np.array(grid.count(flags)) > 0

    mean_spend = means(total, has_spend)
    mean_parts = np.array([means(part, has_spend) for part in parts])
    mean_parts[: len(CATEGORIES), ~in_group(has_breakdown)] = np.nan
    if not is_split(selection):
        mean_parts[:] = np.nan
    reads, all_input = means(tokens[CACHE_READ], has_reads), means(_input_of(tokens), has_reads)
    share = np.divide(reads, all_input, out=np.full(len(reads), np.nan), where=all_input > 0)

    is_estimate = summarise_runs(selection).total_is_estimate[runs]
    has_estimated_total = in_group(is_estimate)
    parts_are_estimates = in_group(is_estimate | ~has_spend | splits.estimated[runs])
    cache_is_estimate = in_group(is_estimate | ~has_reads | splits.tokens_estimated[runs])
    no_spend, no_breakdown = grid.count(~has_spend), grid.count(has_spend & ~has_breakdown)
    spends = [
        GroupSpend(
            group=group,
            runs=len(grid.members[group]),
            no_spend=no_spend[column],
            no_breakdown=no_breakdown[column],
            mean_spend=_known(mean_spend[column]),
            has_estimated_total=bool(has_estimated_total[column]),
            parts=dict(zip(PARTS, map(_known, mean_parts[:, column]), strict=True)),
            parts_are_estimates=bool(parts_are_estimates[column]),
            cache_read_tokens=_known(reads[column]),
            cache_share=_known(share[column]),
            cache_is_estimate=bool(cache_is_estimate[column]),
        )
        for column, group in enumerate(grid.groups)
    ]
    return sorted(spends, key=lambda spend: (spend.mean_spend is None, -(spend.mean_spend or 0)))


def _known(value: float) -> float | None:
    return None if np.isnan(value) else float(value)


def _input_of(tokens: Floats) -> Floats:
    fresh, writes, reads, _ = tokens
    return fresh + writes + reads


@remembered(Stage.CURVES)
def _split_runs(selection: Selection) -> _RunSplits:
    """Split the usage that gives each run's total: its final usage, or else that of a candidate."""
    dataset, runs, total = selection.dataset, selection.runs, selection.curves.total
    parts, tokens = np.full((len(PARTS), len(runs)), np.nan), np.full((len(CATEGORIES), len(runs)), np.nan)
    estimated, tokens_estimated = np.zeros((2, len(runs)), dtype=bool)
    if not is_split(selection):
        return _RunSplits(parts, tokens, estimated, tokens_estimated)
    model, names = pd.factorize(runs["model"])

    def fill(chosen: Ints, table: pa.Table, prefix: str = "") -> None:
        usage = usage_in(table, names.tolist(), model[chosen], prefix)
        split = (
            split_cost(usage, total[chosen], dataset.prices)
            if selection.spend is COST
            else split_working_tokens(usage, total[chosen])
        )
        parts[:, chosen] = np.vstack([split.categories, split.unexplained])
        tokens[:, chosen], estimated[chosen] = tokens_by_category(usage), split.estimated
        tokens_estimated[chosen] = has_doubtful_counters(usage)

    by_final = np.flatnonzero(runs[selection.spend.final_column].to_numpy() == total)
    finals = runs[[FINAL + name for name in USAGE_FIELDS if FINAL + name in runs]].iloc[by_final]
    if len(by_final):
        fill(by_final, pa.Table.from_pandas(finals, preserve_index=True), FINAL)

    # A candidate that spent as much as the final usage may have the breakdown that the final usage lacks.
    row = last_row_at_total(selection)
    by_candidate = np.flatnonzero((row >= 0) & np.isnan(parts[0]))
    if len(by_candidate):
        fields = [name for name in dataset.candidates.column_names if name in (*USAGE_FIELDS, "usd")]
        fill(by_candidate, dataset.candidates.select(fields).take(row[by_candidate]))
    return _RunSplits(parts, tokens, estimated, tokens_estimated)


def last_row_at_total(selection: Selection) -> Ints:
    """For each run, the last candidate that had spent the run's total, or -1."""
    counts = selection.runs["count"].to_numpy()
    rows, run = (
        segment_rows(selection.runs["start"].to_numpy(), counts),
        np.repeat(np.arange(len(counts)), counts),
    )
    is_at_total = selection.spend.values(selection.dataset)[rows] == selection.curves.total[run]
    last = np.full(len(counts), -1)
    np.maximum.at(last, run[is_at_total], rows[is_at_total])
    return last
