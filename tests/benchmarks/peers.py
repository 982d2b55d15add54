"""The same runs in ScoreBench, TensorBoard and Trackio, in turns, until the chart is painted."""

import json
import os
import signal
import socket
import subprocess
import sys
import time
import urllib.request
from contextlib import contextmanager, suppress
from statistics import median

from tests.benchmarks.filming import PATIENCE_SECONDS, Film
from tests.benchmarks.measures import heading, megabytes, ratio_row, wait_until_idle
from tests.benchmarks.workloads import BENCH, SHAPES, run_logs
from tests.servers import BIN

SPEED_UPS = {
    "TensorBoard": {
        "first visit": {"S": 1, "M": 5, "L": 15},
        "command start to chart": {"M": 2.5, "L": 5},
        "axis switch": {"S": 1, "M": 6, "L": 12},
        "axis switch, pressed with no pause": {},
    },
    "Trackio": {"first visit": {"S": 1.3}, "command start to chart": {"S": 1}},
}


class ScoreBench:
    chart, shell, ready = "#graph", ".chart", "/"

    def command(self, shape, port):
        return [BIN / "scorebench-dashboard", "serve", run_logs(shape), "--port", str(port)]

    def has_loaded(self, answer, runs):
        return True

    def show_all(self, page, runs):
        pass

    def runs_shown(self, page):
        return int(page.locator("#tables h2").inner_text().split()[0].replace(",", ""))

    def time_axis(self, page):
        return page.get_by_role("button", name="Elapsed")


class Peer(ScoreBench):
    def data(self, shape):
        """Installs the peer and writes the shape's runs for it, once."""
        name = self.requirement.partition("=")[0]
        self.bin, folder = BENCH / name / "bin", BENCH / f"{name}-data" / shape
        if not (self.bin / name).exists():
            subprocess.run([sys.executable, "-m", "venv", BENCH / name], check=True)
            subprocess.run([self.bin / "pip", "install", "--quiet", self.requirement], check=True)
        os.environ["TRACKIO_DIR"] = str(folder)
        if not folder.exists():
            subprocess.run(
                [self.bin / "python", "-m", "tests.benchmarks.feed_peer", name, shape, folder], check=True
            )
        return folder


class TensorBoard(Peer):
    requirement = "tensorboard==2.22.0"
    chart, shell, ready = "scalar-card line-chart", "runs-data-table", "/data/plugin/scalars/tags"

    def command(self, shape, port):
        folder = self.data(shape)
        return [self.bin / "tensorboard", "--logdir", folder, "--host", "127.0.0.1", "--port", str(port)]

    def has_loaded(self, answer, runs):
        """Its page shows only the runs that were read when it opened."""
        return len(json.loads(answer)) == runs

    def show_all(self, page, runs):
        if runs > 500:  # past that it selects none by itself
            page.get_by_text("run0000", exact=True).first.wait_for()
            page.locator("runs-data-table tb-data-table-header-cell input[type=checkbox]").first.click()

    def runs_shown(self, page):
        return page.locator("scalar-card-data-table tb-data-table-content-row").count()

    def time_axis(self, page):
        page.locator(".x-axis-type mat-select").click()
        return page.get_by_role("option", name="Relative Time")


class Trackio(Peer):
    requirement = "trackio==0.47.1"
    chart, shell, time_axis = "canvas", "#app > *", None

    def command(self, shape, port):
        self.data(shape)
        show = (
            f"trackio.show('bench', open_browser=False, block_thread=True, share=False, server_port={port})"
        )
        return [self.bin / "python", "-c", f"import trackio; {show}"]

    def runs_shown(self, page):
        return page.locator("label:has(:checked)", has_text="run0").count()


@contextmanager
def started(product, shape):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    url, command, quiet = f"http://127.0.0.1:{port}", product.command(shape, port), subprocess.DEVNULL
    start = time.time()
    with subprocess.Popen(command, stdout=quiet, stderr=quiet, start_new_session=True) as process:
        try:
            while True:
                assert process.poll() is None and time.time() - start < PATIENCE_SECONDS, command
                with suppress(OSError), urllib.request.urlopen(url + product.ready) as answer:
                    if product.has_loaded(answer.read(), SHAPES[shape].runs):
                        break
                time.sleep(0.04)
            yield url, process.pid, start
        finally:
            os.killpg(process.pid, signal.SIGKILL)


def measure(browser, product, shape):
    """Each visit has a server of its own, so that no earlier visit has warmed a cache."""
    runs, quiet, figures = SHAPES[shape].runs, 4 if shape == "L" else 1.5, {}
    for name in ("command start to chart", "first visit"):
        film = Film(browser, product.chart)
        time.sleep(1.5)  # until the new tab has started, and the last one has gone
        with started(product, shape) as (url, pid, start):
            if name == "first visit":
                wait_until_idle(pid)
                start = time.time()
            film.open(url, product.shell)
            product.show_all(film.page, runs)
            figures[name] = film.seconds_to_chart(start, quiet)
            assert product.runs_shown(film.page) == runs
            if product.time_axis:
                has_pause = name == "first visit"
                pressed = film.press(product.time_axis(film.page), pause=has_pause)
                switch = "axis switch" if has_pause else "axis switch, pressed with no pause"
                figures[switch] = film.seconds_to_chart(pressed, quiet)
                figures["memory"] = megabytes(pid)
            film.close()
    return figures


def medians(rounds):
    """Each product's median figures, from rounds that each hold the figures of every product."""
    return [
        {name: median(figures[name] for figures in repeats) for name in repeats[0]}
        for repeats in zip(*rounds, strict=True)
    ]


def run(browser, options):
    heading("", "ScoreBench", "peer", "ratio", "target", "")
    for shape in options.only or "SML":
        peers = {"TensorBoard": TensorBoard()} | ({"Trackio": Trackio()} if shape == "S" else {})
        products = [ScoreBench(), *peers.values()]
        ours, *theirs = medians(
            [measure(browser, product, shape) for product in products] for _ in range(options.repeats)
        )
        for peer, figures in zip(peers, theirs, strict=True):
            for name, targets in SPEED_UPS[peer].items():
                ratio_row(f"{name}, {shape}, {peer}", ours[name], figures[name], faster=targets.get(shape))
        if shape == "L":
            ratio_row("server memory, L, TensorBoard", ours["memory"], theirs[0]["memory"], "MB", at_most=1)
