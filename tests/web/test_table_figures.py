"""How the page's tables write and order their figures, and how its files are named."""

import json
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st
from plotly.io.json import to_json_plotly

from dashboard import formatting
from dashboard.analysis.comparison import compare
from dashboard.views import select, view_of
from dashboard.web.components.results import results
from dashboard.web.components.tables import view_table
from tests.invented import dataset_of, run
from tests.web.test_routes import client_for

RUNS = [run("a", (7.099, 74.2)), run("b", (6.93, 68)), run("c", (11.6, 70.25))]


def markup_of(table, link):
    return "".join(getattr(part, "data-markup", "") for part in view_table(table, link))


def column(link, heading):
    selection = select(dataset_of(*RUNS), link)
    [table] = view_of(selection).tables(selection)
    return sorted(row[heading].text for row in table.rows_at(selection.groups.of_run))


def test_a_column_has_one_number_of_decimals():
    assert column("view=progress", "Total spend") == ["$11.60", "$6.93", "$7.10"]
    assert column("view=progress", "Best score") == ["68.00", "70.25", "74.20"]
    assert column("view=strategies&budget=20", "Median") == ["68.00", "70.25", "74.20"]
    assert column("view=strategies&target=1", "Median to target") == ["$11.60", "$6.93", "$7.10"]


@given(st.lists(st.floats(allow_nan=False, allow_infinity=False), max_size=5))
def test_scores_that_differ_read_differently_down_a_column(scores):
    show = formatting.score_column(scores, formatting.digits_to_tell_apart(scores))
    assert len({show(score) for score in scores}) == len(set(scores))


@pytest.mark.parametrize(
    ("axis", "spend", "budget"),
    [("cost", 0.18871, 0.19), ("cost", 2.5, 2.5), ("elapsed", 1234, 1260), ("elapsed", 61.5, 62)],
)
def test_the_default_budget_is_round(axis, spend, budget):
    dataset = dataset_of(run("a", {"score": 1, "cost_usd": spend, "elapsed_seconds": spend}))
    assert compare(select(dataset, f"view=strategies&x={axis}")).budget.value == budget


@pytest.mark.parametrize(
    ("link", "order"),
    [
        ("", "descending"),
        ("direction=min", "ascending"),
        ("sort=-Best score", "ascending"),
        ("sort=Total spend", "ascending"),
    ],
)
def test_the_sort_arrow_says_which_way_the_figures_run(link, order):
    selection = select(dataset_of(*RUNS), f"view=progress&{link}")
    [table] = view_of(selection).tables(selection)
    assert f'aria-sort="{order}"' in markup_of(table, selection.link)


@pytest.mark.parametrize("view", ["progress", "strategies", "overview", "spend"])
def test_names_stay_text_in_a_table(view):
    name = """<i>'a' & "b"</i>"""
    selection = select(
        dataset_of(run(name, (1, 2), exercise=name), run("c", (1, 1), exercise=name)), f"view={view}"
    )
    for table in view_of(selection).tables(selection):
        root = ElementTree.fromstring(markup_of(table, selection.link))
        assert name in "".join(root.itertext())
        assert root.find(".//i") is None
        changes = [json.loads(button.get("data-change")) for button in root.iterfind(".//*[@data-change]")]
        assert all(change.get("exercise", name) == name for change in changes)


def test_a_table_is_as_many_components_whatever_its_rows():
    def components(groups):
        selection = select(dataset_of(*(run(f"s{n}", (1, 1)) for n in range(groups))), "view=leaderboard")
        return to_json_plotly(results(selection)).count('"namespace"')

    assert components(50) == components(2)


def test_decimals_and_versions_in_names_sort_by_size():
    names = ["t=0.25", "t=0.5", "t=2", "t=10", "v1.9.0", "v1.16.0"]
    assert select(dataset_of(*(run(name, (1, 1)) for name in reversed(names))), "").groups.names == names


def test_a_title_in_any_script_names_its_file(tmp_path):
    answer = client_for(tmp_path, *RUNS).get("/chart.html", query_string={"title": "Größe 比較"})
    assert answer.headers["Content-Disposition"] == (
        "inline; filename=chart.html; filename*=UTF-8''gr%C3%B6%C3%9Fe-%E6%AF%94%E8%BC%83.html"
    )
