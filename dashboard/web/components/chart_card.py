"""The chart with its heading, legend and caption, for the dashboard and the embed."""

import math
from typing import Any

from dash import Input, Output, dcc, html, no_update
from dash.development.base_component import Component

from dashboard.analysis.selection import Selection
from dashboard.link import X_RANGE, Y_RANGE, written
from dashboard.render.chart import Chart
from dashboard.render.palette import THEMES
from dashboard.render.plotly_figure import CONFIG, Json, is_fitted, least_height, plotly_figure
from dashboard.render.thinning import has_long_lines, thinned
from dashboard.web.components.elements import attributes
from dashboard.web.components.legend import legend
from dashboard.web.page import Page, Visit, script
from dashboard.web.site import Site

_USUAL_SIZE = (1000, 500)
CARD_PARTS = ("heading", "legend", "empty", "caption")


def chart_card(tools: list[Component], *, movable: bool) -> Component:
    """The empty card. In a `movable` one, the budget and target lines can be dragged."""
    config: Any = CONFIG | {"doubleClick": False, "edits": {"shapePosition": movable}}
    # A responsive graph draws its first figure twice, so assets/chart.js gives the figure its size.
    graph = dcc.Graph(id="graph", config=config, responsive=False)
    head = [html.Div(html.H1("Loading…"), id="heading"), html.Div(tools, className="tools")]
    return html.Section(
        [
            html.Div(head, className="head"),
            html.Div(id="legend", role="group", **attributes(aria_label="Groups; choose one to pick it out")),
            html.Div([html.Div(id="graph-box"), html.Div(id="empty")], className="plot"),
            # assets/chart.js mounts it with its first figure. Until then the page does not wait for plotly.js.
            dcc.Store(id="unmounted-graph", data=graph.to_plotly_json()),
            html.P(id="caption"),
            *(dcc.Store(id=store) for store in ("gesture", "adjustment")),
        ],
        className="card chart",
        **attributes(aria_label="Chart"),
    )


def card_content(selection: Selection, chart: Chart, empty: Any = None) -> tuple[Any, ...]:
    """The children of each of CARD_PARTS."""
    return (
        [html.H1(chart.title), html.P(chart.subtitle)],
        legend(chart, selection),
        empty or chart.empty,
        " ".join(chart.caption),
    )


def card_figure(chart: Chart, visit: Visit, *, movable: bool) -> Json:
    """The figure, and for assets/chart.js the sizes at which it must ask for another."""
    theme = THEMES["dark" if visit["dark"] else "light"]
    width, height = visit.get("size") or _USUAL_SIZE
    height = max(height, least_height(chart))
    figure = plotly_figure(
        thinned(chart, height), theme, (width, height), narrow=visit["narrow"], movable=movable
    )
    return figure | {
        "onlyAt": [width, height] if is_fitted(chart) else None,
        "mostHeight": height if has_long_lines(chart) else None,
        "leastHeight": least_height(chart),
    }


def connect_chart(page: Page, site: Site) -> None:
    page.clientside_callback(script("openCandidate"), Input("graph", "clickData"), prevent_initial_call=True)
    page.clientside_callback(script("adjust"), Input("adjustment", "data"), prevent_initial_call=True)
    page.clientside_callback(
        script("noteGesture"),
        Output("gesture", "data"),
        # Emptied, because Dash would not report the same gesture twice in a row.
        Output("graph", "relayoutData"),
        Input("graph", "relayoutData"),
        prevent_initial_call=True,
    )

    @page.callback(Output("adjustment", "data"), Input("gesture", "data"), prevent_initial_call=True)
    def follow_gesture(gesture: dict[str, Any]) -> Any:
        selection = site.select(gesture["link"])
        return _changes(selection, site.chart(selection), gesture["moved"] or {}) or no_update


def _changes(selection: Selection, chart: Chart, moved: dict[str, Any]) -> dict[str, str]:
    """Turn a zoom or a dragged line into link parameters, with no more digits than a pointer can mean."""
    changes: dict[str, str] = {}
    for name, axis, parameters in (("xaxis", chart.x, X_RANGE), ("yaxis", chart.y, Y_RANGE)):
        ends = [moved.get(f"{name}.range[{end}]") for end in (0, 1)]
        if any(end is not None for end in ends):
            now = (axis.high, axis.low) if axis.flipped else (axis.low, axis.high)
            low, high = sorted(
                old if end is None else 10**end if axis.log else end
                for end, old in zip(ends, now, strict=True)
            )
            spans = (min(low, high - low), high - low) if axis.log else (high - low,) * 2
            changes |= dict(zip(parameters, map(_rounded, (low, high), spans), strict=True))

    rules = [("budget", "x", chart.budget, chart.x), ("target", "y", chart.target, chart.y)]
    for index, (parameter, letter, rule, axis) in enumerate(entry for entry in rules if entry[2]):
        places: list[float] = [
            moved[key] for end in (0, 1) if (key := f"shapes[{index}].{letter}{end}") in moved
        ]
        if places and rule:
            # Plotly also lets one end be dragged alone.
            value = min(max(max(places, key=lambda end: abs(end - rule.value)), axis.low), axis.high)
            value = max(value, 0) if parameter == "budget" else value
            whole = parameter == "budget" and selection.spend.unit in ("tokens", "candidates")
            changes[parameter] = _rounded(
                round(value) if whole else value, value if axis.log else axis.high - axis.low
            )
    # A spend has a unit, so new data must not bring another axis with it.
    return changes | {"x": selection.spend.key} if changes.keys() & {"budget", *X_RANGE} else changes


def _rounded(value: float, span: float) -> str:
    return written(float(round(value, 3 - math.ceil(math.log10(span)))) if span > 0 else float(value))
