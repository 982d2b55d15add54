from urllib.parse import urlencode

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dashboard.analysis.matrix import State, leads, matrix
from dashboard.analysis.suite import suite
from dashboard.views import VIEWS, select, view_of
from dashboard.views.headings import meaning_of
from dashboard.views.matrix import matrix_page
from tests.invented import dataset_of, demo, ragged_runs, run


def page_of(runs, link=""):
    return matrix_page(select(dataset_of(*runs), f"view=leaderboard&{link}"))


def texts(page):
    return {row.exercise: [mark.text for mark in row.marks] for row in page.rows}


def test_each_state_has_a_symbol_of_its_own():
    attempts = {
        "a": [run("s", (1, 1))],
        "b": [run("s", (1, 1)), run("s", (1, 0)), run("s")],
        "c": [run("s", (1, 0)), run("s")],
        "d": [run("s")],
        "e": [run("s", finished=False)],
        "f": [],
        "g": [run("s", (1, 0.4))],
    }
    runs = [run("all", (1, 1), exercise=name) for name in attempts]
    runs += [
        attempt | {"header": attempt["header"] | {"exercise": name}}
        for name, cell in attempts.items()
        for attempt in cell
    ]
    page = page_of(runs, "missing=skip")
    assert [row.marks[1].text for row in page.rows] == ["✓", "1/3", "×", "!", "…", "–", "40%"]
    assert [row.mean for row in page.rows] == ["100.0%", "66.7%", "50.0%", "50.0%", None, None, "70.0%"]
    assert page.rows[1].marks[1].meaning == "Partly solved, 1 of 3 attempts solved, 1 attempt with no score"


def test_estimates_and_bounds_are_marked_under_a_budget():
    guessed = run("guessed", {"score": 1, "total_tokens": 1000}, model="claude-sonnet-4-6")
    runs = [guessed, run("unplaced", (None, 1))]
    assert texts(page_of(runs, "x=cost")) == {"e": ["✓", "✓"]}
    page = page_of(runs, "budget=5&contrast=guessed")
    assert texts(page) == {"e": ["~✓", "≥ 0"]}
    assert page.rows[0].mean == "≥ ~50.0%"
    assert "does better on ~1 exercise" in page.summary


def test_a_cell_opens_the_candidate_that_its_best_attempt_is_credited_with():
    dataset = dataset_of(run("a", (1, 0)), run("a", (1, 0.5), (9, 1)))
    for link, score in (("", 1), ("budget=2", 0.5)):
        (mark,) = matrix_page(select(dataset, f"view=suite&{link}")).rows[0].marks
        assert dataset.candidate(dataset.find(mark.candidate))["score"] == score


def test_an_unbounded_score_outside_the_comparison_is_not_judged():
    runs = [run("a", (1, 1), exercise=name) for name in "xyz"] + [run("new", (1, 7), exercise="x")]
    page = page_of(runs)
    assert page.rows[0].marks[1].state is State.NEEDS_TARGET
    assert page.columns[-1].is_set_aside
    assert texts(page_of(runs, "target=1"))["x"] == ["✓", "✓"]


@pytest.mark.parametrize(
    ("link", "expected"),
    [
        ("", ["x1", "x2", "y1"]),
        ("sort=-Exercise", ["y1", "x2", "x1"]),
        ("sort=-Group Exercise", ["x2", "y1", "x1"]),
        ("sort=-Solve rate", ["y1", "x1", "x2"]),
        ("find=X*2", ["x2"]),
        ("contrast=b", ["x1", "x2"]),
        ("contrast=b&find=1&page=9", ["x1"]),
        ("contrast=gone", ["x1", "x2", "y1"]),
        ("find=nothing", []),
    ],
)
def test_the_link_chooses_and_orders_the_rows(link, expected):
    scores = {"Exercise": (0, 1, 1), "b": (1, 0, 1)}
    runs = [
        run(group, (1, score), exercise=name)
        for group, row in scores.items()
        for name, score in zip(("x1", "x2", "y1"), row, strict=True)
    ]
    assert list(texts(page_of(runs, link))) == expected


@given(
    ragged_runs, st.sampled_from(["", 1, 3]), st.sampled_from(["", "skip", "zero"]), st.sampled_from(["", 1])
)
def test_the_matrix_agrees_with_the_table_above_it(runs, budget, missing, target):
    link = urlencode({"view": "leaderboard", "target": target, "budget": budget, "missing": missing})
    selection = select(dataset_of(*runs), link)
    compared = suite(selection)
    for entry in compared.entries:
        whole = matrix(selection)
        cells = whole.cells(np.flatnonzero(whole.is_compared), entry.group)
        assert np.where(cells.attempts, cells.means, 0).mean() == pytest.approx(entry.mean)
        assert cells.bounds.any() == entry.mean_is_bound
        assert cells.estimates.any() == entry.mean_is_estimate
        if paired := entry.paired:
            lead = leads(selection, entry.group, compared.reference.group)
            assert [(lead == side).sum() for side in (1, 0, -1)] == [paired.wins, paired.ties, paired.losses]
    assert not compared.entries or "nan" not in str(texts(matrix_page(selection)))


@pytest.mark.parametrize("view", VIEWS)
@pytest.mark.parametrize("axis", ["cost", "tokens"])
def test_every_heading_has_one_sentence(view, axis):
    selection = select(demo(), f"view={view}&x={axis}&target=1500&baseline=profile-first")
    tables = view_of(selection).tables(selection)
    assert tables
    for table in tables:
        for heading in table.rows_at(np.arange(1))[0]:
            meaning = meaning_of(heading, table) or ""
            assert meaning.endswith(".") and ". " not in meaning, heading
