import json
from urllib.parse import urlencode
from xml.etree import ElementTree

from hypothesis import given
from hypothesis import strategies as st
from plotly.io.json import to_json_plotly

from dashboard.views import select
from dashboard.web.components.panel import candidate_details
from dashboard.web.components.results import results
from tests.invented import CASES, dataset_of, folder_at, ragged_runs, run


def words(components):
    def walk(node):
        if isinstance(node, list):
            return " ".join(filter(None, map(walk, node)))
        if not isinstance(node, dict):
            return node or ""
        if markup := node["props"].get("data-markup"):
            return " ".join(ElementTree.fromstring(markup).itertext())
        return walk(node["props"].get("children"))

    return walk(json.loads(to_json_plotly(components)))


def panel_of(case):
    return words(candidate_details(folder_at(CASES / "costs" / f"{case}.jsonl").current(), 0))


def test_a_breakdown_shows_each_term_and_their_sum():
    text = panel_of("breakdown")
    assert "Method 2 of 4: token breakdown" in text
    assert "Fresh input 120,000 × $3.00 $0.360 Cache reads 900,000 × $0.30 $0.270" in text
    assert "Sum $0.735" in text
    assert "~" not in text


def test_each_method_explains_itself():
    assert "The runner reported $1.50. The price table would give $0.735" in panel_of("reported")
    assert "$0.735 × 65,000 ÷ 130,000 working tokens = ~$0.37" in panel_of("allocated")
    assert "cannot see cache reads and can be low several times over" in panel_of("aggregate")
    assert "a cost of 0 is not believed" in panel_of("subscription-zero")
    assert "1 response has no final count" in panel_of("incomplete")
    assert "no list price for “my-model”" in panel_of("two-models-one-unknown")
    assert "claude-haiku-4-5 10,000 × $1.00" in panel_of("two-models")
    assert "$" not in panel_of("no-usage")


def test_the_table_of_runs_marks_each_figure_by_its_own_method():
    final = {"total_tokens": 260_000, "cost_usd": 8}
    dataset = dataset_of(run("a", {"score": 1, "total_tokens": 65_000}, final=final))
    assert "a · r0 1 ~$2.00 $8.00" in words(results(select(dataset, "")))


@given(
    ragged_runs,
    st.sampled_from(["strategies", "overview"]),
    st.sampled_from(["", "-Run", "Total spend", "-a"]),
    st.integers(1, 3),
)
def test_any_runs_fill_the_tables_and_the_panel(runs, view, sort, page):
    dataset = dataset_of(*runs)
    link = urlencode({"sort": sort, "page": page, "target": 1})
    assert "nan" not in words(results(select(dataset, link)))
    assert "nan" not in words(results(select(dataset, f"{link}&view={view}")))
    for row in range(min(3, len(dataset.candidates))):
        assert "nan" not in words(candidate_details(dataset, row))


def test_a_best_score_with_no_cost_is_still_the_runs_best():
    text = words(results(select(dataset_of(run("a", (1, 1), (None, 9))), "")))
    assert "1 candidate left off the chart 9 unpriced" in text
