"""A chart's lines and markers as places on the page."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from dashboard.arrays import Bools, Floats
from dashboard.charts.chart import Chart, Role
from dashboard.charts.image.page import Plot

RADII = {Role.OTHER: 0.15, Role.UNCOUNTED: 0.19, Role.STEP: 0.2, Role.MAIN: 0.35}
"""In ems, from the lowest layer to the top one."""
_CROSSES_ABOVE_FOOT = 0.5


@dataclass(frozen=True)
class Markers:
    role: Role
    colour: int
    x: Floats
    y: Floats
    hollow: Bools


def markers(chart: Chart, plot: Plot, em: float) -> Iterator[Markers]:
    """Those within the plot, in the order in which they are drawn."""
    box = plot.box.grown(0.01)
    for role in RADII:
        for series in chart.series:
            for marks in (own for own in series.marks if own.role is role):
                x, y = plot.x(marks.x), plot.y(marks.y)
                if role is Role.UNCOUNTED:
                    y = np.full(len(x), plot.box.bottom - _CROSSES_ABOVE_FOOT * em)
                inside = (box.left <= x) & (x <= box.right) & (box.top <= y) & (y <= box.bottom)
                yield Markers(role, series.colour, x[inside], y[inside], marks.estimated[inside])


def corners(plot: Plot, x: Floats, y: Floats) -> Floats:
    """The vertices of steps in which each y holds until the next x."""
    return np.column_stack([np.repeat(plot.x(x), 2)[1:], np.repeat(plot.y(y), 2)[:-1]])
