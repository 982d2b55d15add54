"""A comparison as the page, the terminal and the data files give it, all from one computation."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from typing import Any

from dashboard import formatting
from dashboard.analysis.comparison import Budget, Placed, Standing, comparable_members, compare
from dashboard.analysis.overview import Ranking, overview
from dashboard.analysis.selection import Selection
from dashboard.analysis.verdict import comparison_verdict, footing, overview_verdict, show_p
from dashboard.formatting import MISSING, approximately

NOT_COMPARABLE = "not comparable"
NO_SCORE = "no score yet"
_ESTIMATES = "~ marks a figure that rests on an estimated cost."


@dataclass(frozen=True)
class Cell:
    text: str
    change: Mapping[str, str] = field(default_factory=dict)
    """The parameters that a click sets."""
    colour: int | None = None
    muted: bool = False
    strong: bool = False
    note: str = ""


@dataclass(frozen=True)
class Result:
    budget: Budget
    verdict: str
    footing: str | None
    records: list[dict[str, Any]]
    """A group each, for machines."""
    rows: list[dict[str, Cell]]
    """A group each, by column heading, for people."""
    reference: str | None
    remarks: list[str]


def result_of(selection: Selection) -> Result:
    return _across_exercises(selection) if selection.view.view == "overview" else _within_exercise(selection)


def _within_exercise(selection: Selection) -> Result:
    compared, target = compare(selection), selection.view.target
    baseline = next((s for s in compared.standings if s.group == selection.baseline), None)
    return Result(
        compared.budget,
        comparison_verdict(selection, compared),
        footing(selection, comparable_members(selection)),
        [_standing_record(selection, standing) for standing in compared.standings],
        [_standing_row(selection, standing, baseline, compared.digits) for standing in compared.standings],
        baseline.name if baseline else None,
        ([] if target is None else [f"The target is {formatting.score(target, 15)}."])
        + [_ESTIMATES] * any(standing.estimated for standing in compared.standings),
    )


def _standing_record(selection: Selection, standing: Standing) -> dict[str, Any]:
    record = {
        n: getattr(standing, n) for n in ("name", "runs", "left_off", "comparable", "scored", "cut_off")
    }
    record |= {n: (placed := getattr(standing, n)) and placed.score for n in ("median", "best", "worst")}
    record["estimated"] = standing.estimated
    if selection.view.target is not None:
        spent = standing.to_target
        record["reached"] = spent and spent.reached
        record["median_to_target"] = spent and spent.median
        record["expected_to_target"] = spent and spent.expected
    if selection.baseline is not None:
        record |= {"beats_baseline": standing.beats_baseline, "p": standing.p}
    return record


def _name(selection: Selection, group: int, left_off: int) -> Cell:
    note = f"{formatting.plural(left_off, 'run')} left off" if left_off else ""
    return Cell(selection.groups.names[group], colour=selection.groups.colours[group], note=note)


def _count(value: int | None, estimated: bool = False) -> Cell:
    return Cell(MISSING if value is None else approximately(f"{value:,}", estimated), muted=not value)


def _standing_row(
    selection: Selection, standing: Standing, baseline: Standing | None, digits: int
) -> dict[str, Cell]:
    estimated = standing.estimated
    nothing = Cell(MISSING, muted=True)

    def score(placed: Placed | None) -> Cell:
        if placed is None:
            return Cell(NO_SCORE, muted=True) if standing.comparable else nothing
        text = approximately(formatting.score(placed.score, digits), estimated)
        return Cell(text, {"candidate": selection.dataset.reference(placed.row)})

    def spend(value: float | None, otherwise: str) -> Cell:
        return Cell(otherwise, muted=True) if value is None else Cell(selection.spend.show(value, estimated))

    row = {
        "Group": _name(selection, standing.group, standing.left_off),
        "Runs": _count(standing.runs),
        "Scored": _count(standing.scored, estimated),
        "Cut off": _count(standing.cut_off, estimated and standing.cut_off > 0),
        "Median": score(standing.median) if standing.comparable else Cell(NOT_COMPARABLE, muted=True),
        "Best": score(standing.best),
        "Worst": score(standing.worst),
    }
    if selection.view.target is not None:
        spent = standing.to_target
        row["Reached"] = Cell(f"{spent.reached:,} of {standing.runs:,}") if spent else nothing
        row["Median to target"] = spend(spent.median, "not reached") if spent else nothing
        row["Expected to target"] = (
            spend(spent.expected, "unknown" if spent.reached else "not reached") if spent else nothing
        )
    if baseline is not None:
        share, either = standing.beats_baseline, estimated or baseline.estimated
        row["Beats baseline"] = Cell("baseline", muted=True) if standing is baseline else nothing
        row["p"] = nothing
        if share is not None:
            row["Beats baseline"] = Cell(approximately(formatting.percent(share), either))
            row["p"] = (
                Cell("too few runs", muted=True) if standing.p is None else Cell(show_p(standing.p, either))
            )
    return row


def _across_exercises(selection: Selection) -> Result:
    ranked = overview(selection)
    # A rank depends on every group's median, so one estimate makes all ranks estimates.
    estimated = bool(ranked.estimated.any())
    reference = None if ranked.reference is None else selection.groups.names[ranked.reference]

    def record(ranking: Ranking) -> dict[str, Any]:
        names = ("name", "exercises", "no_score", "mean_rank", "left_off", "cut_off")
        against = asdict(ranking.record) if ranking.record else dict.fromkeys(("wins", "ties", "losses"))
        is_estimate = estimated and ranking.mean_rank is not None
        return {name: getattr(ranking, name) for name in names} | against | {"estimated": is_estimate}

    def row(ranking: Ranking, figures: dict[str, Any]) -> dict[str, Cell]:
        rank = ranking.mean_rank
        return {
            "Group": _name(selection, ranking.group, ranking.left_off),
            "Mean rank": Cell(NOT_COMPARABLE, muted=True)
            if rank is None
            else Cell(formatting.rank(rank, estimated)),
            "Exercises": _count(ranking.exercises),
            "No score": _count(ranking.no_score, ranking.estimated),
            "Runs cut off": _count(ranking.cut_off, ranking.estimated and ranking.cut_off > 0),
            **{name.title(): _count(figures[name], estimated) for name in ("wins", "ties", "losses")},
        }

    skipped = formatting.plural(len(ranked.grid.skipped), "exercise")
    records = [record(ranking) for ranking in ranked.rankings]
    return Result(
        ranked.budget,
        overview_verdict(selection, ranked),
        footing(selection, dict(zip(ranked.grid.groups, ranked.grid.members(), strict=True))),
        records,
        [row(*pair) for pair in zip(ranked.rankings, records, strict=True)],
        reference,
        [f"Wins, ties and losses are against {reference}."] * bool(reference)
        + [f"Left out: {skipped} that not every group can be compared on."] * bool(ranked.grid.skipped)
        + [_ESTIMATES] * estimated,
    )
