"""A table's cells, one candidate a row, into runs and candidates."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import product
from typing import TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dashboard.arrays import Bools, Ints
from dashboard.formatting import quoted
from dashboard.reports.arrow import TEXT, mask
from dashboard.reports.batch import Batch, run_table, with_defaults
from dashboard.reports.options import ReadOptions
from dashboard.reports.parsing.spreadsheet_text import restored
from dashboard.reports.parsing.values import as_text, read_fields
from dashboard.reports.problems import HALF_WRITTEN, Level, Places, Problem
from dashboard.reports.table import attempts, column_names, identity, warnings
from dashboard.reports.table.agent_logs import pointer_to_harness
from dashboard.reports.table.cells import Cells
from dashboard.reports.table.column_names import EXPORT_MARK, snake_case
from dashboard.reports.table.data_rows import data_rows
from dashboard.reports.table.kept_columns import kept_columns, with_kept
from dashboard.reports.table.scores import WrittenScores, stand_in_for_score
from dashboard.reports.table.statuses import status_column
from dashboard.reports.table.usage_columns import with_plain_usage
from dashboard.schema.fields import CANDIDATE_FIELDS, FIELDS, IDENTITY, RUN_FIELDS, Kind

K = TypeVar("K")


def read_table(cells: Cells, options: ReadOptions) -> Batch:
    """Read one file's table, or several that `alike_files` has found to be alike."""
    places, file = cells.places, cells.places.files[0]
    matched = _matched_columns(cells, options)
    is_export = any(snake_case(name) == EXPORT_MARK for name in cells.names)

    raw = _raw_fields(cells, matched, is_export)
    kept = kept_columns(cells.columns, options)
    others = warnings.second_columns(cells, matched, options)
    trials = attempts.attempt_columns(cells, matched)
    is_candidate = _is_candidate(raw)
    is_data = data_rows(raw, matched, is_candidate, cells)
    if not is_data.all():
        raw, kept, trials = (_filtered(columns, is_data) for columns in (raw, kept, trials))
        others = _filtered(others, is_data)
        places, is_candidate = places.take(np.flatnonzero(is_data)), is_candidate[is_data]

    # An export writes points, whatever the flag says of the files beside it.
    decimal = None if is_export and cells.usual_decimal else options.decimal
    scores = WrittenScores.of(raw["score"])
    fields = read_fields(raw | {"score": scores.cells}, places, decimal, cells.usual_decimal)
    if "score" in fields:
        fields["score"] = scores.scaled(fields["score"], places)
    has_run_id = "run_id" in fields or options.gives("run_id", file)
    if not is_export:
        warnings.refuse_objects_as_names(fields, matched)
        warnings.report_blank_identity(fields, places, options)
        warnings.report_lookalike_names(fields, places)
    stated = fields
    # An export's path says nothing about its runs.
    fields = with_defaults(
        with_kept(fields, kept), places, replace(options, path=None) if is_export else options
    )
    if not is_export:
        fields = with_plain_usage(fields, matched, cells, places, options)
    run = identity.run_of_rows(fields, places)
    if not has_run_id:
        attempts.refuse_unclear_attempts(trials, run)
        score = fields.get("score")
        if (
            "candidate_id" not in fields
            and score is not None
            and scores.are_verdicts(matched["score"], score)
        ):
            attempts.refuse_repeated_verdicts(fields["exercise"], mask(score.is_valid()), run, places)
    if not is_export:
        warnings.report_models_taking_turns(stated, matched, run, places)
    warnings.report_second_columns(others, raw, matched, run, places)
    amounts = "cumulative" if is_export else options.amounts
    digests = None if has_run_id else identity.content_digests(cells, matched)
    batch = _into_runs(fields, run, places, is_candidate, options, amounts, is_export, digests)

    if not mask(batch.runs["finished"]).all():
        batch.problems[:] = [problem for problem in batch.problems if problem.cause != HALF_WRITTEN]
    used = [
        named
        for field, named in options.columns.items()
        if field in matched and matched[field] == column_names.find_column(named, cells.names)
    ]
    return replace(batch, found_columns=frozenset(product(places.files, (*used, *kept))))


def read_records(
    columns: Mapping[str, pa.Array], places: Places, options: ReadOptions, amounts: str
) -> Batch:
    """Read columns that have the product's field names, and whose rows may come from many reports."""
    raw = {field: column for field, column in columns.items() if field in FIELDS}
    fields = with_defaults(read_fields(raw, places), places, options)
    return _into_runs(
        fields, identity.run_of_rows(fields, places), places, _is_candidate(raw), options, amounts
    )


def _matched_columns(cells: Cells, options: ReadOptions) -> dict[str, str]:
    """Return each field's column, the score among them, and add the hints about other columns."""

    def add_hint(cause: str, action: str) -> None:
        hints = (Problem(file, 0, "", cause, action, level=Level.HINT) for file in cells.places.files)
        cells.places.problems.extend(hints)

    matched = column_names.match_columns(cells.names, options)
    named = column_names.find_column(options.columns.get("score", "score"), cells.names)
    if (name := matched.get("score")) is None or (name != named and snake_case(name) != "score"):
        # Whether a verdict can be the score depends on its cells, and not on its name alone.
        matched.pop("score", None)
        if (name := stand_in_for_score(cells, matched, options)) is None:
            pointer = None if "score" in options.columns else pointer_to_harness(cells.names)
            raise pointer or column_names.no_score_column(cells.names, matched, options)
        matched["score"] = name
        if any(other and other not in cells.columns for other in cells.names):
            cause = f"there is no score column, so {quoted(name)} is the score"
            add_hint(cause, "For another, add --column score=COLUMN")
    if hint := column_names.cost_hint(cells.names, matched):
        add_hint("a column named like a cost was not read, since it may be the objective", hint)
    return matched


def _filtered(columns: dict[K, pa.Array], rows: Bools) -> dict[K, pa.Array]:
    return {name: column.filter(rows) for name, column in columns.items()}


def _raw_fields(cells: Cells, matched: dict[str, str], is_export: bool) -> dict[str, pa.Array]:
    raw = {field: cells.columns[name] for field, name in matched.items()}
    for field, column in raw.items():
        if column.type == TEXT and column.null_count < len(column):
            undo = is_export and cells.from_spreadsheet and FIELDS[field] is Kind.TEXT
            raw[field] = as_text(restored(column) if undo else column)
    if "exercise" in raw:
        raw["exercise"] = identity.with_instances(raw["exercise"], cells, matched)
    if (status := status_column(cells, matched, raw.pop("status", None))) is not None:
        raw["status"] = status
    return raw


def _is_candidate(raw: Mapping[str, pa.Array]) -> Bools:
    """A row of run fields alone is a run with no candidate."""
    return np.logical_or.reduce([mask(c.is_valid()) & (name in CANDIDATE_FIELDS) for name, c in raw.items()])


def _into_runs(
    fields: dict[str, pa.Array],
    run: Ints,
    places: Places,
    is_candidate: Bools,
    options: ReadOptions,
    amounts: str | None,
    is_export: bool = False,
    digests: pa.Array | None = None,
) -> Batch:
    size = int(run.max(initial=-1)) + 1

    def last_row(rows: Ints) -> Ints:
        last = np.full(size, -1)
        np.maximum.at(last, run[rows], rows)
        return last

    any_row = last_row(np.arange(len(run)))
    # The first row's spelling of the model stays the same as the table grows, and so do links to the run.
    first = identity.first_rows(run)
    runs = {name: fields[name].take(first) for name in IDENTITY}
    for name in RUN_FIELDS:
        if name not in runs and (column := fields.get(name)) is not None:
            last = last_row(np.flatnonzero(mask(column.is_valid()))) if column.null_count else any_row
            runs[name] = column.take(pa.array(last, mask=last < 0))
    runs["finished"] = pc.fill_null(runs.get("finished", pa.nulls(size, pa.bool_())), True)
    if "direction" in runs:
        differs = np.flatnonzero(mask(pc.not_equal(fields["direction"], runs["direction"].take(run))))
        places.report(differs, "direction", "the rows of this run disagree", "The run’s last row holds")

    candidates = pa.table({n: c for n, c in fields.items() if n in CANDIDATE_FIELDS} | {"line": places.line})
    rows = np.flatnonzero(is_candidate)
    if len(rows) < len(run) or (np.diff(run) < 0).any():
        candidates = candidates.take(rows[np.argsort(run[rows], kind="stable")])
    counts = np.bincount(run[rows], minlength=size)
    table = run_table(
        runs,
        places.take(any_row),
        counts,
        options,
        is_log=False,
        amounts=amounts,
        is_export=is_export,
        digests=None if digests is None else digests.take(places.file[any_row]),
    )
    return Batch(table, candidates, places.problems)
