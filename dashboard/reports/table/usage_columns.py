"""Gives a table's counters the product's fixed meaning, whichever convention they came in."""

import shlex
from collections.abc import Mapping
from functools import cache
from itertools import chain

import msgspec
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dashboard import formatting
from dashboard.accounting.prices import load_prices
from dashboard.accounting.quotes import quote
from dashboard.accounting.usage import Usage
from dashboard.arrays import Bools, Floats, Ints
from dashboard.formatting import quoted
from dashboard.reports.arrow import TEXT, mask, nullable, without
from dashboard.reports.options import ReadOptions
from dashboard.reports.problems import Places
from dashboard.reports.table import usage_names
from dashboard.reports.table.cells import Cells
from dashboard.reports.table.column_names import snake_case
from dashboard.reports.table.conventions import Column, Settled, Snapshots, as_inclusive, record_at, settle
from dashboard.reports.table.counter_columns import counter_columns, flattened_by_model, unpacked_columns
from dashboard.reports.table.identity import first_rows, numbered
from dashboard.reports.table.usage_names import INCLUDED_READS, READS, REASONING, Input
from dashboard.schema.fields import COUNTERS, FINAL

_WHICH = "which with --input fresh or --input inclusive"
_shipped_prices = cache(load_prices)


def with_plain_usage(
    fields: dict[str, pa.Array], matched: dict[str, str], cells: Cells, places: Places, options: ReadOptions
) -> dict[str, pa.Array]:
    if cells.has_plain_usage:
        return fields
    fields, columns = dict(fields), unpacked_columns(cells, places)
    if "by_model" not in fields and (
        joined := flattened_by_model(columns, places, options, cells.usual_decimal)
    ):
        fields["by_model"] = joined
    # Each file has conventions of its own, so a model gets a number for each file that it is in.
    model = numbered(places.file, fields["model"])
    first = first_rows(model)
    keys = zip(places.file[first].tolist(), fields["model"].take(first).to_pylist(), strict=True)
    models = {key: code for code, key in enumerate(keys)}

    parts: list[_Counters] = []
    for prefix in ("", FINAL):
        found = counter_columns(columns, fields, matched, prefix, places, options, cells.usual_decimal)
        output = _Output(fields, prefix, places)
        if found.known:
            parts.append(_Counters(Snapshots(found.known, model), found.unknown, output))
        if prefix + "by_model" in fields:
            parts.append(_ModelCounters(models, output))
        output.is_void = found.is_void
    stated = Input[(options.input or "unsaid").upper()]
    for part, settled in zip(parts, settle([p.table for p in parts], len(models), stated), strict=True):
        part.write(settled)
        part.report_doubts()
        part.report_both_ways(settled, [name or "" for _, name in models])
    return fields


class _Output:
    """The usage fields of the candidates, or of the runs, as they are rewritten."""

    def __init__(self, fields: dict[str, pa.Array], prefix: str, places: Places) -> None:
        self.fields, self.prefix, self.places = fields, prefix, places
        self.is_void = np.zeros(len(places.line), dtype=bool)

    def leave_out(self, rows: Bools | Ints, *names: str) -> None:
        chosen = self._marked(rows)
        if chosen.any():
            for field in self.fields.keys() & {self.prefix + name for name in names}:
                self.fields[field] = without(self.fields[field], chosen)

    def doubt(self, rows: Ints, field: str, cause: str, advice: str) -> None:
        """List a problem, and mark the rows' usage as incomplete."""
        if len(rows):
            self.places.report(rows, field, cause, f"The usage is marked as an estimate. {advice}")
            marks = pc.if_else(self._marked(rows), pa.scalar(f"{cause}.", TEXT), None)
            name = self.prefix + "incomplete"
            self.fields[name] = pc.coalesce(self.fields.get(name, marks), marks)

    def _marked(self, rows: Bools | Ints) -> Bools:
        chosen = np.zeros(len(self.places.line), dtype=bool)
        chosen[rows] = True
        return chosen


class _Counters:
    """Counters in a table's own columns, one snapshot a row."""

    left_out: tuple[str, ...] = COUNTERS

    def __init__(self, table: Snapshots, unknown: Mapping[str, Floats], output: _Output) -> None:
        self.table, self.unknown, self.output = table, unknown, output

    def rows(self, snapshots: Bools) -> Ints:
        return np.flatnonzero(snapshots)

    def plain(self, settled: Settled) -> dict[str, Floats]:
        counters = self.table.counters | settled.changed
        for column in self._second_columns():
            if column.spelling.counter == READS and (clash := self.table.clashes(column)).any():
                # The accounting refuses two figures for the reads, and says so.
                counters[READS] = np.where(clash, self.table[READS], counters[READS])
                counters[INCLUDED_READS] = np.where(
                    clash, column.values, counters.get(INCLUDED_READS, np.nan)
                )
        return {name: counters[name] for name in COUNTERS if name in counters}

    def write(self, settled: Settled) -> None:
        fields, prefix = self.output.fields, self.output.prefix
        given = {name: fields.pop(prefix + name, None) for name in COUNTERS}
        by_name = {column.name: column.values for column in self.table.columns}
        for name, values in self.plain(settled).items():
            is_unchanged = given[name] is not None and values is by_name.get(prefix + name)
            fields[prefix + name] = given[name] if is_unchanged else nullable(values)
        self.output.leave_out(self.output.is_void, *COUNTERS, "cost_usd", "by_model")

    def _second_columns(self) -> list[Column]:
        first = {column.spelling.counter: column for column in reversed(self.table.columns)}
        return [column for column in self.table.columns if column is not first[column.spelling.counter]]

    def advice(self, name: str) -> str:
        counter = usage_names.resembled_counter(snake_case(name)) or READS
        if counter == REASONING:
            return f"Rename it {REASONING}, or name a column of all the output with --column output_tokens=COLUMN"
        return f"If it is {counter}, add --column {shlex.quote(f'{self.output.prefix}{counter}={name}')}"

    def report_doubts(self) -> None:
        table, output = self.table, self.output
        for name, values in self.unknown.items():
            counter = usage_names.resembled_counter(snake_case(f"usage_{name}"))
            rows = self.rows((values > 0) & (values != table[counter or ""]))
            cause = f"{quoted(name)} looks like a count of tokens, and was not understood"
            output.doubt(rows, "", cause, self.advice(name))
        for column in self._second_columns():
            if (counter := column.spelling.counter) != READS:
                cause = f"{quoted(column.name)} differs from the other name for {counter}, which was read"
                flag = f"--column {output.prefix}{counter}=COLUMN"
                advice = f"Choose one with {flag}" if counter in COUNTERS else "Remove one of them"
                output.doubt(self.rows(table.clashes(column)), output.prefix + counter, cause, advice)

    def report_both_ways(self, settled: Settled, models: list[str]) -> None:
        table, unsettled = self.table, settled.reads_both_ways
        cause = "nothing shows whether the input includes the cache writes, so they were added to it"
        self.output.doubt(self.rows(settled.writes_assumed_apart), "input_tokens", cause, f"Say {_WHICH}")
        if not unsettled.any():
            return
        self.output.leave_out(self.rows(unsettled), *self.left_out)
        plain = self.plain(settled)
        for model in np.unique(table.model[unsettled & (table.reads > 0)]).tolist():
            largest = int(np.where(unsettled & (table.model == model), table.reads, 0).argmax())
            readings = _readings({n: c[largest : largest + 1] for n, c in plain.items()}, models[model])
            whose = f" of {quoted(models[model])}" if models[model] else ""
            self.output.places.report(
                self.rows(np.arange(len(unsettled)) == largest),
                self.output.prefix + "input_tokens",
                f"nothing shows whether the input{whose} includes the cache counters. Here that makes {readings}",
                f"These counters were left out in every row; say {_WHICH}",
            )


class _ModelCounters(_Counters):
    """Counters inside `by_model`, one snapshot for each model of each row."""

    left_out = (*COUNTERS, "by_model")

    def __init__(self, models: dict[tuple[int, str | None], int], output: _Output) -> None:
        column = output.fields[output.prefix + "by_model"]
        self.split_rows = np.flatnonzero(mask(column.is_valid()))
        self.splits = list(map(msgspec.json.decode, column.drop_null().to_pylist()))
        self.row = np.repeat(self.split_rows, list(map(len, self.splits)))
        records = [record for split in self.splits for record in split.values()]
        keys = zip(output.places.file[self.row].tolist(), chain.from_iterable(self.splits), strict=True)
        model = [models.setdefault(key, len(models)) for key in keys]
        values = {
            key: np.array([record.get(key) for record in records], dtype=float)
            for key in sorted(set().union(*records))
        }
        known = {key: spelling for key in values if (spelling := usage_names.spelling_of(key))}
        columns = [Column(key, known[key], values[key]) for key in sorted(known, key=usage_names.rank_of)]
        unknown = {key: values[key] for key in values if key not in known}
        super().__init__(Snapshots(columns, np.array(model, dtype=np.intp)), unknown, output)

    def rows(self, snapshots: Bools) -> Ints:
        return np.unique(self.row[snapshots])

    def write(self, settled: Settled) -> None:
        field = self.output.prefix + "by_model"
        if not settled.changed and not self.unknown and all(c.name in COUNTERS for c in self.table.columns):
            return
        plain = self.plain(settled)
        records = (record_at(plain, index) for index in range(len(self.row)))
        texts = [msgspec.json.encode({model: next(records) for model in split}) for split in self.splits]
        column = self.output.fields[field]
        is_split = np.zeros(len(column), dtype=bool)
        is_split[self.split_rows] = True
        self.output.fields[field] = pc.replace_with_mask(column, is_split, pa.array(texts, TEXT))
        self.output.leave_out(self.output.is_void, "by_model")

    def advice(self, name: str) -> str:
        return "Give that key of by_model a documented name, since --column does not reach inside it"


def _readings(counters: dict[str, Floats], model: str) -> str:
    """Say what one snapshot comes to if its input is fresh, and if it is inclusive."""
    inclusive = counters | as_inclusive(counters, np.array([True]))
    usage = Usage.of([record_at(counters, 0), record_at(inclusive, 0)], [model, model])
    tokens = " or ".join(map(formatting.count, usage.tokens.fresh.tolist())) + " fresh tokens"
    usd = quote(usage, _shipped_prices()).breakdown
    if np.isnan(usd).any():
        return tokens
    return f"{tokens}, and {' or '.join(map(formatting.exact_money, usd.tolist()))} at the built-in prices"
