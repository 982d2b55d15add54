"""Passing columns between Arrow, where absent is null, and NumPy, where it is NaN."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dashboard.arrays import Bools, Floats, Ints, absent

TEXT = pa.large_string()
SMALL_COUNT = pa.uint32()
"""How counts are stored where they fit, in half the memory."""


def floats(table: pa.Table, name: str) -> Floats:
    if name not in table.schema.names:
        return absent(len(table))
    column = table[name]
    return (column.cast(pa.float64()) if column.type == SMALL_COUNT else column).to_numpy()


def nullable(values: Floats) -> pa.Array:
    return pa.array(values, pa.float64(), from_pandas=True)


def mask(flags: pa.Array | pa.ChunkedArray) -> Bools:
    """Null counts as false."""
    return pc.fill_null(flags, False).to_numpy(zero_copy_only=False)


def given(table: pa.Table, name: str) -> Bools:
    return mask(table[name].is_valid()) if name in table.schema.names else np.zeros(len(table), dtype=bool)


def without(column: pa.Array, rows: Bools | pa.Array) -> pa.Array:
    return pc.if_else(rows, pa.scalar(None, column.type), column)


def with_column(table: pa.Table, name: str, column: Any) -> pa.Table:
    kept = table.drop_columns(name) if name in table.schema.names else table
    return kept.append_column(name, column if isinstance(column, pa.ChunkedArray) else pa.array(column))


def encoded(column: pa.Array | pa.ChunkedArray) -> tuple[Ints, pa.Array]:
    """A code a row, and the distinct values (null among them) that the codes point to."""
    whole = column.combine_chunks() if isinstance(column, pa.ChunkedArray) else column
    coded = whole.dictionary_encode(null_encoding="encode")
    return coded.indices.to_numpy(), coded.dictionary


def map_distinct(column: pa.Array, convert: Callable[[Any], Any], kind: pa.DataType = TEXT) -> pa.Array:
    """Run Python once for each distinct value that is not null."""
    codes, values = encoded(column)
    return pa.array([None if value is None else convert(value) for value in values.to_pylist()], kind).take(
        codes
    )
