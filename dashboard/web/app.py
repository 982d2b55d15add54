"""The application: one Flask server, with a small Dash app for each interactive page."""

import re
from collections.abc import Iterable
from urllib.parse import urlsplit
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

# Dash's JSON writer looks into this module if it is loaded, and fails while a first picture is still loading it.
import PIL.Image  # noqa: F401
from flask import Flask, Response, jsonify, request
from werkzeug.exceptions import HTTPException

from dashboard.errors import UserError
from dashboard.formatting import quoted
from dashboard.link import PARAMETERS, Stage, cleared_by
from dashboard.render.palette import THEMES
from dashboard.resources import ASSETS
from dashboard.web.assets import add_assets
from dashboard.web.compression import STATIC_ENCODINGS, add_compression
from dashboard.web.pages.dashboard import add_dashboard
from dashboard.web.pages.embed import add_embed
from dashboard.web.pages.prices import add_prices
from dashboard.web.pages.studio import add_studio
from dashboard.web.routes import add_routes
from dashboard.web.settings import Settings
from dashboard.web.site import Site

_LARGEST_REQUEST_BYTES = 4 * 2**20


def create_app(settings: Settings) -> Flask:
    server = Flask(__name__, static_folder=None)
    server.config.update(DEBUG=False, MAX_CONTENT_LENGTH=_LARGEST_REQUEST_BYTES)
    site = server.extensions["scorebench"] = Site(server, settings)
    add_compression(server)
    server.jinja_env.globals.update(
        url=site.url,
        themes=THEMES,
        parameters=_parameters_for_scripts(),
        icon=(ASSETS / "icon.svg").read_text(),
    )

    @server.before_request
    def refuse_foreign_hosts() -> None:
        host = urlsplit(f"//{request.host}").hostname or ""
        if not settings.trusts(host):
            raise UserError(
                f"This server does not answer to the name {quoted(host)}. To allow it, start the server with "
                "--public-url set to the address that people use (SCOREBENCH_PUBLIC_URL under gunicorn)."
            )

    @server.after_request
    def add_headers(response: Response) -> Response:
        response.headers["X-Content-Type-Options"] = "nosniff"
        response.headers["Referrer-Policy"] = "same-origin"
        response.headers.setdefault("Cache-Control", "no-cache")
        return response

    server.register_error_handler(UserError, lambda error: _refusal(str(error), 400))
    server.register_error_handler(HTTPException, lambda error: _refusal(error.description, error.code))
    for add in (add_assets, add_routes, add_dashboard, add_studio, add_embed, add_prices):
        add(server, site)
    server.wsgi_app = _under_prefix(server.wsgi_app, settings.prefix)  # type: ignore[method-assign, assignment]
    return server


def warm_up(server: Flask) -> None:
    """Compute the opening chart before anyone asks for it."""
    site: Site = server.extensions["scorebench"]
    site.chart(site.select(""))


def compress_ahead(server: Flask) -> None:
    """Ask for the opening page and its scripts, so that they are compressed before the first visitor does."""
    client = server.test_client()
    paths = re.findall(r'(?:src|href)="(/[^"]*\.(?:js|css)\b[^"]*)"', client.get("/").text)
    for encoding in STATIC_ENCODINGS:
        for path in paths:
            client.get(path, headers={"Accept-Encoding": encoding})


def _parameters_for_scripts() -> dict[str, dict[str, object]]:
    """What assets/link.js and controls.js need to know of each link parameter."""
    return {
        name: {
            "redrawsChart": parameter.invalidates <= Stage.DRAWING,
            "redrawsTable": parameter.invalidates <= Stage.TABLE,
            "redrawsPanel": parameter.affects_panel,
            "clears": cleared_by(name),
        }
        for name, parameter in PARAMETERS.items()
    }


def _refusal(cause: str, status: int) -> tuple[Response, int]:
    if request.path.endswith(".json"):
        return jsonify(error=cause), status
    return Response(f"{cause}\n", mimetype="text/plain"), status


def _under_prefix(application: WSGIApplication, prefix: str) -> WSGIApplication:
    """Serve under a path prefix, whether the proxy in front passes the prefix on or strips it."""

    def without_prefix(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        path = environ.get("PATH_INFO", "")
        if f"{path}/".startswith(f"{prefix}/"):
            environ["PATH_INFO"] = path.removeprefix(prefix) or "/"
        return application(environ, start_response)

    return without_prefix
