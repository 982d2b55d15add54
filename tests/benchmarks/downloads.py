"""The downloads, the pages while downloads run, and the calls from Python. All data is invented."""

import statistics
import subprocess
import tempfile
import threading
import warnings
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from pathlib import Path
from urllib.request import Request, urlopen

from dashboard import load
from tests.benchmarks import workloads
from tests.benchmarks.measures import amount, heading, ratio_row, row, timed
from tests.servers import BIN, serving

PYTHON_SHAPES = ("S", "L", "one-long-run", "short-runs", "many-exercises", "many-groups", "always-improving")
DATA = ("report.json", "candidates.csv")


def fetch(url, encoding="identity"):
    with urlopen(Request(url, headers={"Accept-Encoding": encoding})) as answer:
        while answer.read(2**20):
            pass


def medians(action, subjects, repeats):
    """The median time of the action on each subject. They take turns, so that a busy moment hits them alike."""
    rounds = [[timed(action, subject) for subject in subjects] for _ in range(repeats)]
    return [statistics.median(seconds) for seconds in zip(*rounds, strict=True)]


def time_routes(folder, repeats):
    with serving(folder) as (address, _):
        for encoding in ("identity", "gzip, deflate, br, zstd"):
            seconds = medians(
                lambda name, accepted=encoding: fetch(f"{address}/{name}", accepted), DATA, repeats
            )
            how = "uncompressed" if encoding == "identity" else "to a browser"
            ratio_row(f"/report.json ÷ /candidates.csv, L, {how}", *seconds, at_most=1.5)
        titles = count()

        def uncached(route):
            fetch(f"{address}/{route}?title={next(titles)}")

        ratio_row(
            "/chart.html ÷ /chart.png, L", *medians(uncached, ("chart.html", "chart.png"), repeats), at_most=2
        )
        (idle,) = medians(uncached, [""], 9)
        is_done = threading.Event()

        def keep_downloading():
            while not is_done.is_set():
                fetch(f"{address}/report.json")

        with ThreadPoolExecutor(6) as pool:
            readers = [pool.submit(keep_downloading) for _ in range(6)]
            try:
                (busy,) = medians(uncached, [""], 9)
            finally:
                is_done.set()
        for reader in readers:
            reader.result()
        ratio_row("the page beside six downloads ÷ alone, L", busy, idle)


def time_command(folder, repeats):
    with tempfile.TemporaryDirectory() as scratch:

        def export(name):
            subprocess.run(
                [BIN / "scorebench-dashboard", "export", folder, "-o", Path(scratch, name)], check=True
            )

        ratio_row("`export` of JSON ÷ CSV, L", *medians(export, DATA, repeats), at_most=1.5)


def time_python(folder):
    """Each call once, since the first is the one that a notebook waits for."""
    loaded = []
    seconds = {"`load`": timed(lambda: loaded.append(load(folder)))}
    (reports,) = loaded
    with tempfile.TemporaryDirectory() as scratch, warnings.catch_warnings(action="ignore"):
        calls = {
            "`.candidates`": lambda: reports.candidates,
            "`load` of that DataFrame": lambda: load(reports.candidates),
            "`.runs`": lambda: reports.runs,
            "`.compare`": reports.compare,
            "`.figure`": reports.figure,
            "`.plot`": reports.plot,
            "`.save` PNG": lambda: reports.save(Path(scratch, "chart.png")),
            "`.save` HTML": lambda: reports.save(Path(scratch, "chart.html")),
        }
        return seconds | {name: timed(call) for name, call in calls.items()}


def run(browser, options):
    heading("", "measured", "yardstick", "ratio", "target", "")
    time_routes(workloads.run_logs("L"), options.repeats)
    time_command(workloads.run_logs("L"), options.repeats)
    print()
    # The first round pays for the imports.
    heading("from Python", *time_python(workloads.run_logs("S")))
    for shape in options.only or PYTHON_SHAPES:
        row(shape, *map(amount, time_python(workloads.run_logs(shape)).values()))
