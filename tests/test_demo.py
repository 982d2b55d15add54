from dashboard.accounting.costs import Method
from dashboard.resources import DEMO
from data_fixtures.make_demo import write_demo
from tests.invented import demo


def test_the_demo_is_what_its_script_writes(tmp_path):
    write_demo(tmp_path)
    written, shipped = (
        {p.relative_to(root): p.read_text() for p in root.rglob("*.jsonl")} for root in (tmp_path, DEMO)
    )
    assert written == shipped


def test_the_demo_shows_every_kind_of_case():
    dataset = demo()
    assert dataset.problems == []
    assert set(dataset.directions.values()) == {"min", "max"}
    assert set(dataset.column("method").tolist()) == set(Method)
    assert {"failed", "invalidated"} <= set(dataset.candidates["status"].to_pylist())
