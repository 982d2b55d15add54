"""A first visit over a slow network, against the first release, and with each of Plotly's two bundles."""

import compileall
import shutil
import subprocess
import time
from pathlib import Path

from dashboard.resources import ASSETS, plotly_script
from tests.benchmarks.filming import Film
from tests.benchmarks.measures import heading, ratio_row, row, wait_until_idle
from tests.benchmarks.peers import ScoreBench, medians, started
from tests.benchmarks.workloads import BENCH

PROJECT = Path(__file__).parents[2]
RELEASE = "fcbfb80"
SLOW = {"offline": False, "latency": 40, "downloadThroughput": 20e6 / 8, "uploadThroughput": 20e6 / 8}
MOST_MEGABYTES = 0.8


class FromFolder(ScoreBench):
    """The code in another folder, on this environment's libraries."""

    def __init__(self, folder):
        self.folder = folder
        compileall.compile_dir(folder / "dashboard", quiet=1)

    def command(self, shape, port):
        return ["env", f"PYTHONPATH={self.folder}", *super().command(shape, port)]


def first_release():
    folder = BENCH / RELEASE
    if not folder.exists():
        archive = BENCH / f"{RELEASE}.zip"
        subprocess.run(["git", "archive", "--output", archive, RELEASE], cwd=PROJECT, check=True)
        shutil.unpack_archive(archive, folder)
    return FromFolder(folder)


def without_npm():
    folder = BENCH / "without-npm"
    shutil.rmtree(folder, ignore_errors=True)
    for name in ("dashboard", "assets"):
        shutil.copytree(PROJECT / name, folder / name, ignore=shutil.ignore_patterns("plotly"))
    return FromFolder(folder)


def measure(browser, product, route, *, is_slow=True, encodings=None):
    film, received = Film(browser, product.chart), []
    film.session.send("Network.enable")
    film.session.on("Network.loadingFinished", lambda event: received.append(event["encodedDataLength"]))
    if is_slow:
        film.session.send("Network.emulateNetworkConditions", SLOW)
    if encodings:
        film.session.send("Network.setExtraHTTPHeaders", {"headers": {"Accept-Encoding": encodings}})
    time.sleep(1.5)  # until the new tab has started, and the last one has gone
    with started(product, "S") as (url, pid, _):
        wait_until_idle(pid)
        start = time.time()
        film.open(url + route, product.shell)
        seconds = film.seconds_to_chart(start, 1.5)
        film.close()
    return {"seconds": seconds, "megabytes": sum(received) / 1e6}


def run(browser, options):
    assert plotly_script().is_relative_to(ASSETS), (
        "the basic bundle is missing: install npm and run `make bench`"
    )
    released, basic, full = first_release(), ScoreBench(), without_npm()
    heading("", "ScoreBench", "against", "ratio", "target", "")
    for name, route in (("first visit", "/"), ("embed", "/embed")):
        before, now, gzip_only, fallback = medians(
            [
                measure(browser, released, route),
                measure(browser, basic, route),
                measure(browser, basic, route, encodings="gzip, deflate"),
                measure(browser, full, route),
            ]
            for _ in range(options.repeats)
        )
        for case, figures in (("", now), (", gzip only", gzip_only), (", full bundle", fallback)):
            has_target, moved = figures is not fallback, figures["megabytes"]
            label = f"{name} at 20 Mbit/s and 40 ms{case}, {RELEASE}"
            ratio_row(label, figures["seconds"], before["seconds"], faster=3 if has_target else None)
            verdict = "met" if moved <= MOST_MEGABYTES else "**missed**"
            row(
                "what it moves",
                f"{moved:.2f} MB",
                f"{before['megabytes']:.2f} MB",
                f"{moved / before['megabytes']:.2f}×",
                *((f"at most {MOST_MEGABYTES} MB", verdict) if has_target else ("none", "")),
            )
    now, fallback = medians(
        [measure(browser, product, "/", is_slow=False) for product in (basic, full)]
        for _ in range(options.repeats)
    )
    ratio_row(
        "first visit on loopback, the basic bundle against the full", now["seconds"], fallback["seconds"]
    )
