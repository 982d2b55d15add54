"""Candidates as CSV and as a report payload. Both read back to the same figures."""

import io
from collections.abc import Iterator
from typing import Any

import msgspec
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from dashboard import formatting
from dashboard.accounting.categories import split_cost
from dashboard.accounting.costs import Method
from dashboard.accounting.tokens import Fault, disjoint_counters
from dashboard.accounting.usage import Usage
from dashboard.analysis.models_used import models_used
from dashboard.analysis.selection import Selection
from dashboard.arrays import Ints, or_else, segment_rows
from dashboard.exports.json_rows import json_objects
from dashboard.reports.arrow import TEXT, encoded, floats, map_distinct, nullable
from dashboard.reports.parsing.dates import iso_text
from dashboard.reports.parsing.spreadsheet_text import neutralised
from dashboard.reports.pricing import usage_in
from dashboard.schema.fields import CANDIDATE_FIELDS, FINAL, FORMAT, PART_FIELDS, RUN_FIELDS, Kind
from dashboard.views.notes import INVENTED

_ROWS_AT_ONCE = 25_000
_OBJECTS = ("meta", "by_model", "final_by_model")


def candidates_csv(selection: Selection) -> Iterator[bytes]:
    for index, part in enumerate(candidate_tables(selection, exported_runs(selection))):
        yield csv_bytes(part, header=index == 0)


def csv_bytes(table: pa.Table, *, header: bool = True) -> bytes:
    safe = [
        _neutralised(column) if column.type in (TEXT, pa.string()) else column for column in table.columns
    ]
    stream = io.BytesIO()
    if header:
        stream.write(",".join(table.column_names).encode() + b"\n")
    pyarrow.csv.write_csv(
        pa.table(safe, table.column_names), stream, pyarrow.csv.WriteOptions(include_header=False)
    )
    return stream.getvalue()


def _neutralised(column: pa.ChunkedArray) -> pa.Array:
    codes, distinct = encoded(column)
    return neutralised(distinct).take(codes)


def report_json(selection: Selection) -> Iterator[bytes]:
    dataset, runs = selection.dataset, exported_runs(selection).sort_values("strategy", kind="stable")
    about = {"note": INVENTED} if dataset.invented else {}
    pricing = dataset.prices.excerpt(models_used(dataset, runs))
    yield msgspec.json.encode({"format": FORMAT, **about, "pricing": pricing})[:-1] + b',"arms":['
    arm = None
    for part in filter(len, candidate_tables(selection, runs)):
        names = [n for n in part.column_names if not n.startswith(FINAL) or part[n].null_count < len(part)]
        yield from json_objects(part.select(names), _before_points(part["strategy"], arm), _OBJECTS)
        arm = part["strategy"][-1].as_py()
    yield b"]}\n" if arm is None else b"]}]}\n"


def _before_points(strategies: pa.ChunkedArray, open_arm: str | None) -> pa.Array:
    """What goes before each point: a comma, or the end of one arm and the start of the next."""
    codes, names = encoded(strategies)
    openings = [b']},\n{"strategy":%s,"points":[' % msgspec.json.encode(name) for name in names.to_pylist()]
    if open_arm is None:
        openings[0] = openings[0].removeprefix(b"]},\n")
    is_first = np.diff(codes, prepend=0 if names[0].as_py() == open_arm else -1) != 0
    return pa.array([*openings, b","], pa.large_binary()).take(np.where(is_first, codes, len(openings)))


def exported_runs(selection: Selection) -> pd.DataFrame:
    return selection.runs[~selection.curves.hidden] if selection.link.estimates else selection.runs


def run_table(selection: Selection, runs: pd.DataFrame) -> pa.Table:
    """The run fields of these runs, as they are exported."""
    stored = pa.Table.from_pandas(runs.replace("", None), preserve_index=False)
    fields = _fields(stored, RUN_FIELDS, _usage(stored, stored["model"], FINAL), FINAL)
    stated = map_distinct(stored["exercise"], selection.dataset.directions.get)
    # Where the reports settle no direction, the link's is the one that the figures rest on.
    assumed = pc.if_else(stated.is_null(), pa.scalar(selection.link.direction, TEXT), pa.scalar(None, TEXT))
    return pa.table(fields | {"direction": pc.coalesce(assumed, fields["direction"], stated)})


def candidate_tables(selection: Selection, runs: pd.DataFrame) -> Iterator[pa.Table]:
    """The export's rows, in one or more tables of a bounded size. A run with no candidate has one row."""
    counts = runs["count"].to_numpy()
    sizes = np.maximum(counts, 1)
    rows = segment_rows(np.where(counts > 0, runs["start"].to_numpy(), -1), sizes)
    run = np.repeat(np.arange(len(runs)), sizes)
    run_fields = run_table(selection, runs)
    for start in range(0, max(len(rows), 1), _ROWS_AT_ONCE):
        some = slice(start, start + _ROWS_AT_ONCE)
        part = run_fields.take(run[some])
        columns = dict(zip(part.column_names, part.columns, strict=True))
        first = {name: column for name, column in columns.items() if not name.startswith(FINAL)}
        yield pa.table(first | _candidate_fields(selection, rows[some], part["model"]) | columns)


def _candidate_fields(selection: Selection, rows: Ints, model: pa.ChunkedArray) -> dict[str, Any]:
    dataset, is_absent = selection.dataset, rows < 0
    low = rows.min(where=~is_absent, initial=len(dataset.candidates))
    stored = dataset.candidates.slice(low, max(rows.max(initial=0) - low + 1, 0)).take(
        pa.array(rows - low, mask=is_absent)
    )
    usd, method, estimated = (
        pa.array(column[rows] if len(column) else np.zeros(len(rows), column.dtype), mask=is_absent)
        for column in map(dataset.column, ("usd", "method", "estimated"))
    )
    amounts = usd.to_numpy(zero_copy_only=False)
    display = map(formatting.money, amounts.tolist(), estimated.to_pylist())
    usage = _usage(stored, model)
    split = split_cost(usage, amounts, dataset.prices)
    return _fields(stored, CANDIDATE_FIELDS, usage) | {
        "derived_cost_usd": nullable(amounts),
        "cost_method": pa.array([entry.key for entry in Method], TEXT).take(method),
        "cost_estimated": estimated,
        "cost_display": pa.array(list(display), TEXT, mask=is_absent),
        "price_version": pa.repeat(pa.scalar(dataset.prices.version, TEXT), len(rows)),
        **dict(zip(PART_FIELDS, map(nullable, (*split.categories, split.unexplained)), strict=True)),
        "parts_estimated": pc.or_(estimated, pa.array(split.estimated)),
    }


def _usage(table: pa.Table, model: pa.ChunkedArray, prefix: str = "") -> Usage:
    codes, names = encoded(model)
    return usage_in(table, [name or "" for name in names.to_pylist()], codes, prefix)


def _fields(table: pa.Table, kinds: dict[str, Kind], usage: Usage, prefix: str = "") -> dict[str, Any]:
    """Every field, with the counters made disjoint and the working tokens filled in."""
    tokens = usage.tokens
    disjoint = disjoint_counters(tokens) | {"cached_input_tokens": np.full(len(table), np.nan)}
    # Counters that are no breakdown go out as they came, and so mean the same on the way in.
    convertible = tokens.has_breakdown
    counters = {prefix + n: np.where(convertible, c, floats(table, prefix + n)) for n, c in disjoint.items()}
    counters[prefix + "working_tokens"] = floats(table, "working")
    # Working tokens that contradict their parts go out as the total, so that the cost stays an estimate.
    contradicting = np.where(
        tokens.fault == Fault.TOTAL_MISMATCH, floats(table, prefix + "working_tokens"), np.nan
    )
    counters[prefix + "total_tokens"] = or_else(floats(table, prefix + "total_tokens"), contradicting)

    fields = {}
    for name, kind in kinds.items():
        if kind is Kind.COUNT:
            fields[name] = nullable(counters.get(name, floats(table, name))).cast(pa.int64())
        elif name not in table.schema.names:
            fields[name] = pa.nulls(len(table), TEXT)
        elif kind is Kind.TIME:
            fields[name] = iso_text(floats(table, name))
        elif kind is Kind.SCORE:
            fields[name] = nullable(np.where(np.isfinite(score := floats(table, name)), score, np.nan))
        else:
            fields[name] = table[name].cast(TEXT) if kind is Kind.TEXT else table[name]
    return fields
