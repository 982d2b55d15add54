"""A Chart as a Plotly figure. Plain dicts with typed arrays: graph objects would validate every point."""

import base64
import html
import math
import textwrap
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from dashboard.analysis.colours import HUES
from dashboard.arrays import Floats
from dashboard.render.arial import width_in_ems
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
from dashboard.render.naming import Lettering, Words, arrange, bar_names, shares_of
from dashboard.render.palette import Theme, shape_of

Json = dict[str, Any]

FONT = "-apple-system, BlinkMacSystemFont, 'Segoe UI', Inter, Roboto, system-ui, sans-serif"
CONFIG: Json = {"displayModeBar": False, "showSendToCloud": False, "showTips": False, "responsive": True}
_NAME_FONT = "Arial, Helvetica, 'Liberation Sans', sans-serif"
"""Names are measured before a browser sees them, so they need a font whose widths are known."""
_SYMBOLS = {"triangle": "triangle-up"}
_SIZES = {Role.MAIN: 8.5, Role.STEP: 4.5, Role.OTHER: 3.5, Role.UNCOUNTED: 6, Role.HOVER: 6}
_OPACITIES = {Role.MAIN: 1, Role.STEP: 1, Role.OTHER: 0.28, Role.UNCOUNTED: 0.75, Role.HOVER: 0}
_FOOT = 0.02
_LONG_LINE = 2000
_LETTER_WIDTH = 0.56
"""The width of an average letter, with some to spare, as a share of the font size."""


def plotly_figure(
    chart: Chart,
    theme: Theme,
    size: tuple[float, float] = (1000, 500),
    *,
    narrow: bool = False,
    movable: bool = False,
    live: bool = True,
) -> Json:
    """The points of a `live` figure open the panel. A `movable` budget line can be dragged.

    Names are arranged for a figure of this `size`, in pixels. A chart that has none can be drawn at any.
    """
    chart = chart if movable else chart.without_handle()
    margin, y_ticks = _margin_and_y_ticks(chart, size)
    room = np.maximum(np.subtract(size, (margin["l"] + margin["r"], margin["t"] + margin["b"])), 40)
    naming = arrange(chart, room, _lettering(size))
    plot = room - (naming.gutter, naming.key)
    margin |= {"r": margin["r"] + naming.gutter, "t": margin["t"] + naming.key}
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
    bars = [_bars(series.bars, series, theme, size[0]) for series in chart.series if series.bars]
    lines += [_whisker(series.interval, series, theme) for series in chart.series if series.interval]
    if chart.frontier:
        style = {
            "color": theme.ink if chart.names else theme.muted,
            "width": 1.4,
            "dash": "2px,4px",
            "shape": "hv",
        }
        lines.append(_trace("frontier", chart.frontier.x, chart.frontier.y, mode="lines", line=style))
    marks = [_marks(series, chart, theme, live, size[0]) for series in chart.back_to_front if series.marks]
    shapes, annotations = _rules(chart, theme, movable, naming.key)
    annotations += [part for words in naming.words for part in _annotations(words, chart, theme, plot)]
    layout: Json = {
        "xaxis": _axis(chart.x, theme, every=_stride(chart.x, plot[0], narrow))
        | {
            "showline": True,
            "linecolor": theme.axis,
            "showgrid": chart.y.has_names,
            "ticks": "outside",
            "tickcolor": theme.axis,
            # Plotly is slow to check for itself that no label sticks out.
            "ticklabeloverflow": "allow" if _widest_tick(chart.x) / 2 <= margin["r"] else "hide past div",
        },
        "yaxis": _axis(chart.y, theme)
        | {"ticklabelstandoff": 6, "showgrid": not chart.y.has_names, "ticklabeloverflow": "allow"}
        | y_ticks,
        # Fixed margins: automatic ones draw the whole figure twice.
        "margin": margin,
        "font": {"family": FONT, "size": 12, "color": theme.muted},
        "paper_bgcolor": theme.background,
        "plot_bgcolor": theme.background,
        "showlegend": False,
        "barmode": "overlay",  # each part has its own start
        "hovermode": "closest",
        "hoverlabel": {
            "bgcolor": theme.background,
            "align": "left",
            "font": {"family": FONT, "color": theme.ink},
        },
        # On a phone, a drag must scroll the page.
        "dragmode": False if narrow else "zoom",
        "shapes": shapes,
        "annotations": annotations,
    }
    if not live:
        # A file holds nothing beyond its axes, so it cannot be zoomed out past them.
        for axis in (layout["xaxis"], layout["yaxis"]):
            axis |= {"minallowed": min(axis["range"]), "maxallowed": max(axis["range"])}
    return {"data": bands + bars + lines + marks, "layout": layout}


def standalone_figure(chart: Chart, theme: Theme, width: int, height: int) -> Json:
    """A figure that needs no page around it: it carries its own title, legend and caption."""

    def wrapped(text: str, size: int) -> list[str]:
        return [_text(line) for line in textwrap.wrap(text, int((width - 40) / (size * _LETTER_WIDTH)))]

    title, subtitle = wrapped(chart.title, 18), wrapped(chart.subtitle, 13)
    caption = wrapped(" ".join(chart.caption), 11)
    above, under = 24 * len(title) + 18 * len(subtitle) + 24, 18 + 15 * len(caption)
    # Plotly would take the legend's room from the plot, after the names were arranged.
    beside = _legend_width(chart) if chart.needs_legend and is_fitted(chart) else 0
    figure = plotly_figure(chart, theme, (width - beside, height - above - under), live=False)
    layout, margin = figure["layout"], figure["layout"]["margin"]
    figure["data"] = [trace | {"showlegend": False} for trace in figure["data"]]
    figure["data"] += [_legend_entry(series, theme) for series in chart.listed]
    if grey := len(chart.series) - len(chart.listed):
        figure["data"].append(_legend_entry(Series(f"{grey:,} more in grey", HUES), theme))
    note = {"showarrow": False, "xref": "paper", "yref": "paper", "align": "left"}
    below = {"x": 0, "xanchor": "left", "xshift": 16 - margin["l"], "y": 0, "yanchor": "top", "yshift": -52}
    layout["annotations"].append(note | below | {"text": "<br>".join(caption), "font": {"size": 11}})
    if chart.empty:
        layout["annotations"].append(note | {"text": "<br>".join(wrapped(chart.empty, 16))})
    layout |= {
        "title": {
            "text": "<br>".join(title),
            "subtitle": {"text": "<br>".join(subtitle), "font": {"size": 13, "color": theme.muted}},
            "font": {"size": 18, "color": theme.ink, "weight": 600},
            "x": 16 / width,
            "y": 1 - 18 / height,
            "yanchor": "top",
        },
        "margin": margin | {"t": margin["t"] + above, "b": margin["b"] + under, "r": margin["r"] + beside},
        "showlegend": chart.needs_legend,
        "legend": {"tracegroupgap": 0, "font": {"color": theme.ink}}
        | ({"xref": "container", "x": 1, "xanchor": "right"} if beside else {}),
        "width": width,
        "height": height,
        "template": {},
    }
    return figure


def is_fitted(chart: Chart) -> bool:
    """Whether the chart's figure is right only at the size that it was made for."""
    return bool(chart.names or chart.target) or chart.y.has_names


def least_height(chart: Chart) -> int:
    """The height, in pixels, that a figure needs for every bar's name to be legible."""
    return 60 + 13 * len(chart.y.ticks) if chart.y.has_names else 0


def _lettering(size: tuple[float, float]) -> Lettering:
    return Lettering(12 if size[0] > 700 else 11, 9.5, 6, width_in_ems)


def _margin_and_y_ticks(chart: Chart, size: tuple[float, float]) -> tuple[Json, Json]:
    """Margins are fixed, because automatic ones draw the whole figure twice."""
    widest_tick = max((len(text) for _, text in chart.y.ticks), default=1)
    margin = {"l": 38 + 7 * widest_tick, "r": 18, "t": 22 if chart.budget else 8, "b": 46}
    if not chart.y.has_names:
        return margin, {}
    room = np.array([size[0], max(size[1] - margin["t"] - margin["b"], 40)])
    names, text_size = bar_names(chart, room, _lettering(size))
    widest = max((width_in_ems(name, False) for name in names), default=0) * text_size
    font = {"family": _NAME_FONT, "size": max(text_size, 1)}
    return margin | {"l": widest + (38 if chart.y.title else 16)}, {
        "ticktext": list(map(_text, names)),
        "tickfont": font,
    }


def _stride(axis: Axis, width: float, narrow: bool) -> int:
    """Return the n for which every nth tick is labelled."""
    least = 2 if narrow and len(axis.ticks) > 4 else 1
    gap = np.diff(axis.shares([at for at, _ in axis.ticks])).min(initial=1) * width
    return max(least, math.ceil((_widest_tick(axis) + 6) / max(gap, 1)))


def _widest_tick(axis: Axis) -> float:
    return max((len(text) for _, text in axis.ticks), default=0) * 12 * _LETTER_WIDTH


def _annotations(words: Words, chart: Chart, theme: Theme, plot: Floats) -> Iterator[Json]:
    """Yield the words and their leader. Each has its group's `legendgroup` as its name, to be dimmed with it."""
    colour = theme.text_colour(words.colour)
    tied: Json = {"name": f"g{words.colour}"} if words.colour is not None else {}
    if label := words.label:
        # Tied to their point, they follow it through a zoom.
        tied |= {"x": _place(chart.x, min(label.x, chart.x.high)), "y": _place(chart.y, label.y)}
        origin = shares_of(chart, [label])[0].clip(0, 1) * plot
    else:
        edge = int(words.box[1] > plot[1] / 2)
        tied |= {"xref": "paper", "yref": "paper", "x": 0, "y": edge}
        origin = plot * (0, edge)
    left, bottom, right, top = (words.box - np.tile(origin, 2)).tolist()
    yield tied | {
        "text": _text(words.text),
        "showarrow": False,
        "xanchor": "center" if words.is_centred else "left",
        "yanchor": "middle",
        "xshift": (left + right) / 2 if words.is_centred else left,
        "yshift": (bottom + top) / 2,
        "borderpad": 0,
        "borderwidth": 0,
        "bgcolor": _with_opacity(theme.background, 0.75 if words.covers_lines else 0),
        "font": {
            "family": _NAME_FONT,
            "size": max(words.size, 1),
            "color": colour,
            "weight": 700 if words.is_bold else 400,
        },
    }
    if words.leader is not None:
        start, end = words.leader - origin
        yield tied | {
            "text": "",
            "ax": float(end[0]),
            "ay": float(-end[1]),
            "standoff": float(np.hypot(*start)),
            "arrowhead": 0,
            "arrowwidth": 0.8,
            "arrowcolor": _with_opacity(colour, words.leader_opacity),
            "borderpad": 0,
            "borderwidth": 0,
        }


def _legend_width(chart: Chart) -> float:
    return min(60 + 12 * _LETTER_WIDTH * max(len(series.name) for series in chart.series), 300)


def _legend_entry(series: Series, theme: Theme) -> Json:
    """An empty trace, because a real one would show the style of whichever marker it has first."""
    shape = shape_of(series.colour)
    marker = {"color": theme.pen(series), "symbol": _SYMBOLS.get(shape, shape), "size": 9}
    nowhere = np.full(1, np.nan)
    return _trace(
        f"g{series.colour}-key", nowhere, nowhere, mode="markers", marker=marker, name=_text(series.name)
    )


def _text(text: str) -> str:
    """Escape a user's text, since Plotly reads some HTML in it and takes `$` to start maths."""
    return html.escape(text, quote=False).replace("$", "&#36;")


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


def _place(axis: Axis, value: float) -> float:
    """Ranges and annotations on a log axis are in powers of ten."""
    return math.log10(value) if axis.log else value


def _axis(axis: Axis, theme: Theme, every: int = 1) -> Json:
    ends = [_place(axis, axis.low), _place(axis, axis.high)]
    return {
        "type": "log" if axis.log else "linear",
        "range": ends[::-1] if axis.flipped else ends,
        "title": {"text": _text(axis.title), "standoff": 10, "font": {"size": 12}},
        "tickvals": [value for value, _ in axis.ticks[::every]],
        "ticktext": [_text(text) for _, text in axis.ticks[::every]],
        "tickangle": 0,
        "gridcolor": theme.grid,
        "zeroline": False,
    }


def _trace(uid: str, x: Floats, y: Floats, **style: Any) -> Json:
    """A group's traces share the first part of their uid as `legendgroup`, by which a legend picks them out."""
    names = {"uid": uid, "legendgroup": uid.partition("-")[0]}
    return {"type": "scatter", **names, "x": _typed(x), "y": _typed(y), "hoverinfo": "skip", **style}


def _line(line: Line, index: int, series: Series, chart: Chart, theme: Theme) -> Json:
    colour = _with_opacity(theme.pen(series), chart.line_opacity)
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
    fill = {"fill": "toself", "fillcolor": _with_opacity(theme.colour(series.colour), BAND_OPACITY)}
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
    style = {"color": _with_opacity(theme.colour(series.colour), WHISKER_OPACITY), "width": 1.3}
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
    most = max(int((width - 40) / (13 * _LETTER_WIDTH)), 10)

    def formatted(text: str) -> str:
        lines = text.split("\n")
        if max(map(len, lines)) > most:
            text = "\n".join(textwrap.fill(line, most) for line in lines)
        heading, *rest = _text(text).split("\n")
        return "<br>".join([f"<b>{heading}</b>", *rest])

    return {
        "hoverinfo": "text",
        "hovertext": list(map(formatted, texts)),
        "hoverlabel": {"bordercolor": colour},
    }


def _with_opacity(colour: str, opacity: float) -> str:
    return f"rgba({','.join(str(part) for part in bytes.fromhex(colour[1:]))},{opacity})"


def _marks(series: Series, chart: Chart, theme: Theme, live: bool, width: float) -> Json:
    colour, shape = theme.pen(series), shape_of(series.colour)
    low, high = _place(chart.y, chart.y.low), _place(chart.y, chart.y.high)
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


def _rules(chart: Chart, theme: Theme, movable: bool, key: float) -> tuple[list[Json], list[Json]]:
    shapes: list[Json] = []
    labels: list[Json] = []
    label = {"showarrow": False, "yanchor": "bottom", "font": {"size": 12, "color": theme.ink}}
    if rule := chart.budget:
        ends = {"x0": rule.value, "x1": rule.value, "yref": "paper", "y0": 0, "y1": 1}
        shapes.append({"type": "line", "line": {"color": theme.ink, "width": 1.5}, **ends})
        at, low, high = (_place(chart.x, value) for value in (rule.value, chart.x.low, chart.x.high))
        anchor = (
            "left"
            if at < low + (high - low) * 0.12
            else "right"
            if at > high - (high - low) * 0.12
            else "center"
        )
        text = _text(rule.label) + (" ↔" if movable else "")
        labels.append(
            label | {"x": at, "xanchor": anchor, "yref": "paper", "y": 1, "yshift": key, "text": text}
        )
    if rule := chart.target:
        ends = {"xref": "paper", "x0": 0, "x1": 1, "y0": rule.value, "y1": rule.value}
        shapes.append({"type": "line", "line": {"color": theme.ink, "width": 1, "dash": "2px,3px"}, **ends})
    return shapes, labels
