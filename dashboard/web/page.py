"""A Dash app as one page of the site, with the link as its only state."""

from collections.abc import Callable, Sequence
from typing import Any, NotRequired, TypedDict

from dash import ClientsideFunction, Dash, Input, Output, dcc, html
from dash.development.base_component import Component
from flask import Flask, abort, g, render_template

from dashboard.analysis.selection import Selection
from dashboard.views import place_of, view_of
from dashboard.web.routes import requested_link
from dashboard.web.site import Site

_GRAPH_PARTS = [f"_dash-component-suites/dash/dcc/async-{name}.js" for name in ("graph", "datepicker")]
"""The scripts that Dash loads for dcc.Graph. It keeps some code that they share in the date picker's."""


class Visit(TypedDict):
    """What assets/link.js puts in each link store."""

    link: str
    dark: bool
    narrow: bool
    size: NotRequired[tuple[int, int] | None]
    """The graph's width and height in pixels, on a page that has one."""


Draw = Callable[[Visit], tuple[Any, ...]]
"""Gives the children of some parts of a page, and last the state that assets/page.js shows."""


def script(name: str) -> ClientsideFunction:
    return ClientsideFunction("scorebench", name)


class Page(Dash):
    """One page's Dash app. Its own routes live under /_page/NAME/, so that any unknown path is a plain 404.

    The stores `chart-link`, `table-link` and `panel-link` each take the Visit when their own part of the link
    changes, so that opening a candidate does not send the chart again. `share-link` takes it while Share is open.
    """

    def __init__(self, server: Flask, site: Site, name: str, content: Sequence[Component]) -> None:
        super().__init__(
            __name__,
            server=server,  # type: ignore[arg-type]
            routes_pathname_prefix=f"/_page/{name}/",
            requests_pathname_prefix=site.url(f"_page/{name}/"),
            include_assets_files=False,
            serve_locally=True,
            update_title=None,
            add_log_handler=False,
            shared_storage=None,
            enable_mcp=False,
            suppress_callback_exceptions=True,  # the graph is mounted late
        )
        stores = ("started", "chart-link", "table-link", "panel-link", "share-link", "shown")
        self.layout = html.Div(
            [*content, *(dcc.Store(id=store) for store in stores)], className=f"{name} page"
        )
        self.clientside_callback(script("start"), Input("started", "data"))
        self.clientside_callback(script("show"), Input("shown", "data"), prevent_initial_call=True)
        self._site, self._template = site, f"{name}.html"
        self._place_route = f"_page/{name}/place"
        server.add_url_rule(f"/{self._place_route}", self._place_route, self._place)

    def draws(self, *parts: str, ahead: bool = False) -> Callable[[Draw], None]:
        """Decorates the function that answers `chart-link`. With `ahead`, it answers assets/ahead.js too."""

        def connect(draw: Draw) -> None:
            def draw_ahead(visit: Visit) -> tuple[dict[str, Any], None]:
                *children, state = draw(visit)
                return {
                    "visit": visit,
                    "parts": dict(zip(parts, children, strict=True)),
                    "state": state,
                }, None

            outputs = [*(Output(part, "children") for part in parts), Output("shown", "data")]
            self.callback(*outputs, Input("chart-link", "data"), prevent_initial_call=True)(draw)
            if ahead:
                # Dash marks an element while its output is awaited, and a store has no element.
                mark = html.Span(id="ahead-mark", hidden=True)
                self.layout.children += [dcc.Store(id="ahead-link"), dcc.Store(id="ahead"), mark]
                outputs = [Output("ahead", "data"), Output("ahead-mark", "children")]
                self.callback(*outputs, Input("ahead-link", "data"), prevent_initial_call=True)(draw_ahead)
                self.clientside_callback(
                    script("keepAhead"), Input("ahead", "data"), prevent_initial_call=True
                )

        return connect

    def _place(self) -> dict[str, Any]:
        """What the data now chooses for a link. assets/page.js asks before it draws new data."""
        selection = self._site.select(requested_link())
        return {"version": selection.dataset.version, "place": place_of(selection)}

    def render(self, selection: Selection, **context: Any) -> str:
        """The page's HTML, with a title and preview tags that name its view."""
        chart = self._site.chart(selection)
        g.page_context = context | {
            "title": page_title(selection, chart.title),
            "description": " ".join([f"{chart.subtitle}.", *chart.caption]),
            "picture": self._site.public_url("chart.png", selection.link.query()),
            "place_url": self._site.url(self._place_route),
            "graph_parts": [self.get_relative_path(f"/{path}") for path in _GRAPH_PARTS],
            "theme": selection.link.theme,
            "invented": selection.dataset.invented,
        }
        return self.index()

    def interpolate_index(self, **parts: str) -> str:  # type: ignore[override]
        """Put Dash's parts of the page into the site's own template. This is Dash's hook for that."""
        if "page_context" not in g:
            abort(404)
        return render_template(self._template, dash=parts, **g.page_context)


def page_title(selection: Selection, chart_title: str) -> str:
    parts = (view_of(selection).label, selection.exercise, chart_title)
    return selection.link.title or " · ".join(filter(None, parts))
