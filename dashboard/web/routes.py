"""The routes that answer with a file."""

from functools import partial
from urllib.parse import quote

from flask import Flask, Response, jsonify, request

from dashboard import __version__
from dashboard.exports.downloads import DOWNLOADS, file_name
from dashboard.reports.problems import count_of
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
            problems=count_of(dataset.problems),
        )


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
    names = (
        {"filename": name} if name.isascii() else {"filename": route, "filename*": f"UTF-8''{quote(name)}"}
    )
    response.headers.set("Content-Disposition", "attachment" if route.endswith(".csv") else "inline", **names)
    return response
