"""The result in one sentence that claims no more than the runs support, and what to bear in mind beside it."""

import numpy as np

from dashboard import formatting
from dashboard.accounting.costs import Method
from dashboard.analysis.axes import COST
from dashboard.analysis.comparison import Budget, Comparison, Standing
from dashboard.analysis.curves import PARTIAL_BREAKDOWN
from dashboard.analysis.medians import LeadChange
from dashboard.analysis.overview import Overview
from dashboard.analysis.selection import Selection
from dashboard.analysis.significance import CLEAR_BELOW, sign_test_p
from dashboard.arrays import Ints
from dashboard.formatting import approximately, listing, plural

_BASES = {
    Method.REPORTED: "reported costs",
    Method.BREAKDOWN: "token breakdowns",
    PARTIAL_BREAKDOWN: "partial breakdowns",
    Method.ALLOCATED: "shares of a final cost",
    Method.AGGREGATE: "the 80/20 rule",
}
_NOTHING = "No group can be compared on this axis."


def show_budget(selection: Selection, budget: Budget) -> str:
    if budget.value is None:
        return "an unknown budget"
    if selection.spend is COST and not budget.estimated and round(budget.value, 4) == budget.value:
        return formatting.exact_money(budget.value)
    return selection.spend.show(budget.value, budget.estimated)


def show_p(p: float, estimated: bool) -> str:
    return approximately(formatting.p_value(p), estimated)


def comparison_verdict(selection: Selection, result: Comparison) -> str:
    standings = [standing for standing in result.standings if standing.comparable]
    if not standings:
        return _NOTHING
    first, at = standings[0], f"At {show_budget(selection, result.budget)}"

    def median(standing: Standing) -> str:
        if standing.median is None:
            return "no score yet"
        return approximately(formatting.score(standing.median.score), standing.estimated)

    if first.median is None:
        return f"{at}, no group’s median run has a score yet."
    if len(standings) == 1:
        return f"{at}, {first.name} has a median of {median(first)} over {plural(first.runs, 'run')}."
    second = standings[1]
    estimated = first.estimated or second.estimated
    tied = [s.name for s in standings if s.median and s.median.score == first.median.score]
    if len(tied) > 1:
        claim = f"{listing(tied)} tie for the best median, {median(first)}"
    else:
        against = f"{median(first)} against {median(second)} for {second.name}"
        if result.lead_p is None:
            claim = (
                f"{first.name} has the best median, {against}, but there are too few runs to call a winner"
            )
        elif result.lead_p >= CLEAR_BELOW:
            claim = (
                f"there is no clear winner: {first.name} has the best median, {against}, "
                f"but chance could give that gap (p {_equals(result.lead_p, estimated)})"
            )
        elif not result.lead_wins_pairs:
            claim = f"there is no clear winner: {first.name} has the best median, {against}, but loses most run pairs"
        else:
            claim = f"{first.name} leads with a median of {against} (p {_equals(result.lead_p, estimated)})"
    if cut_off := sum(standing.cut_off for standing in standings):
        claim += f", with {plural(cut_off, 'run')} cut off below this budget"
    any_estimate = any(standing.estimated for standing in standings)
    return f"{at}, {claim}{_later(selection, result.lead_change, any_estimate)}."


def overview_verdict(selection: Selection, result: Overview) -> str:
    ranked = [ranking for ranking in result.rankings if ranking.mean_rank is not None]
    if not ranked:
        return (
            "No exercise was run by every group, so there is nothing to rank."
            if len(selection.runs)
            else _NOTHING
        )
    first, at = ranked[0], f"At {show_budget(selection, result.budget)}"
    exercises, estimated = plural(first.exercises, "exercise"), bool(result.estimated.any())
    if result.lead_record is None:
        return f"{first.name} is the only group to rank, on {exercises}."
    if (result.median_steps < 0).all():
        return f"{at}, no group’s median run has a score yet."
    second, record = ranked[1], result.lead_record
    wins, losses = (approximately(f"{count:,}", estimated) for count in (record.wins, record.losses))
    split = f"{wins} to {losses}" + (
        f", with {approximately(plural(record.ties, 'tie'), estimated)}" if record.ties else ""
    )
    p = sign_test_p(record.wins, record.losses)
    if p < CLEAR_BELOW and record.wins > record.losses and first.mean_rank != second.mean_rank:
        claim = (
            f"{first.name} leads over {exercises}: it beats {second.name} {split} (p {_equals(p, estimated)})"
        )
    else:
        claim = f"there is no clear winner: {first.name} and {second.name} rank best and split {exercises} {split}"
    return f"{at}, {claim}{_later(selection, result.lead_change, estimated)}."


def _equals(p: float, estimated: bool) -> str:
    return f"= {show_p(p, estimated)}" if p >= 0.001 else show_p(p, estimated)


def _later(selection: Selection, change: LeadChange | None, estimated: bool) -> str:
    if change is None:
        return ""
    name, x = selection.groups.names[change.group], selection.spend.show(change.x, estimated)
    return f"; {name} is ahead from {x} on" if change.lasts else f"; {name} is ahead for a while from {x}"


def footing(selection: Selection, members: dict[int, Ints]) -> str | None:
    """A warning where the compared groups' costs do not rest on the same methods."""
    names_by_basis: dict[int, list[str]] = {}
    for group, runs in members.items():
        if basis := int(np.bitwise_or.reduce(selection.curves.bases[runs])):
            names_by_basis.setdefault(basis, []).append(selection.groups.names[group])
    if len(names_by_basis) < 2:
        return None
    uses = [
        f"{listing([name for bit, name in _BASES.items() if basis >> bit & 1], limit=5)} ({listing(names, limit=2)})"
        for basis, names in sorted(names_by_basis.items())[-6:]
    ]
    warning = f"These groups rest on different cost methods: {'; '.join(uses)}."
    if any(basis >> Method.AGGREGATE & 1 for basis in names_by_basis):
        warning += " The 80/20 rule cannot see cache reads, so it flatters its runs."
    return warning
