"""The suite views and the overview against their plain statement, on ragged suites."""

import json
from math import inf
from statistics import mean

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from dashboard.analysis.ranks import rank_curves, rank_grid
from dashboard.analysis.suite import mean_curves
from dashboard.exports.comparison import comparison_json
from dashboard.views import build_chart, select
from tests.analysis import plain_suites as plain
from tests.analysis.plain_statistics import Run, default_budget
from tests.invented import dataset_of, run
from tests.invented_suites import ragged_suites

BUDGETS = np.arange(0, 8.5, 0.5)
SONNET = "claude-sonnet-4-6"
links = st.fixed_dictionaries(
    {
        "x": st.sampled_from(["cost", "cost", "cost", "candidates"]),
        "direction": st.sampled_from(["max", "max", "max", "min"]),
        "budget": st.sampled_from([None, None, 0, 2, 3.5, 6]),
        "target": st.sampled_from([None, None, None, 0, 0.5, 1]),
        "missing": st.sampled_from([None, None, "skip", "zero"]),
        "exercises": st.sampled_from([None, None, "x*"]),
        "baseline": st.sampled_from([None, "a"]),
    }
)


def query(view, link):
    return "&".join(f"{name}={value}" for name, value in ({"view": view} | link).items() if value is not None)


def compared(runs, link):
    return json.loads(b"".join(comparison_json(select(dataset_of(*runs), link).checked())))


def by_name(data):
    return {group["name"]: group for group in data["groups"]}


def opened(given_runs, view, link):
    """The selection, its JSON, and the plain runs that the link covers."""
    sign = 1 if link["direction"] == "max" else -1
    runs = plain.narrowed([Run(given, link["x"], sign) for given in given_runs], link["exercises"])
    assume(any(entry.group == "a" for entry in runs))
    selection = select(dataset_of(*given_runs), query(view, link)).checked()
    return selection, json.loads(b"".join(comparison_json(selection))), runs, sign


@settings(max_examples=300)
@given(ragged_suites, links)
def test_the_figures_and_the_lines_of_a_suite(given_runs, link):
    selection, data, runs, sign = opened(given_runs, "suite", link)
    table = plain.suite_table(runs, link["missing"])
    budget = inf if link["budget"] is None else link["budget"]
    target = None if link["target"] is None else link["target"] * sign
    if not table or (target is None and not plain.is_graded(table, sign)):
        assert data["groups"] == []
        assert build_chart(selection).empty
        return

    groups, k = by_name(data), plain.shared_k(table, budget, target)
    assert groups.keys() == {entry.group for entry in runs}
    assert {name for name, group in groups.items() if not group["set_aside"]} == table.keys()
    means = {name: plain.exercise_means(cells, budget, target) for name, cells in table.items()}
    leader = data["groups"][0]["name"]
    assert mean(means[leader]) == max(map(mean, means.values()))
    reference = link["baseline"] or leader
    for name, group in groups.items():
        assert group["cut_off"] == sum(r.group == name and not (r.finished or r.has_score) for r in runs)
        if name not in table:
            assert group["mean"] is None
            continue
        expected = plain.figures(table[name], budget, target, k) | {"difference": None, "p": None}
        if name != reference and reference in table:
            expected |= plain.paired(means[name], means[reference])
            if expected["mean_is_bound"] or plain.is_bound(table[reference], budget, target):
                expected["p"] = None
        assert {figure: group[figure] for figure in expected} == pytest.approx(expected, abs=1e-9)

    def mean_at(name, at):
        return float(mean(plain.exercise_means(table[name], at, target)))

    for group, curve in mean_curves(selection).items():
        assert curve.at(BUDGETS) == pytest.approx(
            [mean_at(selection.groups.names[group], at) for at in BUDGETS]
        )
    for series in build_chart(selection).series:
        for line in series.lines:
            assert line.y == pytest.approx([mean_at(series.name, at) for at in line.x])

    points = {name: (groups[name]["mean_spend"], groups[name]["mean"]) for name in table}
    points = {name: point for name, point in points.items() if point[0] is not None}
    drawn = build_chart(select(selection.dataset, query("leaderboard", link))).series
    assert {series.name: (series.marks[0].x[0], series.marks[0].y[0]) for series in drawn} == points
    for name, (x, y) in points.items():
        is_beaten = any(a <= x and b >= y and (a, b) != (x, y) for a, b in points.values())
        assert groups[name]["on_frontier"] != is_beaten


@settings(max_examples=200)
@given(ragged_suites, links)
def test_the_overview(given_runs, link):
    selection, data, runs, sign = opened(given_runs, "overview", link)
    table = plain.overview_table(runs, link["missing"])
    graded, budget = plain.is_graded(table, sign), link["budget"]
    if budget is None:
        budget = default_budget(map(plain.runs_in, table.values()))
    assert data["budget"] == budget
    ranks = plain.ranks(table, -inf if budget is None else budget, graded)
    ranked = {name: group for name, group in by_name(data).items() if group["mean_rank"] is not None}
    assert {name: group["mean_rank"] for name, group in ranked.items()} == {
        name: mean(places) for name, places in ranks.items()
    }
    if (reference := data["baseline"]) in ranks:
        assert link["baseline"] or mean(ranks[reference]) == min(map(mean, ranks.values()))
        for name in ranks.keys() - {reference}:
            leads = [theirs - ours for ours, theirs in zip(ranks[name], ranks[reference], strict=True)]
            tally = [sum(lead > 0 for lead in leads), leads.count(0), sum(lead < 0 for lead in leads)]
            assert [ranked[name][figure] for figure in ("wins", "ties", "losses")] == tally
    everywhere = [plain.ranks(table, at, graded) for at in BUDGETS]
    for group, curve in rank_curves(selection, rank_grid(selection).groups).items():
        assert (-curve.at(BUDGETS)).tolist() == [mean(at[selection.groups.names[group]]) for at in everywhere]


def estimated(group, exercise):
    return run(group, {"score": 1, "total_tokens": 1000}, exercise=exercise, model=SONNET)


@settings(max_examples=60)
@given(ragged_suites, links, st.sampled_from(["leaderboard", "overview"]))
def test_hidden_estimates_count_for_nothing(runs, link, view):
    link = query(view, link | {"baseline": None, "exercises": None, "group": "strategy"})
    headers = [given["header"] for given in runs[::3]]
    hidden = [estimated(header["strategy"], header["exercise"]) for header in headers]
    hidden.append(estimated("z", headers[0]["exercise"]))
    before, after = by_name(compared(runs, link)), by_name(compared(runs + hidden, f"{link}&estimates=hide"))
    figure = "mean_rank" if view == "overview" else "mean"
    assert after.get("z", {}).get(figure) is None
    for name, group in before.items():
        assert after[name] | {"left_off": 0} == group | {"left_off": 0}


NEWCOMERS = (
    run("new", (0.01, 1), exercise="x0"),
    run("new", (900, 250), exercise="x0"),
    run("new", (1, 0.5), exercise="another", direction="min"),
    run("new", (None, 1), exercise="x0", finished=False),
    run("new", exercise="x0", finished=False),
    run("new", {"score": 1, "total_tokens": 1000}, exercise="x0", model=SONNET),
)


@settings(max_examples=100)
@given(ragged_suites, links, st.sampled_from(["leaderboard", "overview"]), st.sampled_from(NEWCOMERS))
def test_a_group_that_has_just_started_changes_no_other_figure(runs, link, view, newcomer):
    link = query(view, link | {"x": None, "missing": None, "exercises": None, "group": "strategy"})
    before, after = compared(runs, link), compared([*runs, newcomer], link)
    figure = "mean_rank" if view == "overview" else "mean"
    assume(any(group["exercises"] > 2 and group[figure] is not None for group in before["groups"]))
    assert by_name(after)["new"][figure] is None
    assert [group for group in after["groups"] if group["name"] != "new"] == before["groups"]
    assert [after[term] for term in ("x", "budget", "baseline")] == [
        before[t] for t in ("x", "budget", "baseline")
    ]


@pytest.mark.parametrize("newcomer", NEWCOMERS)
@pytest.mark.parametrize(("top", "view"), [(1, "leaderboard"), (9, "overview")])
def test_a_group_that_has_just_started_changes_neither_the_opening_view_nor_its_axis(newcomer, top, view):
    runs = [
        run(group, {"working_tokens": 100, "score": top * (number % 2)}, exercise=f"x{number}")
        for group in "ab"
        for number in range(11)
    ]
    selection = select(dataset_of(*runs, newcomer), "")
    assert (selection.link.view, selection.spend.key) == (view, "tokens")


def on_each(exercises, **attempts):
    return [
        run(group, attempt, exercise=f"x{number}")
        for group, tried in attempts.items()
        for attempt in tried
        for number in range(exercises)
    ]


def mean_ranks(runs, budget):
    return {
        name: g["mean_rank"] for name, g in by_name(compared(runs, f"view=overview&budget={budget}")).items()
    }


@pytest.mark.parametrize(("budget", "rank"), [(0, 1.5), (1, 1.5), (4.9, 1.5), (5, 1)])
def test_a_cheap_failure_never_outranks_a_later_solve(budget, rank):
    assert mean_ranks(on_each(8, cheap=[(0.1, 0)], late=[(5, 1)]), budget)["late"] == rank


def test_one_solve_in_two_attempts_beats_none():
    assert mean_ranks(on_each(3, half=[(1, 1), (1, 0)], none=[(1, 0), (1, 0)]), 1) == {"half": 1, "none": 2}


def test_equal_means_tie_however_they_add_up():
    assert mean_ranks(on_each(1, a=[(1, 1 / 3)] * 3, b=[(1, 1), (1, 0), (1, 0)]), 1) == {"a": 1.5, "b": 1.5}


def test_a_low_budget_does_not_turn_partial_credit_into_a_solve_rate():
    chart = build_chart(select(dataset_of(*on_each(3, a=[(2, 0.5)])), "view=suite&budget=1"))
    assert chart.y.title == "Mean score"


def test_groups_that_are_all_set_aside_are_told_how_to_be_compared():
    runs = [run(group, (1, 1), exercise=name) for group in "abc" for name in "abcd" if name != group]
    assert "missing=skip" in compared(runs, "view=leaderboard")["summary"]
    assert compared(runs, "view=leaderboard&missing=skip")["groups"][0]["exercises"] == 1


def test_the_sentence_says_when_attempts_are_still_missing():
    runs = on_each(8, a=[(1, 1)], b=[(1, 0)])
    assert "unfinished" not in compared(runs, "view=leaderboard")["summary"]
    going = [run("a", (1, None), exercise=f"x{number}", finished=False) for number in range(8)]
    assert "leaves out 8 unfinished runs" in compared(runs + going, "view=leaderboard")["summary"]


@pytest.mark.parametrize("budget", ["", "&budget=0.5"])
def test_the_budget_does_not_choose_the_scale(budget):
    runs = on_each(3, cheap=[(0.1, 1)], dear=[(10, 1)])
    assert build_chart(select(dataset_of(*runs), f"view=leaderboard{budget}")).x.log


def test_a_failure_with_no_cost_makes_no_line_a_bound():
    runs = on_each(3, a=[(1, 1), {"score": 0}])
    chart = build_chart(select(dataset_of(*runs), "view=suite&x=cost"))
    assert not any("≥" in text for marks in chart.series[0].marks for text in marks.hover)
