"""What a format is: a source that claims a file or a folder by its content, stamps it and reads it."""

import gzip
import os
import time
import zlib
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import pyarrow as pa

from dashboard.arrays import Ints, segment_rows
from dashboard.reports.arrow import TEXT, with_column
from dashboard.reports.batch import Batch, joined
from dashboard.reports.options import ReadOptions
from dashboard.reports.problems import HALF_WRITTEN, TOO_LARGE, BadFile, Level, Problem, places_through
from dashboard.reports.sources.text import (
    as_utf8,
    is_json_list,
    parse_document,
    stops_half_way,
    without_cut_characters,
)
from dashboard.reports.sources.writers import Writers
from dashboard.reports.table.cells import Cells, gather
from dashboard.reports.table.rows import read_records, read_table
from dashboard.reports.table.together import FEWEST_TABLES, read_together
from dashboard.schema.fields import MAX_FILE_BYTES

T = TypeVar("T")
K = TypeVar("K")
Stamp = tuple[int, ...]
CLOCK_STEP_SECONDS = 2.5
"""A little more than the coarsest step in which a file system counts time."""
SMALL_BYTES = 64 * 2**10
"""Tables up to this size are read together, where that changes nothing."""
_HELD_UNCHECKED = 64 * 2**20
_SPACES_AND_BYTE_ORDER_MARKS = b" \t\r\n\xef\xbb\xbf\xff\xfe"
_EMPTY = "it is empty"
_NO_SCORE = "no column could be taken as its score; `scorebench-dashboard check` on this file says more"


@dataclass(frozen=True)
class Report:
    """A file, a claimed folder or a DataFrame, as it was when it was found."""

    location: str
    label: str
    """The path that users see: relative, so that it says nothing about the server."""
    named: bool
    """Whether it was given as a PATH itself, rather than found in a folder."""
    size: int
    stamp: object
    """Changes whenever the content may have."""
    kind: str = "file"
    source: "Source | None" = None
    """None for a file, which is claimed only when it is read."""
    writers: Writers | None = field(default=None, compare=False)

    @property
    def path(self) -> Path:
        return Path(self.location)

    def problem(self, error: BadFile) -> Problem:
        level = Level.UNRELATED if error.unrelated and not self.named else Level.PROBLEM
        action = f"The {self.kind} was skipped"
        # Until a score is found, the file may be anything, and its "columns" a list of keys.
        public = _NO_SCORE if error.field == "score" and not error.line else ""
        if error.unrelated and error.cause not in (_EMPTY, HALF_WRITTEN):
            public = public or "its content is in no known format"
        return Problem(
            self.label, error.line, error.field, error.cause, action, error.unit, level, public_cause=public
        )

    def must_wait(self) -> bool:
        """Say whether a last line with no line end is held back, because a server sees it being written."""
        return self.writers is not None and self.writers.must_wait(self.path, self.label)

    def read_bytes(self) -> bytes:
        """Return a file's content, expanded if it is compressed."""
        if self.size > MAX_FILE_BYTES:
            raise BadFile(TOO_LARGE)
        is_packed = self.location.lower().endswith(".gz")
        try:
            data = _expanded(self.path) if is_packed else _content(self.location)
        except (gzip.BadGzipFile, EOFError, zlib.error):
            raise BadFile("it is no whole gzip file") from None
        except OSError as error:
            raise BadFile(f"cannot open it: {error.strerror}") from None
        if not data.lstrip(_SPACES_AND_BYTE_ORDER_MARKS):
            raise BadFile(_EMPTY, unrelated=True)
        return data

    @cached_property
    def json_text(self) -> bytes:
        """A JSON or JSON Lines file in UTF-8, read once however many sources look at it."""
        text = as_utf8(without_cut_characters(self.read_bytes()))
        has_lines = ending_of(self.location) != ".json" and b"\n" in text and not is_json_list(text)
        if has_lines and stops_half_way(text) and self.must_wait():
            return text[: text.rfind(b"\n") + 1]
        return text

    @cached_property
    def document(self) -> Any:
        """The parsed file, or None if it is not one JSON document."""
        try:
            return parse_document(self.json_text)
        except ValueError:
            return None


@dataclass(frozen=True)
class Parts:
    """What a source knows of a folder that holds many of its reports."""

    files: Sequence[str]
    """The reports, as paths from the folder. One that does not exist yet is passed over."""
    others: Collection[str]
    """The entries that are not the tool's, and are searched as usual."""


def stamp_of(info: os.stat_result) -> Stamp:
    """Where times are whole seconds, a second change can leave no trace, so a fresh stamp changes once more."""
    stamp = info.st_size, info.st_mtime_ns, info.st_ctime_ns, info.st_ino
    is_unsettled = info.st_mtime.is_integer() and time.time() - info.st_mtime < CLOCK_STEP_SECONDS
    return (*stamp, 1) if is_unsettled else stamp


def changed_at(stamp: Stamp) -> float:
    """Return a stamp's latest time, in seconds since 1970. A path that does not exist has an empty stamp."""
    return max(stamp[1], stamp[2]) / 1e9 if stamp else 0


def ending_of(name: str) -> str:
    return "." + name.lower().removesuffix(".gz").rpartition(".")[2]


def _content(location: str) -> bytes:
    # For thousands of small files, making a Path and a buffer would take as long as the reading.
    with open(location, "rb", buffering=0) as file:  # noqa: PTH123
        return file.readall()


def _expanded(path: Path) -> bytes:
    with gzip.open(path) as stream:
        data = stream.read(_HELD_UNCHECKED)
        if len(data) < _HELD_UNCHECKED:
            return data
        # Measure before holding, so that a small file that expands without end takes no memory.
        size = len(data)
        while block := stream.read(2**20):
            if (size := size + len(block)) > MAX_FILE_BYTES:
                raise BadFile(f"{TOO_LARGE} when expanded")
        stream.seek(0)
        return stream.read(size)


def read_each(
    reports: Iterable[Report], read: Callable[[Report], T], problems: list[Problem]
) -> Iterator[tuple[Report, T]]:
    """Yield each report with what `read` returns for it. One that raises BadFile becomes a problem."""
    for report in reports:
        try:
            yield report, read(report)
        except BadFile as error:
            problems.append(report.problem(error))


def in_sets(
    reports: Iterable[Report], read: Callable[[Report], tuple[K, T] | None]
) -> Iterator[tuple[K, dict[str, T]]]:
    """Sort reports by the key that `read` gives with their content, and yield the sets that are worth joining.

    A report that has no key, or is refused, is left out. Its problem is listed when it is read alone.
    """
    sets: dict[K, dict[str, T]] = {}
    for report, keyed in read_each(reports, read, []):
        if keyed:
            sets.setdefault(keyed[0], {})[report.label] = keyed[1]
    return ((key, contents) for key, contents in sets.items() if len(contents) >= FEWEST_TABLES)


class Source:
    endings: tuple[str, ...] = ()
    """A file is offered to this source if its name has one of these endings, before any `.gz`."""
    endings_if_named: tuple[str, ...] = ()
    """Further endings, too common to look for in folders."""
    markers: tuple[str, ...] = ()
    """A folder is offered to this source if it holds an entry with one of these names."""
    side_markers: tuple[str, ...] = ()
    part_markers: tuple[str, ...] = ()

    def claims(self, report: Report) -> bool:
        """Say whether the content is in this format. It is asked again only when the stamp changes."""
        return True

    def stamps(self, folder: Path) -> Iterable[Path]:
        """Name the files and folders whose change has a folder read again. Every search calls this, so open none."""
        return [folder / name for name in self.markers]

    def companions(self, file: str) -> Iterable[Path]:
        """Name the files that hold part of a file's content. Every search asks this of every file that it finds."""
        return ()

    def side_files(self, folder: Path, names: Collection[str]) -> Collection[str]:
        """Name the entries of a folder that the tool keeps beside its results, and that are no reports.

        Every search asks this of each unclaimed folder that holds one of `side_markers`.
        """
        return ()

    def parts(self, folder: Path, names: Collection[str]) -> Parts | None:
        """Name the reports of a folder, so that it is not walked, or return None if it is not the tool's.

        Every search asks this of each unclaimed folder that holds one of `part_markers`.
        """
        return None

    def read(self, reports: Sequence[Report], options: ReadOptions, problems: list[Problem]) -> list[Batch]:
        """Read many claimed reports at once, adding those that cannot be read to `problems`."""
        raise NotImplementedError


class TableSource(Source):
    """A format whose columns the user named, so that they go through column matching and the flags."""

    def cells(self, report: Report, options: ReadOptions) -> Cells:
        raise NotImplementedError

    def read(self, reports: Sequence[Report], options: ReadOptions, problems: list[Problem]) -> list[Batch]:
        small = [report for report in reports if report.size <= SMALL_BYTES]
        tables = self.joined_cells(small, options) if len(small) >= FEWEST_TABLES else ()
        together = [batch for cells in tables for batch in read_together(cells, options)]
        done = {file for batch in together for file in batch.runs["file"].to_pylist()}
        others = (report for report in reports if report.label not in done)
        alone = [
            batch for _, batch in read_each(others, lambda report: self.table(report, options), problems)
        ]
        if not together:
            return alone
        return [joined(together + alone).in_order_of([report.label for report in reports])]

    def joined_cells(self, reports: Sequence[Report], options: ReadOptions) -> Iterable[Cells]:
        """Join the rows of small reports that have the same columns. A report that is left out is read alone."""
        return ()

    def table(self, report: Report, options: ReadOptions) -> Batch:
        return read_cells(self.cells(report, options), options)


def cells_at(cells: Cells, rows: Ints, problems: list[Problem]) -> Cells:
    """Take some rows of a table, and give them a list for their problems."""
    columns = {name: column.take(rows) for name, column in cells.columns.items()}
    return replace(cells, columns=columns, places=replace(cells.places.take(rows), problems=problems))


def read_cells(cells: Cells, options: ReadOptions) -> Batch:
    """Read a table, and have a refusal count in the table's own unit, such as the rows of a sheet."""
    try:
        return read_table(cells, options)
    except BadFile as error:
        error.unit = cells.places.units[0]
        raise


class RecordSource(Source):
    """A format with fixed fields, which the source maps to the product's."""

    tool = ""
    """The name of the tool that writes the format, which the candidate panel shows."""
    amounts = "cumulative"
    """Or "per-candidate", where each record holds only its own usage."""
    retries_runs = False
    """Whether the tool starts a run again under the same identity. The last `started_at` then holds."""

    def records(self, report: Report) -> Iterable[Mapping[str, Any] | Problem]:
        """Give a record for each candidate, with its run's fields, under the names in docs/reports.md.

        A Problem among them is listed, and costs no record.
        """
        raise NotImplementedError

    def read(self, reports: Sequence[Report], options: ReadOptions, problems: list[Problem]) -> list[Batch]:
        def records_of(report: Report) -> list[Mapping[str, Any]]:
            found = list(self.records(report))
            problems.extend(item for item in found if isinstance(item, Problem))
            return [item for item in found if not isinstance(item, Problem)]

        read = list(read_each(reports, records_of, problems))
        counts = np.array([len(records) for _, records in read])
        if not counts.any():
            return []
        numbers = segment_rows(np.ones_like(counts), counts)
        _, columns = gather((record for _, records in read for record in records), ReadOptions())
        places = places_through([report.label for report, _ in read], counts, numbers, "record")
        batch = read_records(columns, places, options, self.amounts)
        if self.retries_runs:
            marks = np.ones(len(batch.runs), dtype=bool)
            batch = replace(batch, runs=with_column(batch.runs, "may_be_retried", marks))
        tool = pa.repeat(pa.scalar(self.tool, TEXT), len(batch.runs))
        return [replace(batch, runs=with_column(batch.runs, "tool", tool))]
