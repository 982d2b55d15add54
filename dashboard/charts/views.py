"""One builder a view."""

from collections.abc import Callable

from dashboard.analysis.selection import Selection
from dashboard.charts.best import best_chart
from dashboard.charts.chart import Chart
from dashboard.charts.overview import overview_chart
from dashboard.charts.progress import progress_chart
from dashboard.charts.strategies import strategies_chart

BUILDERS: dict[str, Callable[[Selection], Chart]] = {
    "progress": progress_chart,
    "best": best_chart,
    "strategies": strategies_chart,
    "overview": overview_chart,
}


def build_chart(selection: Selection) -> Chart:
    return BUILDERS[selection.view.view](selection)
