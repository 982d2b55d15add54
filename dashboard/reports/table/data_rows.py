"""Telling a table's data from what people put around it."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dashboard.arrays import Bools
from dashboard.formatting import quoted
from dashboard.reports.arrow import TEXT, map_distinct, mask
from dashboard.reports.parsing.synonyms import VERDICT_WORDS
from dashboard.reports.parsing.values import as_text
from dashboard.reports.table.cells import Cells
from dashboard.reports.table.column_names import snake_case
from dashboard.schema.fields import NAMING_FIELDS

_TOTAL_WORDS = ("total", "totals", "grand_total", "sum", "subtotal")
_SUMMARY_WORDS = (*_TOTAL_WORDS, "average", "mean", "median")


def _repeats_header(raw: dict[str, pa.Array], matched: dict[str, str]) -> Bools:
    repeats = mask(pc.equal(raw["score"], matched["score"]))
    if matched["score"].lower() not in VERDICT_WORDS:
        return repeats
    # Under the header `passed`, the word "passed" is a score, unless another cell repeats its header too.
    elsewhere = np.zeros_like(repeats)
    for field in (matched.keys() & raw.keys()) - {"score"}:
        elsewhere |= mask(pc.equal(as_text(raw[field]), matched[field]))
    return repeats & elsewhere


def _may_be_summary(names: list[pa.Array], size: int) -> Bools:
    rows = np.zeros(size, dtype=bool)
    for column in names:
        rows |= mask(map_distinct(column, lambda name: snake_case(str(name)) in _SUMMARY_WORDS, pa.bool_()))
    return rows


def data_rows(raw: dict[str, pa.Array], matched: dict[str, str], is_candidate: Bools, cells: Cells) -> Bools:
    """Mark every row but empty ones, repeats of the header, and a total or a note under the table."""
    is_data = np.logical_or.reduce([mask(column.is_valid()) for column in raw.values()])
    if cells.from_spreadsheet and raw["score"].type == TEXT:
        is_data &= ~_repeats_header(raw, matched)
    names = [raw[field] for field in (*NAMING_FIELDS, "candidate_id") if field in raw]
    if len(cells.places.files) > 1:
        # What such a row is depends on its place in its file. The problem has that file read alone.
        is_suspect = ~(is_data & is_candidate) | _may_be_summary(names, len(is_data))
        cells.places.report(
            np.flatnonzero(is_suspect), "", "it may be no candidate", "The file is read alone"
        )
        return is_data
    if not cells.from_spreadsheet:
        return is_data
    for row in np.flatnonzero(is_data)[:0:-1][:5].tolist():
        given = [column[row].as_py() for column in raw.values() if column[row].is_valid]
        labels = [str(column[row].as_py()) for column in names if column[row].is_valid]
        # A total of every numeric column adds up the seeds too.
        if labels and snake_case(labels[0]) in _TOTAL_WORDS:
            labels = [label for label in labels if not label.replace(".", "", 1).isdecimal()]
        is_note = len(given) == 1 and isinstance(given[0], str) and " " in given[0] and not is_candidate[row]
        if not (
            is_note or (len(labels) == 1 and snake_case(labels[0]) in _SUMMARY_WORDS and is_candidate[row])
        ):
            break
        if (
            not is_note
            and sum(pc.sum(pc.equal(as_text(column), labels[0])).as_py() or 0 for column in names) > 1
        ):
            break
        is_data[row] = False
        cause = f"{quoted(labels[0] if labels else given[0])} looks like a summary or a note, not a candidate"
        cells.places.report(np.array([row]), "", cause, "The row was skipped")
    return is_data
