"""A Chart's lines, bars and markers as Plotly traces.

They are plain dicts with typed arrays, because graph objects would validate every point.
"""

import base64
import html
import math
import textwrap
from collections.abc import Iterable
from typing import Any

import numpy as np

from dashboard.arrays import Floats
from dashboard.render.chart import (
    BAND_OPACITY,
    BAR_THICKNESS,
    STANDING_OUT,
    WHISKER_OPACITY,
    Axis,
    Band,
    Bars,
    Chart,
    Interval,
    Line,
    Marks,
    Role,
    Series,
)
from dashboard.render.palette import Theme, shape_of

Json = dict[str, Any]

_SYMBOLS = {"triangle": "triangle-up"}
_SIZES = {Role.MAIN: 8.5, Role.STEP: 4.5, Role.OTHER: 3.5, Role.UNCOUNTED: 6, Role.HOVER: 6}
_OPACITIES = {Role.MAIN: 1, Role.STEP: 1, Role.OTHER: 0.28, Role.UNCOUNTED: 0.75, Role.HOVER: 0}
_FOOT = 0.02
_LONG_LINE = 2000
LETTER_WIDTH = 0.56
"""The width of an average letter, with some to spare, as a share of the font size."""


def traces_of(chart: Chart, theme: Theme, width: float, *, live: bool) -> list[Json]:
    """The traces from back to front, for a figure so many pixels wide."""
    bands = [
        _band(series.band, series, theme)
        for series in chart.series
        if series.band and (live or not series.band.on_demand)
    ]
    lines = [
        _line(line, index, series, chart, theme)
        for series in chart.back_to_front
        for index, line in enumerate(series.lines)
    ]
    bars = [_bars(series.bars, series, theme, width) for series in chart.series if series.bars]
    lines += [_whisker(series.interval, series, theme) for series in chart.series if series.interval]
    if chart.frontier:
        style = {
            "color": theme.ink if chart.names else theme.muted,
            "width": 1.4,
            "dash": "2px,4px",
            "shape": "hv",
        }
        lines.append(_trace("frontier", chart.frontier.x, chart.frontier.y, mode="lines", line=style))
    marks = [_marks(series, chart, theme, live, width) for series in chart.back_to_front if series.marks]
    return bands + bars + lines + marks


def legend_entry(series: Series, theme: Theme) -> Json:
    """An empty trace, because a real one would show the style of whichever marker it has first."""
    shape = shape_of(series.colour)
    marker = {"color": theme.pen(series), "symbol": _SYMBOLS.get(shape, shape), "size": 9}
    nowhere = np.full(1, np.nan)
    return _trace(
        f"g{series.colour}-key", nowhere, nowhere, mode="markers", marker=marker, name=escaped(series.name)
    )


def escaped(text: str) -> str:
    """Escape a user's text, since Plotly reads some HTML in it and takes `$` to start maths."""
    return html.escape(text, quote=False).replace("$", "&#36;")


def with_opacity(colour: str, opacity: float) -> str:
    return f"rgba({','.join(str(part) for part in bytes.fromhex(colour[1:]))},{opacity})"


def place_on(axis: Axis, value: float) -> float:
    """Ranges and annotations on a log axis are in powers of ten."""
    return math.log10(value) if axis.log else value


def _typed(values: np.ndarray) -> Json:
    kind = f"f{values.itemsize}"
    return {
        "dtype": kind,
        "bdata": base64.b64encode(values.astype(f"<{kind}", copy=False).tobytes()).decode(),
    }


def _compact(values: Floats, axis: Axis) -> np.ndarray:
    """Use single precision for a long line, where that moves no point by as much as Plotly's rounding does."""
    if len(values) < _LONG_LINE or axis.log:
        return values
    with np.errstate(over="ignore"):
        single = values.astype(np.float32)
    return values if (np.abs(single - values) > (axis.high - axis.low) * 1e-6).any() else single


def _trace(uid: str, x: Floats, y: Floats, **style: Any) -> Json:
    """A group's traces share the first part of their uid as `legendgroup`, by which a legend picks them out."""
    names = {"uid": uid, "legendgroup": uid.partition("-")[0]}
    return {"type": "scatter", **names, "x": _typed(x), "y": _typed(y), "hoverinfo": "skip", **style}


def _line(line: Line, index: int, series: Series, chart: Chart, theme: Theme) -> Json:
    colour = with_opacity(theme.pen(series), chart.line_opacity)
    style = {
        "color": colour,
        "width": chart.line_width,
        "shape": "hv",
        "dash": "6px,5px" if line.dashed else "solid",
    }
    x, y = _compact(line.x, chart.x), _compact(line.y, chart.y)
    style |= {"simplify": False}
    return _trace(
        f"g{series.colour}-line{index}", x, y, mode="lines", line=style, meta={"isGrey": series.is_grey}
    )


def _band(band: Band, series: Series, theme: Theme) -> Json:
    x = np.repeat(band.x, 2)[1:]
    low, high = (np.repeat(edge, 2)[:-1] for edge in (band.low, band.high))
    fill = {"fill": "toself", "fillcolor": with_opacity(theme.colour(series.colour), BAND_OPACITY)}
    demand = {"opacity": 0, "meta": {"onDemand": True}} if band.on_demand else {}
    return _trace(
        f"g{series.colour}-band",
        np.append(x, x[::-1]),
        np.append(high, low[::-1]),
        mode="none",
        **fill,
        **demand,
    )


def _whisker(interval: Interval, series: Series, theme: Theme) -> Json:
    x, y = np.full(2, interval.x, dtype=float), np.array([interval.low, interval.high], dtype=float)
    style = {"color": with_opacity(theme.colour(series.colour), WHISKER_OPACITY), "width": 1.3}
    return _trace(f"g{series.colour}-whisker", x, y, mode="lines", line=style)


def _bars(bars: Bars, series: Series, theme: Theme, width: float) -> Json:
    colour = theme.colour(series.colour)
    return _trace(
        f"g{series.colour}-bars",
        (bars.end - bars.start).astype(float),
        bars.y.astype(float),
        type="bar",
        orientation="h",
        base=bars.start.tolist(),
        width=BAR_THICKNESS,
        marker={"color": colour, "line": {"width": 0}},
        **_hover(bars.hover, colour, width),
    )


def _hover(texts: Iterable[str], colour: str, width: float) -> Json:
    """Plotly keeps hover text inside a figure only if it is narrower than the figure's `width`."""
    most = max(int((width - 40) / (13 * LETTER_WIDTH)), 10)

    def formatted(text: str) -> str:
        lines = text.split("\n")
        if max(map(len, lines)) > most:
            text = "\n".join(textwrap.fill(line, most) for line in lines)
        heading, *rest = escaped(text).split("\n")
        return "<br>".join([f"<b>{heading}</b>", *rest])

    return {
        "hoverinfo": "text",
        "hovertext": list(map(formatted, texts)),
        "hoverlabel": {"bordercolor": colour},
    }


def _marks(series: Series, chart: Chart, theme: Theme, live: bool, width: float) -> Json:
    colour, shape = theme.pen(series), shape_of(series.colour)
    low, high = place_on(chart.y, chart.y.low), place_on(chart.y, chart.y.high)
    foot = low + (high - low) * _FOOT

    def heights(marks: Marks) -> Floats:
        return (
            np.full(len(marks.x), 10**foot if chart.y.log else foot)
            if marks.role is Role.UNCOUNTED
            else marks.y
        )

    roles = [marks.role for marks in series.marks for _ in marks.hover]
    trace = _trace(
        f"g{series.colour}-marks",
        np.concatenate([marks.x for marks in series.marks]),
        np.concatenate([heights(marks) for marks in series.marks]),
        mode="markers",
        **_hover((text for marks in series.marks for text in marks.hover), colour, width),
        meta={"isGrey": series.is_grey},
        marker={
            "symbol": ["x-thin" if role is Role.UNCOUNTED else _SYMBOLS.get(shape, shape) for role in roles],
            "size": [_SIZES[role] * (STANDING_OUT if series.stands_out else 1) for role in roles],
            "opacity": [_OPACITIES[role] for role in roles],
            "color": [
                theme.background if hollow else colour for marks in series.marks for hollow in marks.estimated
            ],
            "line": {"color": colour, "width": 1.2},
        },
    )
    references = [reference for marks in series.marks for reference in marks.references]
    return trace | {"customdata": references} if live and references else trace
