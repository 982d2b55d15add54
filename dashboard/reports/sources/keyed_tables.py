"""One JSON object with a record for each task id, as SWE-bench's per-instance results are."""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import PurePosixPath
from typing import Any

import pyarrow as pa

from dashboard.reports.arrow import TEXT, with_column
from dashboard.reports.batch import Batch
from dashboard.reports.options import ReadOptions
from dashboard.reports.problems import BadFile, Level, Problem
from dashboard.reports.sources.joined_records import Records, joined_records, shape_of_table
from dashboard.reports.sources.json_tables import JsonTables, cells_of_list
from dashboard.reports.sources.source import Report, TableSource, in_sets, read_cells
from dashboard.reports.table.cells import Cells, column_of
from dashboard.reports.table.column_names import is_wanted, match_columns, snake_case

_SWE_BENCH_COLUMNS = {"score": "resolved", "cost_usd": "cost"}
_NAMES_THAT_SAY_NOTHING = {"per_instance_details", "details", "report", "result", "results", "scores"}
_RECORDS_COMPARED = 20


class KeyedTables(TableSource):
    endings = (".json",)

    def claims(self, report: Report) -> bool:
        """Whether the values are records of one shape, and not the different parts of a single record."""
        if not isinstance(document := report.document, dict):
            return False
        records = [value for value in document.values() if isinstance(value, dict)]
        shapes = [record.keys() for record in records[:_RECORDS_COMPARED] if record]
        are_alike = len(shapes) == 1 or any(shape & shapes[0] for shape in shapes[1:])
        has_no_field = all(isinstance(value, dict) or value is None for value in document.values())
        return are_alike and (has_no_field or len(records) >= _RECORDS_COMPARED)

    def joined_cells(self, reports: Sequence[Report], options: ReadOptions) -> Iterator[Cells]:
        by_label = {report.label: report for report in reports}
        for _, tables in in_sets(reports, lambda report: _regular_records(report, options)):
            names = _names_in(by_label[next(iter(tables))])
            if _is_swe_bench(names):
                continue
            for cells in joined_records(tables, "record", options):
                with suppress(BadFile):
                    chosen = [by_label[file] for file in cells.places.files]
                    yield _with_run_names(cells, chosen, match_columns(names, options), options)

    def table(self, report: Report, options: ReadOptions) -> Batch:
        if _is_one_record(report.document, options):
            return JsonTables().table(report, options)
        names = _names_in(report)
        matched, is_swe_bench = match_columns(names, options), _is_swe_bench(names)
        scores_resolved = is_swe_bench and matched.get("score", "resolved") == "resolved"
        if scores_resolved:
            named = {field: matched.get(field, name) for field, name in _SWE_BENCH_COLUMNS.items()}
            options = replace(options, columns={**named, **options.columns})

        cells = cells_of_list(list(report.document.values()), report.label, options)
        cells = _with_run_names(cells, [report], matched, options)
        if scores_resolved and "direction" not in matched:
            cells = _with_column(cells, "direction", ["max"] * len(cells.places.line))
        batch = read_cells(cells, options)
        tool = pa.repeat(pa.scalar("SWE-bench" if is_swe_bench else None, TEXT), len(batch.runs))
        return replace(batch, runs=with_column(batch.runs, "tool", tool))


def _tasks_in(report: Report) -> dict[str, dict[str, Any]]:
    return {task: record for task, record in report.document.items() if isinstance(record, dict)}


def _names_in(report: Report) -> list[str]:
    return list(dict.fromkeys(name for record in _tasks_in(report).values() for name in record))


def _is_swe_bench(names: Sequence[str]) -> bool:
    return set(_SWE_BENCH_COLUMNS.values()) <= set(names)


def _regular_records(report: Report, options: ReadOptions) -> tuple[Hashable, Records] | None:
    """Return what a table must share with others to be joined to them, and its records."""
    records = dict(enumerate(report.document.values(), 1))
    if _is_one_record(report.document, options) or not (shape := shape_of_table(report.json_text, records)):
        return None
    return (shape, options.gives("strategy", report.label)), records


def _with_run_names(
    cells: Cells, reports: Sequence[Report], matched: Mapping[str, str], options: ReadOptions
) -> Cells:
    """Take the exercises from the keys, and the strategy from the path, unless something else gives them."""
    if "exercise" not in matched:
        cells = _with_column(cells, "exercise", [task for report in reports for task in _tasks_in(report)])
        if not _is_swe_bench(_names_in(reports[0])):
            cause, action = "its keys were read as exercises", "If it is no report, move it away"
            cells.places.problems.extend(
                Problem(report.label, 0, "", cause, action, level=Level.HINT) for report in reports
            )
    if "strategy" not in matched and not options.gives("strategy", reports[0].label):
        submissions = list(map(_submission, reports))
        cells = _with_column(cells, "strategy", [submissions[file] for file in cells.places.file.tolist()])
    return cells


def _is_one_record(document: dict[str, Any], options: ReadOptions) -> bool:
    """Whether the keys are fields, or open the paths that flags name, as in `--column score=test.accuracy`."""
    is_named = any(named.partition(".")[0] in document for named in options.named_columns if "." in named)
    return is_named or 2 * sum(is_wanted(key, options) for key in document) > len(document)


def _submission(report: Report) -> str:
    """Name the file's runs after its folder. A file with a name of its own may share that with others."""
    file = PurePosixPath(report.label.removesuffix(".gz"))
    if snake_case(file.stem) not in _NAMES_THAT_SAY_NOTHING:
        return str(file.with_suffix(""))
    folder = report.path.parent
    # SWE-bench's own harness gives each instance a folder inside the submission's.
    return (folder.parent if folder.name in report.document else folder).name


def _with_column(cells: Cells, name: str, values: list[str]) -> Cells:
    return replace(cells, names=[*cells.names, name], columns={**cells.columns, name: column_of(values)})
