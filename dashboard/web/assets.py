"""The site's styles and scripts, each joined into one file, since every request costs a round trip."""

import hashlib
from pathlib import Path

from flask import Flask, Response, abort

from dashboard.resources import ASSETS, plotly_script
from dashboard.web.compression import static_encoding
from dashboard.web.site import Site

_YEAR_SECONDS = 365 * 86400
_STYLES = ("base", "controls", "chart", "tables", "choosing", "matrix", "pages")
_SCRIPTS = ("link", "controls", "picker", "chart", "page", "ahead", "filters", "tables", "matrix", "tips")
_MEDIA_TYPES = {".css": "text/css", ".js": "text/javascript"}


def add_assets(server: Flask, site: Site) -> None:
    joined = {
        "site.css": _joined([ASSETS / f"{name}.css" for name in _STYLES]),
        "site.js": _joined([ASSETS / f"{name}.js" for name in _SCRIPTS]),
    }
    plotly = plotly_script()
    # An address changes with its own file only, so an upgrade does not make every reader fetch plotly.js again.
    stamps = {
        name: hashlib.sha256(content).hexdigest()[:10]
        for name, content in (*joined.items(), (plotly.name, plotly.read_bytes()))
    }
    server.jinja_env.globals["asset"] = lambda name: site.url(f"assets/{name}", f"v={stamps[name]}")

    @server.get("/assets/<name>")
    def asset(name: str) -> Response:
        if name not in stamps:
            abort(404)
        response = Response(joined[name]) if name in joined else _from_disk(plotly)
        response.mimetype = _MEDIA_TYPES[Path(name).suffix]
        response.cache_control.max_age = _YEAR_SECONDS
        return response


def _joined(paths: list[Path]) -> bytes:
    return b"\n".join(path.read_bytes() for path in paths)


def _from_disk(path: Path) -> Response:
    """The set-up leaves compressed copies beside the basic bundle, each named after its encoding."""
    encoding = static_encoding()
    if encoding and (compressed := path.with_name(f"{path.name}.{encoding}")).is_file():
        return Response(compressed.read_bytes(), headers={"Content-Encoding": encoding})
    return Response(path.read_bytes())
