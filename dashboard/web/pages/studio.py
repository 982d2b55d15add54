"""`/studio`: a view's settings for export, beside the very file that downloads."""

from typing import Any

from dash import html
from dash.development.base_component import Component
from flask import Flask

from dashboard.analysis.selection import Selection
from dashboard.errors import UserError
from dashboard.link import Stage, written
from dashboard.sizes import SIZES
from dashboard.views import asks_for_target, pinned_link, view_of
from dashboard.web.components import controls, filters
from dashboard.web.components.elements import attributes, notices
from dashboard.web.components.share_dialog import connect_share, share_button, share_dialog
from dashboard.web.page import Page, Visit, page_title
from dashboard.web.routes import requested_link
from dashboard.web.site import Site

_SIZE_LABELS = {name: name.title() for name in SIZES}
_PICTURES = {"PNG": "chart.png", "SVG": "chart.svg", "PDF": "chart.pdf", "HTML": "chart.html"}
_DATA = {"CSV": "candidates.csv", "JSON": "report.json"}
_COMPARISON = {"Table CSV": "compare.csv", "Table JSON": "compare.json"}


def add_studio(server: Flask, site: Site) -> None:
    page = Page(server, site, "studio", _layout())
    server.add_url_rule("/studio", "studio", lambda: page.render(site.select(requested_link())))
    controls.connect_controls(page)
    filters.connect_filters(page, site)
    connect_share(page, site, "studio")

    @page.draws("preview", "downloads", "notices")
    def preview(visit: Visit) -> tuple[Any, ...]:
        selection = site.select(visit["link"])
        chart, size = site.chart(selection), selection.link.image_size
        query = pinned_link(selection).query(Stage.DRAWING)
        told = controls.link_notices(selection, visit["link"])
        if asks_for_target(selection):
            ask = [
                html.P("This view needs a target score."),
                controls.lead_to("target", "Set a target", "button"),
            ]
            told.append(html.Div(ask, className="notice with-action"))
        picture: list[Component] = []
        try:
            site.download("chart.png", f"?{query}")
            # The fragment makes the browser ask again when the data changes.
            source = f"{site.url('chart.png', query)}#{selection.dataset.version}"
            inches = f"{size.width / size.dpi:.3g} × {size.height / size.dpi:.3g} in"
            picture = [
                html.Img(src=source, alt=f"Preview: {chart.title}", width=size.width, height=size.height),
                html.P(f"{size.width:,} × {size.height:,} px as PNG, {inches} as SVG or PDF"),
            ]
        except UserError as error:
            told += notices([str(error)])
        placeholders = {
            "title": chart.title,
            "subtitle": chart.subtitle,
        }
        placeholders |= {name: written(getattr(size, name)) for name in ("width", "height", "text")}
        shown = controls.control_state(selection, visit["link"], placeholders) | {
            "version": selection.dataset.version,
            "title": f"Export {page_title(selection, chart.title)}",
        }
        return picture, _downloads(site, selection, query, can_draw=bool(picture)), told, shown


def _layout() -> list[Component]:
    def section(title: str, *content: Component) -> Component:
        return html.Section([html.H2(title), html.Div(list(content), className="fields")])

    settings = [
        section(
            "Chart",
            *controls.scope_controls(),
            controls.menu("view", "View"),
            controls.menu("x", "Horizontal axis"),
            *controls.comparison_controls(),
            controls.entry("title", "Title"),
            controls.entry("subtitle", "Subtitle"),
        ),
        section(
            "Size and look",
            controls.segments("size", "Size", _SIZE_LABELS),
            controls.entry("width", "Width (px)"),
            controls.entry("height", "Height (px)"),
            controls.entry("text", "Text size (pt)"),
            controls.menu("theme", "Theme"),
            controls.switch("legend", "Legend"),
            controls.switch("labels", "Point labels"),
        ),
        section(
            "Axes",
            *(
                controls.entry(f"{axis}{end}", f"{axis} {word}")
                for axis in "xy"
                for end, word in (("min", "from"), ("max", "to"))
            ),
            controls.switch("logx", "Log x"),
            controls.switch("logy", "Log y"),
        ),
        section("Filters", *filters.filter_controls()),
    ]
    stage = [
        html.Div([html.H1("Export Studio"), html.Div(id="downloads", className="tools")], className="head"),
        html.Div(id="notices", role="alert"),
        html.Div(html.P("Drawing…"), id="preview"),
    ]
    return [
        html.Div(share_button(), className="header-actions"),
        html.Div(stage, className="stage"),
        html.Div(settings, className="card settings", role="form", **attributes(aria_label="Settings")),
        share_dialog(),
    ]


def _downloads(site: Site, selection: Selection, query: str, *, can_draw: bool) -> list[Component]:
    def download(name: str, route: str) -> Component:
        kind = "button primary" if name == "PNG" else "button"
        if name in _PICTURES and not can_draw:
            return html.Button(name, className="button", disabled=True)
        return html.A(name, href=site.url(route, query), download="", className=kind)

    routes = _PICTURES | _DATA | (_COMPARISON if view_of(selection).result else {})
    return [html.Span("Download", className="label"), *(download(*entry) for entry in routes.items())]
