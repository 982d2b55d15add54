"""`/`: the chart with its controls, its table and the candidate panel."""

from dataclasses import replace
from typing import Any

from dash import Input, Output, State, dcc, html, no_update
from dash.development.base_component import Component
from flask import Flask

from dashboard.analysis.selection import Selection
from dashboard.analysis.stamp import change_notes
from dashboard.link import X_RANGE, Y_RANGE, Stage
from dashboard.render.chart import Chart
from dashboard.reports.dataset import Dataset
from dashboard.views import asks_for_target, view_of
from dashboard.views.notes import missing_cost_note
from dashboard.web.components import controls, filters, problems_dialog
from dashboard.web.components.chart_card import (
    CARD_PARTS,
    card_content,
    card_figure,
    chart_card,
    connect_chart,
)
from dashboard.web.components.elements import action, attributes, notices
from dashboard.web.components.matrix_card import connect_matrix, has_matrix, matrix_card
from dashboard.web.components.panel import connect_panel, panel
from dashboard.web.components.results import data_links, left_off_list, results
from dashboard.web.components.share_dialog import connect_share, share_button, share_dialog
from dashboard.web.page import Page, Visit, page_title
from dashboard.web.routes import requested_link
from dashboard.web.site import Site

_FIRST_RUN = """\
harness run start --id first --model claude-sonnet-4-6 --reports THIS_FOLDER
harness submit solution.py --score 1.5 --input-tokens 120000 --output-tokens 6000"""


def add_dashboard(server: Flask, site: Site) -> None:
    page = Page(server, site, "dashboard", _layout())
    server.add_url_rule("/", "dashboard", lambda: page.render(site.select(requested_link())))
    controls.connect_controls(page)
    filters.connect_filters(page, site)
    connect_chart(page, site)
    connect_matrix(page, site)
    connect_panel(page, site)
    problems_dialog.connect(page, site)
    connect_share(page, site, "")

    @page.draws(*CARD_PARTS, "notices", "chart-actions", ahead=True)
    def draw(visit: Visit) -> tuple[Any, ...]:
        selection = site.select(visit["link"])
        chart, dataset = site.chart(selection), selection.dataset
        hints = [f"In {hint.file}, {hint.cause}. {hint.action}." for hint in dataset.hints[:1]]
        hints += filter(None, [missing_cost_note(selection)])
        shown = controls.control_state(selection, visit["link"]) | {
            "version": dataset.version,
            "title": page_title(selection, chart.title),
            "figure": card_figure(chart, visit, movable=True),
            "classes": {"has-result": bool(view_of(selection).result), "has-no-runs": dataset.runs.empty},
            "texts": {
                "problems-button": problems_dialog.label(dataset),
                "filter-count": filters.filters_in_use(selection.link) or None,
            },
        }
        told = replace(chart, caption=(*change_notes(selection), *chart.caption))
        return (
            *card_content(selection, told, empty=_way_forward(selection, chart)),
            controls.link_notices(selection, visit["link"]) + notices(hints),
            _chart_actions(selection),
            shown,
        )

    @page.callback(
        Output("tables", "children"),
        Output("tabulated", "data"),
        Input("table-link", "data"),
        State("tabulated", "data"),
        prevent_initial_call=True,
    )
    def tabulate(visit: Visit, tabulated: str | None) -> tuple[Any, Any]:
        selection = site.select(visit["link"])
        if selection.runs.empty:
            return None, None
        # Where there is a matrix, sorting and searching are its alone, and must not wait for the table above it.
        stage = Stage.DRAWING if has_matrix(selection) else Stage.TABLE
        if (key := f"{selection.dataset.version}:{selection.link.query(stage)}") == tabulated:
            return no_update, no_update
        return [*results(selection), left_off_list(site.chart(selection)), data_links(site, selection)], key


def _layout() -> list[Component]:
    popover = html.Details(
        [
            html.Summary(["Filters", html.Span(id="filter-count")], className="button"),
            html.Div(filters.filter_controls()),
        ],
        className="popover",
    )
    toolbar = [
        *controls.scope_controls(),
        controls.segments("view", "View", controls.VIEW_LABELS),
        controls.segments("x", "Horizontal axis", controls.AXIS_LABELS),
        popover,
    ]
    tools = [
        html.Div(id="chart-actions", className="tools"),
        controls.switch("logx", "Log x"),
        controls.switch("logy", "Log y"),
    ]
    tables = html.Section(
        [
            html.Div(controls.comparison_controls(), className="comparison-controls"),
            html.Div(id="tables"),
            dcc.Store(id="tabulated"),
        ],
        className="card tables",
        **attributes(aria_label="Tables"),
    )
    return [
        html.Div([problems_dialog.button(), share_button()], className="header-actions"),
        html.Div(toolbar, className="toolbar"),
        html.Div(id="notices", role="alert"),
        html.Div(
            [html.Div([chart_card(tools, movable=True), tables, matrix_card()]), panel()], className="columns"
        ),
        problems_dialog.layout(),
        share_dialog(),
    ]


def _chart_actions(selection: Selection) -> list[Component]:
    actions = []
    if selection.link.is_zoomed:
        actions.append(action("Reset zoom", dict.fromkeys(X_RANGE + Y_RANGE, ""), key="reset"))
    if selection.link.title or selection.link.subtitle:
        actions.append(action("Reset title", {"title": "", "subtitle": ""}, key="title"))
    view = view_of(selection)
    # A view that names no better way, such as one of solve rates, turns on the direction only through a target.
    has_target = "target" in view.controls and selection.link.target is not None
    if selection.unstated_directions and (view.better != "" or has_target or selection.link.direction):
        other, change = ("higher", "") if selection.link.direction == "min" else ("lower", "min")
        actions.append(
            action(f"Make {other} better", {"direction": change} | controls.kept(selection), key="direction")
        )
    return actions


def _way_forward(selection: Selection, chart: Chart) -> list[Component] | None:
    """What stands in for an empty chart, where there is a step to take."""
    if selection.dataset.runs.empty:
        return _first_steps(selection.dataset)
    if not chart.empty:
        return None
    if asks_for_target(selection):
        return [
            html.H2("What counts as solved?"),
            html.P(chart.empty),
            controls.lead_to("target", "Set a target"),
        ]
    return None


def _first_steps(dataset: Dataset) -> list[Component]:
    return [
        html.H2("No runs yet"),
        html.P(
            "Record one into the folder that is being served, or put a CSV there. This page fills by itself."
        ),
        html.Pre(_FIRST_RUN, tabIndex=0),
        *problems_dialog.problem_list([*dataset.problems, *dataset.unrelated], most=3),
    ]
