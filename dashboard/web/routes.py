"""The routes that answer with a file."""

from functools import partial
from typing import NoReturn
from urllib.parse import quote

from flask import Flask, Response, abort, after_this_request, jsonify, request

from dashboard import __version__
from dashboard.exports.downloads import DOWNLOADS, file_name
from dashboard.reports.problems import count_of
from dashboard.web.admission import MOST_WAITING_FOR_DATA, MOST_WAITING_FOR_VIEWS, TURNED_AWAY, Lane, in_lanes
from dashboard.web.site import Site

_RETRY_SECONDS = 10


def add_routes(server: Flask, site: Site) -> None:
    for route in DOWNLOADS:
        server.add_url_rule(f"/{route}", route, partial(_download, site, route))
    # Pages show pictures, so those do not wait behind the data.
    data, views = Lane(MOST_WAITING_FOR_DATA), Lane(MOST_WAITING_FOR_VIEWS)
    lanes = {f"/{route}": data if download.is_data else views for route, download in DOWNLOADS.items()}
    server.wsgi_app = in_lanes(server.wsgi_app, lanes)  # type: ignore[method-assign, assignment]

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


def _refuse_as_busy() -> NoReturn:
    @after_this_request
    def say_when_to_retry(response: Response) -> Response:
        response.headers["Retry-After"] = str(_RETRY_SECONDS)
        return response

    abort(503, f"The server is busy with other downloads. Try again in {_RETRY_SECONDS} seconds.")


def _download(site: Site, route: str) -> Response:
    if TURNED_AWAY in request.environ:
        _refuse_as_busy()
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
