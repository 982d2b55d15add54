"""What went wrong in a report, where, and what was done about it."""

import dataclasses
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from dashboard import formatting
from dashboard.arrays import Ints
from dashboard.schema.fields import MAX_CANDIDATES

LISTED_ALIKE = 10
"""Of one fault in one file, this many are listed and the rest counted."""
TOO_LARGE = "it is over the limit of 2 GiB a report file"
TOO_MANY = f"it goes past the limit of {MAX_CANDIDATES:,} candidates in all"
LINE_TOO_LONG = "it is over the limit of 1 MiB a report line"
HALF_WRITTEN = "the last line stops half-way"
SHEET_ROWS = 2**20


class Level(IntEnum):
    PROBLEM = 0
    HINT = 1
    UNRELATED = 2
    """A file in a folder that is no report."""


@dataclass(frozen=True, order=True)
class Problem:
    file: str
    sheet: str = dataclasses.field(default="", kw_only=True)
    line: int
    """0 for the file as a whole."""
    field: str
    cause: str
    action: str
    unit: str = "line"
    level: Level = Level.PROBLEM
    count: int = 1
    """How many faults it stands for. The last listed of its kind stands for those that are not listed too."""
    public_cause: str = ""
    """Stands in for a cause that quotes a file which may be no report."""

    def __post_init__(self) -> None:
        unit, *sheets = self.unit.split("/")  # as `rows_of_sheets` joined them
        if sheets and self.line:
            index, row = divmod(self.line - 1, SHEET_ROWS)
            object.__setattr__(self, "sheet", sheets[index])
            object.__setattr__(self, "line", row + 1)
        object.__setattr__(self, "unit", unit)

    @property
    def public_text(self) -> str:
        """The cause and the action, for anything that is served. Only the terminal and Python get `cause`."""
        return f"{self.public_cause or self.cause}. {self.action}."

    @property
    def place(self) -> str:
        sheet = f"sheet {formatting.quoted(self.sheet)}" if self.sheet else ""
        line = f"{self.unit} {self.line}" if self.line else ""
        return ", ".join(filter(None, (self.file, sheet, line, self.field)))

    def __str__(self) -> str:
        return f"{self.place}: {self.cause}. {self.action}."


def rows_of_sheets(sheets: Sequence[str]) -> str:
    """The unit of rows that are numbered through several sheets, SHEET_ROWS to each. No sheet's name has a slash."""
    return "/".join(["row", *sheets])


class BadFile(Exception):
    """Raised when a report cannot be read at all. `unrelated` says that it may be no report."""

    def __init__(self, cause: str, *, line: int = 0, field: str = "", unrelated: bool = False) -> None:
        super().__init__(cause)
        self.cause, self.line, self.field, self.unrelated = cause, line, field, unrelated
        self.unit = "line"


@dataclass(frozen=True)
class Places:
    """Where each row of some columns came from, and the list that takes their problems."""

    files: Sequence[str]
    units: Sequence[str]
    file: Ints
    line: Ints
    problems: list[Problem]

    def take(self, rows: Ints) -> "Places":
        return Places(self.files, self.units, self.file[rows], self.line[rows], self.problems)

    def file_starts(self) -> Ints:
        """Return the first row of each file, and then the number of rows."""
        return np.searchsorted(self.file, np.arange(len(self.files) + 1))

    def report(self, rows: Ints, field: str, cause: str | Callable[[int], str], action: str) -> None:
        """List one fault at the given rows, which are in file order."""
        if not len(rows):
            return
        for alike in np.split(rows, np.flatnonzero(np.diff(self.file[rows])) + 1):
            file, unit = self.files[self.file[alike[0]]], self.units[self.file[alike[0]]]
            listed = alike[:LISTED_ALIKE].tolist()
            for row in listed:
                text = cause if isinstance(cause, str) else cause(row)
                unlisted = len(alike) - len(listed) if row == listed[-1] else 0
                if unlisted:
                    noun = unit.partition("/")[0]
                    text += f" (and {formatting.plural(unlisted, f'more {noun}')} like it)"
                self.problems.append(
                    Problem(file, int(self.line[row]), field, text, action, unit, count=1 + unlisted)
                )


def count_of(problems: Iterable[Problem]) -> int:
    return sum(problem.count for problem in problems)


def places_in(file: str, lines: Sequence[int] | Ints, problems: list[Problem], unit: str = "line") -> Places:
    line = np.asarray(lines, dtype=np.int32)
    return Places([file], [unit], np.zeros(len(line), dtype=np.int32), line, problems)


def places_through(
    files: Sequence[str], counts: Sequence[int] | Ints, lines: Sequence[int] | Ints, unit: str
) -> Places:
    """Return the places of several files' rows, one file after another. `counts` gives the rows of each."""
    file = np.repeat(np.arange(len(files), dtype=np.int32), counts)
    return Places(files, [unit] * len(files), file, np.asarray(lines, dtype=np.int32), [])


def report_lines(
    file: str, causes: dict[int, str], problems: list[Problem], unit: str = "line", action: str = ""
) -> None:
    """List faults of whole lines, which were skipped unless `action` says otherwise."""
    texts = list(causes.values())
    places = places_in(file, list(causes), problems, unit)
    places.report(np.arange(len(texts)), "", texts.__getitem__, action or f"The {unit} was skipped")
