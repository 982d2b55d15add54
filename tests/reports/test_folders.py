"""Which files of a folder count, and how changes to them arrive."""

import json
import os
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from dashboard.reports.sources.source import Report
from tests.invented import folder_at
from tests.reports.reading import (
    FINISH,
    after_change,
    candidate,
    export,
    lines,
    load,
    log,
    open_folder,
    places,
    points,
    values,
    write,
)

TWO = [candidate("c1", 1, total_tokens=10), candidate("c2", 2, total_tokens=20)]


def append(path, content):
    with path.open("ab") as file:
        file.write(content)


def test_hidden_paths_are_skipped_and_unrelated_files_bury_nothing(tmp_path):
    for name in ("deep/er/run.jsonl", ".hidden/run.jsonl", ".run.jsonl"):
        write(tmp_path / name, log(*TWO, run_id=name))
    write(tmp_path / "README.md", "# Results")
    unrelated = {"package.json": '{"name":"x"}', "people.csv": "name,age\nx,3\n", "empty.jsonl": ""}
    unrelated["session.jsonl"] = lines({"type": "user", "timestamp": 1}) + "cut\n"
    for name, content in unrelated.items():
        write(tmp_path / name, content)
    write(tmp_path / "results.csv", "run_id,input_tokens,speedup\na,5,1\n")
    dataset = load(tmp_path)
    assert dataset.runs["run_id"].tolist() == ["deep/er/run.jsonl"]
    assert places(dataset) == [("results.csv", 0, "score")]
    assert {problem.file for problem in dataset.unrelated} == unrelated.keys()
    assert places(load(tmp_path / "people.csv")) == [("people.csv", 0, "score")]


def test_files_of_one_name_stay_apart_and_one_file_named_twice_counts_once(tmp_path):
    first, second = (write(tmp_path / name / "t.csv", f"score\n{n}\n") for n, name in enumerate("ab"))
    assert load(first, second).runs["run_id"].tolist() == ["a/t.csv", "b/t.csv"]
    assert len(load(first, first.parent, first).runs) == 1


@pytest.mark.parametrize("route", ["report.json", "candidates.csv"])
def test_an_export_beside_its_sources_counts_once_under_the_same_flags(tmp_path, route):
    write(tmp_path / "run.jsonl", log(*TWO, FINISH))
    write(tmp_path / "table.csv", "speed;cost;gpu\n1,234;1,125;A\n2,345;2,125;B\n")
    flags = {"column": ["score=speed", "cost_usd=cost"], "keep": ["gpu"], "set_": ["direction=min"]}
    flags |= {"amounts": "per-candidate", "decimal": "comma"}
    before = load(tmp_path, **flags)
    write(tmp_path / route, export(before, route))
    after = load(tmp_path, **flags)
    assert (points(after), after.problems) == (points(before), [])


def test_a_corrected_table_holds_against_its_old_export(tmp_path):
    source = write(tmp_path / "results.csv", "score\n1\n")
    write(tmp_path / "candidates.csv", export(load(tmp_path), "candidates.csv"))
    write(source, "score\n2\n")
    dataset = load(tmp_path)
    assert (values(dataset, "score"), places(dataset)) == ([2], [("candidates.csv", 2, "run_id")])


def test_an_export_of_a_run_that_went_on_is_merely_earlier(tmp_path):
    pending = candidate("c0", None, status="pending", total_tokens=5)
    path = write(
        tmp_path / "run.jsonl", log(pending, *TWO, {"type": "usage", "total_tokens": 20, "cost_usd": 1})
    )
    write(tmp_path / "early.csv", export(load(tmp_path), "candidates.csv"))
    later = [
        {"type": "status", "candidate_id": "c0", "score": 5},
        {"type": "status", "candidate_id": "c1", "status": "invalidated"},
        candidate("c3", 3, total_tokens=30),
        {"type": "usage", "total_tokens": 30, "cost_usd": 6},
    ]
    append(path, lines(*later).encode())
    dataset = load(tmp_path)
    assert (values(dataset, "derived_cost_usd"), dataset.problems) == ([1, 2, 4, 6], [])


@pytest.mark.parametrize(
    "other",
    [
        [TWO[0], FINISH],
        [TWO[0] | {"score": 9}],
        [TWO[0], TWO[1] | {"total_tokens": 21}, FINISH],
        [TWO[0], TWO[1] | {"cost_usd": 5}, FINISH],
        [TWO[0], TWO[1] | {"status": "invalidated"}, FINISH],
    ],
)
def test_copies_that_disagree_are_a_problem(tmp_path, other):
    original = write(tmp_path / "a.jsonl", log(*TWO, FINISH))
    write(tmp_path / "b.jsonl", log(*other))
    dataset = load(tmp_path)
    assert points(dataset) == points(load(original))
    assert places(dataset) == [("b.jsonl", 1, "run_id")]


def test_new_grown_replaced_and_deleted_files(tmp_path, monkeypatch):
    read, read_bytes = [], Report.read_bytes
    monkeypatch.setattr(Report, "read_bytes", lambda file: read.append(file.label) or read_bytes(file))
    folder = open_folder(tmp_path)
    seen = [folder.current()]
    assert (len(seen[0].runs), seen[0].problems) == (0, [])

    def scores_after_reading(*names):
        read.clear()
        seen.append(after_change(folder, seen[-1]))
        assert read == [*names]
        return values(seen[-1], "score")

    first = write(tmp_path / "a.jsonl", log(candidate("c1", 1), run_id="a"))
    second = write(tmp_path / "b.jsonl", log(candidate("c1", 5), run_id="b") + "oops\n")
    assert scores_after_reading("a.jsonl", "b.jsonl") == [1, 5]
    append(first, lines(candidate("c2", 2)).encode())
    assert scores_after_reading("a.jsonl") == [1, 2, 5]
    assert places(seen[-1]) == [("b.jsonl", 3, "")]

    twin = write(tmp_path / ".twin", first.read_text().replace('"score": 2', '"score": 3'))
    os.utime(twin, ns=(first.stat().st_atime_ns, first.stat().st_mtime_ns))
    twin.replace(first)
    assert scores_after_reading("a.jsonl") == [1, 3, 5]
    second.unlink()
    assert (scores_after_reading(), seen[-1].problems) == ([1, 3], [])
    assert len({dataset.version for dataset in seen}) == len(seen)
    assert values(seen[1], "score") == [1, 5]


def test_a_copy_counts_once_its_original_is_gone(tmp_path):
    original = write(tmp_path / "a.jsonl", log(*TWO))
    write(tmp_path / "b.jsonl", log(TWO[0]))
    folder = open_folder(tmp_path)
    before = folder.current()
    original.unlink()
    assert values(after_change(folder, before), "score") == [1]


def test_a_log_cut_anywhere_gives_its_whole_lines_and_no_problem(tmp_path):
    data = log(candidate("é1"), candidate("日本"), run_id="é").encode()
    for size in range(len(data) + 1):
        dataset = load(write(tmp_path / "run.jsonl", data[:size]).parent)
        whole = data[:size].count(b"}")
        assert dataset.runs[["run_id", "count"]].to_numpy().tolist() == ([["é", whole - 1]] if whole else [])
        assert dataset.problems == []


def test_a_half_written_line_arrives_when_it_is_whole(tmp_path):
    line = lines(TWO[1]).encode()
    path = write(tmp_path / "run.jsonl", log(TWO[0]).encode() + line[:30])
    folder = open_folder(tmp_path)
    before = folder.current()
    append(path, line[30:])
    assert (values(before, "score"), values(after_change(folder, before), "score")) == ([1], [1, 2])


@pytest.mark.parametrize("finished", [False, True])
@pytest.mark.parametrize("name", ["run.jsonl", "t.jsonl", "t.csv"])
def test_a_half_written_line_is_a_problem_only_once_the_run_is_finished(read, name, finished):
    content = {
        "run.jsonl": log(TWO[0], *[FINISH] * finished) + '{"type":"st',
        "t.jsonl": lines({"score": 1, "finished": finished}) + '{"score":2',
        "t.csv": f"score,finished,notes\n1,{finished},x\n2,F",
    }[name]
    dataset = read(name, content)
    assert (values(dataset, "score"), len(dataset.problems)) == ([1], finished)


def test_readers_never_see_half_of_a_reload(tmp_path):
    def publish(generation):
        rows = [{"run_id": run, "score": generation} for run in range(20)]
        write(tmp_path / ".draft", json.dumps(rows)).replace(tmp_path / "t.json")

    def watch():
        while not stop.is_set():
            dataset = folder.current()
            (generation,) = set(values(dataset, "score"))
            assert len(dataset.runs) == 20
            assert generations.setdefault(dataset.version, generation) == generation

    publish(0)
    folder, stop, generations = open_folder(tmp_path), threading.Event(), {}
    with ThreadPoolExecutor(3) as pool:
        watchers = [pool.submit(watch) for _ in range(3)]
        try:
            for generation in range(1, 4):
                before = folder.current()
                publish(generation)
                assert set(values(after_change(folder, before), "score")) == {generation}
        finally:
            stop.set()
    for watcher in watchers:
        watcher.result()


def test_a_plotted_column_is_held_once_and_keeps_its_gaps(tmp_path):
    (tmp_path / "a.csv").write_text("run_id,score,status,cost_usd\na,1,scored,1\na,,failed,2\n")
    folder = folder_at(tmp_path)
    folder.at_once()
    (tmp_path / "b.csv").write_text("run_id,score\nb,3\n")
    dataset = folder.at_once()
    assert np.array_equal(dataset.column("score"), [1, np.nan, 3], equal_nan=True)
    assert dataset.candidates["score"].to_pylist() == [1, None, 3]
    parts = [np.frombuffer(chunk.buffers()[1]) for chunk in dataset.candidates["score"].chunks if len(chunk)]
    assert [np.shares_memory(part, dataset.column("score")) for part in parts] == [True, True]
