"""`/embed`: the chart alone, for a frame in a wiki."""

from dataclasses import replace
from typing import Any

from dash import html
from flask import Flask, render_template

from dashboard.analysis.stamp import change_notes
from dashboard.views import place_of
from dashboard.web.components.chart_card import (
    CARD_PARTS,
    card_content,
    card_figure,
    chart_card,
    connect_chart,
)
from dashboard.web.components.panel import connect_panel, panel
from dashboard.web.page import Page, Visit, page_title
from dashboard.web.routes import requested_link
from dashboard.web.site import Site

_GONE = "This chart is no longer available"


def add_embed(server: Flask, site: Site) -> None:
    page = Page(server, site, "embed", [chart_card([], movable=False), panel()])
    connect_chart(page, site)
    connect_panel(page, site)

    @server.get("/embed")
    def embed() -> str:
        selection = site.select(requested_link())
        if selection.missing:
            return render_template(
                "gone.html", title=_GONE, causes=selection.missing, theme=selection.link.theme
            )
        still = replace(selection.link, candidate=None, size="wiki", width=None, height=None, text=None)
        stills = {
            theme: site.url("chart.png", replace(still, theme=still.theme or theme).query())
            for theme in ("light", "dark")
        }
        return page.render(selection, stills=stills, query=selection.link.query())

    @page.draws(*CARD_PARTS)
    def draw(visit: Visit) -> tuple[Any, ...]:
        selection = site.select(visit["link"])
        shown = {"version": selection.dataset.version, "link": visit["link"], "title": _GONE}
        if selection.missing:
            return html.H1(_GONE), None, " ".join(selection.missing), None, shown
        chart = site.chart(selection)
        told = replace(chart, caption=(*selection.faults, *change_notes(selection), *chart.caption))
        return *card_content(selection, told), shown | {
            "figure": card_figure(chart, visit, movable=False),
            "place": place_of(selection),
            "title": page_title(selection, chart.title),
        }
