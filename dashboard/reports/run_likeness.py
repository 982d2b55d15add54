"""Whether a run is a copy of another that has its identity."""

from collections.abc import Callable
from enum import IntEnum

import numpy as np
import pandas as pd

from dashboard.accounting.costs import Method
from dashboard.arrays import Bools, Floats, Ints, segment_rows
from dashboard.reports.harbor_names import HARBOR

Column = Callable[[str], np.ndarray]
"""Gives a numeric column of the candidates."""

_TIMES = ("submitted_at", "elapsed_seconds", "active_seconds")
_SAME_WITHIN_SECONDS = 1


class Likeness(IntEnum):
    COPY = 0
    DISAGREES = 1
    """A copy, but with other figures."""
    ANOTHER_RUN = 2


def likeness(copies: pd.DataFrame, originals: pd.DataFrame, column: Column) -> Ints:
    """Compare each run with the one at the same position in `originals`."""

    def both(name: str) -> tuple[np.ndarray, np.ndarray]:
        return copies[name].to_numpy(), originals[name].to_numpy()

    (count, full_count), (finished, full_finished) = both("count"), both("finished")
    (is_export, full_is_export), are_tables = both("is_export"), ~np.logical_or(*both("is_log"))
    # A copy made while the run was going is merely earlier.
    is_earlier = ~finished & (count <= full_count)
    is_behind = is_earlier & ((count < full_count) | full_finished | np.not_equal(*both("is_log")))
    # A table need not say that it is unfinished. An export that outlasts its source has kept deleted rows.
    is_continued = are_tables & (count < full_count) & (is_export | ~full_is_export)

    rows_differ, times_differ = _candidates_differ(copies, originals, column, is_behind, is_continued)
    final, full_final = both("usd")
    ends_differ = (count != full_count) | (~np.isnan(final) & _differ(final, full_final))
    disagrees = rows_differ | (ends_differ & ~is_earlier & ~is_continued)

    began_apart = _apart(*both("started_at")) if "started_at" in copies else np.zeros(len(copies), dtype=bool)
    if "started_at" in copies and "tool" in copies:
        # Harbor starts many trials within a second, and a copy of one keeps its start exactly.
        are_trials = np.logical_and(*(tool == HARBOR for tool in both("tool")))
        began_apart |= are_trials & (np.abs(np.subtract(*both("started_at"))) > 0)
    # Against its source, an export with other candidates is more likely stale than another run.
    are_peers = are_tables & (is_export == full_is_export)
    is_another = np.where(are_peers, rows_differ | times_differ | began_apart, began_apart & disagrees)
    return np.select([is_another, disagrees], [Likeness.ANOTHER_RUN, Likeness.DISAGREES], Likeness.COPY)


def _candidates_differ(
    copies: pd.DataFrame, originals: pd.DataFrame, column: Column, is_behind: Bools, is_continued: Bools
) -> tuple[Bools, Bools]:
    """Say for each pair whether the candidates that both have differ in their figures, and in their times."""
    shared = np.minimum(copies["count"].to_numpy(), originals["count"].to_numpy())
    rows, full_rows = (segment_rows(runs["start"].to_numpy(), shared) for runs in (copies, originals))
    pair = np.repeat(np.arange(len(copies)), shared)

    def both(name: str) -> tuple[np.ndarray, np.ndarray]:
        return column(name)[rows], column(name)[full_rows]

    # Since then a candidate may have been judged or struck out, and the final usage has grown.
    behind = is_behind[pair]
    is_allocated = (np.array(both("method")) == Method.ALLOCATED).any(axis=0)
    figures_differ = (
        _differ(*both("working"))
        | (_differ(*both("usd")) & ~((behind | is_continued[pair]) & is_allocated))
        | (_differ(*both("score")) & ~(behind & np.isnan(column("score")[rows])))
        | (_differ(*both("is_counted")) & ~behind)
    )
    times_differ = np.logical_or.reduce([_apart(*both(name)) for name in _TIMES])
    figures, times = (
        np.bincount(pair[at], minlength=len(copies)) > 0 for at in (figures_differ, times_differ)
    )
    return figures, times


def first_figures(runs: pd.DataFrame, column: Column, wanted: Bools) -> list[np.ndarray]:
    """Figures of the wanted runs' first candidates, rounded so that any copy has the same. Others get 0."""
    rows = runs["start"].to_numpy()[wanted]
    usd = np.where(column("method")[rows] == Method.ALLOCATED, np.nan, column("usd")[rows])
    figures = np.zeros((3, len(runs)))
    figures[:, wanted] = column("score")[rows], column("working")[rows], usd
    mantissa, exponent = np.frexp(np.where(np.isfinite(figures), figures, np.nan))
    return list(np.ldexp(mantissa.round(6), exponent))


def _differ(some: Floats, others: Floats) -> Bools:
    # A score that is not finite is exported as absent.
    finite = np.isfinite(some) | np.isfinite(others)
    return finite & ~np.isclose(some, others, rtol=1e-9, atol=0)


def _apart(some: Floats, others: Floats) -> Bools:
    return np.abs(some - others) > _SAME_WITHIN_SECONDS
