"""python -m tests.benchmarks [PART…] [--repeats N] [--algotune FILE]"""

import argparse
import compileall
import os
import platform
from pathlib import Path

import psutil
from playwright.sync_api import sync_playwright

import dashboard
from tests.benchmarks import (
    downloads,
    features,
    folders,
    growth,
    harbor_speed,
    harness_speed,
    inspect_speed,
    network,
    packed_files,
    peers,
    suites,
    wide,
)
from tests.servers import launch_browser

PARTS = {
    "peers": peers.run,
    "network": network.run,
    "features": features.run,
    "suites": suites.run,
    "growth": growth.run,
    "wide": wide.run,
    "folders": folders.run,
    "harbor": harbor_speed.run,
    "inspect": inspect_speed.run,
    "packed": packed_files.run,
    "downloads": downloads.run,
    "harness": harness_speed.run,
}

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("parts", nargs="*", default=list(PARTS), help=", ".join(PARTS))
parser.add_argument("--repeats", type=int, default=3)
parser.add_argument("--only", nargs="+", help="the shapes to run, in `peers` and `wide`")
parser.add_argument(
    "--algotune", type=Path, help="a CSV of AlgoTune attempts, to time the overview on real data"
)
options = parser.parse_args()

compileall.compile_dir(Path(dashboard.__file__).parent, quiet=1)
with sync_playwright() as playwright:
    browser = launch_browser(playwright)
    print(f"Python {platform.python_version()}, Chromium {browser.version}")
    memory = psutil.virtual_memory().total / 2**30
    print(f"{os.cpu_count()} {platform.machine()} cores, {memory:.0f} GiB")
    for part in options.parts:
        print(f"\n## {part}\n", flush=True)
        PARTS[part](browser, options)
    browser.close()
