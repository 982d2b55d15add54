"""A table that sorts and turns pages through the link. Only the rows on the page are ever built.

Its cells come from a template, because Dash is slow to mount each as a component.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
from dash import html
from dash.development.base_component import Component
from jinja2 import Environment, PackageLoader, Template

from dashboard.link import Link
from dashboard.views.headings import meaning_of
from dashboard.views.view import Cell, Paging, Row, Table
from dashboard.web.components.elements import action, attributes, swatch

ROWS_ON_A_PAGE = 15


@dataclass(frozen=True)
class Heading:
    name: str
    meaning: str | None = None
    """Makes it a button even where it does not sort, so that focus and a tap can ask what it means."""
    sort: str | None = None
    """The value of `sort` that a click on it sets."""
    order: str | None = None
    """`ascending` or `descending`, in the column that the rows are sorted by."""


def table(label: str, rows: Sequence[Row], headings: Sequence[Heading] = ()) -> Component:
    headings = headings or [Heading(name) for name in (rows[0] if rows else ())]
    markup = _template().render(headings=headings, rows=rows, classes=_classes)
    named = attributes(aria_label=label, data_markup=markup.strip())
    return html.Div(className="scroller", role="region", tabIndex=0, **named)


@cache
def _template() -> Template:
    return Environment(loader=PackageLoader("dashboard.web"), autoescape=True).get_template("table.html")


def _classes(cell: Cell) -> str:
    classes = [name for name, applies in (("muted", cell.muted), ("strong", cell.strong)) if applies]
    return " ".join(classes if cell.colour is None else [*classes, swatch(cell.colour)])


def view_table(source: Table, link: Link) -> list[Component]:
    """One of a view's tables, with its heading and its remark."""
    parts = _paged(source, link) if source.is_paged else [_whole(source)]
    if source.heading:
        parts.insert(0, html.Div([html.H2(source.heading), html.P(source.about)], className="table-head"))
    if source.remark:
        parts.append(html.P(source.remark, className="remark"))
    return parts


def _whole(source: Table) -> Component:
    rows = source.rows_at(np.arange(source.size))
    return table(
        source.name, rows, [Heading(name, meaning_of(name, source)) for name in (rows[0] if rows else ())]
    )


def _paged(source: Table, link: Link) -> list[Component]:
    keys, size = source.sort_keys, source.size
    sort = link.sort if link.sort and link.sort.removeprefix("-") in keys else next(iter(keys), "")
    column, descending = sort.removeprefix("-"), sort.startswith("-")
    order = (
        np.argsort(-keys[column] if descending else keys[column], kind="stable") if keys else np.arange(size)
    )
    paging = Paging.of(size, link.page, ROWS_ON_A_PAGE)
    rows = source.rows_at(order[paging.rows])

    def heading(name: str) -> Heading:
        meaning = meaning_of(name, source)
        if name != column:
            return Heading(name, meaning, name if name in keys else None)
        falls = descending != (name in source.largest_first)
        return Heading(
            name, meaning, name if descending else f"-{name}", "descending" if falls else "ascending"
        )

    return [table(source.name, rows, [heading(name) for name in (rows[0] if rows else ())]), pager(paging)]


def pager(paging: Paging) -> Component:
    """The place in a table and the buttons that turn its pages. It is empty where there is one page."""

    def turn(text: str, to: int) -> Component:
        change = {"page": str(to) if to > 1 else ""} if 1 <= to <= paging.pages else None
        return action(text, change, key=f"{text} page")

    place = html.Span(f"{paging.rows.start + 1:,}–{paging.rows.stop:,} of {paging.size:,}")
    parts = [place, turn("Previous", paging.page - 1), turn("Next", paging.page + 1)]
    return html.Div(parts if paging.pages > 1 else None, className="pager")
