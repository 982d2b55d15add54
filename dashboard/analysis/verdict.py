"""The result in one sentence that claims no more than the runs support, and what to bear in mind beside it."""

from decimal import ROUND_CEILING, Context, Decimal

import numpy as np

from dashboard import formatting
from dashboard.accounting.costs import Method
from dashboard.analysis.axes import COST
from dashboard.analysis.comparison import Budget, Comparison, Standing, stops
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
_ESTIMATING = 1 << PARTIAL_BREAKDOWN | 1 << Method.ALLOCATED | 1 << Method.AGGREGATE
_DIGITS_AS_TYPED = 6
_NOTHING = "No group can be compared on this axis."


def show_budget(selection: Selection, budget: Budget) -> str:
    if budget.value is None:
        return "an unknown budget"
    return _show_threshold(selection, budget.value, budget.estimated)


def _show_threshold(selection: Selection, value: float, estimated: bool) -> str:
    """Rounded only so far that typing the figure as the budget gives the same result."""
    if estimated:
        return selection.spend.show(value, True)
    exact = Decimal(repr(value))
    if len(exact.normalize().as_tuple().digits) > _DIGITS_AS_TYPED:
        steps, stop = selection.curves.steps.x, stops(selection)
        next_change = min(steps[steps > value].min(initial=np.inf), stop[stop >= value].min(initial=np.inf))
        shorter = (float(Context(digits, ROUND_CEILING).plus(exact)) for digits in range(3, 16))
        value = next((own for own in shorter if own < next_change), value)
    if selection.spend is COST:
        return formatting.exact_money(value)
    if value.is_integer():
        return selection.spend.show(value, False)
    return f"{formatting.score(value, 15)} {selection.spend.unit}"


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
        return approximately(formatting.score(standing.median.score, result.digits), standing.estimated)

    if first.median is None:
        return f"{at}, no group’s median run has a score yet."
    if (lead := result.lead) is None:
        claim = f"{first.name} has a median of {median(first)} over {plural(first.runs, 'run')}"
    elif len(tied := [s.name for s in standings if s.median and s.median.score == first.median.score]) > 1:
        claim = f"{listing(tied)} tie for the best median, {median(first)}"
    else:
        against = f"{median(first)} against {median(lead.rival)} for {lead.rival.name}"
        if lead.p is None:
            claim = (
                f"{first.name} has the best median, {against}, but there are too few runs to call a winner"
            )
        elif lead.is_clear:
            claim = f"{first.name} leads with a median of {against}"
        else:
            claim = f"there is no clear winner: {first.name} has the best median, {against}"
            claim += ", but the runs do not clearly differ"
        if lead.p is not None:
            claim += f" (p {_equals(lead.p, first.estimated or lead.rival.estimated)})"
    later = _later(selection, result.lead_changes, any(standing.estimated for standing in standings))
    return f"{at}, {claim}{_cut_off(sum(standing.cut_off for standing in standings))}{later}."


def overview_verdict(selection: Selection, result: Overview) -> str:
    if not result.grid.groups:
        can_compare = len(selection.curves.steps.x)
        return "No exercise was run by every group, so there is nothing to rank." if can_compare else _NOTHING
    first, at = result.rankings[0], f"At {show_budget(selection, result.budget)}"
    exercises, estimated = plural(first.exercises, "exercise"), bool(result.estimated.any())
    if result.lead is None:
        return f"{first.name} is the only group to rank, on {exercises}."
    if (result.median_steps < 0).all():
        return f"{at}, no group’s median run has a score yet."
    rival, record = result.lead
    split = " to ".join(approximately(f"{count:,}", estimated) for count in (record.wins, record.losses))
    if record.ties:
        split += f", with {approximately(plural(record.ties, 'tie'), estimated)}"
    if len(tied := [own.name for own in result.rankings if own.mean_rank == first.mean_rank]) > 1:
        claim = f"{listing(tied)} tie for the best mean rank over {exercises}"
    elif record.is_clear:
        claim = f"{first.name} leads over {exercises}: it beats {rival.name} {split} (p {_equals(record.p, estimated)})"
    elif sign_test_p(first.exercises, 0) >= CLEAR_BELOW:
        claim = f"{first.name} ranks best over {exercises}, which is too few to call a winner"
    else:
        claim = f"there is no clear winner: {first.name} ranks best, but splits {exercises} with {rival.name} {split}"
    cut_off = _cut_off(sum(ranking.cut_off for ranking in result.rankings))
    return f"{at}, {claim}{cut_off}{_later(selection, result.lead_changes, estimated)}."


def _cut_off(runs: int) -> str:
    return f"; {plural(runs, 'run')} {'is' if runs == 1 else 'are'} cut off below this budget" if runs else ""


def _equals(p: float, estimated: bool) -> str:
    return f"= {show_p(p, estimated)}" if p >= 0.001 else show_p(p, estimated)


def _later(selection: Selection, changes: list[LeadChange], estimated: bool) -> str:
    def told(change: LeadChange) -> str:
        name, x = selection.groups.names[change.group], _show_threshold(selection, change.x, estimated)
        return f"{name} is ahead from {x} on" if change.lasts else f"{name} is ahead for a while from {x}"

    return f"; {', and '.join(map(told, changes))}" if changes else ""


def footing(selection: Selection, members: dict[int, Ints]) -> str | None:
    """A warning where the compared groups' costs do not rest on the same methods."""
    names_by_basis: dict[int, list[str]] = {}
    for group, runs in members.items():
        if basis := int(np.bitwise_or.reduce(selection.curves.bases[runs])):
            names_by_basis.setdefault(basis, []).append(selection.groups.names[group])
    # The same mix of methods is no fairer when the groups take them in different shares.
    shares_a_mix = any(
        basis.bit_count() > 1 and basis & _ESTIMATING and len(names) > 1
        for basis, names in names_by_basis.items()
    )
    if len(names_by_basis) < 2 and not shares_a_mix:
        return None
    uses = [
        f"{listing([name for bit, name in _BASES.items() if basis >> bit & 1], limit=5)} ({listing(names, limit=2)})"
        for basis, names in sorted(names_by_basis.items())[-6:]
    ]
    warning = f"These groups rest on different cost methods: {'; '.join(uses)}."
    if any(basis >> Method.AGGREGATE & 1 for basis in names_by_basis):
        warning += " The 80/20 rule cannot see cache reads, so it flatters its runs."
    return warning
