"""Folders of invented reports, and of files that are no reports, for timing the readers and the polls."""

import json
import shutil
from functools import partial

from tests.benchmarks import workloads
from tests.other_tools import evolution_runs, harbor_jobs
from tests.reports.reading import FINISH, SONNET, log, write

LONG_TEXT = "invented text " * 1000


def written(write_into, size):
    """Return a folder that a function fills, written once for each size."""
    name = (
        "-".join([write_into.func.__name__, *write_into.args])
        if isinstance(write_into, partial)
        else write_into.__name__
    )
    folder = workloads.BENCH / "folders" / f"{name}-{size}"
    if not (folder / ".complete").exists():
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        write_into(folder, size)
        (folder / ".complete").touch()
    return folder


def _header(run):
    return {
        "run_id": f"run{run}",
        "exercise": f"invented-{run % 50}",
        "strategy": f"strategy-{run % 7}",
        "model": workloads.MODELS[run % 2],
    }


def _events(run, size):
    attempts = workloads.attempts(workloads.Shape(1, size), run)
    return [workloads.candidate_event(number, *row) for number, row in enumerate(attempts, 1)]


def _rows(run, size):
    return [
        _header(run) | {name: value for name, value in event.items() if name != "type"}
        for event in _events(run, size)
    ]


def tiny_logs(folder, size):
    for run in range(size):
        write(folder / f"run{run}.jsonl", log(*_events(run, 5), FINISH, **_header(run)))


def tiny_tables(ending, folder, size):
    for run in range(size):
        write(folder / f"run{run}.{ending}", _rows(run, 5))


def long_table(ending, folder, size):
    write(folder / f"table.{ending}", [row for run in range(size // 100) for row in _rows(run, 100)])


def wide_table(ending, folder, size):
    others = {f"metric_{number}": number for number in range(size)}
    write(folder / f"table.{ending}", [row | others for row in _rows(0, 20)])


def long_texts(ending, folder, size):
    write(
        folder / f"table.{ending}", [row | {"notes": LONG_TEXT, "code": LONG_TEXT} for row in _rows(0, size)]
    )


def by_model(folder, size):
    rows = [
        _header(row // 100)
        | {"score": row, "price_version": "invented"}
        | {"by_model": {model: {"input_tokens": 9 * row, "output_tokens": row} for model in workloads.MODELS}}
        for row in range(size)
    ]
    write(folder / "candidates.csv", rows)


def keyed_table(folder, size):
    tasks = {f"task-{task}": {"resolved": task % 3 == 0, "cost": task / 1000} for task in range(size)}
    write(folder / "per_instance_details.json", json.dumps(tasks))


def tiny_keyed_tables(folder, size):
    for task in range(size):
        record = {"resolved": task % 3 == 0, "patch_exists": True}
        write(folder / f"submission/task-{task}/report.json", json.dumps({f"task-{task}": record}))


def harbor_trials(folder, size):
    job = harbor_jobs.write_job(folder / "job")
    for number in range(size):
        trial = harbor_jobs.result(f"task-{number % 200}", number)
        write(job / trial["trial_name"] / "result.json", json.dumps(trial))


def _shinka_programs(size):
    return [
        evolution_runs.shinka_program(number, **evolution_runs.shinka_call(SONNET)) for number in range(size)
    ]


def shinka_programs(folder, size):
    evolution_runs.shinka_run(folder / "task", _shinka_programs(size))


def shinka_runs(folder, size):
    for run in range(size):
        evolution_runs.shinka_run(folder / f"task/run_{run}", _shinka_programs(5))


def openevolve_trace(folder, size):
    evolution_runs.open_trace(folder / "task", map(evolution_runs.open_program, range(size)))


def openevolve_checkpoints(folder, size):
    """Each checkpoint holds the latest 200 programs, as a population does."""
    for last in range(50, size + 1, 50):
        programs = map(evolution_runs.open_program, range(max(0, last - 200), last))
        evolution_runs.open_checkpoint(folder / "task", last, programs)


def packages(folder, size):
    """Each ten files are a package of two folders, with one package.json."""
    for package in range(size // 10):
        write(folder / f"package-{package}/package.json", json.dumps({"name": f"invented-{package}"}))
        for number in range(9):
            write(folder / f"package-{package}/lib/part{number}.js", "")


def flat_files(ending, folder, size):
    for number in range(size):
        write(folder / f"sample{number}.{ending}", json.dumps({"caption": f"invented {number}"}))
