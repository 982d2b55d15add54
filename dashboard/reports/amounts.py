"""Usage must be cumulative: summing the tables that are not, and noticing those that seem not to be."""

import json
from collections import Counter
from collections.abc import Callable
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from dashboard import formatting
from dashboard.accounting.costs import USD_DECIMALS
from dashboard.accounting.tokens import Fault
from dashboard.accounting.usage import AMOUNTS
from dashboard.arrays import Bools, Floats, Ints
from dashboard.reports.arrow import TEXT, floats, given, mask, nullable, with_column
from dashboard.reports.batch import Batch
from dashboard.reports.pricing import report_faults, usages
from dashboard.reports.problems import Problem

_SHORT_SUM = "An earlier row of this run lacks an amount, so the sum may be short."


def summed(batch: Batch) -> Batch:
    """Turn the usage of per-candidate tables into running totals."""
    applies = np.repeat(mask(pc.equal(batch.runs["amounts"], "per-candidate")), batch.counts)
    if not applies.any():
        return batch
    run, table, places = batch.run_of_candidates(), batch.candidates, batch.places()[0]
    usage = usages(batch)[0]
    impossible = applies & (usage.fault >= Fault.BOTH_READ_FIELDS)
    report_faults(np.where(impossible, usage.fault, 0), places)

    def running(values: np.ndarray) -> np.ndarray:
        return pd.Series(values).groupby(run).cumsum().to_numpy()

    def anywhere_in_run(rows: Bools) -> Bools:
        return np.bincount(run[rows], minlength=len(batch.runs))[run] > 0

    short = given(table, "incomplete") & applies
    for name in AMOUNTS:
        if name not in usage.amounts:
            continue
        if name == "cost_usd":
            own = usage.reported_cost(anywhere_in_run(usage.stated_cost > 0))
        else:
            own = np.where(impossible, np.nan, usage.amounts[name])
        gap = applies & np.isnan(own) & anywhere_in_run(~np.isnan(own))
        cause = "this row has no amount, though others of its run do"
        places.report(np.flatnonzero(gap & ~impossible), name, cause, "The run’s later sums may be short")
        short |= gap
        totals = np.where(
            applies, running(own).round(USD_DECIMALS if name == "cost_usd" else 0), usage.amounts[name]
        )
        table = with_column(table, name, nullable(totals))
    if short.any():
        sentence = pa.array([_SHORT_SUM], TEXT).take(
            pa.array(np.zeros(len(run), int), mask=running(short) == 0)
        )
        stated = table["incomplete"] if "incomplete" in table.schema.names else sentence
        table = with_column(table, "incomplete", pc.coalesce(stated, sentence))
    if usage.by_model:
        table = with_column(table, "by_model", _summed_by_model(table["by_model"].to_pylist(), run, applies))
    return replace(batch, candidates=table)


def _summed_by_model(splits: list[str | None], run: Ints, applies: Bools) -> pa.Array:
    totals: dict[int, dict[str, Counter[str]]] = {}
    for row in np.flatnonzero(applies).tolist():
        so_far = totals.setdefault(run[row], {})
        for model, counters in json.loads(splits[row] or "{}").items():
            so_far.setdefault(model, Counter()).update(counters)
        splits[row] = json.dumps(so_far) if so_far else None
    return pa.array(splits, TEXT)


def check_falls(batch: Batch, costs: pa.Table) -> dict[str, Problem]:
    """List each fall in a running total. Returns the tables that fall too often to be cumulative."""
    run, (places, run_places) = batch.run_of_candidates(), batch.places()
    unsaid = np.bincount(run_places.file[~given(batch.runs, "amounts")], minlength=len(places.files)) > 0
    refused: dict[str, Problem] = {}
    for field, column, show in (
        ("working_tokens", "working", formatting.count),
        ("cost_usd", "reported", formatting.exact_money),
    ):
        values = floats(costs, column)
        rows = np.flatnonzero(~np.isnan(values))
        is_step = np.diff(run[rows]) == 0
        fell = is_step & (np.diff(values[rows]) < 0)
        if not fell.any():
            continue
        before, after = rows[:-1][fell], rows[1:][fell]
        places.take(after).report(
            np.arange(len(after)), field, _fall(values[before], values[after], show), "It was kept as given"
        )
        steps, falls = (
            np.bincount(places.file[at], minlength=len(unsaid)) for at in (rows[1:][is_step], after)
        )
        for file in np.flatnonzero(unsaid & (falls >= 2) & (falls * 5 > steps)).tolist():
            cause = (
                f"it falls at {falls[file]:,} of {steps[file]:,} steps, so it does not look cumulative. If each row "
                "holds only its own usage, add --amounts per-candidate; if it is summed already, --amounts cumulative"
            )
            refused[places.files[file]] = Problem(places.files[file], 0, field, cause, "The file was skipped")
    return refused


def _fall(before: Floats, after: Floats, show: Callable[[float], str]) -> Callable[[int], str]:
    return lambda index: f"the running total falls from {show(before[index])} to {show(after[index])}"
