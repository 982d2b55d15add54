"""Serving the site from a background thread, with waitress."""

import errno
import logging
import socket
import sys
import threading
from typing import TYPE_CHECKING

from dashboard.errors import UserError

if TYPE_CHECKING:
    from dashboard.web.settings import Settings

THREADS = 104
"""Two full lanes of downloads hold 96, mostly asleep, and the rest are always free for pages."""
_LARGEST_REQUEST_BYTES = 8 * 2**20
"""More than the application takes, so that it is the one to explain a near miss."""


def listen(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise UserError(f"Port {port} is in use. Choose another with --port.") from None
        raise UserError(f"Cannot listen on {host}:{port}: {error.strerror}.") from None


def serve_in_background(settings: "Settings", port: int) -> str:
    """Start to answer requests, and return the address at which this machine reaches the site."""
    from waitress.server import create_server

    from dashboard.web.admission import PIECE_BYTES, STALL_SECONDS
    from dashboard.web.app import compress_ahead, create_app, warm_up

    host, listener = settings.host, listen(settings.host, port)
    if sys.platform == "linux":
        # Waitress never gives up on a reader that has stalled, so the system does. Connections inherit this.
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_USER_TIMEOUT, STALL_SECONDS * 1000)
    application = create_app(settings)
    warm_up(application)
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    server = create_server(
        application,
        sockets=[listener],
        threads=THREADS,
        outbuf_high_watermark=PIECE_BYTES,
        # Nothing passes through a temporary file, so a full disk does not stop the server.
        outbuf_overflow=sys.maxsize,
        inbuf_overflow=sys.maxsize,
        max_request_body_size=_LARGEST_REQUEST_BYTES,
        log_socket_errors=False,
        connection_limit=500,
        asyncore_use_poll=True,
    )
    threading.Thread(target=server.run, name="scorebench", daemon=True).start()
    threading.Thread(target=compress_ahead, args=[application], daemon=True).start()
    reachable = "127.0.0.1" if host in ("0.0.0.0", "::", "") else f"[{host}]" if ":" in host else host
    return f"http://{reachable}:{listener.getsockname()[1]}{settings.prefix}/"
