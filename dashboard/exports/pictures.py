"""A view as a static image, or as one interactive HTML file that needs no server."""

from collections.abc import Iterator
from functools import cache

from jinja2 import Environment, PackageLoader, Template

from dashboard.analysis.selection import Selection
from dashboard.charts.palette import THEMES, shape_of
from dashboard.charts.plotly_figure import CONFIG, FONT, plotly_figure
from dashboard.charts.views import build_chart
from dashboard.resources import plotly_script


def image(file_format: str, selection: Selection) -> Iterator[bytes]:
    from dashboard.charts.image import (
        render_image,
    )  # matplotlib takes long to import, and most visits need none

    view = selection.view
    yield render_image(build_chart(selection), THEMES[view.theme or "light"], view.image_size, file_format)


def interactive(selection: Selection) -> Iterator[bytes]:
    chart, theme = build_chart(selection), THEMES[selection.view.theme or "light"]
    yield (
        _template()
        .render(
            chart=chart,
            theme=theme,
            font=FONT,
            shape_of=shape_of,
            figure=plotly_figure(chart, theme, live=False),
            config=CONFIG,
            plotly=plotly_script().read_text(encoding="utf-8"),
        )
        .encode()
    )


@cache
def _template() -> Template:
    return Environment(loader=PackageLoader(__package__, "."), autoescape=True).get_template("chart.html")
