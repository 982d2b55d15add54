"""What a view states, and the plain data that its tables are made of."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from dashboard.analysis.comparison import Budget
from dashboard.analysis.selection import Scope, Selection
from dashboard.arrays import Floats, Ints
from dashboard.render.chart import Chart
from dashboard.views.notes import Notes

OPTIONAL_CONTROLS = ("logx", "logy", "budget", "target", "baseline", "missing", "unlimited", "matrix")
"""Link parameters, but for `unlimited`, which lifts the budget, and `matrix`, the exercises by group."""


@dataclass(frozen=True)
class Cell:
    text: str
    change: Mapping[str, str] = field(default_factory=dict)
    """The link parameters that a click on it sets."""
    colour: int | None = None
    muted: bool = False
    strong: bool = False
    note: str = ""
    hides_run: str = ""
    """Makes the cell a button that hides the run with this key."""
    restores_run: str = ""


Row = dict[str, Cell]
"""Cells by the heading of their column."""


@dataclass(frozen=True)
class Table:
    """A table whose rows are built only when they are on the page."""

    name: str
    size: int
    rows_at: Callable[[Ints], list[Row]]
    sort_keys: Mapping[str, Floats | Ints] = field(default_factory=dict)
    """What each sortable column sorts by, lower first. The first of them gives the opening order."""
    heading: str = ""
    about: str = ""
    remark: str = ""
    is_paged: bool = True
    """The link has one `sort` and one `page`, so at most one table of a view may use them."""
    meanings: Mapping[str, str] = field(default_factory=dict)
    """A sentence for each heading that headings.py lacks, or that means something else here."""
    largest_first: tuple[str, ...] = ()
    """The columns whose sort key runs against their figures, such as scores with the best first."""

    @classmethod
    def of(cls, name: str, rows: Sequence[Row], **more: Any) -> "Table":
        return cls(name, len(rows), lambda indices: [rows[index] for index in indices], **more)


@dataclass(frozen=True)
class Paging:
    """Which of a table's rows are on the page."""

    size: int
    page: int
    pages: int
    rows: slice

    @classmethod
    def of(cls, size: int, wanted: int, rows_on_a_page: int) -> "Paging":
        pages = max(1, -(-size // rows_on_a_page))
        page = min(wanted, pages)
        return cls(size, page, pages, slice((page - 1) * rows_on_a_page, min(page * rows_on_a_page, size)))


@dataclass(frozen=True)
class Result:
    """A comparison of groups, computed once for the page, the terminal, the data files and Python."""

    budget: Budget
    verdict: str
    """The sentence above the table."""
    members: dict[int, Ints]
    """The runs of each group that were compared."""
    records: list[dict[str, Any]]
    """The figures of each group, for programs."""
    rows: list[Row]
    """The figures of each group, for people."""
    reference: str | None
    """The name of the group that the others were compared with."""
    remarks: list[str]
    notes: Notes


@dataclass(frozen=True)
class View:
    name: str
    """The value of `view` in a link."""
    label: str
    scope: Scope
    controls: tuple[str, ...]
    """Those of OPTIONAL_CONTROLS that the page offers for it."""
    chart: Callable[[Selection], Chart]
    tables: Callable[[Selection], list[Table]]
    result: Callable[[Selection], Result] | None = None
    better: str | None = None
    """Which way is better, where the view plots something other than scores."""
    automatic: Callable[[Selection], dict[str, Any]] | None = None
    """Chooses values for some parameters, which hold where the link leaves them open."""
    draws_totals: bool = False
    """Whether it places each run by its total spend, which a final usage alone can give."""
