"""Finding the small tables that read the same together as one by one.

What a table's cells mean is settled for the file as a whole: its decimal mark, the order of its dates, whether its
scores are verdicts. Each such choice depends on the kinds of value in a column, and not on their number or order.
So tables with the same columns, and the same kinds of value in each, lead to the same choices when they are joined.
A value is a kind of its own, unless this module knows that it makes no difference.
"""

from collections.abc import Hashable, Iterable, Mapping
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dashboard.arrays import Bools, Ints
from dashboard.reports.arrow import TEXT, encoded, mask
from dashboard.reports.options import ReadOptions
from dashboard.reports.parsing.numbers import WrittenNumbers
from dashboard.reports.parsing.values import as_text
from dashboard.reports.problems import BadFile
from dashboard.reports.table import usage_names
from dashboard.reports.table.cells import Cells
from dashboard.reports.table.column_names import NAMES, match_columns, model_and_counter, snake_case
from dashboard.reports.table.identity import numbered
from dashboard.reports.table.run_names import AGENT_NAMES, ATTEMPT_NAMES, SCORE_VERDICT_NAMES
from dashboard.reports.table.scores import without_percent_signs
from dashboard.schema.fields import FIELDS, FINAL, IDENTITY, Kind

_TEXT_FIELDS = {*IDENTITY, "candidate_id", "label", "notes", "meta"} - {"model"}
"""Whether two spellings of a model are one depends on the other models, so each model is a kind of its own."""
_TEXT_NAMES = {*(name for field in _TEXT_FIELDS for name in NAMES[field]), *ATTEMPT_NAMES, *AGENT_NAMES}
_PLAIN_NUMBERS = {
    Kind.COUNT: r"^\d+(\.0)?$",
    Kind.AMOUNT: r"^\d+(\.\d+)?([eE][+-]?\d\d?)?$",
    Kind.SCORE: r"^-?\d+(\.\d+)?([eE][+-]?\d\d?)?$",
}
_ISO_TIME = r"20\d\d-(0[1-9]|1[0-2])-(0[1-9]|[12]\d|3[01])[T ]([01]\d|2[0-3]):[0-5]\d:[0-5]\d(\.\d{1,6})?"
_CLEAR_TIMES = (
    rf"^{_ISO_TIME}$",
    rf"^{_ISO_TIME}(Z|[+-](0\d|1[0-4]):[0-5]\d)$",
    r"^[1-9]\d{8,12}(\.\d+)?$",
    r"^[1-9](\.\d+)?e\+(9|1[0-2])$",
)
"""Times that are read one way whatever stands beside them: ISO, and epoch seconds or milliseconds."""
_EMPTY = -1


def alike_files(cells: Cells, options: ReadOptions) -> Iterable[list[int]]:
    """Sort the files whose rows these are into sets that can be read together."""
    try:
        matched = match_columns(cells.names, options)
    except BadFile:
        return []
    if "score" not in matched:
        return []
    groups: dict[Hashable, list[int]] = {}
    sizes = np.diff(cells.places.file_starts()).tolist()
    for file, kinds in enumerate(_kinds_by_file(cells, matched, options)):
        from_path = options.path_fields(cells.places.files[file])
        # A lone verdict may be no report, where several are one.
        key = kinds, tuple(from_path), from_path.get("model"), sizes[file] > 1
        groups.setdefault(key, []).append(file)
    return groups.values()


def _kinds_by_file(cells: Cells, matched: Mapping[str, str], options: ReadOptions) -> list[frozenset[int]]:
    """Return the kinds of value that each file has, numbered through all the columns."""
    file = cells.places.file
    texts = {name: column.cast(TEXT) for name, column in cells.columns.items()}
    roles = {name: _role(name, matched) for name in texts}
    # A file of plain numbers with a decimal point leaves nothing to settle.
    is_plain = np.full(len(cells.places.files), (options.decimal or cells.usual_decimal) == ".")
    for name, role in roles.items():
        if role in _PLAIN_NUMBERS:
            is_plain[file[mask(pc.invert(pc.match_substring_regex(texts[name], _PLAIN_NUMBERS[role])))]] = (
                False
            )

    columns = []
    for index, (name, text) in enumerate(texts.items()):
        kinds = _kinds(text, roles[name], file, is_plain[file]) * len(texts) + index
        is_empty = mask(text.is_null()) & (name != matched.get("model"))
        columns.append(np.where(is_empty, _EMPTY, kinds))
    rows = np.column_stack(columns)
    starts = cells.places.file_starts()
    return [frozenset([_EMPTY, *rows[start:stop].ravel().tolist()]) for start, stop in pairwise(starts)]


def _role(name: str, matched: Mapping[str, str]) -> Kind | None:
    """Say what a column's values are read as, or return None where any difference between them may matter."""
    key, fields = snake_case(name), [field for field in matched if matched[field] == name]
    is_split = any(field.endswith("by_model") for field in fields) or model_and_counter(name)
    if is_split or usage_names.is_holder(key):
        return Kind.OBJECT
    if len(fields) > 1 or key in SCORE_VERDICT_NAMES:
        return None
    if usage_names.is_usage(key.removeprefix(FINAL)) and all(FIELDS[field] is Kind.COUNT for field in fields):
        return Kind.COUNT
    if not fields:
        return Kind.TEXT if key in _TEXT_NAMES else None
    if fields[0] in _TEXT_FIELDS or (fields[0] == "status" and key in NAMES["status"]):
        return Kind.TEXT
    return kind if (kind := FIELDS[fields[0]]) in (*_PLAIN_NUMBERS, Kind.TIME) else None


def _kinds(text: pa.Array, role: Kind | None, file: Ints, is_plain: Bools) -> Ints:
    """Number a column's values so that those of one kind share a number."""
    if role is Kind.OBJECT:  # Usage inside objects is settled for one file at a time.
        return file.astype(np.int64)
    if role is Kind.TEXT:
        return mask(as_text(text).is_valid()).astype(np.int64)
    if role in _PLAIN_NUMBERS:
        return _kinds_of_numbers(text, is_plain, is_score=role is Kind.SCORE)
    if role is Kind.TIME:
        kinds = encoded(text)[0].astype(np.int64) + len(_CLEAR_TIMES)
        for kind, pattern in enumerate(_CLEAR_TIMES):
            kinds[mask(pc.match_substring_regex(text, pattern))] = kind
        return kinds
    return encoded(text)[0].astype(np.int64)


def _kinds_of_numbers(text: pa.Array, is_plain: Bools, *, is_score: bool) -> Ints:
    numbers = WrittenNumbers.of(without_percent_signs(as_text(text)))
    form = encoded(pc.replace_substring_regex(text, r"\d+", "0"))[0]
    traits = [
        np.where(is_plain, -1, trait.astype(int))
        for trait in (form, *numbers.fits.values(), numbers.ambiguous)
    ]
    if is_score:  # Whether scores are verdicts, and whether the words among them are, depends on their range.
        point, comma = (numbers.values(mark).to_numpy(zero_copy_only=False) for mark in ".,")
        traits += [np.isin(point, (0, 1)), np.isin(comma, (0, 1)) & ~is_plain]
        traits += [(point >= 0) & (point <= 1) & ~is_plain, np.isfinite(point)]
    return numbered(np.zeros_like(form), *map(pa.array, traits))
