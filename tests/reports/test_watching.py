"""A large folder is not searched at every poll, and yet every change arrives."""

import os
import shutil
import time

import pytest

from dashboard.reports.sources import source, watch
from dashboard.reports.sources.discovery import Search
from tests.other_tools import evolution_runs, harbor_jobs
from tests.reports.reading import (
    after_change,
    candidate,
    export,
    lines,
    load,
    log,
    open_folder,
    values,
    write,
)


@pytest.fixture
def large_folder(monkeypatch):
    """Make any folder behave like a large one: no search falls due, and most paths are checked in turn."""
    monkeypatch.setattr(watch, "_SHARE_FOR_SEARCHES", 1e-12)
    monkeypatch.setattr(watch, "CLOCK_STEP_SECONDS", 0)
    monkeypatch.setattr(watch, "_ALWAYS_CHECKED", 1)
    monkeypatch.setattr(watch, "_CHECKED_AT_ONCE", 1)


def reports_in(root):
    write(root / "logs/deep/a.jsonl", log(candidate("c1", 1), run_id="a"))
    write(root / "logs/b.csv", "score\n2\n")
    write(root / "modules/one/package.json", '{"name": "one"}')
    write(root / "modules/two/index.js", "")
    job = harbor_jobs.write_job(root / "job")
    harbor_jobs.write_trial(job, harbor_jobs.result(number=1))
    harbor_jobs.start_trial(job, "task-1__0000002")
    evolution_runs.open_checkpoint(root / "evolved", 1, [evolution_runs.open_program(0)])
    return root


def append(path, text):
    with path.open("a") as file:
        file.write(text)


CHANGES = {
    "an append": lambda root: append(root / "logs/deep/a.jsonl", lines(candidate("c2", 7))),
    "a rewrite of the same size": lambda root: write(root / "logs/b.csv", "score\n3\n"),
    "a report among other files": lambda root: write(root / "modules/two/new.csv", "score\n7\n"),
    "a report in a new folder": lambda root: write(root / "modules/two/x/y/new.csv", "score\n7\n"),
    "a file that becomes a report": lambda root: write(root / "modules/one/package.json", '{"score": 7}'),
    "a renamed file": lambda root: (root / "logs/b.csv").rename(root / "logs/c.csv"),
    "a renamed folder": lambda root: (root / "logs").rename(root / "moved"),
    "a removed file": lambda root: (root / "logs/b.csv").unlink(),
    "a removed path": shutil.rmtree,
    "a trial's result": lambda root: write(
        root / "job/task-1__0000002/result.json", lines(harbor_jobs.result(number=2))
    ),
    "a checkpoint": lambda root: evolution_runs.open_checkpoint(
        root / "evolved", 2, [evolution_runs.open_program(1)]
    ),
}


@pytest.mark.usefixtures("large_folder")
@pytest.mark.parametrize("change", CHANGES)
def test_a_change_arrives_without_a_search_falling_due(tmp_path, change):
    root = reports_in(tmp_path / "reports")
    folder = open_folder(root)
    before = folder.current()
    CHANGES[change](root)
    after = after_change(folder, before)
    assert export(before) != export(after) == export(load(root))


@pytest.mark.usefixtures("large_folder")
def test_nothing_calls_for_a_search_while_only_other_files_change(tmp_path):
    watching = watch.Watch(Search([reports_in(tmp_path)], {}).stamps, 1)
    append(tmp_path / "modules/two/index.js", "changed")
    time.sleep(0.1)
    assert not any(watching.calls_for_search() for _ in range(50))


def test_a_new_file_arrives_where_folders_keep_their_stamps(tmp_path, monkeypatch):
    monkeypatch.setattr(watch.Watch, "_has_changed", lambda *_: False)
    folder = open_folder(tmp_path)
    before = folder.current()
    write(tmp_path / "t.csv", "score\n1\n")
    assert values(after_change(folder, before), "score") == [1]


@pytest.mark.usefixtures("large_folder")
def test_a_rewrite_within_one_step_of_a_coarse_clock_arrives(tmp_path, monkeypatch):
    second, stat = int(time.time()), os.stat
    times = {"st_mtime": float(second), "st_mtime_ns": second * 10**9, "st_ctime_ns": second * 10**9}
    monkeypatch.setattr(os, "stat", lambda *path, **how: os.stat_result(tuple(stat(*path, **how)), times))
    monkeypatch.setattr(source, "CLOCK_STEP_SECONDS", 3600)
    path = write(tmp_path / "t.csv", "score\n1\n")
    folder = open_folder(tmp_path)
    before = folder.current()
    write(path, "score\n2\n")
    monkeypatch.setattr(source, "CLOCK_STEP_SECONDS", 0)
    assert values(after_change(folder, before), "score") == [2]
