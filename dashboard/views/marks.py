"""Candidates as markers with hover text."""

from dataclasses import dataclass, fields
from typing import Self

import numpy as np

from dashboard import formatting
from dashboard.accounting.costs import Method
from dashboard.accounting.derivation import METHOD_TITLES
from dashboard.analysis.left_off import run_names
from dashboard.analysis.selection import Selection
from dashboard.arrays import Bools, Floats, Ints
from dashboard.axes import COST
from dashboard.render.chart import Axis, Marks, Role

MARKER_BUDGET = 800
"""SVG markers are what makes a page slow."""


@dataclass(frozen=True)
class Points:
    """Candidates: their rows in the dataset, their runs' positions in the selection, and their places."""

    row: Ints
    run: Ints
    x: Floats
    score: Floats

    @classmethod
    def of_steps(cls, selection: Selection, steps: Ints | slice) -> Self:
        all_steps = selection.curves.steps
        return cls(
            all_steps.row[steps],
            all_steps.run[steps],
            all_steps.x[steps],
            all_steps.merit[steps] * selection.sign,
        )

    @classmethod
    def joined(cls, *parts: "Points") -> Self:
        return cls(*(np.concatenate([getattr(part, f.name) for part in parts]) for f in fields(cls)))

    def __len__(self) -> int:
        return len(self.row)

    def __getitem__(self, which: Ints | Bools) -> "Points":
        return Points(self.row[which], self.run[which], self.x[which], self.score[which])

    def lie_within(self, x: Axis, y: Axis | None = None) -> Bools:
        inside = (self.x >= x.low) & (self.x <= x.high)
        if y is not None:
            inside &= (self.score >= y.low) & (self.score <= y.high)
        return inside

    def within(self, x: Axis, y: Axis | None = None) -> "Points":
        return self[self.lie_within(x, y)]

    def at_most(self, limit: int) -> "Points":
        return self if len(self) <= limit else self[np.linspace(0, len(self) - 1, max(limit, 0)).astype(int)]


def marks_by_group(selection: Selection, points: Points, role: Role) -> dict[int, Marks]:
    if not len(points):
        return {}
    dataset, spend = selection.dataset, selection.spend
    costs, methods, estimated = (dataset.column(name)[points.row] for name in ("usd", "method", "estimated"))
    x_estimated = spend.estimates(dataset)[points.row]
    if role is Role.UNCOUNTED:
        headings = [
            f"{status if status not in (None, 'scored') else 'no score'} · does not count"
            for status in dataset.texts("status", points.row)
        ]
    else:
        headings = [f"{formatting.score(score)} {selection.score_name}" for score in points.score.tolist()]
    spent = [
        f"{formatting.money(usd, is_estimate)} · {METHOD_TITLES[Method(method)]}"
        if usd == usd
        else formatting.UNPRICED
        for usd, is_estimate, method in zip(costs.tolist(), estimated.tolist(), methods.tolist(), strict=True)
    ]
    if spend is not COST:
        values = spend.values(dataset)[points.row].tolist()
        shown = map(spend.show, values, x_estimated.tolist())
        spent = [f"{x}\n{cost}" for x, cost in zip(shown, spent, strict=True)]
    names, ids = run_names(selection, points.run), dataset.texts("candidate_id", points.row)
    hover = [
        f"{heading}\n{cost}\n{formatting.shortened(name, 80)}\ncandidate {formatting.shortened(candidate_id)}"
        for heading, cost, name, candidate_id in zip(headings, spent, names, ids, strict=True)
    ]
    references = dataset.references(points.row)

    groups = selection.groups.of_run[points.run]
    marks = {}
    for group in np.unique(groups).tolist():
        at = np.flatnonzero(groups == group)
        marks[group] = Marks(
            role,
            points.x[at],
            points.score[at],
            x_estimated[at],
            [hover[index] for index in at],
            [references[index] for index in at],
        )
    return marks
