"""How large a Parquet file's columns will be once read, found without expanding what repeats in them."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from dashboard.reports.sources.expansion import EXPANDED_BYTES, Allowance, Limit

_ROWS = Limit("rows", 500_000, 16)
_ESCAPING = 3
"""Nested text becomes JSON, where an accent or an emoji takes this many times its bytes."""
_VALUE_BYTES = 8
_BATCH_ROWS = 2**16
_REPEATING = {"PLAIN_DICTIONARY", "RLE_DICTIONARY", "DELTA_BYTE_ARRAY"}
_NEVER_AS_DICTIONARY = {"DELTA_BYTE_ARRAY", "DELTA_LENGTH_BYTE_ARRAY"}


def check_expansion(data: bytes, facts: Any, wanted: Sequence[str]) -> None:
    """Refuse a file whose wanted columns would be out of proportion to it. `facts` is its metadata."""
    import pyarrow.parquet

    rows = Allowance(_ROWS, len(data), "its repeated values expand")
    allowance = Allowance(EXPANDED_BYTES, len(data), "its repeated values expand")
    at_once = allowance.left
    prefixes = tuple(f"{name}." for name in wanted)
    leaves = {index: leaf for index, leaf in enumerate(facts.schema) if f"{leaf.path}.".startswith(prefixes)}
    texts = []
    for number in range(facts.num_row_groups):
        group = facts.row_group(number)
        rows.use(group.num_rows)
        for index, leaf in leaves.items():
            chunk = group.column(index)
            # A nested value becomes JSON, which names its field again each time.
            name_bytes, weight = (0, 1) if leaf.path == leaf.name else (len(leaf.path), _ESCAPING)
            value_bytes = max(_VALUE_BYTES, leaf.length * weight) + name_bytes
            allowance.use(max(chunk.total_uncompressed_size * weight, chunk.num_values * value_bytes))
            if leaf.physical_type == "BYTE_ARRAY" and _REPEATING.intersection(chunk.encodings):
                texts.append((number, chunk, weight))
    # No text is longer than its chunk, which settles most small files with no reading.
    at_worst = sum(chunk.num_values * chunk.total_uncompressed_size * weight for _, chunk, weight in texts)
    if at_worst <= allowance.left:
        return

    reader = partial(
        pyarrow.parquet.ParquetFile, pa.BufferReader(data), metadata=facts, arrow_extensions_enabled=False
    )
    as_dictionaries, as_text = reader(read_dictionary=list(leaves)), reader()
    for number, chunk, weight in texts:
        source, batch_rows = as_dictionaries, _BATCH_ROWS
        if _NEVER_AS_DICTIONARY.intersection(chunk.encodings):
            # Each text may repeat the one before, and Arrow can only expand them: take a few at a time.
            values_in_row = max(1, chunk.num_values // max(1, facts.row_group(number).num_rows))
            row_bytes = max(1, values_in_row * chunk.total_uncompressed_size)
            if row_bytes > at_once:
                allowance.use(row_bytes)  # Even one row is too much to try.
            source, batch_rows = as_text, max(1, at_once // row_bytes)
        for batch in source.iter_batches(batch_rows, [number], [chunk.path_in_schema], use_threads=False):
            allowance.use(weight * sum(size for column in batch.columns for size in _text_sizes(column)))


def _text_sizes(column: pa.Array) -> Iterator[int]:
    """Yield the expanded size of each part of a column, however deep it lies."""
    if pa.types.is_struct(column.type):
        for field in column.flatten():
            yield from _text_sizes(field)
    elif pa.types.is_nested(column.type):
        yield from _text_sizes(column.values)
    elif pa.types.is_dictionary(column.type):
        yield pc.sum(pc.binary_length(column.dictionary).take(column.indices), min_count=0).as_py()
    else:
        yield column.nbytes
