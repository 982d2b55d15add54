"""Excel workbooks: the first visible sheet, and the visible ones that have the same headers."""

import io
import warnings
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import Any

import numpy as np

from dashboard.formatting import listing, quoted
from dashboard.reports.options import ReadOptions
from dashboard.reports.problems import (
    SHEET_ROWS,
    BadFile,
    Level,
    Places,
    Problem,
    places_in,
    rows_of_sheets,
)
from dashboard.reports.sources.expansion import EXPANDED_BYTES, Allowance, Limit
from dashboard.reports.sources.source import Report, TableSource, cells_at
from dashboard.reports.sources.workbook_parts import DAMAGED, survey
from dashboard.reports.table.cells import Cells, column_of
from dashboard.reports.table.column_names import (
    HEADER_SEARCH_ROWS,
    header_strength,
    match_columns,
    snake_case,
    wanted_columns,
)
from dashboard.reports.table.rows import read_table
from dashboard.schema.fields import FIELDS, IDENTITY, Kind

_UNSAVED = "formula with no saved value"
_MOST_SHEETS = 2000
"""With more, a row's number through all the sheets would not fit in 32 bits."""
_AREA = Limit("cells", 2**28, 500)
_NARROWEST_ROW = 64
"""Passing over any row takes about as long as over this many empty cells."""


class Workbooks(TableSource):
    endings = (".xlsx",)

    def cells(self, report: Report, options: ReadOptions) -> Cells:
        data = report.read_bytes()
        try:
            with warnings.catch_warnings(action="ignore"):
                return _read(_Book(data), report.label, options)
        except BadFile:
            raise
        except Exception:  # openpyxl lets through whatever its zip and XML layers raise
            raise BadFile(DAMAGED) from None


@dataclass(frozen=True)
class _Header:
    sheet: str
    row: int
    names: list[str]

    def positions(self) -> dict[str, int]:
        return {snake_case(name): index for index, name in enumerate(self.names) if name}

    def has_score(self, options: ReadOptions) -> bool:
        return "score" in match_columns(self.names, options)

    def is_like(self, other: "_Header") -> bool:
        mine, theirs = (sorted(snake_case(name) for name in head.names if name) for head in (self, other))
        return mine == theirs


class _Book:
    """An open workbook.

    python-calamine is faster but was rejected: it reads errors and unsaved formulas as empty cells, refuses a
    sheet with one far-away cell, and copies a shared text for every cell that has it.
    """

    def __init__(self, data: bytes) -> None:
        self._data = data
        self._survey = survey(data)
        self._area = Allowance(_AREA, len(data), "its sheets, with their empty rows and columns, spread")
        self._text = Allowance(EXPANDED_BYTES, len(data), "the text that its cells repeat expands")
        self._values = self._open(data_only=True)
        self._sheets = {sheet.title: sheet for sheet in self._values.worksheets}
        self.sheets: list[str] = list(self._sheets)
        self.visible = [sheet.title for sheet in self._values.worksheets if sheet.sheet_state == "visible"]

    def _open(self, *, data_only: bool) -> Any:
        import openpyxl

        book = openpyxl.load_workbook(
            io.BytesIO(self._data), read_only=True, data_only=data_only, keep_links=False
        )
        for sheet in book.worksheets:
            sheet.reset_dimensions()  # The size that a sheet states for itself is often wrong.
        return book

    @cached_property
    def _formulas(self) -> Any:
        return self._open(data_only=False)

    def _numbered(self, rows: Iterator[tuple[Any, ...]], start: int) -> Iterator[tuple[int, tuple[Any, ...]]]:
        """Number rows and count their cells, since openpyxl makes up every one that the file leaves out."""
        for number, row in enumerate(rows, start):
            if number > SHEET_ROWS:
                raise BadFile(f"a sheet goes past the {SHEET_ROWS:,} rows that Excel allows")
            self._area.use(max(len(row), _NARROWEST_ROW))
            yield number, row

    def _count_text(self, cells: Sequence[Any]) -> None:
        """Count a text for each cell that has it, though the file may store it once."""
        self._text.use(sum(len(cell.encode()) for cell in cells if type(cell) is str))

    def header(self, sheet: str, options: ReadOptions) -> _Header:
        rows = self._numbered(islice(self._sheets[sheet].iter_rows(values_only=True), SHEET_ROWS), 1)
        filled = ((number, row) for number, row in rows if row.count(None) < len(row))

        def strength(numbered: tuple[int, tuple[Any, ...]]) -> tuple[int, int]:
            cells = [cell for cell in numbered[1] if cell is not None]
            self._count_text(cells)
            return header_strength([str(cell).strip() for cell in cells], options)

        number, row = max(islice(filled, HEADER_SEARCH_ROWS), key=strength, default=(0, ()))
        return _Header(sheet, number, ["" if cell is None else str(cell).strip() for cell in row])

    def rows(self, header: _Header, columns: list[int]) -> Iterator[tuple[int, list[Any]]]:
        """Yield the number and the cells in these columns of each filled row below the header."""
        from openpyxl.cell.read_only import EMPTY_CELL

        # Without a last column, an empty cell far to the right would make each row 16,384 cells wide.
        area = {"min_row": header.row + 1, "max_col": max(columns) + 1}
        formulas = self._formula_rows(header, area)
        doubtful = [index for index in columns if self._survey.may_have_formula(index)]
        for number, row in self._numbered(self._sheets[header.sheet].iter_rows(**area), header.row + 1):
            cells = [row[index].value for index in columns]
            if any(row[index] is not EMPTY_CELL and self._is_unsaved(row[index]) for index in doubtful):
                written = next(found for at, found in formulas if at == number)
                cells = [
                    _UNSAVED if written[index].data_type == "f" and self._is_unsaved(row[index]) else cell
                    for index, cell in zip(columns, cells, strict=True)
                ]
            if cells.count(None) < len(cells):
                self._count_text(cells)
                yield number, cells

    def _formula_rows(self, header: _Header, area: dict[str, int]) -> Iterator[tuple[int, tuple[Any, ...]]]:
        """Read a sheet a second time, for its formulas. Nothing is opened until a row is asked for."""
        yield from enumerate(self._formulas[header.sheet].iter_rows(**area), header.row + 1)

    def _is_unsaved(self, cell: Any) -> bool:
        if cell.value is None:
            return bool(cell.data_type != "str")  # which is a formula whose value is empty text
        return self._survey.zero_is_unsaved and cell.data_type == "n" and cell.value == 0


def _read(book: _Book, file: str, options: ReadOptions) -> Cells:
    if not 0 < len(book.visible) <= _MOST_SHEETS:
        raise BadFile(f"it has no visible sheet, or over the limit of {_MOST_SHEETS:,}")
    first, *later = (book.header(sheet, options) for sheet in book.visible)
    if not first.has_score(options) and (scored := [head for head in later if head.has_score(options)]):
        raise BadFile(
            f"its first sheet has no score column; move the sheet {quoted(scored[0].sheet)} to the front"
        )
    headers = [first, *(header for header in later if header.is_like(first))]
    wanted = wanted_columns(first.names, options)
    lines, rows = [], []
    for index, header in enumerate(headers if wanted else []):
        columns = [
            header.names.index(name) if name in header.names else header.positions()[snake_case(name)]
            for name in wanted
        ]
        for number, row in book.rows(header, columns):
            lines.append(index * SHEET_ROWS + number)
            rows.append(row)

    read = [header.sheet for header in headers]
    places = places_in(file, lines, [], rows_of_sheets(read) if len(book.sheets) > 1 else "row")
    if unread := [quoted(sheet) for sheet in book.sheets if sheet not in read]:
        cause = (
            f"these sheets are hidden, or lack the headers of {quoted(first.sheet)}: {listing(unread, 20)}"
        )
        places.problems.append(Problem(file, 0, "", cause, "They were not read", level=Level.HINT))
    values = {name: [row[index] for row in rows] for index, name in enumerate(wanted)}
    fields = {name: field for field, name in match_columns(first.names, options).items()}
    kept = _rows_despite_formulas(values, fields, places)
    typed = {name: column_of([column[row] for row in kept]) for name, column in values.items()}
    cells = Cells(first.names, typed, places.take(np.array(kept, dtype=int)), from_spreadsheet=True)
    if len(headers) > 1:
        cells = _without_closing_rows(cells, options)
        names = [column.to_pylist() for name, column in cells.columns.items() if fields.get(name) in IDENTITY]
        _report_runs_across_sheets(names, cells.places)
    return cells


def _without_closing_rows(cells: Cells, options: ReadOptions) -> Cells:
    """Leave out the total or note under each sheet, which is known for one only at the end of a table."""
    lines = cells.places.line
    sheets = (lines - 1) // SHEET_ROWS
    is_kept = np.ones(len(lines), dtype=bool)
    for sheet in np.unique(sheets):
        rows = np.flatnonzero(sheets == sheet)
        with suppress(BadFile):  # Other sheets may settle what this one leaves open.
            alone = read_table(cells_at(cells, rows, []), options)
            last_line = alone.runs["line"].to_numpy().max(initial=0)
            is_kept[rows] = lines[rows] <= last_line
            last_row = last_line - sheet * SHEET_ROWS
            cells.places.problems.extend(problem for problem in alone.problems if problem.line > last_row)
    return cells_at(cells, np.flatnonzero(is_kept), cells.places.problems)


def _report_runs_across_sheets(names: list[list[Any]], places: Places) -> None:
    """A sheet's name is no field, so sheets that were meant as different runs would merge unnoticed."""
    sheet_of: dict[tuple[Any, ...], int] = {}
    for line, *run in zip(places.line.tolist(), *names, strict=True):
        sheet = (line - 1) // SHEET_ROWS
        if sheet_of.setdefault(tuple(run), sheet) != sheet:
            cause = "a run goes on from one sheet to another"
            action = "It was read as one; if the sheets are different runs, give each its own run_id"
            places.problems.append(
                Problem(places.files[0], line, "", cause, action, places.units[0], Level.HINT)
            )
            return


def _rows_despite_formulas(values: dict[str, list[Any]], fields: dict[str, str], places: Places) -> list[int]:
    """List the formulas that have no value, and return the rows that can be read without them."""
    skipped: set[int] = set()
    for name, column in values.items():
        field = fields.get(name, "")
        # Among numbers and dates the placeholder stays, to be listed and handled like any other bad value.
        if FIELDS.get(field) in (Kind.SCORE, Kind.COUNT, Kind.AMOUNT, Kind.TIME):
            continue
        rows = [row for row, cell in enumerate(column) if cell is _UNSAVED]
        is_remark = field in ("label", "notes", "meta")
        cause = f"it is a {_UNSAVED}; open the workbook in a spreadsheet and save it"
        action = "The value was left out" if is_remark else "The row was skipped"
        places.report(np.array(rows, dtype=int), field or name, cause, action)
        if is_remark:
            values[name] = [None if cell is _UNSAVED else cell for cell in column]
        else:
            skipped.update(rows)
    return [row for row in range(len(places.line)) if row not in skipped]
