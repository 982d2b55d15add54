"""`serve`"""

import errno
import gc
import logging
import socket
from concurrent.futures import ThreadPoolExecutor
from importlib import import_module
from typing import Any

import click

from dashboard.cli.reading import count_problems, load, open_folder, reads_reports, require_runs
from dashboard.cli.terminal import tell
from dashboard.errors import UserError
from dashboard.formatting import plural

_THREADS = 6
_HELD_IN_MEMORY_BYTES = 32 * 2**20
"""Past this, waitress passes an answer through a temporary file."""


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
    # Starting makes many objects and no garbage, and the collector would walk them again and again.
    gc.disable()
    with _listen(host, port) as listener:
        folder = open_folder(**flags)
        # Reports are parsed outside the interpreter lock, which leaves time to import the server.
        with ThreadPoolExecutor(1) as pool:
            pool.submit(import_module, "dashboard.web.app")
            dataset = load(folder)
        import waitress

        from dashboard.web.app import create_app, warm_up
        from dashboard.web.settings import Settings, is_loopback

        settings = Settings(folder, host, public_url)
        # A folder may fill while it is served; a file that cannot be read will not.
        if flags["paths"] and not any(path.is_dir() for path in flags["paths"]):
            require_runs(dataset)
        count_problems(dataset)
        application = create_app(settings)
        warm_up(application)

        reachable = "127.0.0.1" if host in ("0.0.0.0", "::", "") else f"[{host}]" if ":" in host else host
        address = f"http://{reachable}:{listener.getsockname()[1]}{settings.prefix}/"
        what = f"{plural(len(dataset.runs), 'run')} on {plural(len(dataset.exercises), 'exercise')}"
        tell(f"Serving {what}{' (invented demo data)' * dataset.invented} at {address}")
        if not is_loopback(host):
            tell("There is no login: whoever can reach this address can read the reports.")
        del dataset
        gc.freeze()
        gc.enable()
        logging.getLogger("waitress.queue").setLevel(logging.ERROR)
        waitress.serve(
            application,
            sockets=[listener],
            threads=_THREADS,
            outbuf_overflow=_HELD_IN_MEMORY_BYTES,
            connection_limit=500,
            asyncore_use_poll=True,
        )


def _listen(host: str, port: int) -> socket.socket:
    """Before the reports are read, so that a busy port is told at once."""
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise UserError(f"Port {port} is in use. Choose another with --port.") from None
        raise UserError(f"Cannot listen on {host}:{port}: {error.strerror}.") from None
