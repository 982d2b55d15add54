import csv
import io
from pathlib import Path

import pytest

from tests.reports.reading import export, load, points

CASES = Path(__file__).parents[1] / "cases"
EXPECTED = list(csv.DictReader((CASES / "costs-expected.csv").read_text().splitlines()))


@pytest.fixture(scope="module")
def together():
    dataset = load(CASES / "costs")
    assert dataset.problems == []
    return {
        row["run_id"]: row for row in csv.DictReader(io.StringIO(export(dataset, "candidates.csv").decode()))
    }


@pytest.mark.parametrize("case", EXPECTED, ids=lambda case: case["run_id"])
def test_cost_case_in_a_folder_exported_as_csv(case, together):
    row = together[case["run_id"]]
    assert {name: row[name] for name in case} == case
    assert row["cost_display"].startswith("~") == (case["cost_estimated"] == "true")
    assert (row["cost_display"] == "unpriced") == (case["cost_method"] == "unpriced")


@pytest.mark.parametrize("case", EXPECTED, ids=lambda case: case["run_id"])
def test_cost_case_alone_exported_as_payload(case):
    (point,) = points(load(CASES / "costs" / f"{case['run_id']}.jsonl"))
    assert point["cost_method"] == case["cost_method"]
    assert point["cost_estimated"] is (case["cost_estimated"] == "true")
    for name in ("derived_cost_usd", "working_tokens"):
        assert point[name] == (float(case[name]) if case[name] else None)
