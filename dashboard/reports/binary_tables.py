"""Parquet files, and the first sheet of an Excel workbook."""

import io
import warnings
import zipfile
from typing import Any

import numpy as np
import pyarrow as pa

from dashboard.reports.cells import Cells, column_of
from dashboard.reports.column_names import is_wanted
from dashboard.reports.delimited import HEADER_SEARCH_ROWS, header_strength, wanted_columns
from dashboard.reports.fields import MAX_CANDIDATES, MAX_FILE_BYTES
from dashboard.reports.files import TOO_LARGE, TOO_MANY
from dashboard.reports.options import ReadOptions
from dashboard.reports.problems import BadFile, Problem, places_in


def read_parquet(data: bytes, file: str, options: ReadOptions, problems: list[Problem]) -> Cells:
    import pyarrow.parquet

    try:
        source = pyarrow.parquet.ParquetFile(pa.BufferReader(data))
        facts = source.metadata
        if facts.num_rows > MAX_CANDIDATES:
            raise BadFile(TOO_MANY)
        if sum(facts.row_group(i).total_byte_size for i in range(facts.num_row_groups)) > MAX_FILE_BYTES:
            raise BadFile(f"{TOO_LARGE} when expanded")
        leaves = [facts.schema.column(i).path for i in range(facts.num_columns)]
        names = list(dict.fromkeys([*source.schema_arrow.names, *leaves]))
        wanted = [name for name in names if is_wanted(name, options)]
        parts, size = [], 0
        # A value that repeats is stored once, so only the rows themselves show how far the file expands.
        for part in source.iter_batches(batch_size=2**14, columns=wanted):
            if (size := size + part.nbytes) > MAX_FILE_BYTES:
                raise BadFile(f"{TOO_LARGE} when expanded")
            parts.append(part)
        table = pa.Table.from_batches(parts) if parts else source.schema_arrow.empty_table()
        table.validate(full=True)
    except (pa.ArrowException, OSError, UnicodeError):
        raise BadFile("it is no whole Parquet file") from None
    columns = dict(zip(table.column_names, table.columns, strict=True))
    while any(pa.types.is_struct(kind) and kind.num_fields for kind in table.schema.types):
        table = table.flatten()
        columns |= zip(table.column_names, table.columns, strict=True)
    found = {name: _plain(columns[name].combine_chunks()) for name in wanted if name in columns}
    names = [name for name in names if name in found or name not in wanted]
    return Cells(names, found, places_in(file, np.arange(len(table)) + 1, problems, "row"))


def _plain(column: pa.Array) -> pa.Array:
    if pa.types.is_dictionary(column.type):
        return column.dictionary_decode()
    if column.type == pa.float32():
        # By way of text, so that 0.1 stays 0.1 and is within a budget of 0.1.
        return column.cast(pa.string()).cast(pa.float64())
    if pa.types.is_duration(column.type):
        return pa.array(column.to_pandas().dt.total_seconds())
    return column


def read_workbook(data: bytes, file: str, options: ReadOptions, problems: list[Problem]) -> Cells:
    rows = _first_sheet(data)
    head = [
        ["" if cell is None else str(cell).strip() for cell in row] for _, row in rows[:HEADER_SEARCH_ROWS]
    ]
    header = max(range(len(head)), key=lambda index: header_strength(head[index], options), default=0)
    names, body = head[header] if head else [], rows[header + 1 :]
    columns = {
        name: column_of([row[index] if index < len(row) else None for _, row in body])
        for name, index in wanted_columns(names, options).items()
    }
    return Cells(
        names, columns, places_in(file, [n for n, _ in body], problems, "row"), from_spreadsheet=True
    )


def _first_sheet(data: bytes) -> list[tuple[int, tuple[Any, ...]]]:
    import openpyxl

    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_FILE_BYTES:
                raise BadFile(f"{TOO_LARGE} when expanded")
        with warnings.catch_warnings(action="ignore"):
            sheet = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True).worksheets[0]
            # The size that a sheet states for itself is often wrong.
            sheet.reset_dimensions()
            rows = enumerate(sheet.iter_rows(values_only=True), 1)
            return [(number, row) for number, row in rows if any(cell is not None for cell in row)]
    except BadFile:
        raise
    except Exception:  # openpyxl lets through whatever its zip and XML layers raise
        raise BadFile("it is no whole Excel workbook") from None
