"""Inspect's logs. The fixtures are invented, and written by Inspect: see inspect/make_logs.py."""

import io
import json
import random
import re
import shutil
import struct
import tracemalloc
from pathlib import Path

import pytest
from plotly.io.json import to_json_plotly

from dashboard.analysis.suite import suite
from dashboard.reports.sources.tools import inspect_files, inspect_layout
from dashboard.reports.sources.tools.inspect_files import DAMAGED, zipfile
from dashboard.views import select
from dashboard.web.components.panel import candidate_details
from tests.reports.reading import SONNET, after_change, export, load, open_folder, values, write

LOGS = Path(__file__).parent / "inspect"
PRIVATE = "made-up-private-text"
TOKENS = ("input_tokens", "cache_read_tokens", "output_tokens")


def members_of(name):
    with zipfile.ZipFile(LOGS / name) as archive:
        return {member: json.loads(archive.read(member)) for member in archive.namelist()}


def archive_of(members):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_ZSTANDARD) as archive:
        for name, content in members.items():
            archive.writestr(name, content if isinstance(content, bytes) else json.dumps(content))
    return stream.getvalue()


def sample(number=1, value="C", **fields):
    return {"id": number, "epoch": 1, "scores": {"match": {"value": value}}} | fields


def log_of(*samples, params=None, config=None, **spec):
    usual = {"task": "quiz", "task_id": "first", "model": SONNET, "created": "2026-01-01T00:00:00+00:00"}
    plan = {"steps": [{"solver": "react", "params": params or {}}], "config": config or {}}
    return {"version": 2, "status": "success", "eval": usual | spec, "plan": plan, "samples": samples}


def loaded(folder, *logs):
    for number, log in enumerate(logs):
        write(folder / f"{number}.json", json.dumps(log))
    return load(folder)


def leaderboard(dataset):
    return suite(select(dataset, "view=leaderboard")).entries


def causes(problems):
    return [problem.cause for problem in problems]


def test_the_mean_and_its_error_over_two_epochs_are_inspects():
    dataset = load(LOGS / "epochs.eval")
    metrics = members_of("epochs.eval")["header.json"]["results"]["scores"][0]["metrics"]
    [entry] = leaderboard(dataset)
    assert entry.mean == pytest.approx(metrics["accuracy"]["value"], abs=1e-12)
    assert entry.stderr == pytest.approx(metrics["stderr"]["value"], abs=1e-12)
    assert (entry.runs, entry.mean) == (10, 0.55)
    assert dataset.directions == {f"quiz/{number}": "max" for number in range(1, 6)}
    assert set(values(dataset, *TOKENS)) == {(100, 50, 20)}
    assert not dataset.problems
    assert causes(dataset.hints) == ["it has the scores “graded” and “includes”"]


def test_an_errored_log_keeps_its_samples_and_their_usage():
    dataset = load(LOGS / "errored.json")
    assert values(dataset, "score", "status", "input_tokens") == [
        (1, None, 100),
        (1, None, 100),
        (None, "failed", 100),
    ]
    assert leaderboard(dataset)[0].no_score == 1
    assert not dataset.problems


def test_a_retrys_samples_count_once_and_the_later_holds(tmp_path):
    shutil.copy(LOGS / "errored.json", tmp_path)
    shutil.copy(LOGS / "epochs.eval", tmp_path)
    write(tmp_path / "table.csv", [{"exercise": "z", "score": 1}])
    folder = open_folder(tmp_path)
    before = folder.current()
    shutil.copy(LOGS / "retry.eval", tmp_path)
    for dataset in (after_change(folder, before), load(tmp_path)):
        scores = [score for exercise, score in values(dataset, "exercise", "score") if "retried" in exercise]
        assert (scores, len(dataset.runs), dataset.problems) == ([1, 1, 0.5], 14, [])


def test_an_old_logs_retry_is_known_by_its_creation(tmp_path):
    retry = log_of(sample(1, "C"), created="2026-01-02T00:00:00+00:00")
    dataset = loaded(tmp_path, log_of(sample(1, "I"), sample(2, "P")), retry)
    assert (values(dataset, "score"), dataset.problems) == ([1, 0.5], [])


def test_shards_and_their_merged_log_count_once(tmp_path):
    for number in (1, 2):
        shard = log_of(sample(number), task_id=f"shard{number}")
        write(tmp_path / "all.shards" / str(number) / "log.json", json.dumps(shard))
    write(tmp_path / "all.json", json.dumps(log_of(sample(1), sample(2), shards={"ledger": []})))
    dataset = load(tmp_path)
    assert (len(dataset.runs), dataset.problems) == (2, [])


def test_a_log_is_followed_while_it_is_written(tmp_path):
    whole = members_of("epochs.eval")
    members = {"_journal/start.json": whole["_journal/start.json"]}
    path = write(tmp_path / "live.eval", archive_of(members))
    folder = open_folder(tmp_path)
    dataset = folder.current()
    assert (len(dataset.runs), dataset.problems, dataset.hints) == (0, [], [])
    for number, summary in enumerate(whole["summaries.json"][:2], 1):
        members[f"_journal/summaries/{number}.json"] = [summary]
        write(path, archive_of(members))
        dataset = after_change(folder, dataset)
        assert (len(dataset.runs), dataset.problems) == (number, [])


def test_the_last_journal_entry_of_a_sample_holds(tmp_path):
    journal = {f"_journal/summaries/{n}.json": [sample(value=n, model_usage={})] for n in (10, 9)}
    path = write(tmp_path / "a.eval", archive_of({"_journal/start.json": log_of()} | journal))
    assert values(load(path), "score") == [10]


@pytest.mark.parametrize("is_invalidated", [False, True])
def test_samples_are_read_where_their_summaries_say_too_little(tmp_path, is_invalidated):
    usage = {SONNET: {"input_tokens": 7, "output_tokens": 1, "total_tokens": 8}}
    members = {
        "header.json": log_of() | {"invalidated": is_invalidated},
        "summaries.json": [sample(model_usage=usage if is_invalidated else None)],
        "samples/1_epoch_1.json": sample(model_usage=usage, invalidation={} if is_invalidated else None),
    }
    dataset = load(write(tmp_path / "a.eval", archive_of(members)))
    assert values(dataset, "input_tokens", "status") == [(7, "invalidated" if is_invalidated else None)]


def test_a_log_that_was_never_scored_lowers_no_mean(tmp_path):
    dataset = loaded(tmp_path, log_of(sample(1), sample(2)), log_of(sample(scores={}), task_id="second"))
    assert [entry.mean for entry in leaderboard(dataset)] == [1]
    assert (causes(dataset.hints), dataset.problems) == (["it was never scored"], [])


def test_side_files_are_neither_reports_nor_problems(tmp_path):
    shutil.copy(LOGS / "retry.eval", tmp_path)
    for name in ("logs.json", "listing.json", "eval-set.json", "retry.checkpoints/1/sample.json"):
        write(tmp_path / name, '{"score": 1}')
    dataset = load(tmp_path)
    assert (len(dataset.runs), dataset.problems, dataset.unrelated) == (3, [], [])


def test_a_table_with_a_side_files_name_is_read_where_there_is_no_log(tmp_path):
    write(tmp_path / "logs.json", [{"score": 1}])
    assert len(load(tmp_path).runs) == 1


def test_groups_follow_the_solvers_arguments_and_the_effort(tmp_path):
    def browsing(instance):
        return {"tools": [{"type": "tool", "name": "browser", "params": {"instance": instance}}]}

    settings = [
        {"params": browsing("a")},
        {"params": browsing("b")},
        {"params": {"prompt": PRIVATE}},
        {"params": {"prompt": "another"}},
        {},
        {"config": {"reasoning_effort": "high"}},
        {"model_generate_config": {"reasoning_tokens": 1024}},
    ]
    logs = [log_of(sample(), task_id=str(number), **setting) for number, setting in enumerate(settings)]
    [first] = values(loaded(tmp_path, logs[0]), "strategy", "effort")
    groups = values(loaded(tmp_path, *logs), "strategy", "effort")
    assert (groups.count(first), len(set(groups))) == (2, 6)
    assert {("react", None), ("react", "high"), ("react", "1024 tokens")} < set(groups)


@pytest.mark.parametrize(
    ("version", "model", "counts", "expected"),
    [
        ("0.3.299", "openai/gpt-4o", (100, 40, 20, 5, 160), (100, 20, False)),
        ("0.3.299", "openai/gpt-4o", (100, 40, 20, 0, 0), (100, 20, False)),
        ("0.3.95.dev16", "openai/gpt-4o", (100, 40, 20, 5, 120), (60, 20, False)),
        ("0.3.95", "openai/gpt-4o", (100, 40, 20, 0, 160), (100, 20, False)),
        ("0.3.20", f"anthropic/{SONNET}", (100, 40, 20, 0, 120), (100, 20, False)),
        ("0.3.95", "google/gemini-2.5-pro", (100, 0, 20, 30, 150), (100, 50, False)),
        ("0.3.95", "google/gemini-2.5-pro", (100, 40, 20, 30, 150), (60, 50, False)),
        ("0.3.95", "google/gemini-2.5-pro", (100, 30, 20, 30, 150), (70, 20, True)),
        ("0.3.95", "openai/gpt-4o", (100, 40, 20, 0, 0), (60, 20, True)),
        ("0.3.299", "openai/gpt-4o", (100, 0, 20, 0, 500), (100, 20, True)),
    ],
)
def test_the_total_settles_what_the_counts_include(tmp_path, version, model, counts, expected):
    names = ("input_tokens", "input_tokens_cache_read", "output_tokens", "reasoning_tokens", "total_tokens")
    usage = {model: dict(zip(names, counts, strict=True))}
    dataset = loaded(
        tmp_path, log_of(sample(model_usage=usage), model=model, packages={"inspect_ai": version})
    )
    [(fresh, output, incomplete)] = values(dataset, "input_tokens", "output_tokens", "incomplete")
    assert (fresh, output, bool(incomplete)) == expected
    assert not dataset.problems


@pytest.mark.parametrize(("costs", "expected"), [((None, None), 4), ((9, None), 4), ((9, 2), 11)])
def test_each_model_has_its_own_price_unless_all_report_a_cost(tmp_path, costs, expected):
    counts = {"input_tokens": 100_000, "total_tokens": 100_000, "input_tokens_cache_read": 0}
    models = (f"anthropic/{SONNET}", "anthropic/claude-haiku-4-5")
    usage = {
        model: counts | {"total_cost": cost and cost / 10} for model, cost in zip(models, costs, strict=True)
    }
    dataset = loaded(tmp_path, log_of(sample(model_usage=usage), model=models[0]))
    assert values(dataset, "derived_cost_usd") == [pytest.approx(expected / 10)]
    assert not dataset.problems


def test_scores_convert_as_in_inspect(tmp_path):
    given = ["C", "P", "I", "N", True, 0.25, "Yes", "false", "0.75", float("nan")]
    dataset = loaded(tmp_path, log_of(*(sample(number, value) for number, value in enumerate(given))))
    assert values(dataset, "score") == [1, 0.5, 0, 0, 1, 0.25, 1, 0, 0.75, None]
    assert not dataset.problems


def test_a_dictionarys_first_key_is_the_score_in_every_sample(tmp_path):
    dataset = loaded(tmp_path, log_of(sample(1, {"a": "C", "b": 0}), sample(2, {"b": 1, "a": 0.5})))
    assert values(dataset, "score", "score_name") == [(1, "match.a"), (0.5, "match.a")]
    assert causes(dataset.hints) == ["it has the scores “match.a” and “match.b”"]


@pytest.mark.parametrize("value", [PRIVATE, [1, 0], 10**400])
@pytest.mark.parametrize(("others", "runs"), [([], 0), ([sample(2)], 2)])
def test_a_score_that_is_no_number_is_a_problem_and_is_not_quoted(tmp_path, value, others, runs):
    dataset = loaded(tmp_path, log_of(sample(1, value), *others))
    [cause] = causes(dataset.problems)
    assert cause == "the score “match” of 1 sample is no number, boolean, yes, no, C, P, I or N"
    assert len(dataset.runs) == runs


def test_a_newer_version_gets_a_message(tmp_path):
    write(tmp_path / "a.eval", archive_of({"header.json": {"version": 3}}))
    dataset = loaded(tmp_path, log_of(sample()) | {"version": 3})
    expected = "its Inspect log version is 3 and this release reads version 2; upgrade to read it"
    assert causes(dataset.problems) == [expected] * 2


@pytest.mark.parametrize("name", ["epochs.eval", "errored.json"])
def test_a_half_written_log_costs_only_itself(tmp_path, name):
    whole = (LOGS / name).read_bytes()
    write(tmp_path / name, whole[: len(whole) // 2])
    dataset = loaded(tmp_path, log_of(sample()))
    assert [(problem.file, problem.cause) for problem in dataset.problems] == [(name, DAMAGED)]
    assert len(dataset.runs) == 1


def test_changed_bytes_give_the_same_figures_or_a_problem(tmp_path):
    whole, chance = (LOGS / "retry.eval").read_bytes(), random.Random(0)
    expected = values(load(LOGS / "retry.eval"), "score", *TOKENS)
    for _ in range(60):
        data = bytearray(whole)
        data[chance.randrange(len(data))] = chance.randrange(256)
        dataset = load(write(tmp_path / "a.eval", bytes(data)))
        assert dataset.problems or values(dataset, "score", *TOKENS) == expected


def test_an_archive_that_expands_past_the_limits_is_refused(tmp_path, monkeypatch):
    path = write(tmp_path / "a.eval", archive_of({"header.json": b" " * (201 * 2**20)}))
    assert causes(load(path).problems) == ["a part of it is over the limit of 200 MiB when expanded"]
    monkeypatch.setattr(inspect_files, "MAX_FILE_BYTES", 1000)
    assert "a report file when expanded" in causes(load(LOGS / "epochs.eval").problems)[0]


def test_a_member_that_is_larger_than_it_says_is_refused(tmp_path):
    data = bytearray(archive_of({"header.json": b" " * 2**24}))
    struct.pack_into("<I", data, data.rindex(b"PK\x01\x02") + 24, 100)
    assert causes(load(write(tmp_path / "a.eval", bytes(data))).problems) == [DAMAGED]


def test_transcripts_are_not_held(tmp_path):
    members = {f"samples/{n}_epoch_1.json": sample(n, messages=["x" * 2**20]) for n in range(40)}
    path = write(tmp_path / "a.eval", archive_of({"header.json": log_of()} | members))
    tracemalloc.start()
    try:
        assert len(inspect_files.read_archive(path)[1]) == 40
        assert tracemalloc.get_traced_memory()[1] < 8 * 2**20
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("name", ["epochs.eval", "errored.json"])
def test_no_private_text_is_served(name):
    dataset = load(LOGS / name)
    panels = "".join(to_json_plotly(candidate_details(dataset, row)) for row in range(len(dataset.runs)))
    routes = ("report.json", "candidates.csv", "compare.json", "compare.csv", "chart.svg")
    exports = b"".join(export(dataset, route) for route in routes).decode()
    assert name in panels
    assert PRIVATE not in panels + exports + repr([dataset.problems, dataset.hints])


@pytest.mark.parametrize("route", ["report.json", "candidates.csv"])
@pytest.mark.parametrize("name", ["epochs.eval", "errored.json"])
def test_an_export_reads_back_to_the_same_figures(tmp_path, name, route):
    dataset = load(LOGS / name)
    again = load(write(tmp_path / route, export(dataset, route)))
    fields = ("exercise", "strategy", "run_id", "score", "status", "by_model", *TOKENS)
    assert values(again, *fields) == values(dataset, *fields)
    assert (leaderboard(again), again.problems) == (leaderboard(dataset), [])


def test_the_fixtures_name_no_machine():
    texts = [json.dumps(members_of(path.name)) for path in LOGS.glob("*.eval")]
    for text in [*texts, (LOGS / "errored.json").read_text()]:
        assert not re.search(r'"revision"|"task_file"|\.py\b|/home/|/tmp/', text)


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_a_json_logs_transcripts_are_not_held(tmp_path, line_end):
    samples = [sample(n, messages=["x" * 2**19], metadata={"loss": float("nan")}) for n in range(40)]
    path = write(tmp_path / "a.json", json.dumps(log_of(*samples), indent=2).replace("\n", line_end))
    load(LOGS / "errored.json")
    tracemalloc.start()
    try:
        assert len(load(path).runs) == 40
        assert tracemalloc.get_traced_memory()[1] < 8 * 2**20
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("seed", range(40))
def test_a_json_log_read_by_samples_is_the_same_as_read_whole(tmp_path, monkeypatch, seed):
    chance = random.Random(seed)
    monkeypatch.setattr(inspect_layout, "_BLOCK_BYTES", chance.randint(1, 200))
    lookalike = {"samples": [sample(99)], "text": '\n  "samples": [\n    {\n    },\n    {\n  ]'}
    samples = [sample(n, chance.random(), metadata=lookalike) for n in range(chance.randint(1, 5))]
    log = log_of(*samples, metadata=lookalike) | {"reductions": [lookalike, lookalike]}
    text = json.dumps(log, indent=2)
    whole = inspect_files.read_document(text.encode())
    assert inspect_files.read_indented(write(tmp_path / "a.json", text)) == whole
    assert (
        inspect_files.read_indented(write(tmp_path / "a.json", text[: chance.randrange(len(text))])) is None
    )
    other_layout = json.dumps(log, indent=chance.choice([None, 0, 1, 4, "\t"]))
    assert inspect_files.read_indented(write(tmp_path / "a.json", other_layout)) in (None, whole)
