"""Keeps downloads from starving pages, by letting only so many of them hold a thread of the server."""

import threading
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager
from typing import Any
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from werkzeug.wsgi import ClosingIterator

SENT_AT_ONCE = 8
MOST_WAITING_FOR_DATA = 16
MOST_WAITING_FOR_VIEWS = 64
"""A page of a wiki can show many pictures, and many people can open it together."""
WAIT_SECONDS = 50
"""Less than the minute that nginx waits for an answer."""
STALL_SECONDS = 30
"""A reader that takes nothing for this long is dropped."""
PIECE_BYTES = 2**18
TURNED_AWAY = "scorebench.turned_away"
"""The key, in the environment of a request, that tells its route to refuse it."""


class Lane:
    """A line for one kind of download. Several are sent at once, but they take turns to compute."""

    def __init__(self, most_waiting: int) -> None:
        self._admitted = threading.Semaphore(SENT_AT_ONCE + most_waiting)
        self._sending = threading.Semaphore(SENT_AT_ONCE)
        self._computing = threading.Lock()

    def answer(
        self, application: WSGIApplication, environ: WSGIEnvironment, start_response: StartResponse
    ) -> Iterator[bytes]:
        with self._place() as has_place:
            if not has_place:
                with closing(
                    ClosingIterator(application(environ | {TURNED_AWAY: True}, start_response))
                ) as refusal:
                    yield from refusal
                return
            with self._computing:
                body = ClosingIterator(application(environ, start_response))
            with closing(body):
                while (part := self._next_part(body)) is not None:
                    # A server would buffer a whole part for a slow reader, and the place would be free too soon.
                    for start in range(0, len(part), PIECE_BYTES):
                        yield part[start : start + PIECE_BYTES]

    def _next_part(self, body: Iterator[bytes]) -> bytes | None:
        with self._computing:
            return next(body, None)

    @contextmanager
    def _place(self) -> Iterator[bool]:
        """Wait for a place and hold it. The result is false if the line is full, or did not move in time."""
        with ExitStack() as held:
            if has_place := self._admitted.acquire(blocking=False):
                held.callback(self._admitted.release)
                if has_place := self._sending.acquire(timeout=WAIT_SECONDS):
                    held.callback(self._sending.release)
            yield has_place


def in_lanes(application: WSGIApplication, lanes: Mapping[str, Lane]) -> WSGIApplication:
    """Pass the requests for these paths through their lanes, and all others straight to the application."""

    def admit(environ: WSGIEnvironment, start_response: StartResponse) -> Any:
        if (lane := lanes.get(environ.get("PATH_INFO", ""))) is None:
            return application(environ, start_response)
        if connection := environ.get("gunicorn.socket"):
            connection.settimeout(STALL_SECONDS)

        def start_without_length(status: str, headers: list[tuple[str, str]], *error: Any) -> Any:
            # Waitress then closes the connection after the answer, so idle readers cannot use up its connections.
            return start_response(status, [pair for pair in headers if pair[0] != "Content-Length"], *error)

        return lane.answer(application, environ, start_without_length)

    return admit
