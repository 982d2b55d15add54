"""The routes that answer with a file."""

import io
from functools import partial

from flask import Flask, Response, jsonify, request, send_file

from dashboard import __version__
from dashboard.exports.downloads import DOWNLOADS, file_name
from dashboard.resources import plotly_script
from dashboard.web.site import Site


def add_routes(server: Flask, site: Site) -> None:
    for route in DOWNLOADS:
        server.add_url_rule(f"/{route}", route, partial(_download, site, route))

    @server.get("/healthz")
    def healthz() -> Response:
        dataset = site.dataset()
        return jsonify(
            status="ok",
            version=__version__,
            price_version=dataset.prices.version,
            data_version=dataset.version,
            runs=len(dataset.runs),
            problems=len(dataset.problems),
        )

    @server.get("/assets/plotly.min.js")
    def plotly() -> Response:
        return send_file(
            io.BytesIO(_compiled_early(plotly_script().read_bytes())), mimetype="text/javascript"
        )


def _compiled_early(script: bytes) -> bytes:
    """plotly.js is one function. In parentheses, browsers compile it in the background as it arrives, and
    not a second time on the page's thread."""
    head, opening, rest = script.partition(b"this, () => {")
    if not opening or len(head) > 1000 or not rest.endswith(b"}));"):
        return script
    return b"".join((head, b"this, (function () {", rest[:-1], b");"))


def requested_link() -> str:
    return "?" + request.query_string.decode(errors="replace")


def _download(site: Site, route: str) -> Response:
    download = DOWNLOADS[route]
    if download.is_data:
        selection = download.select(site.dataset(), requested_link())
        response, name = Response(download.write(selection)), file_name(route, selection)
    else:
        body, name = site.download(route, requested_link())
        response = Response(body)
    response.mimetype = download.media_type
    response.headers.set(
        "Content-Disposition", "attachment" if route.endswith(".csv") else "inline", filename=name
    )
    return response
