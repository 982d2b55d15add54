"""The `serve` command."""

import gc
import os
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from importlib import import_module
from typing import Any

import click

from dashboard.cli.memory import keep_releasing_memory, share_one_heap
from dashboard.cli.reading import count_problems, open_reports, reads_reports, require_runs
from dashboard.cli.terminal import tell
from dashboard.formatting import plural
from dashboard.web.server import listen


@click.command()
@reads_reports(required=False)
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option(
    "--port", default=8050, show_default=True, type=click.IntRange(0, 65535), help="0 takes a free port."
)
@click.option(
    "--public-url",
    help="The address that people use: the base of shared links, a path prefix and a trusted host.",
)
def serve(host: str, port: int, public_url: str | None, **flags: Any) -> None:
    """Show the reports in a browser, and follow them as they change. With no PATH, show an invented demo."""
    listen(host, port).close()  # so that a busy port is told before a long load
    share_one_heap()
    # NumPy's threads spin while it is imported, and a server has its own.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Starting makes many objects and no garbage, and the collector would walk them again and again.
    gc.disable()
    _start(host, port, public_url, flags)
    gc.freeze()
    gc.enable()
    with suppress(KeyboardInterrupt):
        keep_releasing_memory()


def _start(host: str, port: int, public_url: str | None, flags: dict[str, Any]) -> None:
    import_module("dashboard.api")
    # Reports are parsed outside the interpreter lock, which leaves time to import the server.
    with ThreadPoolExecutor(1) as pool:
        pool.submit(import_module, "dashboard.web.app")
        reports = open_reports(**flags)
    from dashboard.web.settings import is_loopback

    dataset = reports.dataset
    # A folder may fill while it is served; a file that cannot be read will not.
    if flags["paths"] and not any(path.is_dir() for path in flags["paths"]):
        require_runs(dataset)
    count_problems(dataset)
    address = reports.serve(host=host, port=port, public_url=public_url)
    what = f"{plural(len(dataset.runs), 'run')} on {plural(len(dataset.exercises), 'exercise')}"
    tell(f"Serving {what}{' (invented demo data)' if dataset.invented else ''} at {address}")
    if not is_loopback(host):
        tell("There is no login: whoever can reach this address can read the reports.")
