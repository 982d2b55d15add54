"""Parquet files."""

from collections.abc import Iterable, Iterator

import numpy as np
import pyarrow as pa

from dashboard.reports.options import ReadOptions
from dashboard.reports.problems import TOO_MANY, BadFile, places_in
from dashboard.reports.sources.parquet_size import check_expansion
from dashboard.reports.sources.source import Report, TableSource
from dashboard.reports.table.cells import Cells, holds_usage, simplified
from dashboard.reports.table.column_names import is_named, is_wanted, wanted_columns
from dashboard.schema.fields import MAX_CANDIDATES


class ParquetTables(TableSource):
    endings = (".parquet",)

    def cells(self, report: Report, options: ReadOptions) -> Cells:
        try:
            return _read(report.read_bytes(), report.label, options)
        except (pa.ArrowException, OSError, UnicodeError):
            raise BadFile("it is no whole Parquet file") from None


def _read(data: bytes, file: str, options: ReadOptions) -> Cells:
    import pyarrow.parquet

    source = pyarrow.parquet.ParquetFile(pa.BufferReader(data))
    facts = source.metadata
    if facts.num_rows > MAX_CANDIDATES:
        raise BadFile(TOO_MANY)
    wanted_columns(source.schema_arrow.names, options)
    readable = dict(_paths(source.schema_arrow))
    names = list(dict.fromkeys([*source.schema_arrow.names, *readable]))
    wanted = [
        name for name in names if is_named(name, options) or (readable[name] and is_wanted(name, options))
    ]
    check_expansion(data, facts, wanted)
    table = source.read(wanted)
    table.validate(full=True)
    columns = dict(zip(table.column_names, table.columns, strict=True))
    while any(pa.types.is_struct(kind) and kind.num_fields for kind in table.schema.types):
        table = table.flatten()
        columns |= zip(table.column_names, table.columns, strict=True)
    found = {name: simplified(columns[name].combine_chunks(), name) for name in wanted if name in columns}
    names = [name for name in names if name in found or not is_wanted(name, options)]
    return Cells(names, found, places_in(file, np.arange(len(table)) + 1, [], "row"))


def _paths(
    fields: Iterable[pa.Field], prefix: str = "", in_field: bool = False
) -> Iterator[tuple[str, bool]]:
    """Yield each dotted path, and whether it may be read unasked. Usage is read by its parts, and a field whole."""
    for field in fields:
        name, is_struct = prefix + field.name, pa.types.is_struct(field.type)
        is_opened = is_struct and holds_usage(name)
        yield name, not in_field and not is_opened
        if is_struct:
            is_whole = not is_opened and is_wanted(name, ReadOptions())
            yield from _paths(field.type, f"{name}.", in_field or is_whole)
