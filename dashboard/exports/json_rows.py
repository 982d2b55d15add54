"""Writes a table's rows as JSON objects a column at a time, which is far quicker than a row at a time."""

from collections.abc import Container, Iterator

import msgspec
import orjson
import pyarrow as pa
import pyarrow.compute as pc

from dashboard.reports.arrow import encoded

_BYTES = pa.large_binary()
_ROWS_AT_ONCE = 2000
"""So few rows stay in the processor's cache."""


def json_objects(table: pa.Table, before: pa.Array, holding_json: Container[str]) -> Iterator[bytes]:
    """Each row as an object, after its text in `before`. The columns `holding_json` are JSON already."""
    pieces: list[pa.Array | pa.Scalar] = [before]
    # The names, and the values that every row shares, are joined once.
    shared = b"{"
    for name, column in zip(table.column_names, table.columns, strict=True):
        values = _json_values(
            column.chunk(0) if column.num_chunks == 1 else column.combine_chunks(), name in holding_json
        )
        shared += msgspec.json.encode(name) + b":"
        if len(values) == 1:
            shared += values[0].as_py() + b","
        else:
            pieces += [pa.scalar(shared, _BYTES), values]
            shared = b","
    pieces.append(pa.scalar(shared.removesuffix(b",") + b"}", _BYTES))
    for start in range(0, len(table), _ROWS_AT_ONCE):
        some = [
            piece.slice(start, _ROWS_AT_ONCE) if isinstance(piece, pa.Array) else piece for piece in pieces
        ]
        rows = pc.binary_join_element_wise(
            *some, pa.scalar(b"", _BYTES), null_handling="replace", null_replacement="null"
        )
        yield rows.buffers()[2][: rows.total_values_length].to_pybytes()


def _json_values(column: pa.Array, is_json: bool) -> pa.Array:
    """The JSON of each value, or of just one if they are all the same."""
    if column.null_count == len(column):
        return pa.array([b"null"], _BYTES)
    if not column.null_count and column[1:].equals(column[:-1]):
        column = column[:1]
    if pa.types.is_floating(column.type):
        # Arrow would write 2.0 as 2, which reads back as another type.
        return _split(
            orjson.dumps(column.to_numpy(zero_copy_only=False), option=orjson.OPT_SERIALIZE_NUMPY)[1:-1], b","
        )
    if is_json or pa.types.is_integer(column.type):
        return column.cast(pa.large_string()).cast(_BYTES)
    codes, distinct = encoded(column)
    return _split(msgspec.json.Encoder().encode_lines(distinct.to_pylist()), b"\n").take(codes)


def _split(text: bytes, separator: bytes) -> pa.Array:
    return pc.split_pattern(pa.array([text], _BYTES), separator).flatten()
