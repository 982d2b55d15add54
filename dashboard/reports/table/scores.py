"""Which column of a table is the score, and scores that are written as verdicts or percentages."""

from collections.abc import Mapping
from dataclasses import dataclass
from decimal import Decimal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dashboard.arrays import Bools, Floats
from dashboard.reports.arrow import TEXT, map_distinct, mask, without
from dashboard.reports.options import ReadOptions
from dashboard.reports.parsing.numbers import WrittenNumbers
from dashboard.reports.parsing.synonyms import VERDICT_WORDS
from dashboard.reports.parsing.values import as_text
from dashboard.reports.problems import Places
from dashboard.reports.table.cells import Cells
from dashboard.reports.table.column_names import snake_case
from dashboard.reports.table.run_names import SCORE_VERDICT_NAMES
from dashboard.reports.table.spare_columns import spare_columns

_PERCENT = r"^(.*[\d.])[\s\x{a0}\x{202f}]*[%％]$"
_NO_REPORT_BY_THEMSELVES = {"status", "submitted_at", "label", "notes", "meta"}


def stand_in_for_score(cells: Cells, matched: Mapping[str, str], options: ReadOptions) -> str | None:
    """Name the reward or the verdict that serves in a table with no score column."""
    if "score" in options.columns:
        return None
    names = spare_columns(("reward",), cells, matched)
    # Any program's {"success": true} would otherwise be a run.
    has_several_rows = len(cells.places.line) > len(cells.places.files)
    if matched.keys() - _NO_REPORT_BY_THEMSELVES or options.path or has_several_rows:
        verdicts = spare_columns(SCORE_VERDICT_NAMES, cells, matched)
        names += [name for name in verdicts if _holds_verdicts(cells.columns[name])]
    return next(iter(names), None)


def _holds_verdicts(column: pa.Array) -> bool:
    words = pc.utf8_lower(as_text(column.unique())).drop_null()
    return bool(VERDICT_WORDS.keys() & set(words.to_pylist())) and _are_binary(_numbers_in(words))


def _numbers_in(text: pa.Array) -> Floats:
    numbers = WrittenNumbers.of(text).values(".").to_numpy(zero_copy_only=False)
    return numbers[np.isfinite(numbers)]


def _are_binary(numbers: Floats) -> bool:
    return bool(((numbers == 0) | (numbers == 1) | np.isnan(numbers)).all())


@dataclass(frozen=True)
class WrittenScores:
    """A score column, with its verdicts written as 1 or 0 and its percent signs taken off."""

    cells: pa.Array
    has_verdict_words: bool = False
    is_percent: Bools | None = None

    @classmethod
    def of(cls, column: pa.Array) -> "WrittenScores":
        if pa.types.is_boolean(column.type):
            return cls(column.cast(pa.float64()), has_verdict_words=True)
        if column.type != TEXT or _is_plain(column):
            return cls(column)
        is_percent = mask(pc.match_substring_regex(column, _PERCENT))
        words = pc.utf8_lower(column)
        if is_percent.any():
            column = without_percent_signs(column)
        if not mask(pc.is_in(words, pa.array(list(VERDICT_WORDS), TEXT))).any():
            return cls(column, is_percent=is_percent)
        digits = _digits_for_words(_numbers_in(without(column, is_percent).unique()))
        verdicts = map_distinct(words, lambda word: digits.get(word) if word.isalpha() else None)
        return cls(pc.coalesce(verdicts, column), verdicts.null_count < len(verdicts), is_percent)

    def scaled(self, scores: pa.Array, places: Places) -> pa.Array:
        """Turn the numbers that were read from percentages into shares."""
        if self.is_percent is None or not self.is_percent.any():
            return scores
        places.report(
            np.flatnonzero(mask(pc.greater(scores, 1)) & ~self.is_percent),
            "score",
            "it has no % although other scores do, and 100% is read as 1",
            "It was kept as given",
        )
        # Dividing floats would put 57.7% beside 0.577, and so on the wrong side of a target.
        shares = map_distinct(scores, lambda score: float(Decimal(repr(score)) / 100), pa.float64())
        return pc.if_else(self.is_percent, shares, scores)

    def are_verdicts(self, name: str, scores: pa.Array) -> bool:
        is_named = snake_case(name) in ("reward", *SCORE_VERDICT_NAMES)
        return (is_named or self.has_verdict_words) and _are_binary(scores.to_numpy(zero_copy_only=False))


def without_percent_signs(text: pa.Array) -> pa.Array:
    return pc.replace_substring_regex(text, _PERCENT, r"\1")


def _is_plain(text: pa.Array) -> bool:
    try:
        text.cast(pa.float64())
    except pa.ArrowInvalid:
        return False
    return True


def _digits_for_words(numbers: Floats) -> dict[str, str]:
    """Choose the words that are scores beside these numbers. A `fail` among latencies is no latency of 0."""
    digits = {word: "1" if passed else "0" for word, passed in VERDICT_WORDS.items()}
    if not numbers.size:
        return digits
    if _are_binary(numbers):
        # Beside numbers, a lone letter is as likely a slip of the hand.
        return {word: digit for word, digit in digits.items() if len(word) > 1}
    return {"true": "1", "false": "0"} if numbers.min() >= 0 and numbers.max() <= 1 else {}
