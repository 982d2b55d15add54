"""Places the labels that lie inside the plot."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from matplotlib.colors import to_hex, to_rgb

from dashboard.arrays import Floats
from dashboard.charts.chart import Chart, Role
from dashboard.charts.image.geometry import RADII, corners, markers
from dashboard.charts.image.page import Box, Leader, Plot, Style, Text
from dashboard.charts.image.typesetter import Typesetter
from dashboard.charts.palette import Theme

_DIRECTIONS = ((1, 0), (-1, 0), (1, -1), (0, -1), (-1, -1), (1, 1), (0, 1), (-1, 1))
# In ems.
_BESIDE = 0.7
_DISTANCES = (_BESIDE, 1.6, 2.6)
_MARKER_REACH = 1.35
"""A diamond's or a triangle's tip, in radii."""
_CELLS = 400


class LabelPlacer:
    """Labels never cover a marker, a rule or each other, and cover as little of the lines as they can."""

    def __init__(self, chart: Chart, theme: Theme, plot: Plot, setter: Typesetter, em: float) -> None:
        self.texts: list[Text] = []
        self.leaders: list[Leader] = []
        self._chart, self._theme, self._plot, self._setter, self._em = chart, theme, plot, setter, em
        self._cell = max(em / 4, plot.box.width / _CELLS, plot.box.height / _CELLS)
        self._markers = self._marker_boxes()
        self._taken = list(self._rule_boxes())
        self._inked = self._line_cells()

    def place_target(self, style: Style) -> None:
        if not (target := self._chart.target):
            return
        box, y, gap = self._plot.box, float(self._plot.y(target.value)), 0.2 * self._em
        for words in self._setter.cut(self._setter.drawable(target.label), style, box.width - 4 * gap, 1):
            options = [
                self._setter.line(
                    words, style, box.left + 2 * gap + share * (box.width - 4 * gap), top, share
                )
                for share in (1, 0, 0.8, 0.2, 0.6, 0.4)
                for top in (y - gap - style.line, y + gap)
            ]
            inside = [text for text in options if box.grown(0.01).holds(text.box)]
            if inside:
                self._keep(min(inside, key=lambda text: (not self._is_free(text.box), self._ink(text.box))))

    def place_points(self, size: float) -> None:
        for label in self._chart.labels:
            x, y = float(self._plot.x(label.x)), float(self._plot.y(label.y))
            if not self._plot.box.grown(0.01).holds(Box(x, y, x, y)):
                continue
            style = Style(size, _towards(self._theme.colour(label.colour), self._theme.ink))
            if options := list(self._options(self._setter.drawable(label.text), style, x, y)):
                _, text, leader = min(options, key=lambda option: option[0])
                self._keep(text)
                if leader:
                    self.leaders.append(leader)
                    self._taken += _along(leader)

    def _options(
        self, words: str, style: Style, x: float, y: float
    ) -> Iterator[tuple[float, Text, Leader | None]]:
        """Each free place, with a cost."""
        for distance in _DISTANCES:
            for rank, (right, down) in enumerate(_DIRECTIONS):
                step = self._em / math.hypot(right, down)
                at_x, at_y = x + right * distance * step, y + down * distance * step
                top = at_y - style.line * (1 - down) / 2
                text = self._setter.line(words, style, at_x, top, align=(1 - right) / 2)
                if not self._plot.box.holds(text.box) or not self._is_free(text.box):
                    continue
                leader = None
                if distance > _BESIDE:
                    edge = RADII[Role.MAIN] * _MARKER_REACH * step
                    leader = Leader((x + right * edge, at_x), (y + down * edge, at_y), style.colour)
                    if self._is_crossed(leader):
                        continue
                elif self._is_nearer_another(text.box, x, y):
                    continue
                yield distance + 0.03 * rank + 8 * self._ink(text.box), text, leader

    def _keep(self, text: Text) -> None:
        self.texts.append(replace(text, backed=True))
        self._taken.append(text.box.grown(0.1 * self._em))

    def _is_free(self, box: Box) -> bool:
        return not self._covers_marker(box) and not any(map(box.overlaps, self._taken))

    def _covers_marker(self, box: Box) -> bool:
        left, top, right, bottom = self._markers
        return bool(((left < box.right) & (box.left < right) & (top < box.bottom) & (box.top < bottom)).any())

    def _is_crossed(self, leader: Leader) -> bool:
        dots = _along(leader)
        on_text = any(dot.overlaps(text.box) for dot in dots for text in self.texts)
        return on_text or any(map(self._covers_marker, dots[2:]))

    def _is_nearer_another(self, box: Box, x: float, y: float) -> bool:
        """With no leader, a label is read as belonging to the nearest large marker."""
        left, top, right, bottom = self._markers
        large = right - left > 2 * RADII[Role.MAIN] * self._em
        xs, ys = np.append(((left + right) / 2)[large], x), np.append(((top + bottom) / 2)[large], y)
        away = np.hypot(xs - xs.clip(box.left, box.right), ys - ys.clip(box.top, box.bottom))
        return bool(away.min() < away[-1] - 0.05 * self._em)

    def _ink(self, box: Box) -> float:
        """The share of the box that lines pass through."""
        (left, top), (right, bottom) = self._cells(np.array([[box.left, box.top], [box.right, box.bottom]]))
        return float(self._inked[top : bottom + 1, left : right + 1].mean())

    def _cells(self, points: Floats) -> Floats:
        box = self._plot.box
        return ((points - (box.left, box.top)).clip(0, (box.width, box.height)) / self._cell).astype(int)

    def _marker_boxes(self) -> Floats:
        boxes = [np.empty((4, 0))]
        for own in markers(self._chart, self._plot, self._em):
            reach = RADII[own.role] * _MARKER_REACH * self._em
            boxes.append(np.array([own.x - reach, own.y - reach, own.x + reach, own.y + reach]))
        return np.concatenate(boxes, axis=1)

    def _rule_boxes(self) -> Iterator[Box]:
        if self._chart.budget:
            x = float(self._plot.x(self._chart.budget.value))
            yield replace(self._plot.box, left=x, right=x).grown(0.1 * self._em)
        if self._chart.target:
            y = float(self._plot.y(self._chart.target.value))
            yield replace(self._plot.box, top=y, bottom=y).grown(0.1 * self._em)

    def _line_cells(self) -> Floats:
        """Every segment is level or upright, so it is a rectangle: mark its corners, then sum."""
        box, chart = self._plot.box, self._chart
        changes = np.zeros((int(box.height / self._cell) + 2, int(box.width / self._cell) + 2))
        for line in filter(None, (chart.frontier, *(line for own in chart.series for line in own.lines))):
            points = corners(self._plot, line.x, line.y)
            drawn = ~np.isnan(points[:-1] + points[1:]).any(axis=1)
            starts, ends = self._cells(points[:-1][drawn]), self._cells(points[1:][drawn])
            (left, top), (right, bottom) = np.minimum(starts, ends).T, np.maximum(starts, ends).T + 1
            for rows, columns, sign in (
                (top, left, 1),
                (top, right, -1),
                (bottom, left, -1),
                (bottom, right, 1),
            ):
                np.add.at(changes, (rows, columns), float(sign))
        return changes.cumsum(axis=0).cumsum(axis=1).clip(max=1)


def _along(leader: Leader) -> list[Box]:
    places = zip(np.linspace(*leader.x, 7).tolist(), np.linspace(*leader.y, 7).tolist(), strict=True)
    return [Box(x, y, x, y).grown(0.2) for x, y in places]


def _towards(colour: str, ink: str) -> str:
    """Small text needs more contrast than a line does."""
    red, green, blue = (
        0.75 * own + 0.25 * other for own, other in zip(to_rgb(colour), to_rgb(ink), strict=True)
    )
    return to_hex((red, green, blue))
