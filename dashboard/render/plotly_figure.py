"""A Chart as a Plotly figure: its axes, margins, rules and words, around the traces."""

import math
import textwrap
from collections.abc import Iterator

import numpy as np

from dashboard.analysis.colours import HUES
from dashboard.arrays import Floats
from dashboard.render.arial import width_in_ems
from dashboard.render.chart import (
    Axis,
    Chart,
    Series,
)
from dashboard.render.naming import Lettering, Words, arrange, bar_names, shares_of
from dashboard.render.palette import Theme
from dashboard.render.plotly_traces import (
    LETTER_WIDTH,
    Json,
    escaped,
    legend_entry,
    place_on,
    traces_of,
    with_opacity,
)

FONT = "-apple-system, BlinkMacSystemFont, 'Segoe UI', Inter, Roboto, system-ui, sans-serif"
CONFIG: Json = {"displayModeBar": False, "showSendToCloud": False, "showTips": False, "responsive": True}
_NAME_FONT = "Arial, Helvetica, 'Liberation Sans', sans-serif"
"""Names are measured before a browser sees them, so they need a font whose widths are known."""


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
    return {"data": traces_of(chart, theme, size[0], live=live), "layout": layout}


def standalone_figure(chart: Chart, theme: Theme, width: int, height: int) -> Json:
    """A figure that needs no page around it: it carries its own title, legend and caption."""

    def wrapped(text: str, size: int) -> list[str]:
        return [escaped(line) for line in textwrap.wrap(text, int((width - 40) / (size * LETTER_WIDTH)))]

    title, subtitle = wrapped(chart.title, 18), wrapped(chart.subtitle, 13)
    caption = wrapped(" ".join(chart.caption), 11)
    above, under = 24 * len(title) + 18 * len(subtitle) + 24, 18 + 15 * len(caption)
    # Plotly would take the legend's room from the plot, after the names were arranged.
    beside = _legend_width(chart) if chart.needs_legend and is_fitted(chart) else 0
    figure = plotly_figure(chart, theme, (width - beside, height - above - under), live=False)
    layout, margin = figure["layout"], figure["layout"]["margin"]
    figure["data"] = [trace | {"showlegend": False} for trace in figure["data"]]
    figure["data"] += [legend_entry(series, theme) for series in chart.listed]
    if grey := len(chart.series) - len(chart.listed):
        figure["data"].append(legend_entry(Series(f"{grey:,} more in grey", HUES), theme))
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
        "ticktext": list(map(escaped, names)),
        "tickfont": font,
    }


def _stride(axis: Axis, width: float, narrow: bool) -> int:
    """Return the n for which every nth tick is labelled."""
    least = 2 if narrow and len(axis.ticks) > 4 else 1
    gap = np.diff(axis.shares([at for at, _ in axis.ticks])).min(initial=1) * width
    return max(least, math.ceil((_widest_tick(axis) + 6) / max(gap, 1)))


def _widest_tick(axis: Axis) -> float:
    return max((len(text) for _, text in axis.ticks), default=0) * 12 * LETTER_WIDTH


def _annotations(words: Words, chart: Chart, theme: Theme, plot: Floats) -> Iterator[Json]:
    """Yield the words and their leader. Each has its group's `legendgroup` as its name, to be dimmed with it."""
    colour = theme.text_colour(words.colour)
    tied: Json = {"name": f"g{words.colour}"} if words.colour is not None else {}
    if label := words.label:
        # Tied to their point, they follow it through a zoom.
        tied |= {"x": place_on(chart.x, min(label.x, chart.x.high)), "y": place_on(chart.y, label.y)}
        origin = shares_of(chart, [label])[0].clip(0, 1) * plot
    else:
        edge = int(words.box[1] > plot[1] / 2)
        tied |= {"xref": "paper", "yref": "paper", "x": 0, "y": edge}
        origin = plot * (0, edge)
    left, bottom, right, top = (words.box - np.tile(origin, 2)).tolist()
    yield tied | {
        "text": escaped(words.text),
        "showarrow": False,
        "xanchor": "center" if words.is_centred else "left",
        "yanchor": "middle",
        "xshift": (left + right) / 2 if words.is_centred else left,
        "yshift": (bottom + top) / 2,
        "borderpad": 0,
        "borderwidth": 0,
        "bgcolor": with_opacity(theme.background, 0.75 if words.covers_lines else 0),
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
            "arrowcolor": with_opacity(colour, words.leader_opacity),
            "borderpad": 0,
            "borderwidth": 0,
        }


def _legend_width(chart: Chart) -> float:
    return min(60 + 12 * LETTER_WIDTH * max(len(series.name) for series in chart.series), 300)


def _axis(axis: Axis, theme: Theme, every: int = 1) -> Json:
    ends = [place_on(axis, axis.low), place_on(axis, axis.high)]
    return {
        "type": "log" if axis.log else "linear",
        "range": ends[::-1] if axis.flipped else ends,
        "title": {"text": escaped(axis.title), "standoff": 10, "font": {"size": 12}},
        "tickvals": [value for value, _ in axis.ticks[::every]],
        "ticktext": [escaped(text) for _, text in axis.ticks[::every]],
        "tickangle": 0,
        "gridcolor": theme.grid,
        "zeroline": False,
    }


def _rules(chart: Chart, theme: Theme, movable: bool, key: float) -> tuple[list[Json], list[Json]]:
    shapes: list[Json] = []
    labels: list[Json] = []
    label = {"showarrow": False, "yanchor": "bottom", "font": {"size": 12, "color": theme.ink}}
    if rule := chart.budget:
        ends = {"x0": rule.value, "x1": rule.value, "yref": "paper", "y0": 0, "y1": 1}
        shapes.append({"type": "line", "line": {"color": theme.ink, "width": 1.5}, **ends})
        at, low, high = (place_on(chart.x, value) for value in (rule.value, chart.x.low, chart.x.high))
        anchor = (
            "left"
            if at < low + (high - low) * 0.12
            else "right"
            if at > high - (high - low) * 0.12
            else "center"
        )
        text = escaped(rule.label) + (" ↔" if movable else "")
        labels.append(
            label | {"x": at, "xanchor": anchor, "yref": "paper", "y": 1, "yshift": key, "text": text}
        )
    if rule := chart.target:
        ends = {"xref": "paper", "x0": 0, "x1": 1, "y0": rule.value, "y1": rule.value}
        shapes.append({"type": "line", "line": {"color": theme.ink, "width": 1, "dash": "2px,3px"}, **ends})
    return shapes, labels
