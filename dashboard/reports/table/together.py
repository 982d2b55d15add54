"""Reading many small tables in one pass, since a pass takes about as long for five rows as for a thousand."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from dashboard.arrays import segment_rows
from dashboard.reports.batch import Batch
from dashboard.reports.options import ReadOptions
from dashboard.reports.problems import BadFile, Level, places_through
from dashboard.reports.table.alike import alike_files
from dashboard.reports.table.cells import Cells
from dashboard.reports.table.rows import read_table

FEWEST_TABLES = 3


def read_together(cells: Cells, options: ReadOptions) -> Iterator[Batch]:
    """Read those of the joined files that are like others and have no problem. The rest are to be read alone."""
    for files in alike_files(cells, options):
        yield from _without_problems(cells, files, options)


def _without_problems(cells: Cells, files: Sequence[int], options: ReadOptions) -> Iterator[Batch]:
    """A bad value may change how its neighbours are read, so after any problem the others are read again."""
    if len(files) < FEWEST_TABLES:
        return
    try:
        batch = read_table(_of_files(cells, files), options)
    except BadFile:  # It does not say which file is bad, and mostly all are.
        return
    troubled = {problem.file for problem in batch.problems if problem.level is Level.PROBLEM}
    if not troubled:
        yield batch
        return
    others = [file for file in files if cells.places.files[file] not in troubled]
    for half in (others[::2], others[1::2]):
        yield from _without_problems(cells, half, options)


def _of_files(cells: Cells, files: Sequence[int]) -> Cells:
    places, starts = cells.places, cells.places.file_starts()
    counts = np.diff(starts)[files]
    rows = segment_rows(starts[files], counts)
    labels = [places.files[file] for file in files]
    taken = places_through(labels, counts, places.line[rows], places.units[0])
    chosen = set(labels)
    taken.problems.extend(problem for problem in places.problems if problem.file in chosen)
    columns = {name: column.take(rows) for name, column in cells.columns.items()}
    return replace(cells, columns=columns, places=taken)
