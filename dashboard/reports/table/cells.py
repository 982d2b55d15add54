"""A file's cells before they have a meaning, whatever format they came in."""

import datetime
import json
import re
import warnings
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any
from uuid import UUID

import pyarrow as pa

from dashboard.reports.arrow import TEXT
from dashboard.reports.options import ReadOptions
from dashboard.reports.parsing.usage_objects import MAX_USAGE_DEPTH, members
from dashboard.reports.problems import BadFile, Places
from dashboard.reports.table import usage_names
from dashboard.reports.table.column_names import is_named, is_wanted, snake_case

RECORDS_AT_ONCE = 20_000
_LIKE_THOUSANDS = re.compile(r"-?\d{1,3}\.\d{3}")


@dataclass(frozen=True)
class Cells:
    names: Sequence[str]
    """Every column of the file."""
    columns: Mapping[str, pa.Array]
    """The columns that are wanted."""
    places: Places
    usual_decimal: str | None = "."
    """The decimal mark to assume for `1.234` when nothing in the file shows it; None to refuse."""
    from_spreadsheet: bool = False
    has_plain_usage: bool = False
    """The format gives the counters the product's fixed meaning."""


def column_of(values: Sequence[Any]) -> pa.Array:
    """Make a column of numbers, flags or text. Values of mixed kinds all become text."""
    kinds = set(map(type, values)) - {type(None)}
    try:
        if kinds <= {str}:
            return pa.array(values, TEXT)
        if kinds <= {int, float} or kinds == {bool}:
            return pa.array(values)
    except (pa.ArrowInvalid, OverflowError, UnicodeEncodeError):
        pass
    return pa.array([None if value is None else _text(value) for value in values], TEXT)


def simplified(column: pa.Array, name: str) -> pa.Array:
    """Convert an Arrow column to numbers, flags, dates or text, which is all that the other formats have."""
    kind = column.type
    if pa.types.is_dictionary(kind):
        return simplified(column.dictionary_decode(), name)
    if kind == pa.float32() or pa.types.is_decimal(kind):
        # By way of text, so that 0.1 stays 0.1 and is within a budget of 0.1.
        return column.cast(TEXT).cast(pa.float64())
    if pa.types.is_duration(kind):
        return pa.array(column.to_pandas().dt.total_seconds())
    if pa.types.is_timestamp(kind):
        # Moments are stored in UTC, so the zone, which may be unknown here, says nothing more.
        return column.cast(pa.timestamp(kind.unit))
    if pa.types.is_primitive(kind):
        return column
    try:
        if pa.types.is_nested(kind) or isinstance(kind, pa.UuidType):
            with warnings.catch_warnings(action="ignore"):  # of a map's repeated keys, the last holds
                values = column.to_pylist(maps_as_pydicts="lossy")
            return column_of([str(value) if isinstance(value, UUID) else value for value in values])
        return column.cast(TEXT)
    except (pa.ArrowException, ValueError, OverflowError, TypeError):
        raise BadFile(f"its values, of type {kind}, cannot be read as text", field=name) from None


def _text(value: Any) -> str:
    if isinstance(value, str):
        return value.encode(errors="replace").decode()
    if isinstance(value, datetime.date):
        return value.isoformat()
    if isinstance(value, datetime.timedelta):
        value = value.total_seconds()
    if isinstance(value, float):
        text = repr(value).removesuffix(".0")
        # A fourth decimal keeps a true number from being read as thousands beside typed text.
        return text + "0" if _LIKE_THOUSANDS.fullmatch(text) else text
    try:
        return json.dumps(value, default=str, separators=(",", ":"))
    except RecursionError:
        return "(nested too deeply)"


def gather(
    records: Iterable[Mapping[str, Any]], options: ReadOptions, also: Sequence[str] = ()
) -> tuple[list[str], dict[str, pa.Array]]:
    """Return all the names in some records, and the wanted columns. Few records are held at a time."""
    names: dict[str, None] = {}
    parts = []
    paths = [name for name in options.named_columns if "." in name]
    beside_input = options.columns.get(usage_names.INPUT, "").rpartition(".")[0]
    remaining = iter(records)
    while some := list(islice(remaining, RECORDS_AT_ONCE)):
        keys = dict.fromkeys(key for shape in dict.fromkeys(map(tuple, some)) for key in shape)
        part: dict[str, pa.Array] = {}
        for key in keys:
            if key in also or is_wanted(key, options):
                values = [record.get(key) for record in some]
                if holds_usage(key):
                    part |= usage_columns_in(_text(key), values)
                    if key not in also and not is_named(key, options):
                        values = _without_objects(values)
                part[_text(key)] = column_of(values)
        if beside_input and not holds_usage(beside_input):
            part |= usage_columns_in(beside_input, [_value_at(record, beside_input) for record in some])
        for path in paths:
            if (column := column_of([_value_at(record, path) for record in some])).null_count < len(some):
                part[path] = column
        nested = [
            f"{key}.{inner}" for key, value in some[0].items() if isinstance(value, dict) for inner in value
        ]
        names |= dict.fromkeys([*keys, *part, *(name for name in nested if not is_wanted(name, options))])
        parts.append((len(some), part))
    wanted = dict.fromkeys(name for _, part in parts for name in part)
    columns = {name: _joined([part.get(name, pa.nulls(size)) for size, part in parts]) for name in wanted}
    return list(dict.fromkeys(map(_text, names))), columns


def holds_usage(name: str) -> bool:
    """Say whether an object under this name would have counters in it."""
    key = snake_case(name)
    return usage_names.is_usage(key) and not usage_names.spelling_of(key)


def usage_columns_in(name: str, values: Sequence[Any], depth: int = 1) -> dict[str, pa.Array]:
    """Return a column, under its dotted path, for each counter inside some objects."""
    objects = [value if type(value) is dict else members(value) for value in values]
    columns: dict[str, pa.Array] = {}
    for key in dict.fromkeys(key for shape in dict.fromkeys(map(tuple, objects)) for key in shape):
        path = f"{name}.{_text(key)}"
        if usage_names.is_usage(snake_case(path)):
            inner = [found.get(key) for found in objects]
            if holds_usage(path):
                columns |= usage_columns_in(path, inner, depth + 1) if depth < MAX_USAGE_DEPTH else {}
                inner = _without_objects(inner)
            if inner.count(None) < len(inner):
                columns[path] = column_of(inner)
    return columns


def _without_objects(values: Sequence[Any]) -> list[Any]:
    return [None if isinstance(value, dict | list) else value for value in values]


def _value_at(value: Any, path: str) -> Any:
    """Return the value at a dotted path. Keys may hold dots themselves."""
    key = ""
    for step in path.split("."):
        key = f"{key}.{step}" if key else step
        if isinstance(value, dict) and key in value:
            value, key = value[key], ""
        elif isinstance(value, list) and key.isdecimal() and int(key) < len(value):
            value, key = value[int(key)], ""
    return None if key else value


def _joined(parts: Sequence[pa.Array]) -> pa.Array:
    kinds = {part.type for part in parts if part.null_count < len(part)}
    if len(kinds) > 1:
        return column_of([value for part in parts for value in part.to_pylist()])
    kind = kinds.pop() if kinds else TEXT
    return pa.concat_arrays([part if part.type == kind else pa.nulls(len(part), kind) for part in parts])
