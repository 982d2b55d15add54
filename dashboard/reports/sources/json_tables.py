"""Tables of JSON records, as a list or one record a line, under either ending."""

import io
from collections.abc import Hashable, Iterator, Sequence
from typing import Any

from dashboard.reports.options import ReadOptions
from dashboard.reports.problems import HALF_WRITTEN, TOO_MANY, BadFile, Problem, places_in, report_lines
from dashboard.reports.sources.joined_records import Records, joined_records, shape_of_table
from dashboard.reports.sources.source import Report, TableSource, ending_of, in_sets
from dashboard.reports.sources.text import NO_OBJECT, is_json_list, json_lines, parse_json
from dashboard.reports.table.cells import Cells, gather
from dashboard.schema.fields import MAX_CANDIDATES


class JsonTables(TableSource):
    endings = (".jsonl", ".ndjson", ".json")

    def joined_cells(self, reports: Sequence[Report], options: ReadOptions) -> Iterator[Cells]:
        for (unit, _), tables in in_sets(reports, _regular_records):
            yield from joined_records(tables, unit, options)

    def cells(self, report: Report, options: ReadOptions) -> Cells:
        data = report.json_text
        if ending_of(report.location) != ".json" and not is_json_list(data):
            return _cells_of_lines(data, report.label, options)
        try:
            # Parsing a broken file again gives the cause.
            document = parse_json(data) if report.document is None else report.document
        except ValueError as error:
            if data.lstrip().startswith(b"{") and b"}\n{" in data.replace(b"\r", b""):
                return _cells_of_lines(data, report.label, options)
            raise BadFile(str(error)) from None
        return cells_of_list(document if isinstance(document, list) else [document], report.label, options)


def _regular_records(report: Report) -> tuple[tuple[str, Hashable], Records] | None:
    """Return the unit and the shape of a table with nothing but records, and the records."""
    data = report.json_text
    if ending_of(report.location) != ".json" and not is_json_list(data):
        bad: dict[int, str] = {}
        unit, records = "line", dict(json_lines(io.BytesIO(data), bad))
        if bad:
            return None
    else:
        items = report.document if isinstance(report.document, list) else [report.document]
        unit, records = "record", dict(enumerate(items, 1))
    shape = shape_of_table(data, records)
    return ((unit, shape), records) if shape else None


def cells_of_list(items: list[Any], file: str, options: ReadOptions, unit: str = "record") -> Cells:
    problems: list[Problem] = []
    if len(items) > MAX_CANDIDATES:
        raise BadFile(TOO_MANY)
    lines = [number for number, item in enumerate(items, 1) if isinstance(item, dict)]
    bad = {number: NO_OBJECT for number, item in enumerate(items, 1) if not isinstance(item, dict)}
    report_lines(file, bad, problems, unit)
    names, columns = gather((items[number - 1] for number in lines), options)
    return Cells(names, columns, places_in(file, lines, problems, unit))


def _cells_of_lines(data: bytes, file: str, options: ReadOptions) -> Cells:
    if data.count(b"\n") > MAX_CANDIDATES:
        raise BadFile(TOO_MANY)
    bad: dict[int, str] = {}
    lines: list[int] = []

    def records() -> Iterator[dict[str, Any]]:
        for number, record in json_lines(io.BytesIO(data), bad):
            lines.append(number)
            yield record

    names, columns = gather(records(), options)
    if bad and not lines:
        line, cause = next(iter(bad.items()))
        raise BadFile(cause, line=line, unrelated=cause == HALF_WRITTEN)
    problems: list[Problem] = []
    report_lines(file, bad, problems)
    return Cells(names, columns, places_in(file, lines, problems))
