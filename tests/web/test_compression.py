"""Whatever the server sends as text comes compressed, and unpacks to the same bytes."""

import gzip
import html
import re

import brotli
import pytest
from flask_compress.compat import compression

from dashboard.resources import ASSETS, DEMO, plotly_script
from dashboard.web.app import create_app
from dashboard.web.settings import Settings
from tests.invented import folder_at

UNPACK = {"gzip": gzip.decompress, "br": brotli.decompress, "zstd": compression.zstd.decompress}


@pytest.fixture(scope="module")
def client():
    return create_app(Settings(folder_at(DEMO, invented=True))).test_client()


def files_of(client, page):
    links = re.findall(r'<(?:script|link)[^>]* (?:src|href)="(/[^"]+)"', client.get(page).text)
    return list(map(html.unescape, links))


@pytest.mark.parametrize("offered", ["gzip, deflate", "gzip, deflate, br", "gzip, deflate, br, zstd"])
def test_scripts_styles_and_downloads_unpack_to_the_plain_bytes(client, offered):
    downloads = ["/report.json", "/candidates.csv", "/chart.svg", "/chart.html", "/compare.json", "/prices"]
    for path in files_of(client, "/") + downloads:
        with client.get(path) as plain, client.get(path, headers={"Accept-Encoding": offered}) as packed:
            assert (plain.status_code, plain.content_encoding) == (200, None)
            assert packed.content_encoding in offered.split(", ")
            assert "Accept-Encoding" in packed.vary
            assert UNPACK[packed.content_encoding](packed.data) == plain.data


def test_an_encoding_that_is_not_offered_is_not_used(client):
    answer = client.get("/assets/plotly.min.js", headers={"Accept-Encoding": "compress"})
    assert answer.data == plotly_script().read_bytes()


def test_every_script_and_style_is_served(client):
    for ending in ("css", "js"):
        joined = client.get(f"/assets/site.{ending}").data
        assert [path.name for path in ASSETS.glob(f"*.{ending}") if path.read_bytes() not in joined] == []
