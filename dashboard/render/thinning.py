"""Leaves out the steps of a long line that are too small to see."""

from dataclasses import replace

import numpy as np

from dashboard.render.chart import Axis, Chart, Line

_FEW_STEPS = 1000
_ROW_PIXELS = 0.98
"""Under one, because Plotly rounds each point to a hundredth of a pixel."""


def thinned(chart: Chart, height: float) -> Chart:
    """Return the chart with lines that, on a plot at most so many pixels high, move by under half a pixel."""
    series = tuple(
        replace(entry, lines=tuple(_thinned(line, chart.y, height) for line in entry.lines))
        for entry in chart.series
    )
    return replace(chart, series=series)


def has_long_lines(chart: Chart) -> bool:
    return any(len(line.x) > _FEW_STEPS for series in chart.series for line in series.lines)


def _thinned(line: Line, y: Axis, height: float) -> Line:
    """Join the steps that stay in one row of pixels into one, halfway up them. Each run keeps its two ends."""
    if len(line.x) <= _FEW_STEPS:
        return line
    with np.errstate(all="ignore"):
        rows = np.floor(y.shares(line.y) * height / _ROW_PIXELS)
    rows[np.isnan(line.x)] = np.nan
    enters_row = np.append(True, rows[1:] != rows[:-1])
    lowest, highest = (
        extreme.reduceat(line.y, np.flatnonzero(enters_row)) for extreme in (np.minimum, np.maximum)
    )
    with np.errstate(all="ignore"):
        levels = lowest * np.sqrt(highest / lowest) if y.log else lowest + (highest - lowest) / 2
    kept = enters_row | np.append(np.isnan(rows[1:]), True)
    return replace(line, x=line.x[kept], y=levels[np.cumsum(enters_row)[kept] - 1])
