"""With many groups, the figures are those of the plain method, and the work stays in proportion."""

import random
import tracemalloc
from urllib.parse import urlencode

import pytest

from dashboard.analysis import ranks
from dashboard.analysis import selection as selecting
from dashboard.analysis.medians import lead_changes
from dashboard.analysis.ranks import MOST_CURVES, overview, rank_curves
from dashboard.errors import UserError
from dashboard.exports.comparison import comparison_data
from dashboard.link import MOST_PATTERNS, Link
from dashboard.views import VIEWS, build_chart, select
from dashboard.views.matrix import matrix_page
from tests.invented import folder_at

SCORES = {
    "pass or fail": lambda rng: rng.randint(0, 1),
    "graded": lambda rng: round(rng.random(), 2),
    "few scores": lambda rng: rng.randint(-2, 3),
    "open": lambda rng: rng.uniform(0, 100),
}


def invented(folder, groups, exercises_of=lambda group: range(3), scores="pass or fail", seed=0, steps=1):
    rng, lines = random.Random(seed), ["strategy,exercise,run_id,score,cost_usd"]
    for group in range(groups):
        for exercise in exercises_of(group):
            for cost in sorted(rng.randint(1, 9999) / 100 for _ in range(steps)):
                lines.append(f"s{group},e{exercise},r{group}-{exercise},{SCORES[scores](rng)},{cost}")
    (path := folder / f"{groups}.csv").write_text("\n".join(lines) + "\n")
    return folder_at(path).current()


@pytest.mark.parametrize("scores", SCORES)
@pytest.mark.parametrize("seed", range(8))
def test_leaving_out_groups_that_cannot_lead_changes_no_lead(tmp_path, monkeypatch, scores, seed):
    monkeypatch.setattr(ranks, "MOST_CURVES", 1)
    monkeypatch.setattr(ranks, "_RISES_IN_STRETCH", (1, 16)[seed // 4])
    dataset = invented(tmp_path, 40, lambda group: range(seed % 4 + 1), scores, seed, steps=3)
    for budget in (0, 3, 10, 25, 50, 80, 100):
        selection = select(dataset, f"view=overview&budget={budget}")
        ranked = overview(selection)
        everyone = rank_curves(selection, ranked.grid.groups)
        assert ranked.lead_changes == lead_changes(everyone, ranked.rankings[0].group, budget)


def test_the_overview_ranks_every_group_and_says_which_lines_it_leaves_off(tmp_path):
    dataset = invented(tmp_path, 500, scores="open")
    records = comparison_data(select(dataset, "view=overview"))["groups"]
    assert sum(record["mean_rank"] for record in records) == pytest.approx(500 * 501 / 2)

    chart = build_chart(select(dataset, f"view=overview&labels=1&baseline={records[-1]['name']}"))
    drawn = {series.name for series in chart.series}
    assert drawn >= {record["name"] for record in (*records[:MOST_CURVES], records[-1])}
    assert len(drawn) <= MOST_CURVES + 12
    assert {label.text for label in chart.names} <= drawn
    assert f"{500 - len(drawn)} lines (ranked, but not among the best 200" in " ".join(chart.caption)


def peak_bytes(dataset, link):
    tracemalloc.start()
    selection = select(dataset, link)
    build_chart(selection)
    comparison_data(selection)
    if link == "view=leaderboard":
        matrix_page(selection)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


@pytest.mark.parametrize(
    ("link", "shape"),
    [("view=overview", "shared"), ("view=overview", "apart"), ("view=leaderboard", "one ran all")],
)
def test_memory_grows_in_proportion_to_the_groups(tmp_path, link, shape):
    def peak(groups):
        exercises_of = {
            "shared": lambda group: range(3),
            "apart": lambda group: [group],
            "one ran all": lambda group: [group] if group else range(groups),
        }
        return peak_bytes(invented(tmp_path, groups, exercises_of[shape]), link)

    assert peak(1600) < 6 * peak(400)


@pytest.mark.parametrize("view", VIEWS)
def test_a_long_link_is_not_written_out_again_for_each_group(tmp_path, monkeypatch, view):
    dataset, written, query = invented(tmp_path, 100), [], Link.query
    monkeypatch.setattr(Link, "query", lambda *given: written.append(given) or query(*given))
    selection = select(dataset, urlencode({"view": view, "hide": [f"s{n}" for n in range(50)]}, doseq=True))
    build_chart(selection)
    assert len(comparison_data(selection)["groups"]) == 50
    assert len(written) < 20


def test_filling_in_too_many_missing_exercises_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(selecting, "MOST_MISSING_CELLS", 90)
    dataset = invented(tmp_path, 11, lambda group: [group])
    selection = select(dataset, "missing=zero")
    assert selection.link.missing is None
    with pytest.raises(UserError, match=r"11 groups on 11 exercises.*limit of 90.*exercises="):
        selection.checked()
    assert select(dataset, "missing=zero&hide=s0").checked().link.missing == "zero"


def test_patterns_have_a_limit_and_whole_names_have_none(tmp_path):
    dataset = invented(tmp_path, 1, lambda group: range(300))
    names = [f"e{number}" for number in range(MOST_PATTERNS + 1)]
    assert len(select(dataset, urlencode({"exercises": names}, doseq=True)).checked().runs) == len(names)
    with pytest.raises(UserError, match="at most 200 patterns"):
        select(dataset, urlencode({"exercises": [f"{name}*" for name in names]}, doseq=True)).checked()
