"""The frozen copy: a view as one HTML file that needs no server."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from html import escape
from typing import Any

import numpy as np
from jinja2 import Environment, PackageLoader, Template

from dashboard.analysis.selection import Selection
from dashboard.exports.cropping import cropped, fits_within
from dashboard.link import X_RANGE, Y_RANGE
from dashboard.render.chart import Chart, Role
from dashboard.render.palette import THEMES, Theme, shape_of
from dashboard.render.plotly_figure import CONFIG, Json, is_fitted, least_height, plotly_figure
from dashboard.render.thinning import thinned
from dashboard.resources import ASSETS, plotly_script
from dashboard.views import build_chart, result_of, view_of
from dashboard.views.cost_explanation import explain_cost
from dashboard.views.footing import footing
from dashboard.views.headings import meaning_of
from dashboard.views.markup import Element
from dashboard.views.view import Row, Table

MOST_DERIVATIONS = 1000
MOST_ROWS = 500
_SIZES = ((266, 460), (340, 480), (580, 440), (740, 460), (900, 500), (1200, 560))
_NARROW_BELOW = 500
_FINEST_HEIGHT = 2000
"""Long lines keep the steps that a plot of so many pixels would show, which leaves some for a zoom."""
_ROLES_BY_IMPORTANCE = (Role.MAIN, Role.STEP, Role.HOVER, Role.UNCOUNTED, Role.OTHER)
_SAME_IN_EVERY_THEME = ("x", "y", "hovertext", "customdata")


@dataclass(frozen=True)
class _Point:
    hover: list[str]
    """The lines of its hover text."""
    colour: int


def frozen_copy(selection: Selection) -> Iterator[bytes]:
    chart = cropped(thinned(build_chart(selection), _FINEST_HEIGHT))
    points = _drawn_points(chart)
    theme = selection.link.theme
    page = _template().render(
        chart=chart,
        theme=theme,
        themes=THEMES,
        shape_of=shape_of,
        meaning_of=meaning_of,
        points=points,
        derivations=_derivations(selection, list(points)[:MOST_DERIVATIONS]),
        figure=_figure(chart, THEMES[theme or "light"]),
        looks={name: _look(chart, THEMES[name]) for name in ([theme] if theme else THEMES)},
        is_fitted=is_fitted(chart),
        config=CONFIG,
        styles=[
            (ASSETS / f"{name}.css").read_text("utf-8") for name in ("base", "controls", "chart", "tables")
        ],
        plotly=plotly_script().read_text("utf-8"),
        **({"is_cut": True} if _zoom_cuts_data(selection, chart) else _results(selection)),
    )
    yield page.encode()


def _zoom_cuts_data(selection: Selection, chart: Chart) -> bool:
    if not selection.link.is_zoomed:
        return False
    whole = build_chart(selection.with_changes(**dict.fromkeys((*X_RANGE, *Y_RANGE))))
    return not fits_within(whole, chart)


def _results(selection: Selection) -> dict[str, Any]:
    """The sentence, its warning and the tables. A view of single runs gets its exercise's comparison too."""
    if selection.runs.empty:
        return {}
    view, result = view_of(selection), result_of(selection)
    if view.result:
        tables = [(table, np.ones(table.size, dtype=bool)) for table in view.tables(selection)]
    else:
        groups = Table.of("Groups", result.rows, remark=" ".join(result.remarks))
        tables = [(groups, np.ones(groups.size, dtype=bool))]
        tables += [(runs, ~selection.curves.hidden) for runs in view.tables(selection)]
    return {
        "verdict": result.verdict,
        "warning": footing(selection, result.members),
        "tables": [(table, _rows(table, is_shown)) for table, is_shown in tables if is_shown.any()],
    }


def _rows(table: Table, is_shown: np.ndarray) -> list[Row]:
    """The first rows in the table's opening order, without hidden runs and the buttons that hide them."""
    order = np.argsort(next(iter(table.sort_keys.values()), np.arange(table.size)), kind="stable")
    return [
        {heading: cell for heading, cell in row.items() if not cell.hides_run}
        for row in table.rows_at(order[is_shown[order]][:MOST_ROWS])
        if not any(cell.restores_run for cell in row.values())
    ]


def _drawn_points(chart: Chart) -> dict[str, _Point]:
    """The candidates on the chart by their references, the most important first."""
    layers = [(marks, series.colour) for series in chart.series for marks in series.marks if marks.references]
    points: dict[str, _Point] = {}
    for marks, colour in sorted(layers, key=lambda layer: _ROLES_BY_IMPORTANCE.index(layer[0].role)):
        for reference, hover in zip(marks.references, marks.hover, strict=True):
            points.setdefault(reference, _Point(hover.split("\n"), colour))
    return points


def _derivations(selection: Selection, references: list[str]) -> dict[str, str]:
    """The HTML that explains each candidate's cost, by its reference."""
    dataset = selection.dataset
    rows = dict(zip(references, dataset.find_all(references), strict=True))
    found = {reference: row for reference, row in rows.items() if row is not None}
    derived = dataset.derivations(np.array(list(found.values()), dtype=int))
    return {
        reference: "".join(map(_html, explain_cost(derivation, candidate, dataset.prices)))
        for reference, (derivation, candidate) in zip(found, derived, strict=True)
    }


def _html(part: Element | str) -> str:
    """A macro in the template would take several times as long, over the many elements of the derivations."""
    if isinstance(part, str):
        return escape(part)
    attributes = "".join(
        f' {"class" if name == "className" else name}="{escape(value)}"'
        for name, value in part.attributes.items()
    )
    return f"<{part.tag}{attributes}>{''.join(map(_html, part.children))}</{part.tag}>"


def _figure(chart: Chart, theme: Theme) -> Json:
    """Only a live figure's points carry their references, and only a file's axes cannot be zoomed out."""
    return plotly_figure(chart, theme, live=False) | {"data": plotly_figure(chart, theme)["data"]}


def _look(chart: Chart, theme: Theme) -> Json:
    """A theme's trace styles, and its layouts. Names are arranged for one size, so there are several."""
    sizes = [(width, max(height, least_height(chart))) for width, height in _SIZES]
    figures = [
        plotly_figure(chart, theme, size, narrow=size[0] < _NARROW_BELOW, live=False) for size in sizes
    ]
    return {
        "styles": [
            {name: value for name, value in trace.items() if name not in _SAME_IN_EVERY_THEME}
            for trace in figures[0]["data"]
        ],
        "layouts": [
            figure["layout"] | {"width": width, "height": height}
            for figure, (width, height) in zip(figures, sizes, strict=True)
        ],
    }


@cache
def _template() -> Template:
    templates = Environment(
        loader=PackageLoader(__package__, "."), autoescape=True, trim_blocks=True, lstrip_blocks=True
    )
    return templates.get_template("chart.html")
