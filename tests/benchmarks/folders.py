"""How fast each reader is, small and large, and what following a large folder costs. All data is invented."""

import json
import shutil
import statistics
import time
from functools import partial

from tests.benchmarks import folder_shapes as shapes
from tests.benchmarks.features import get
from tests.benchmarks.folder_shapes import written
from tests.benchmarks.measures import amount, cpu_seconds, heading, ratio_row, row, wait_until_idle
from tests.reports.reading import candidate, lines, load, log, write
from tests.servers import serving

POLL_SECONDS = 1.5
IDLE_POLLS = 16
TINY_FILES = 5000
GROWTH = 8
READERS = {
    "CSV, rows": (partial(shapes.long_table, "csv"), 160_000),
    "CSV, columns": (partial(shapes.wide_table, "csv"), 16_000),
    "CSV, rows with 28 kB of text": (partial(shapes.long_texts, "csv"), 2000),
    "JSON, records": (partial(shapes.long_table, "json"), 160_000),
    "JSON, keys": (partial(shapes.wide_table, "json"), 16_000),
    "JSON Lines, records": (partial(shapes.long_table, "jsonl"), 160_000),
    "JSON Lines, records with 28 kB of text": (partial(shapes.long_texts, "jsonl"), 2000),
    "a keyed table, tasks": (shapes.keyed_table, 80_000),
    "keyed tables of one task, files": (shapes.tiny_keyed_tables, 4000),
    "an export with `by_model`, rows": (shapes.by_model, 80_000),
    "Harbor, trials": (shapes.harbor_trials, 10_000),
    "ShinkaEvolve, programs": (shapes.shinka_programs, 40_000),
    "ShinkaEvolve, runs": (shapes.shinka_runs, 800),
    "an OpenEvolve trace, programs": (shapes.openevolve_trace, 40_000),
    "OpenEvolve checkpoints, programs": (shapes.openevolve_checkpoints, 4000),
    "JSON files that are no reports": (partial(shapes.flat_files, "json"), 50_000),
}
"""What is read, how it is written, and its large size."""
FOLLOWED = {
    "50,000 files in `node_modules`": (shapes.packages, 50_000),
    "50,000 `.png` files in one folder": (partial(shapes.flat_files, "png"), 50_000),
    "50,000 unrelated `.json` files": (partial(shapes.flat_files, "json"), 50_000),
    "10,000 Harbor trials": (shapes.harbor_trials, 10_000),
    "20,000 finished run logs": (shapes.tiny_logs, 20_000),
}


def seconds_to_load(folder, repeats):
    """The processor's time, which other programs disturb less than the clock's."""
    taken = []
    for _ in range(repeats):
        start = time.process_time()
        dataset = load(folder)
        taken.append(time.process_time() - start)
        assert not dataset.problems
    return statistics.median(taken)


def data_version(url):
    return json.loads(get(f"{url}/healthz"))["data_version"]


def delay(url, change, *arguments):
    """Make a change just after a poll, and return the seconds until a poll shows it."""
    before, start = data_version(url), time.perf_counter()
    change(*arguments)
    while time.perf_counter() - start < 120:
        time.sleep(POLL_SECONDS)
        if data_version(url) != before:
            return time.perf_counter() - start
    raise TimeoutError("the change never showed")


def append(path):
    with path.open("a") as file:
        file.write(lines(candidate("c2", 2)))


def follow(folder):
    """Return the share of a core that polls take, and how long each kind of change takes to show."""
    added = folder / "added"
    shutil.rmtree(added, ignore_errors=True)
    by_age = sorted(folder.rglob("*.json*"), key=lambda file: file.stat().st_ctime)
    with serving(folder) as (url, server):
        data_version(url)
        wait_until_idle(server.pid)
        data_version(url)
        used, start = cpu_seconds(server.pid), time.perf_counter()
        for _ in range(IDLE_POLLS):
            time.sleep(POLL_SECONDS)
            data_version(url)
        share = (cpu_seconds(server.pid) - used) / (time.perf_counter() - start)
        old_file = delay(url, by_age[len(by_age) // 10].touch) if by_age else None
        new_file = delay(url, write, added / "run.jsonl", log(candidate("c1")))
        return share, [
            new_file,
            delay(url, append, added / "run.jsonl"),
            delay(url, shutil.rmtree, added),
            old_file,
        ]


def run(browser, options):
    heading("processor time", "measured", "yardstick", "ratio", "target", "")
    logs = seconds_to_load(written(shapes.tiny_logs, TINY_FILES), options.repeats)
    for ending in ("csv", "json", "jsonl"):
        tables = seconds_to_load(written(partial(shapes.tiny_tables, ending), TINY_FILES), options.repeats)
        ratio_row(f"{TINY_FILES:,} tiny `.{ending}` tables ÷ the same runs as logs", tables, logs, at_most=3)
    followed = {name: follow(written(*shape)) for name, shape in FOLLOWED.items()}
    for name, (share, _) in followed.items():
        ratio_row(f"an idle minute with {name} ÷ a core", 60 * share, 60, at_most=0.05)

    print()
    heading("until a poll shows", "a new log", "an added line", "a removal", "a change to an old file")
    for name, (_, delays) in followed.items():
        row(name, *(amount(seconds) if seconds else "" for seconds in delays))

    print()
    heading("processor time to load", "large size", f"1/{GROWTH} of it", "large", "growth")
    for name, (write_into, size) in READERS.items():
        small, large = (
            seconds_to_load(written(write_into, n), options.repeats) for n in (size // GROWTH, size)
        )
        row(name, f"{size:,}", amount(small), amount(large), f"{large / small:.1f}×")
