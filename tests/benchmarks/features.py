"""Each feature against its own yardstick."""

import json
import shutil
import subprocess
import sys
import tempfile
import time
import urllib.request
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import median

from tests.benchmarks.measures import amount, cpu_seconds, heading, megabytes, ratio_row, row, timed
from tests.benchmarks.pages import change, first_visit
from tests.benchmarks.workloads import candidate_event, run_logs
from tests.invented import folder_at
from tests.servers import serving

READERS, READING_SECONDS = 50, 30


def get(url):
    with urllib.request.urlopen(url, timeout=300) as answer:
        return answer.read()


def load_once(way, shape):
    command = [sys.executable, "-m", "tests.benchmarks.load_once", way, run_logs(shape)]
    return json.loads(subprocess.check_output(command))


def loading(repeats):
    ways = (("load", "L"), ("bare", "L"), ("load", "M"))
    rounds = [[load_once(*way) for way in ways] for _ in range(repeats)]
    large, bare, medium = (
        [median(column) for column in zip(*own, strict=True)] for own in zip(*rounds, strict=True)
    )
    ratio_row("read and price L ÷ bare `pyarrow.json`", large[0], bare[0], at_most=2)
    huge = load_once("load", "XL")
    ratio_row("load 10 million candidates ÷ 100,000", huge[0], medium[0], at_most=100)
    ratio_row("peak memory, 10 million ÷ 1 million", huge[1], large[1], "MB", at_most=10)


def appending(repeats):
    with tempfile.TemporaryDirectory() as scratch:
        logs = shutil.copytree(run_logs("L"), Path(scratch, "logs"))
        folder = folder_at(logs)
        full, appends = timed(folder.current), []
        for number in range(repeats + 2):
            with (logs / f"run0{number}50.jsonl").open("a") as log:
                log.write(json.dumps(candidate_event(1001, 10**8, 10**6, 1)) + "\n")
            time.sleep(1.1)
            appends.append(timed(folder.current))
            assert len(folder.current().candidates) == 10**6 + number + 1
    ratio_row("take in one appended candidate ÷ a full load, L", median(appends), full, at_most=0.2)


def budgets(browser, repeats):
    with serving(run_logs("L")) as (url, server):
        page, _ = first_visit(browser, url)
        axis = median(change(page, {"x": x}) for x in ("tokens", "elapsed", "candidates"))
        change(page, {"x": "", "view": "strategies", "baseline": "strategy-0"}, "#tables")
        for name, step in (("budget", 17), ("target", 0.13)):
            new = median(change(page, {name: str(step * (n + 1))}, "#tables") for n in range(repeats))
            ratio_row(f"new {name}, with its table ÷ axis switch, L", new, axis, at_most=2)
        time.sleep(2)
        before = cpu_seconds(server.pid)
        page.wait_for_timeout(15_000)
        ratio_row("CPU in 15 s of an open, idle page, L", cpu_seconds(server.pid) - before, 15, at_most=0.05)
        page.context.close()


def pictures(browser):
    with serving(run_logs("M")) as (url, _):
        page, visit = first_visit(browser, url)
        page.context.close()
        ratio_row("a server’s first PNG ÷ first visit, M", timed(get, f"{url}/chart.png"), visit, at_most=1)
        uncached = median(timed(get, f"{url}/chart.png?x={x}") for x in ("tokens", "elapsed", "candidates"))
        ratio_row("a later uncached PNG ÷ first visit, M", uncached, visit, at_most=1)
        pairs = [(timed(get, f"{url}/chart.png"), timed(get, f"{url}/healthz")) for _ in range(200)]
        cached, health = (1000 * median(own) for own in zip(*pairs, strict=True))
        ratio_row("cached PNG ÷ `/healthz`, M", cached, health, "ms", at_most=3)


def readers():
    views = ("progress", "best", "strategies", "overview")
    paths = [f"{route}?view={view}" for route in ("", "embed", "chart.png", "compare.json") for view in views]
    with serving(run_logs("M")) as (url, server), ThreadPoolExecutor(READERS) as pool:

        def read_for(seconds):
            """Any failed request raises."""
            deadline = time.monotonic() + seconds

            def read(reader):
                count = 0
                while time.monotonic() < deadline:
                    get(f"{url}/{paths[(reader + count) % len(paths)]}")
                    count += 1
                return count

            return sum(pool.map(read, range(READERS)))

        read_for(10)
        warm, requests = megabytes(server.pid), read_for(READING_SECONDS)
        name = f"memory after ÷ before {READERS} readers for {READING_SECONDS} s ({requests:,} requests, none failed)"
        ratio_row(name, megabytes(server.pid), warm, "MB", at_most=1.05)


def algotune(browser, attempts):
    flags = ("--column", "score=speedup", "--column", "cost_usd=cumulative_cost_usd")
    with serving(attempts, *flags) as (url, server):
        page, visit = first_visit(browser, f"{url}/?view=overview", ".verdict")
        budget = change(page, {"budget": "0.5"}, "#tables")
        figures = f"{amount(visit)}, {amount(budget)}, {amount(megabytes(server.pid), 'MB')}"
        row("AlgoTune overview: first visit, new budget, memory", figures, "", "", "none", "")
        page.context.close()


def run(browser, options):
    heading("", "measured", "yardstick", "ratio", "target", "")
    loading(options.repeats)
    appending(options.repeats)
    budgets(browser, options.repeats)
    pictures(browser)
    readers()
    if options.algotune:
        algotune(browser, options.algotune)
