"""Joining small tables of JSON records, where each would get the same columns, of the same types, by itself."""

import re
from collections.abc import Hashable, Iterator, Mapping
from typing import Any

from dashboard.reports.options import ReadOptions
from dashboard.reports.parsing.usage_objects import members
from dashboard.reports.problems import places_through
from dashboard.reports.sources.source import SMALL_BYTES
from dashboard.reports.table.cells import RECORDS_AT_ONCE, Cells, gather

Records = dict[int, Any]
"""A table's records, by the number of their line or their position."""
_LONG_INTEGER = re.compile(rb"[:,\[]\s*-?\d{16}")
"""Such a number may fit no type, and then turns its whole column into text."""


def shape_of_table(text: bytes, records: Records) -> Hashable | None:
    """Return the keys of the records and the types of their values, or None if the table cannot be joined."""
    if len(text) > SMALL_BYTES or set(map(type, records.values())) != {dict} or _LONG_INTEGER.search(text):
        return None
    try:
        return tuple(dict.fromkeys(map(_shape, records.values())))
    except RecursionError:
        return None


def _shape(value: dict[str, Any] | list[Any]) -> Hashable:
    items = value.values() if isinstance(value, dict) else value
    keys, types = tuple(members(value)), tuple(map(type, items))
    if dict not in types and list not in types:
        return keys, types
    return keys, types, tuple(_shape(item) for item in items if isinstance(item, dict | list))


def joined_records(tables: Mapping[str, Records], unit: str, options: ReadOptions) -> Iterator[Cells]:
    """Join tables of one shape. No more are taken at a time than `gather` looks at together."""
    labels = list(tables)
    step = max(1, RECORDS_AT_ONCE // max(map(len, tables.values())))
    for start in range(0, len(labels), step):
        files = labels[start : start + step]
        names, columns = gather((record for file in files for record in tables[file].values()), options)
        lines = [line for file in files for line in tables[file]]
        yield Cells(names, columns, places_through(files, [len(tables[file]) for file in files], lines, unit))
