"""CSV and TSV, as spreadsheets save them. Arrow parses the rows; an untidy file is mended for it first."""

import codecs
import csv
import io
import re
from collections.abc import Iterator, Sequence
from functools import lru_cache

import numpy as np
import pyarrow as pa
import pyarrow.csv

from dashboard.arrays import segment_rows
from dashboard.formatting import plural
from dashboard.reports.arrow import TEXT, mask
from dashboard.reports.batch import Batch
from dashboard.reports.options import ReadOptions
from dashboard.reports.problems import (
    HALF_WRITTEN,
    LINE_TOO_LONG,
    TOO_MANY,
    BadFile,
    Level,
    Places,
    Problem,
    places_in,
    places_through,
    report_lines,
)
from dashboard.reports.sources.source import SMALL_BYTES, Report, TableSource, cells_at, in_sets, read_cells
from dashboard.reports.sources.text import as_utf8, may_have_long_line
from dashboard.reports.table.cells import Cells
from dashboard.reports.table.column_names import (
    HEADER_SEARCH_ROWS,
    header_strength,
    snake_case,
    wanted_columns,
)
from dashboard.schema.fields import MAX_CANDIDATES, MAX_LINE_BYTES

Names = tuple[str, ...]
_BLOCK_BYTES = 4 * MAX_LINE_BYTES
# In these patterns, a comma stands for the file's separator.
_QUOTED_CELL = rb'(?<![^,]) *("(?:[^"]++|"")*+")'
_ROW = rb"""(?x) (?!\Z)
    (?: (?P<row>
          # Cells that are bare, or quoted whole and perhaps over several lines,
          (?: [ ]*+ (?: "(?:[^"]++|"")*+" | (?!")[^,\r\n]*+ ) (?: [,] | (?![^\r\n]) ) )++ (?![^\r\n])
          # or one line whose quotes pair up, where text may follow a closing quote.
        | (?= (?:[^"\r\n]*+"[^"\r\n]*+")*+ [^"\r\n]*+ (?![^\r\n]) )
          (?: [ ]*+ (?: "(?:[^"\r\n]++|"")*+" | (?!") ) [^,\r\n]*+ [,]? )++ )
      | [^\r\n]*+ )
    (?P<end> \r\n? | \n | \Z )"""


class DelimitedTables(TableSource):
    endings = (".csv", ".tsv")
    endings_if_named = (".txt",)

    def joined_cells(self, reports: Sequence[Report], options: ReadOptions) -> Iterator[Cells]:
        for (separator, names), bodies in in_sets(reports, lambda report: _regular_body(report, options)):
            try:
                wanted = wanted_columns(names, options)
            except BadFile:
                continue
            if wanted:
                table = _parse(b"".join(body for _, body in bodies.values()), separator, len(names), wanted)
                counts = np.array([body.count(b"\n") for _, body in bodies.values()])
                lines = segment_rows(np.array([first_line for first_line, _ in bodies.values()]), counts)
                yield _as_cells(
                    table, names, wanted, separator, places_through(list(bodies), counts, lines, "line")
                )

    def table(self, report: Report, options: ReadOptions) -> Batch:
        """A last row with no line end may be cut inside its last cell, so it waits if more may come."""
        cells, open_line = _cells(report, options)
        if not open_line:
            return read_cells(cells, options)
        earlier = _before(cells, open_line)
        if report.must_wait():
            return read_cells(earlier, options)
        try:
            whole = read_cells(cells, options)
        except BadFile:  # The cut cell may be the cause, as half of a date is.
            batch = read_cells(earlier, options)
            if mask(batch.runs["finished"]).all():
                raise
        else:
            if mask(whole.runs["finished"])[whole.runs["line"].to_numpy() == open_line].all():
                return whole
            batch = read_cells(earlier, options)
        cause = "the last line has no line end, and its run is unfinished"
        action = "It will be read once it has one"
        batch.problems.append(Problem(report.label, open_line, "", cause, action, level=Level.HINT))
        return batch


def _cells(report: Report, options: ReadOptions) -> tuple[Cells, int]:
    """Return the cells, and the line on which a last row with no line end starts, or else 0."""
    separator, names, first_line, body = _split_header(as_utf8(report.read_bytes()), options)
    wanted = wanted_columns(names, options)
    body = body if wanted else b""
    is_open = body[-1:] not in b"\r\n"
    if table := _read_tidy(body, separator, len(names), wanted):
        places = places_in(report.label, np.arange(len(table)) + first_line, [])
        last_line = int(places.line[-1])
    else:
        body, places, last_line = _mend(body, separator, len(names), report.label, first_line)
        table = _parse(body, separator, len(names), wanted)
    return _as_cells(table, names, wanted, separator, places), last_line if is_open else 0


def _as_cells(
    table: pa.Table, names: Names, wanted: dict[str, int], separator: bytes, places: Places
) -> Cells:
    columns = {name: table[str(index)].combine_chunks() for name, index in wanted.items()}
    return Cells(names, columns, places, None if separator == b";" else ".", from_spreadsheet=True)


def _regular_body(
    report: Report, options: ReadOptions
) -> tuple[tuple[bytes, Names], tuple[int, bytes]] | None:
    """Return the separator and the names, and the first line's number and the rows, if each line is a whole row."""
    separator, names, first_line, body = _split_header(as_utf8(report.read_bytes()), options)
    rows = body.rstrip(b"\r\n") + b"\n"
    if len(rows) > SMALL_BYTES or not names or not _regular_rows(separator, len(names)).fullmatch(rows):
        return None
    if separator + b' "' in rows or rows.startswith(codecs.BOM_UTF8):
        return None
    if not body.endswith(b"\n"):
        may_be_unfinished = options.gives("finished", report.label) or "finished" in options.columns
        if may_be_unfinished or "finished" in map(snake_case, names) or report.must_wait():
            return None
    return (separator, names), (first_line, rows)


@lru_cache(maxsize=64)
def _regular_rows(separator: bytes, width: int) -> re.Pattern[bytes]:
    cell = rb'(?:"(?:[^"\r\n]++|"")*+"|[^,"\r\n]*+)'
    return _for_separator(rb"(?:(?![\r\n])%b(?:[,]%b){%d}\r?\n)++" % (cell, cell, width - 1), separator)


def _before(cells: Cells, line: int) -> Cells:
    problems = [problem for problem in cells.places.problems if problem.line < line]
    return cells_at(cells, np.flatnonzero(cells.places.line < line), problems)


def _for_separator(pattern: bytes, separator: bytes) -> re.Pattern[bytes]:
    return re.compile(pattern.replace(b",", separator))


def _split_header(data: bytes, options: ReadOptions) -> tuple[bytes, Names, int, bytes]:
    """Return the separator, the column names, the number of the line after the header, and the text from there."""
    if data.count(b"\n") > MAX_CANDIDATES + HEADER_SEARCH_ROWS:
        raise BadFile(TOO_MANY)
    stream = io.BytesIO(data)
    head = [stream.readline(MAX_LINE_BYTES) for _ in range(HEADER_SEARCH_ROWS)]
    best: tuple[tuple[int, int], int, bytes, Names] = ((0, 0), 0, b",", ())
    for number, line in enumerate(filter(None, head), 1):
        for separator in [mark for mark in (b",", b";", b"\t", b"|") if mark in line] or [b","]:
            names = _as_header(line, separator)
            if (strength := header_strength(names, options)) > best[0]:
                best = (strength, number, separator, names)
        if best[0][0] > 2:
            break
    _, number, separator, names = best
    if len(head[0]) == MAX_LINE_BYTES and number <= 1:
        raise BadFile(LINE_TOO_LONG, line=1)
    return separator, names, number + 1, data[sum(map(len, head[:number])) :]


def _as_header(line: bytes, separator: bytes) -> Names:
    """Split one line into names. Arrow would take longer to start than a small table takes to read."""
    line = _for_separator(_QUOTED_CELL, separator).sub(rb"\1", line.rstrip(b"\r\n").replace(b"\r", b" "))
    if line.count(b'"') % 2:  # The last name goes on in the next line.
        line += b'"'
    try:
        names = next(csv.reader([line.decode("utf-8-sig")], delimiter=separator.decode()))
    except (
        csv.Error,
        UnicodeError,
    ):  # A cell is far too long for a name, or the line stops inside a character.
        return ()
    return tuple(name.strip() for name in names)


def _parse(body: bytes, separator: bytes, width: int, wanted: dict[str, int]) -> pa.Table:
    """Read the wanted columns as text, each named by its position."""
    names = [str(index) for index in wanted.values()]
    if not body:
        return pa.table(dict.fromkeys(names, pa.nulls(0, TEXT)))
    return pyarrow.csv.read_csv(
        pa.BufferReader(body),
        pyarrow.csv.ReadOptions(column_names=list(map(str, range(width))), block_size=_BLOCK_BYTES),
        pyarrow.csv.ParseOptions(delimiter=separator.decode(), newlines_in_values=b'"' in body),
        pyarrow.csv.ConvertOptions(
            column_types=dict.fromkeys(names, TEXT),
            include_columns=names,
            null_values=[""],
            strings_can_be_null=True,
        ),
    )


def _read_tidy(body: bytes, separator: bytes, width: int, wanted: dict[str, int]) -> pa.Table | None:
    """Read a body that has one whole row on each line, or return None."""
    if may_have_long_line(body) or separator + b' "' in body[:4096]:
        return None
    try:
        table = _parse(body, separator, width, wanted)
    except pa.ArrowInvalid:
        return None
    end = len(body) - (len(tail := body[-4096:]) - len(tail.rstrip(b"\r\n")))
    return table if len(table) == body.count(b"\n", 0, end) + 1 else None


def _mend(body: bytes, separator: bytes, width: int, file: str, next_line: int) -> tuple[bytes, Places, int]:
    """Give each row the header's width, and leave out the empty and the broken ones. The last row's line comes third.

    Arrow can only skip a ragged row, without its line number, and lets an open quote swallow the rows below.
    """
    quoted_cell, padding = _for_separator(_QUOTED_CELL, separator), separator + b" \t"
    mended, pads_rows = io.BytesIO(), False
    line = 0
    kept: list[int] = []
    bad: dict[int, str] = {}
    short: dict[int, str] = {}
    long: dict[int, str] = {}
    for match in _for_separator(_ROW, separator).finditer(body):
        line, row = next_line, match["row"]
        next_line += len(match[0].splitlines())
        if row is None or len(match[0]) > MAX_LINE_BYTES:
            unclosed = "a quote does not close" if match["end"] else HALF_WRITTEN
            bad[line] = LINE_TOO_LONG if len(match[0]) > MAX_LINE_BYTES else unclosed
            continue
        outline = row
        if b'"' in row:
            row = quoted_cell.sub(lambda cell: cell[1], row)
            outline = quoted_cell.sub(lambda cell: b"x" if cell[1][1:-1].strip() else b"", row)
        if not (filled := outline.rstrip(padding)):
            continue
        cells, filled_cells = outline.count(separator) + 1, filled.count(separator) + 1
        if cells < width and not match["end"]:
            bad[line] = HALF_WRITTEN
        elif filled_cells > width or cells < min(width, max(2, width / 2)):
            bad[line] = f"it has {plural(cells, 'cell')} where the header has {width}"
        else:
            if cells < width:
                short[line], row = "it has fewer cells than the header", row + separator * (width - cells)
            elif cells > width:
                long[line], row = "it has more cells than the header", row.rsplit(separator, cells - width)[0]
            pads_rows |= filled_cells < width <= cells
            mended.write(row + b"\n")
            kept.append(line)

    problems: list[Problem] = []
    report_lines(file, bad, problems)
    # Some programs leave out a row's last empty cells. Where others are written out, a short row is suspect.
    if pads_rows or len(short) == 1:
        report_lines(file, short, problems, action="The last cells were read as empty")
    # Some end every row with a separator. In a few rows, it is an unquoted comma that shifted the cells.
    if len(long) < len(kept):
        report_lines(file, long, problems, action="The empty cells at its end were left out")
    return mended.getvalue(), places_in(file, kept, problems), line
