"""How fast 10,000 Harbor trials load, against a bare read of their results. All data is invented.

Each measurement has a process of its own: python -m tests.benchmarks.harbor_speed bare|load
"""

import json
import os
import shutil
import statistics
import subprocess
import sys
import time

import orjson

from dashboard.accounting.prices import load_prices
from dashboard.reports.folder import Folder
from dashboard.reports.options import ReadOptions
from tests.benchmarks import workloads
from tests.benchmarks.measures import amount, heading, peak_megabytes, ratio_row, row, timed
from tests.other_tools.harbor_jobs import result, usage, write_job, write_trial

JOBS = workloads.BENCH / "harbor"
JOB_COUNT, TASKS, ATTEMPTS = 10, 200, 5
# Harbor repeats a trial's settings in its result, which makes a file of about 4 kB.
SETTINGS = {f"part_{part}": {f"setting_number_{n}": None for n in range(14)} for part in range(5)}


def write_jobs():
    if (JOBS / ".complete").exists():
        return
    shutil.rmtree(JOBS, ignore_errors=True)
    for job_number in range(JOB_COUNT):
        job = write_job(JOBS / f"job-{job_number}")
        # The trials of a job share one trajectory of 5 MB on disk, through hard links.
        trajectory = job / ".trajectory"
        trajectory.write_text(json.dumps({"steps": [{"message": "invented " * 550}] * 1000}))
        for attempt in range(TASKS * ATTEMPTS):
            number = job_number * TASKS * ATTEMPTS + attempt
            spent = usage(100_000 + number, cost=0.5 + number / 1e4)
            trial = result(f"task-{attempt % TASKS}", number, number % 3 % 2, agent_result=spent)
            folder = write_trial(job, trial | {"config": SETTINGS})
            (folder / "agent" / "trajectory.json").hardlink_to(trajectory)
    (JOBS / ".complete").touch()


def read_bare():
    for file in JOBS.glob("*/*/result.json"):
        orjson.loads(file.read_bytes())


def measure(way):
    if way == "bare":
        return {"seconds": timed(read_bare), "peak": peak_megabytes(os.getpid())}
    folder = Folder([JOBS], ReadOptions(), load_prices())
    start = time.perf_counter()
    dataset = folder.at_once()
    figures = {"seconds": time.perf_counter() - start, "peak": peak_megabytes(os.getpid())}
    assert (len(dataset.runs), len(dataset.problems)) == (JOB_COUNT * TASKS * ATTEMPTS, 0)
    figures["idle"] = timed(folder.at_once)
    added = write_trial(JOBS / "job-0", result("one-more"))
    figures["one more"] = timed(folder.at_once)
    shutil.rmtree(added)
    return figures


def run(browser, options):
    write_jobs()
    rounds = {"load": [], "bare": []}
    for _ in range(options.repeats):
        for way, taken in rounds.items():
            taken.append(json.loads(subprocess.check_output([sys.executable, "-m", __name__, way])))
    ours, bare = (
        {name: statistics.median(one[name] for one in taken) for name in taken[0]}
        for taken in rounds.values()
    )
    heading("", "measured", "yardstick", "ratio", "target", "")
    ratio_row("10,000 Harbor trials ÷ a bare `orjson` read", ours["seconds"], bare["seconds"], at_most=2)
    ratio_row("its peak memory", ours["peak"], bare["peak"], "MB")
    row("a search that finds no change", amount(ours["idle"]), "", "", "none", "")
    row("a search that finds one more trial", amount(ours["one more"]), "", "", "none", "")


if __name__ == "__main__":
    print(json.dumps(measure(sys.argv[1])))
