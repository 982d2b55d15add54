"""Compresses what the server sends: answers quickly, each time, and scripts and styles well, once."""

import gzip
import hashlib
import threading

import brotli
from flask import Flask, Response, request
from flask_compress import Compress

# Browsers offer only gzip to a plain http:// address other than their own machine's.
_ANSWER_ENCODINGS = ["zstd", "br", "gzip"]
STATIC_ENCODINGS = ["br", "gzip"]
_TEXT_TYPES = [
    "application/json",
    "image/svg+xml",
    *(f"text/{kind}" for kind in ("css", "csv", "html", "javascript")),
]
_kept: dict[tuple[bytes, str], bytes] = {}
"""By digest and encoding. It holds only what is installed, so it cannot grow without end."""
_compressing = threading.Lock()
"""Held so that visitors who come together do not each compress the same script."""


def add_compression(server: Flask) -> None:
    server.config.update(
        COMPRESS_MIMETYPES=_TEXT_TYPES,
        COMPRESS_ALGORITHM=_ANSWER_ENCODINGS,
        COMPRESS_ALGORITHM_STREAMING=_ANSWER_ENCODINGS,
        COMPRESS_LEVEL=1,
        COMPRESS_BR_LEVEL=1,
        COMPRESS_ZSTD_LEVEL=1,
    )
    Compress(server)
    # Registered later, so it runs earlier, and Flask-Compress passes on what it has encoded. That library's own
    # cache would keep every answer, at the answers' quick levels.
    server.after_request(_compress_if_static)


def static_encoding() -> str | None:
    return request.accept_encodings.best_match(STATIC_ENCODINGS)


def _compress_if_static(response: Response) -> Response:
    is_static = response.status_code == 200 and response.mimetype in ("text/css", "text/javascript")
    if is_static and not response.content_encoding and (encoding := static_encoding()):
        response.set_data(_compressed(response.get_data(), encoding))
        response.content_encoding = encoding
    return response


def _compressed(content: bytes, encoding: str) -> bytes:
    key = hashlib.sha256(content).digest(), encoding
    with _compressing:
        if key not in _kept:
            is_brotli = encoding == "br"
            _kept[key] = (
                brotli.compress(content, quality=5) if is_brotli else gzip.compress(content, 6, mtime=0)
            )
        return _kept[key]
