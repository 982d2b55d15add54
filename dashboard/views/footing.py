"""The warning that the compared groups' costs do not rest on the same methods, and what would help."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from dashboard.accounting.costs import Method
from dashboard.analysis.selection import Selection, remembered
from dashboard.analysis.spend import last_row_at_total
from dashboard.arrays import Bools, Floats, Ints, segment_rows
from dashboard.axes import COST, TOKENS
from dashboard.formatting import listing
from dashboard.link import Stage


@dataclass(frozen=True)
class Remedy:
    """A change to the link that may put the compared groups on an equal footing."""

    label: str
    change: Mapping[str, str]


# A partial breakdown is counted apart, because it too can miss cache reads.
_PARTIAL_BREAKDOWN = Method.UNPRICED
_BASES = {
    Method.REPORTED: "reported costs",
    Method.BREAKDOWN: "token breakdowns",
    Method.ALLOCATED: "shares of a final cost",
    Method.AGGREGATE: "the 80/20 rule",
    _PARTIAL_BREAKDOWN: "partial breakdowns",
}
_COST_COLUMNS = ("usd", "method", "estimated")
_SHARE_THAT_MATTERS = 0.1
_MOST_MIXES = 6
_REMEDIES = (
    Remedy("Compare on working tokens", {"x": TOKENS.key}),
    Remedy("Ignore reported costs", {"reported": "ignore"}),
    Remedy("Hide estimates", {"estimates": "hide"}),
)


def _shares(run: Ints, runs: int, usd: Floats, method: Ints, estimated: Bools) -> Floats:
    """For each of so many runs, the share of these costs that rests on each basis; zeros where it has none."""
    basis = np.where(estimated & (method == Method.BREAKDOWN), _PARTIAL_BREAKDOWN, method)
    # A believed zero is the same under every method, so it says nothing about the basis.
    tally = np.bincount((run * len(_BASES) + basis)[usd > 0], minlength=runs * len(_BASES))
    by_run = tally.reshape(runs, len(_BASES))
    return by_run / np.maximum(by_run.sum(axis=1, keepdims=True), 1)


@remembered(Stage.CURVES)
def _shares_of_candidates(selection: Selection) -> Floats:
    counts = selection.runs["count"].to_numpy()
    rows = segment_rows(selection.runs["start"].to_numpy(), counts)
    costs = (selection.dataset.column(name)[rows] for name in _COST_COLUMNS)
    return _shares(np.repeat(np.arange(len(counts)), counts), len(counts), *costs)


@remembered(Stage.CURVES)
def _shares_of_totals(selection: Selection) -> Floats:
    """A run's total is the cost of its final usage, or else that of a candidate."""
    runs, row = selection.runs, last_row_at_total(selection)
    by_final = runs["usd"].to_numpy() == selection.curves.total
    finals, others = np.flatnonzero(by_final), np.flatnonzero(~by_final & (row >= 0))
    costs = (
        np.append(runs[name].to_numpy()[finals], selection.dataset.column(name)[row[others]])
        for name in _COST_COLUMNS
    )
    return _shares(np.append(finals, others), len(runs), *costs)


def _uneven_shares(selection: Selection, members: dict[int, Ints]) -> dict[int, Floats]:
    """Each group's share of each basis, if some share differs between the groups by enough to matter."""
    if selection.spend is not COST or len(members) < 2:
        return {}
    # Under a budget, the candidates' costs decide what a run is credited with. Spend takes no budget.
    on_totals = selection.draws_totals and (selection.link.budget is None or selection.link.view == "spend")
    by_run = _shares_of_totals(selection) if on_totals else _shares_of_candidates(selection)
    if sum(basis.any() for basis in by_run.T) < 2:
        return {}
    sums = {group: by_run[runs].sum(axis=0) for group, runs in members.items()}
    shares = {group: total / total.sum() for group, total in sums.items() if total.any()}
    return shares if shares and np.ptp(list(shares.values()), axis=0).max() >= _SHARE_THAT_MATTERS else {}


def footing(selection: Selection, members: dict[int, Ints]) -> str | None:
    """The warning for these groups' runs, or None where they are on an equal footing."""
    if not (shares := _uneven_shares(selection, members)):
        return None
    names_by_mix: dict[str, list[str]] = {}
    for group, share in shares.items():
        used = [(name, share[basis]) for basis, name in _BASES.items() if share[basis]]
        mix = [name if len(used) == 1 else f"{max(part, 0.01):.0%} {name}" for name, part in used]
        names_by_mix.setdefault(listing(mix, limit=len(_BASES)), []).append(selection.groups.names[group])
    uses = [f"{mix} ({listing(names, limit=2)})" for mix, names in names_by_mix.items()]
    told = [*uses[:_MOST_MIXES], "and others"] if len(uses) > _MOST_MIXES else uses
    warning = f"These groups rest on different cost methods: {'; '.join(told)}."
    if any(share[Method.AGGREGATE] for share in shares.values()):
        warning += " The 80/20 rule cannot see cache reads, so it flatters its runs."
    return warning


def remedies(selection: Selection, members: dict[int, Ints]) -> Iterator[Remedy]:
    """The changes that would put these groups on an equal footing, and leave each with scores to compare."""
    if not _uneven_shares(selection, members):
        return
    for remedy in _REMEDIES:
        other = selection.with_changes(**remedy.change)
        curves = other.curves
        kept = {group: runs[~curves.left_off[runs]] for group, runs in members.items()}
        keeps_scores = all(
            curves.has_score[kept[group]].any() or not curves.has_score[runs].any()
            for group, runs in members.items()
        )
        drops_runs = any((curves.left_off & ~curves.hidden)[runs].any() for runs in members.values())
        if keeps_scores and not drops_runs and not _uneven_shares(other, kept):
            yield remedy


def footing_with_advice(selection: Selection, members: dict[int, Ints]) -> str | None:
    """The warning with its remedies as link parameters, for where there are no buttons."""
    if (warning := footing(selection, members)) is None:
        return None
    changes = [
        f"{name}={value}" for remedy in remedies(selection, members) for name, value in remedy.change.items()
    ]
    return f"{warning} For an equal footing, use {' or '.join(changes)}." if changes else warning
