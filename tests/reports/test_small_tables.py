"""Small tables are read together, and none may change how another reads. All data is invented."""

import json
import random

import pytest

from dashboard.reports.sources import source
from dashboard.reports.table import together
from tests.reports.reading import SONNET, cells, delimited, export, lines, load, values, write

NUMBERS = [
    [1, 2, 30],
    [0.5, 1.234, 12.25],
    ["1,234", "2,500"],
    ["1,234", "2,5"],
    ["1,234", "2.5"],
    ["1.234", "1.234,5"],
    ["$1.50", "NA", None, " ", "oops", -1, 2**60, 1e30],
]
COUNTS = [[100, 200, 300], [0, 100], [100, 5000], ["1.200", 300], ["1,200", 300], [100, None, "x", 1.5]]
NAMES = [["a"], ["a", "b"], ["A"], ["a", "A", None], ["Total", "a", "mean"], [1, 2], ['say, "so"', " "]]
VERDICTS = [[True, False], [0, 1], ["pass", "fail"], ["yes", None], [1, 5], ["1.0", "0"]]
DIALECTS = {
    "score": [
        *NUMBERS,
        *VERDICTS,
        ["fail", 1],
        ["fail", 7],
        ["true", 0.5],
        ["true", 7.5],
        ["57%", 2],
        ["score", 1],
    ],
    "reward": [[0, 1], [0.5, 1], [0, 2], ["1,000", "0"]],
    "passed": VERDICTS,
    "status": [["scored", "failed"], [0, 1], ["odd", None], [True, "ok"]],
    **dict.fromkeys(
        ("run_id", "seed", "exercise", "task", "strategy", "trial", "agent", "candidate_id"), NAMES
    ),
    "model": [
        [SONNET],
        [SONNET, f"anthropic/{SONNET}"],
        ["gpt-5", "gpt-5-high"],
        ["gpt-5-high", None],
        ["gpt-5", SONNET],
    ],
    "effort": [["high"], ["high", None]],
    "submitted_at": [
        ["2026-01-02T08:00:00Z", "2026-01-01T08:00:00.25+02:00"],
        ["2026-01-02 08:00:00", "2026-02-30 08:00:00"],
        ["01/02/2026", "13/02/2026"],
        ["01/02/2026", "02/13/2026"],
        [46_000, 46_001],
        [46_000, 5],
        [1_760_000_000, 1_760_000_000_500, 1_760_000_000.25],
    ],
    **dict.fromkeys(("cost_usd", "elapsed_seconds", "cost", "final_cost_usd"), NUMBERS),
    **dict.fromkeys(("input_tokens", "output_tokens", "cache_read_tokens", "total_tokens"), COUNTS),
    **dict.fromkeys(("prompt_tokens", "cached_tokens", "reasoning_tokens", "cache_creation_tokens"), COUNTS),
    "usage": [[{"input_tokens": given, "cache_read_input_tokens": 200}] for given in (100, 300)],
    "by_model": [[{SONNET: {"input_tokens": given, "cache_read_tokens": 200}}] for given in (100, 300)],
    "finished": [[True], [False], [True, False]],
    "direction": [["min"], ["max", "min"]],
    "notes": [["a note", None], ["two\nlines"]],
    "other": [[1, 2], [{"a": 1}, {"b": [1]}]],
}
"""For each column, the sets of values that a file may draw from."""
TOGETHER = [
    ["input_tokens", "cache_read_tokens", "model"],
    ["input_tokens", "output_tokens", "cache_read_tokens", "total_tokens"],
    ["prompt_tokens", "output_tokens", "reasoning_tokens", "total_tokens"],
    ["run_id", "model", "effort"],
    ["cost_usd", "elapsed_seconds"],
    ["submitted_at"],
    [],
]
FLAGS = [
    *[{}] * 4,
    {"decimal": "comma"},
    {"input": "inclusive", "amounts": "per-candidate"},
    {"path": "{model}/{run_id}.*", "keep": ["other"]},
    {"column": ["score=cost", "status=trial"], "set_": ["finished=false"]},
]
FORMATS = [
    ("csv", lambda rows: delimited(cells(rows))),
    ("csv", lambda rows: delimited(cells(rows), ";").rstrip("\n")),
    ("tsv", lambda rows: "A title\n" + delimited(cells(rows), "\t").replace("\n", "\r\n")),
    ("json", json.dumps),
    ("jsonl", lambda rows: lines(*rows)),
    ("json", lambda rows: json.dumps({f"task-{number}": row for number, row in enumerate(rows)})),
]


def write_folder(folder, rng, varied):
    """Write tables with the same columns, each of which fills one column in its own way, mostly `varied`."""
    score = varied if varied in ("reward", "passed") else "score"
    names = list(dict.fromkeys([score, varied, *rng.choice(TOGETHER), rng.choice(list(DIALECTS))]))
    usual = {name: rng.choice(DIALECTS[name][:2]) for name in names}
    ways = [usual | {name: rng.choice(DIALECTS[name])} for name in (*[varied] * 4, rng.choice(names))]
    ending, save = rng.choice(FORMATS)
    for number in range(20):
        way = rng.choice(ways)
        rows = [{name: rng.choice(way[name]) for name in names} for _ in range(rng.choice([1, 2, 2, 2]))]
        write(folder / rng.choice(["", "gpt-5", SONNET]) / f"{number}.{ending}", save(rows))


def all_that_was_read(dataset):
    runs = dataset.runs.dropna(axis="columns", how="all").sort_index(axis="columns")
    return export(dataset), runs.to_csv(), dataset.problems, dataset.hints, dataset.unrelated


@pytest.mark.parametrize(
    ("seed", "varied"), list(enumerate([*DIALECTS, *["score", "submitted_at", "cost_usd"] * 5]))
)
def test_tables_read_together_as_they_do_one_by_one(tmp_path, monkeypatch, seed, varied):
    rng = random.Random(seed)
    write_folder(tmp_path, rng, varied)
    flags = rng.choice(FLAGS)
    monkeypatch.setattr(together, "FEWEST_TABLES", 2)
    joined = all_that_was_read(load(tmp_path, **flags))
    monkeypatch.setattr(source, "FEWEST_TABLES", 10**9)
    assert joined == all_that_was_read(load(tmp_path, **flags))


@pytest.mark.parametrize("ending", ["csv", "json", "jsonl"])
def test_only_the_odd_table_is_read_alone(tmp_path, monkeypatch, ending):
    alone, read_cells = [], source.read_table
    monkeypatch.setattr(
        source, "read_table", lambda *given: alone.extend(given[0].places.files) or read_cells(*given)
    )
    for number in range(9):
        write(tmp_path / f"{number}.{ending}", [{"score": number + 2, "cost_usd": -1 if number == 4 else 1}])
    dataset = load(tmp_path)
    assert (values(dataset, "score"), alone) == (list(range(2, 11)), [f"4.{ending}"])


def test_one_table_does_not_settle_the_input_of_another(tmp_path):
    for number, reads in enumerate([500, 500, 500, 50]):
        row = {"score": number + 2, "model": SONNET, "input_tokens": 100, "cache_read_tokens": reads}
        write(tmp_path / f"{number}.csv", [row])
    dataset = load(tmp_path)
    assert values(dataset, "input_tokens") == [100, 100, 100, None]
    assert [problem.file for problem in dataset.problems] == ["3.csv"]


def test_lone_verdicts_are_no_reports_however_many_there_are(tmp_path):
    for number in range(4):
        write(tmp_path / f"{number}.json", '{"success": true}')
    dataset = load(tmp_path)
    assert (len(dataset.runs), len(dataset.unrelated)) == (0, 4)
