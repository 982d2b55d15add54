"""The views that place a run by its total spend go by that total, for their axis and their warning."""

import pytest

from dashboard.exports.comparison import comparison_data
from dashboard.views import select
from tests.invented import dataset_of, run

SONNET = "claude-sonnet-4-6"
BREAKDOWN = {"input_tokens": 100_000, "cache_creation_tokens": 0, "cache_read_tokens": 0, "output_tokens": 0}


def compared(link, *runs):
    return comparison_data(select(dataset_of(*runs), link).checked())


@pytest.mark.parametrize("link", ["view=leaderboard", "view=spend", "view=spend&exercise=e"])
@pytest.mark.parametrize(
    ("final", "axis", "spend"), [("cost_usd", "cost", 3), ("total_tokens", "tokens", 3000)]
)
def test_the_default_axis_finds_a_final_usage(link, final, axis, spend):
    data = compared(link, run("a", {"score": 1}, final={final: spend}))
    assert (data["x"], data["groups"][0]["mean_spend"]) == (axis, spend)


@pytest.mark.parametrize("view", ["suite", "overview", "strategies"])
def test_a_view_of_curves_keeps_an_axis_on_which_its_scores_have_a_place(view):
    assert compared(f"view={view}", run("a", {"score": 1}, final={"cost_usd": 3}))["x"] == "candidates"


@pytest.mark.parametrize("link", ["view=spend", "view=spend&budget=1", "view=leaderboard"])
def test_the_warning_describes_the_totals(link):
    reported = run("a", (1, 1), model=SONNET)
    ends_reported = run("b", {"score": 1} | BREAKDOWN, final={"cost_usd": 2}, model=SONNET)
    assert compared(link, reported, ends_reported)["footing"] is None
    assert "token breakdowns (b)" in compared("view=leaderboard&budget=1", reported, ends_reported)["footing"]

    ends_guessed = run("b", (0.1, 1), final={"total_tokens": 900_000}, model=SONNET)
    assert "reported costs (a); the 80/20 rule (b)" in compared(link, reported, ends_guessed)["footing"]
