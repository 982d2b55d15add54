"""Which of a table's rows are one run."""

import hashlib
from collections.abc import Mapping
from functools import cache

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from dashboard.accounting.prices import load_prices
from dashboard.arrays import Ints
from dashboard.reports.arrow import TEXT, encoded, mask
from dashboard.reports.parsing.values import as_text
from dashboard.reports.problems import Places
from dashboard.reports.shown_names import renames_any, spellings_in, with_one_spelling
from dashboard.reports.table.cells import Cells
from dashboard.reports.table.run_names import INSTANCE_NAMES
from dashboard.reports.table.spare_columns import spare_columns
from dashboard.schema.fields import IDENTITY, USAGE_FIELDS

_MEASURES = {*USAGE_FIELDS, "submitted_at", "started_at", "elapsed_seconds", "active_seconds"}
_EMPTY, _BETWEEN_CELLS = pa.scalar("", TEXT), pa.scalar("\0", TEXT)
_shipped_prices = cache(load_prices)


def with_instances(exercise: pa.Array, cells: Cells, matched: Mapping[str, str]) -> pa.Array:
    """Join each row's instance to its exercise, as in `swe-bench/django-11099`."""
    for name in spare_columns(INSTANCE_NAMES, cells, matched):
        outer, inner = as_text(exercise), as_text(cells.columns[name])
        both = pc.binary_join_element_wise(outer, inner, pa.scalar("/", TEXT))
        exercise = pc.if_else(mask(pc.not_equal(outer, inner)), both, pc.coalesce(outer, inner))
    return exercise


def numbered(within: Ints, *columns: pa.Array) -> Ints:
    """Split numbered sets of rows by the values in these columns, and number the parts as they first appear."""
    key, span = within.astype(np.int64), int(within.max(initial=0)) + 1
    for codes, values in (encoded(column) for column in columns if column.null_count < len(column)):
        if span * len(values) >= 2**63:
            key, span = pd.factorize(key)[0], len(key)
        if len(values) > 1:
            key, span = key * len(values) + codes, span * len(values)
    return pd.factorize(key)[0]


def first_rows(run: Ints) -> Ints:
    """The first row of each run, where runs are numbered as they first appear."""
    return np.flatnonzero(np.diff(np.maximum.accumulate(run), prepend=-1))


def run_of_rows(fields: Mapping[str, pa.Array], places: Places) -> Ints:
    """Number the runs as they first appear. No run spans two files, or two score names."""
    file = np.cumsum(np.diff(places.file, prepend=places.file[:1]) != 0)
    run = numbered(file, *(fields[name] for name in IDENTITY))
    first = first_rows(run)
    models = fields["model"].take(first).unique()
    if len(models) > 1 and renames_any(spellings := spellings_in(models, _shipped_prices())):
        names = with_one_spelling({name: fields[name].take(first) for name in IDENTITY}, spellings)
        run = numbered(file[first], *names.values())[run]
    if "score_name" in fields:
        run = numbered(run, _with_only_name(fields["score_name"], run))
    return run


def _with_only_name(names: pa.Array, run: Ints) -> pa.Array:
    """Give a row with no score name that of its run, if the run states just one."""
    if not names.null_count:
        return names
    codes, distinct = encoded(names)
    stated = mask(names.is_valid())
    lowest, highest = np.full(run.max() + 1, len(distinct)), np.full(run.max() + 1, -1)
    np.minimum.at(lowest, run[stated], codes[stated])
    np.maximum.at(highest, run[stated], codes[stated])
    return distinct.take(np.where((lowest == highest)[run], highest[run], codes))


def content_digests(cells: Cells, matched: Mapping[str, str]) -> pa.Array | None:
    """Return a digest for each file, which identical tables share.

    Tables of bare scores can agree by chance. They have none if a column that was not read may tell them apart.
    """
    if any(name and name not in cells.columns for name in cells.names) and not matched.keys() & _MEASURES:
        return None
    starts = cells.places.file_starts()
    digests = [hashlib.sha256(repr(list(cells.names)).encode()) for _ in cells.places.files]
    for column in cells.columns.values():
        by_file = pa.LargeListArray.from_arrays(starts, column.cast(TEXT).fill_null(_EMPTY))
        texts = pc.binary_join(by_file, _BETWEEN_CELLS).cast(pa.large_binary()).to_pylist()
        for digest, text in zip(digests, texts, strict=True):
            digest.update(text + b"\0")
    return pa.array([digest.hexdigest() for digest in digests], TEXT)
