"""What some files hold: runs, and their candidates one run after another."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dashboard.arrays import Ints, segment_rows, segment_starts
from dashboard.formatting import quoted
from dashboard.reports.arrow import TEXT, encoded, given, mask
from dashboard.reports.options import ReadOptions
from dashboard.reports.parsing.values import read_fields
from dashboard.reports.path_pattern import path_pattern
from dashboard.reports.problems import Places, Problem, places_in
from dashboard.schema.fields import FIELDS, IDENTITY
from dashboard.schema.run_log import identity_defaults

UNNAMED_STRATEGY = "unnamed"


@dataclass(frozen=True)
class Batch:
    """A field that no row has may be missing from a table.

    Beside their fields, runs have `file`, `unit`, `line`, `count` (of candidates), `is_log`, `is_export`,
    `fits_path` (whether --path read its path), `amounts` (null where the file does not say) and `digest` (which
    identical files share, where a run is named after its file). Candidates have `line` and `history`.
    """

    runs: pa.Table
    candidates: pa.Table
    problems: list[Problem]
    found_columns: frozenset[tuple[str, str]] = field(default_factory=frozenset)
    """Each file, with each name from --column or --keep that it has."""

    @cached_property
    def counts(self) -> Ints:
        return self.runs["count"].to_numpy()

    def run_of_candidates(self) -> Ints:
        return np.repeat(np.arange(len(self.runs), dtype=np.int32), self.counts)

    def places(self) -> tuple[Places, Places]:
        """Where each candidate was read from, and where each run was."""
        file, files = encoded(self.runs["file"])
        units = self.runs["unit"].take(np.unique(file, return_index=True)[1]).to_pylist()
        of_runs = Places(files.to_pylist(), units, file, self.runs["line"].to_numpy(), self.problems)
        lines = self.candidates["line"].to_numpy()
        return replace(of_runs, file=np.repeat(file, self.counts), line=lines), of_runs

    def in_order_of(self, files: Sequence[str]) -> "Batch":
        order = np.argsort(pc.index_in(self.runs["file"], pa.array(files, TEXT)).to_numpy(), kind="stable")
        rows = segment_rows(segment_starts(self.counts)[order], self.counts[order])
        return replace(self, runs=self.runs.take(order), candidates=self.candidates.take(rows))

    def without(self, files: Collection[str]) -> "Batch":
        kept = ~mask(pc.is_in(self.runs["file"], pa.array(list(files), TEXT)))
        return Batch(
            self.runs if kept.all() else self.runs.filter(kept),
            self.candidates if kept.all() else self.candidates.filter(np.repeat(kept, self.counts)),
            [problem for problem in self.problems if problem.file not in files],
            frozenset(found for found in self.found_columns if found[0] not in files),
        )


def joined(batches: Sequence[Batch]) -> Batch:
    return Batch(
        pa.concat_tables([batch.runs for batch in batches], promote_options="permissive"),
        pa.concat_tables([batch.candidates for batch in batches], promote_options="permissive"),
        [problem for batch in batches for problem in batch.problems],
        frozenset().union(*(batch.found_columns for batch in batches)),
    )


def pointing_into(batches: Sequence[Batch], name: str, whole: np.ndarray) -> list[Batch]:
    """Give batches whose column of this name is a part of `whole`, which holds the same values end to end."""
    shared, start, kind = [], 0, pa.from_numpy_dtype(whole.dtype)
    for batch in batches:
        table = batch.candidates
        if (index := table.schema.get_field_index(name)) >= 0 and table[name].type == kind:
            is_null = ~given(table, name) if table[name].null_count else None
            table = table.set_column(index, name, pa.array(whole[start : start + len(table)], mask=is_null))
        shared.append(replace(batch, candidates=table))
        start += len(table)
    return shared


def with_defaults(fields: dict[str, pa.Array], places: Places, options: ReadOptions) -> dict[str, pa.Array]:
    """Fill in what --path and then --set give, and then the parts of a run's identity that are still absent."""
    size = len(places.line)
    filled = dict(fields)

    def fill(name: str, value: Any) -> None:
        if name not in filled:
            filled[name] = pa.repeat(value, size) if isinstance(value, pa.Scalar) else value
        elif filled[name].null_count:
            filled[name] = pc.coalesce(filled[name], value)

    if options.path:
        for name, column in _path_fields(fields, places, options, options.path).items():
            fill(name, column.take(places.file))
    if options.settings:
        texts = {name: pa.array([text], TEXT) for name, text in options.settings.items() if name in FIELDS}
        for name, column in read_fields(texts, places_in(places.files[0], [0], places.problems)).items():
            fill(name, column[0])
    for name, default in identity_defaults(filled.get("model")).items():
        fill(name, default if isinstance(default, pa.Array) else pa.scalar(default, TEXT))
    fill("strategy", pa.scalar(UNNAMED_STRATEGY, TEXT))
    if "run_id" not in filled or filled["run_id"].null_count:
        fill("run_id", pa.array(places.files, TEXT).take(places.file))
    for name in IDENTITY:
        fill(name, pa.scalar(None, TEXT))
    return filled


def _path_fields(
    fields: dict[str, pa.Array], places: Places, options: ReadOptions, pattern: str
) -> dict[str, pa.Array]:
    """Return the fields in each file's path, and list the files that need one but do not fit the pattern."""
    found = [options.path_fields(file) for file in places.files]
    names = path_pattern(pattern).fields
    lacks = np.zeros(len(places.file), dtype=bool)
    for name in set(names) - options.settings.keys():
        lacks |= mask(fields[name].is_null()) if name in fields else True
    cause = f"its path does not fit --path {quoted(pattern)}, or fits it in several ways"
    places.problems.extend(
        Problem(places.files[file], 0, "", cause, "No field was taken from the path")
        for file in np.unique(places.file[lacks]).tolist()
        if not found[file]
    )
    files = np.arange(len(found))
    whole_files = replace(places, file=files, line=np.zeros_like(files))
    return read_fields(
        {name: pa.array([one.get(name) for one in found], TEXT) for name in names}, whole_files
    )


def run_table(
    fields: dict[str, pa.Array],
    places: Places,
    counts: Ints,
    options: ReadOptions,
    *,
    is_log: bool,
    amounts: str | None,
    is_export: bool = False,
    digests: pa.Array | None = None,
) -> pa.Table:
    fits_path = np.array([bool(options.path_fields(file)) for file in places.files], dtype=bool)
    return pa.table(
        fields
        | {
            "file": pa.array(places.files, TEXT).take(places.file),
            "unit": pa.array(places.units, TEXT).take(places.file),
            "line": places.line.astype(np.int32),
            "count": counts.astype(np.int64),
            "is_log": np.full(len(counts), is_log),
            "is_export": np.full(len(counts), is_export),
            "fits_path": fits_path[places.file],
            "digest": pa.nulls(len(counts), TEXT) if digests is None else digests,
            "amounts": pa.repeat(pa.scalar(amounts, TEXT), len(counts)),
        }
    )


def empty_batch(problems: list[Problem]) -> Batch:
    nowhere = places_in("", [], problems)
    fields = with_defaults({"finished": pa.array([], pa.bool_())}, nowhere, ReadOptions())
    runs = run_table(fields, nowhere, nowhere.line, ReadOptions(), is_log=False, amounts=None)
    return Batch(runs, pa.table({"line": nowhere.line}), problems)
