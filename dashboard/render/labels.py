"""Finds places for labels in a plot. This is plain geometry, so that any renderer can use it.

Lengths are in any one unit, and y grows upwards. A box is (left, bottom, right, top).
"""

from dataclasses import dataclass
from statistics import fmean

import numpy as np
from numpy.typing import ArrayLike

from dashboard.arrays import Bools, Floats, Ints

_BESIDE = ((1, 0), (-1, 0), (1, 1), (-1, 1), (1, -1), (-1, -1), (0, 1), (0, -1))
# Leaders slant, because a level or upright one would look like one more step of a line.
_SLANTS = [
    (x * run, y * rise) for run, rise in ((1, 1), (3, 1), (1, 3), (7, 1), (2, 3)) for x, y in _BESIDE[2:6]
]
_LEADER_LENGTHS = (3.2, 5, 7, 9.5, 12.5, 16)  # in marker radii
# A label's options, a row each.
_WAYS = np.array([*_BESIDE, *_SLANTS * len(_LEADER_LENGTHS)])
_RADII = np.array([1.3] * len(_BESIDE) + [length for length in _LEADER_LENGTHS for _ in _SLANTS])
_HAS_LEADER = np.arange(len(_WAYS)) >= len(_BESIDE)
_SIDES = np.sign(_WAYS) * np.where(abs(_WAYS[:, :1]) > abs(_WAYS[:, 1:]), (1, 0), (1, 0.9))
_TRIES = 200
_LINE_COST = 70  # a label that lies wholly on lines is as bad as one this many radii away
_NEIGHBOUR_COST = 5  # likewise, for one that is right beside another's marker
_CELLS = 400


@dataclass(frozen=True)
class Placement:
    box: Floats
    covers_lines: bool
    leader: Floats | None = None
    """The two ends of a line from the point to a label that could not sit beside it."""


class LabelPlacer:
    """Places labels in turn within `bounds`, clear of each other, of `obstacles` and, if it can, of `lines`.

    `points` are the centres of the markers, of that `radius`, that a label could be taken to name. `obstacles`
    holds boxes, and so does `lines`: one for each level or upright segment. `taken` holds the boxes of earlier labels.
    """

    def __init__(
        self,
        bounds: Floats,
        points: Floats,
        radius: float,
        obstacles: Floats,
        lines: Floats,
        taken: Floats | None = None,
    ) -> None:
        self._bounds, self._points, self._radius = bounds, points, radius
        self._obstacles, self._lines = _Cover(obstacles, bounds), _Cover(lines, bounds)
        self._taken = np.empty((0, 4)) if taken is None else taken

    def at_points(
        self, anchors: Floats, sizes: Floats, weights: Floats | None = None
    ) -> list[Placement | None]:
        """Place labels of these widths and heights by their points, in turn. One with no room gets None.

        With `weights`, which say how much each matters, labels then move one another to make room.
        """
        if not len(anchors):
            return []
        options = [self._options(anchor, size) for anchor, size in zip(anchors, sizes, strict=True)]
        boxes, leaders, costs = (np.array(part) for part in zip(*options, strict=True))
        search = _Search(boxes, leaders, costs)
        if weights is not None:
            search.make_room(weights)
            search.draw_closer(weights)
        return [
            self._take(boxes[label, option], leaders[label, option] if option >= len(_BESIDE) else None)
            if (option := search.chosen.get(label, -1)) >= 0
            else None
            for label in range(len(anchors))
        ]

    def _options(self, anchor: Floats, size: Floats) -> tuple[Floats, Floats, Floats]:
        """Return the boxes that a label could take, their leaders and their costs. An unusable one's is infinite."""
        steps = _WAYS / np.hypot(*_WAYS.T)[:, None] * self._radius
        ends = anchor + steps * _RADII[:, None]
        boxes = boxes_around(ends + _SIDES * size / 2, size / 2)
        leaders = np.where(_HAS_LEADER[:, None], np.hstack([anchor + 0.8 * steps, ends]), np.nan)
        hidden = self._lines.share_of(boxes)
        distances = np.hypot(*(self._points - anchor).T)
        others = self._points[(distances > 1e-6) & (distances < self._radius * _RADII.max() + size[0])]
        # A marker that touches this one lies across the start of any leader.
        apart = others[np.hypot(*(others - anchor).T) > self._radius]
        is_clear = ~_passes_through(leaders[:, None], boxes_around(apart, 0.7 * self._radius)).any(axis=1)
        is_clear &= ~_passes_through(leaders[:, None], self._taken).any(axis=1)
        # A label is read as belonging to the nearest marker, unless a leader says otherwise.
        nearest = _distances(boxes, others).min(axis=1, initial=np.inf) / self._radius
        is_clear &= _HAS_LEADER | (nearest > _distances(boxes, anchor[None])[:, 0] / self._radius + 0.6)
        is_usable = is_clear & self._are_inside(boxes) & self._are_free(boxes) & (hidden <= 0.5)
        is_usable &= self._are_inside(boxes_around(anchor[None], -1e-6))
        costs = _RADII**1.2 + 2 * _HAS_LEADER + 0.02 * np.arange(len(_WAYS)) + _LINE_COST * hidden
        costs += _NEIGHBOUR_COST * (nearest < 1.6)
        return boxes, leaders, np.where(is_usable, costs, np.inf)

    def along_rule(self, y: float, size: Floats) -> Placement | None:
        """Place a level rule's label just above or below it, where it hides the least, if it fits at all."""
        left, _, right, _ = self._bounds + (size[0] / 2 + self._radius) * np.array([1, 0, -1, 0])
        rise = size[1] / 2 + self._radius
        shares = (0, 1, 0.8, 0.2, 0.6, 0.4)
        centres = [(left + share * (right - left), y + side) for share in shares for side in (rise, -rise)]
        boxes = boxes_around(np.array(centres), size / 2)
        boxes = boxes[self._are_inside(boxes)]
        order = np.lexsort((self._lines.share_of(boxes), ~self._are_free(boxes)))
        order = order[~_overlap(boxes[order, None], self._taken).any(axis=1)]
        return self._take(boxes[order[0]]) if len(order) else None

    def _take(self, box: Floats, leader: Floats | None = None) -> Placement:
        self._taken = np.vstack([self._taken, box])
        ends = None if leader is None else leader.reshape(2, 2)
        return Placement(box, bool(self._lines.share_of(box[None])[0]), ends)

    def _are_inside(self, boxes: Floats) -> Bools:
        return np.all((boxes[:, :2] >= self._bounds[:2]) & (boxes[:, 2:] <= self._bounds[2:]), axis=1)

    def _are_free(self, boxes: Floats) -> Bools:
        return (self._obstacles.share_of(boxes) == 0) & ~_overlap(boxes[:, None], self._taken).any(axis=1)


class _Search:
    """Chooses an option for each label in turn, so that no two boxes or leaders meet, and can then do better.

    The arrays have a row for each label and a column for each of its options.
    """

    def __init__(self, boxes: Floats, leaders: Floats, costs: Floats) -> None:
        self.chosen: dict[int, int] = {}
        self._boxes, self._leaders, self._costs = boxes, leaders, costs
        self._is_usable = np.isfinite(costs)
        self._usable = np.asfortranarray(boxes[self._is_usable]), np.asfortranarray(leaders[self._is_usable])
        self._placeable: list[int] = np.flatnonzero(self._is_usable.any(axis=1)).tolist()
        self._meetings: dict[tuple[int, int], Bools] = {}
        self._blocks = np.zeros((len(costs), *costs.shape), dtype=bool)
        """For each label, the options of the others that its chosen one rules out."""
        for label in self._placeable:
            self._take_best_free(label)

    def make_room(self, weights: Floats) -> None:
        """Let labels with no place push others aside, and keep the choice that placed the most weight."""
        best, firmness = dict(self.chosen), weights.astype(float)
        for _ in range(_TRIES):
            if not (waiting := [label for label in self._placeable if label not in self.chosen]):
                break
            # A label is harder to move each time that it has had to push, so the search does not go in circles.
            label = min(waiting, key=lambda label: firmness[label] / weights[label])
            firmness[label] += weights[label]
            self._push(label, int(np.argmin(self._costs[label] + 30 * firmness @ self._blocks[:, label])))
            best = max(best, dict(self.chosen), key=lambda chosen: weights[list(chosen)].sum())
        self._go_back(best)

    def draw_closer(self, weights: Floats) -> None:
        """Try each label in better places that others hold, and keep each change that is better for all."""

        def total() -> float:
            labels, options = list(self.chosen), list(self.chosen.values())
            return float(weights[labels] @ (self._costs[labels, options] - 1000))

        for label in self._placeable * 2:
            self._take_best_free(label)
            now = self._costs[label, self.chosen[label]] if label in self.chosen else np.inf
            promises = self._costs[label] + 2 * self._blocks[:, label].sum(axis=0)
            for option in np.argsort(promises, kind="stable")[:6].tolist():
                if promises[option] < now:
                    before, cost = dict(self.chosen), total()
                    self._push(label, option)
                    if total() < cost:
                        break
                    self._go_back(before)

    def _push(self, label: int, option: int) -> None:
        displaced = np.flatnonzero(self._blocks[:, label, option]).tolist()
        for other in displaced:
            self._remove(other)
        self._choose(label, option)
        for other in displaced:
            self._take_best_free(other)

    def _go_back(self, chosen: dict[int, int]) -> None:
        for label in self.chosen.keys() - chosen.keys():
            self._remove(label)
        for label, option in chosen.items() - self.chosen.items():
            self._choose(label, option)

    def _take_best_free(self, label: int) -> None:
        costs = np.where(self._blocks[:, label].any(axis=0), np.inf, self._costs[label])
        if np.isfinite(costs.min()):
            self._choose(label, int(costs.argmin()))

    def _remove(self, label: int) -> None:
        del self.chosen[label]
        self._blocks[label] = False

    def _choose(self, label: int, option: int) -> None:
        if (label, option) not in self._meetings:
            box, leader = self._boxes[label, option], self._leaders[label, option]
            boxes, leaders = self._usable
            meets = _overlap(boxes, box) | _passes_through(leaders, box)
            if option >= len(_BESIDE):
                meets |= _passes_through(leader, boxes) | _cross(leaders, leader)
            self._meetings[label, option] = meets
        self.chosen[label] = option
        self._blocks[label][self._is_usable] = self._meetings[label, option]
        self._blocks[label, label] = False


class _Cover:
    """Records which cells of a fine grid some boxes touch, so that a million cost no more to avoid than ten."""

    def __init__(self, boxes: Floats, bounds: Floats) -> None:
        self._bounds = bounds
        left, bottom, right, top = self._cells(boxes[~np.isnan(boxes).any(axis=1)])
        # Marking only the corners and then summing along both axes fills every box at once.
        corners = np.zeros((_CELLS + 2, _CELLS + 2), dtype=np.int32)
        for x, y, sign in ((left, bottom, 1), (right, bottom, -1), (left, top, -1), (right, top, 1)):
            np.add.at(corners, (x, y), np.int32(sign))
        covered = _running_totals(corners) > 0
        self._counts = np.pad(_running_totals(covered), (1, 0))
        """How many covered cells lie below and to the left of each."""

    def share_of(self, boxes: Floats) -> Floats:
        (left, bottom, right, top), counts = self._cells(boxes), self._counts
        covered = counts[right, top] - counts[left, top] - counts[right, bottom] + counts[left, bottom]
        return np.asarray(covered / ((right - left) * (top - bottom)))

    def _cells(self, boxes: Floats) -> Ints:
        low, high = np.tile(self._bounds[:2], 2), np.tile(self._bounds[2:], 2)
        return np.add(((boxes - low) / (high - low)).clip(0, 1) * _CELLS, (0, 0, 1, 1)).astype(int).T


def _running_totals(cells: np.ndarray) -> np.ndarray:
    return cells.cumsum(axis=0, dtype=np.int32).cumsum(axis=1, dtype=np.int32)


def boxes_around(centres: Floats, reach: ArrayLike) -> Floats:
    return np.hstack([np.subtract(centres, reach), np.add(centres, reach)])


def spread(wanted: Floats, gap: float, low: float, high: float) -> Floats:
    """Return places between `low` and `high`, at least `gap` apart, in the order of those wanted and near them.

    Of two that want the same place, the first goes higher.
    """
    order = np.argsort(-wanted, kind="stable")[::-1]
    offsets = gap * np.arange(len(wanted))
    # Neighbours that would be too close move as one block, which centres on where its members want to be.
    blocks: list[list[float]] = []
    for start in (wanted[order] - offsets).tolist():
        blocks.append([start])
        while len(blocks) > 1 and fmean(blocks[-2]) > fmean(blocks[-1]):
            blocks[-2:] = [blocks[-2] + blocks[-1]]
    starts = np.array([fmean(block) for block in blocks for _ in block])
    places = np.empty(len(wanted))
    places[order] = starts.clip(low + gap / 2, high + gap / 2 - gap * len(wanted)) + offsets
    return places


def _distances(boxes: Floats, points: Floats) -> Floats:
    """Return how far each box is from each point."""
    return np.asarray(np.linalg.norm(points - points.clip(boxes[:, None, :2], boxes[:, None, 2:]), axis=2))


def _four_parts(boxes: Floats) -> list[Floats]:
    return [boxes[..., part] for part in range(4)]


def _overlap(boxes: Floats, others: Floats) -> Bools:
    (left, bottom, right, top), other = _four_parts(boxes), _four_parts(others)
    return np.asarray((left < other[2]) & (other[0] < right) & (bottom < other[3]) & (other[1] < top))


def _passes_through(leaders: Floats, boxes: Floats) -> Bools:
    """A leader is the x and y of its start and then of its end, or NaN where there is none. It always slants."""
    (x, y, end_x, end_y), (left, bottom, right, top) = _four_parts(leaders), _four_parts(boxes)
    # The shares of its length at which it is level with each side of the box.
    across = (left - x) / (end_x - x), (right - x) / (end_x - x)
    up = (bottom - y) / (end_y - y), (top - y) / (end_y - y)
    enters = np.maximum(np.minimum(*across), np.minimum(*up))
    leaves = np.minimum(np.maximum(*across), np.maximum(*up))
    return np.asarray((enters < leaves) & (enters < 1) & (leaves > 0))


def _cross(leaders: Floats, other: Floats) -> Bools:
    def straddles(one: Floats, line: Floats) -> Bools:
        x, y, end_x, end_y = line
        start, end = ((end_x - x) * (one[at + 1] - y) - (end_y - y) * (one[at] - x) for at in (0, 2))
        return np.asarray(start * end <= 0)

    return straddles(leaders.T, other) & straddles(other, leaders.T)
