import base64
import csv
import io
import json
import re
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import cycle
from xml.etree import ElementTree

import numpy as np
import pytest
from click.testing import CliRunner
from PIL import Image

from dashboard.cli import main
from dashboard.exports.downloads import DOWNLOADS
from dashboard.resources import DEMO
from dashboard.views import VIEWS
from dashboard.web.app import create_app
from dashboard.web.settings import Settings
from tests.invented import folder_at, run, write_logs

HOSTILE = '</script><img src=x onerror="alert(1)">$x$&\n=1'
PAGES = ("", "studio", "prices", "embed", "healthz")


@pytest.fixture(scope="module")
def client():
    return create_app(Settings(folder_at(DEMO, invented=True))).test_client()


def client_for(folder, *runs):
    return create_app(Settings(folder_at(write_logs(folder, runs)))).test_client()


@pytest.mark.parametrize("view", VIEWS)
@pytest.mark.parametrize("route", [route for route in DOWNLOADS if not route.startswith("compare")])
def test_the_route_and_the_command_give_the_same_file(client, view, route, tmp_path):
    link = f"view={view}&exercise=log-compression&size=wiki"
    answer = client.get(f"/{route}?{link}")
    done = CliRunner().invoke(main, ["export", str(DEMO), "--link", link, "-o", str(tmp_path / route)])
    assert (answer.status_code, answer.mimetype, done.exit_code) == (200, DOWNLOADS[route].media_type, 0)
    assert answer.data == (tmp_path / route).read_bytes()


def test_the_comparison_is_one_computation_in_three_forms(client):
    link = "budget=3&target=1600&baseline=profile-first"
    served = client.get(f"/compare.json?{link}").json
    assert served == json.loads(
        CliRunner().invoke(main, ["compare", str(DEMO), "--link", link, "--json"]).stdout
    )
    rows = list(csv.DictReader(io.StringIO(client.get(f"/compare.csv?{link}").text)))
    assert [(row["name"], float(row["median"]) if row["median"] else None) for row in rows] == [
        (group["name"], group["median"]) for group in served["groups"]
    ]
    assert (served["x"], served["budget"], served["target"]) == ("cost", 3, 1600)


def test_data_exports_hold_every_exercise_unless_one_is_named(client):
    def exercises(link):
        return {
            row["exercise"] for row in csv.DictReader(io.StringIO(client.get(f"/candidates.csv?{link}").text))
        }

    assert len(exercises("view=best")) == 3
    assert exercises("exercise=route-planning") == {"route-planning"}


@pytest.mark.parametrize(
    ("path", "cause"),
    [
        ("chart.png?width=100000", "8,000"),
        ("chart.svg?width=200&height=150&text=48", "text"),
        ("chart.pdf?exercise=gone", "gone"),
        ("compare.json?budget=lots", "budget"),
        ("candidates.csv?strategy=gone", "gone"),
    ],
)
def test_a_bad_link_is_a_400_with_the_cause(client, path, cause):
    answer = client.get(f"/{path}")
    assert answer.status_code == 400
    assert cause in answer.text


def test_unknown_paths_and_writes_are_refused(client):
    assert client.get("/nothing").status_code == 404
    assert client.post("/report.json").status_code == 405


def test_a_foreign_host_is_told_the_flag(client):
    answer = client.get("/report.json", headers={"Host": "example.org"})
    assert answer.status_code == 400
    assert "--public-url" in answer.text


def test_a_pasted_link_names_its_view(client):
    page = client.get("/?view=best&exercise=route-planning").text
    assert 'property="og:title" content="Best candidate · route-planning · Tour length (km) against' in page
    picture = re.search('og:image" content="([^"]+)', page)[1].replace("&amp;", "&")
    assert Image.open(io.BytesIO(client.get(picture).data)).size == (1600, 1000)


def test_an_embed_of_what_is_gone_shows_no_other_chart(client):
    for link in ("exercise=gone", "model=gone", "view=strategies&baseline=gone"):
        page = client.get(f"/embed?{link}").text
        assert "no longer available" in page
        assert "chart.png" not in page
        assert "react-entry-point" not in page


def test_the_prices_page_has_every_model_and_says_what_it_is_not(client):
    page = client.get("/prices").text
    assert all(
        text in page
        for text in ("2027-01-04", "no invoice", "deepseek-v4-pro", "docs.x.ai", "local-coder-32b")
    )


def test_users_text_stays_text_and_the_servers_paths_stay_private(tmp_path):
    (tmp_path / "broken.json").write_text("{")
    hostile = run(
        HOSTILE,
        {"score": 1, "cost_usd": 1, "notes": "unseen"},
        exercise=HOSTILE,
        score_name=HOSTILE,
        run_id=None,
    )
    client = client_for(tmp_path, hostile)
    for route in (*PAGES, *DOWNLOADS):
        answer = client.get(f"/{route}", query_string={"subtitle": HOSTILE})
        assert answer.status_code == 200
        assert str(tmp_path).encode() not in answer.data
        if answer.mimetype in ("text/html", "image/svg+xml"):
            assert "<img src=x" not in answer.text
        if route in DOWNLOADS:
            assert re.fullmatch(r"\w+; filename=[a-z0-9-]+\.\w+", answer.headers["Content-Disposition"])
    assert "<img src=x" in "".join(ElementTree.fromstring(client.get("/chart.svg").data).itertext())
    assert "unseen" not in client.get("/chart.html").text


def test_the_html_file_holds_nothing_from_beyond_its_axes(tmp_path):
    page = client_for(tmp_path, run("a", (1, 1), (50, 777))).get("/chart.html?xmax=2&ymax=2").text
    figure = json.loads(re.search(r"const figure = (.*);", page)[1])
    values = [
        np.frombuffer(base64.b64decode(trace[axis]["bdata"])) for trace in figure["data"] for axis in "xy"
    ]
    assert 1 < np.nanmax(np.concatenate(values)) < 3


def test_a_formula_in_a_group_name_is_neutralised(tmp_path):
    table = client_for(tmp_path, run("=1+1", (1, -5))).get("/compare.csv").text
    row = next(csv.DictReader(io.StringIO(table)))
    assert (row["name"], row["median"]) == ("'=1+1", "-5")


def test_the_cache_never_outlives_the_data(tmp_path):
    client = client_for(tmp_path, run("a", (1, 5)))
    before = client.get("/healthz").json["data_version"]
    assert client.get("/compare.json").json["groups"][0]["median"] == 5
    write_logs(tmp_path, [run("a", (1, 6))])
    deadline = time.monotonic() + 20
    while client.get("/healthz").json["data_version"] == before and time.monotonic() < deadline:
        time.sleep(0.05)
    assert client.get("/compare.json").json["groups"][0]["median"] == 6


def test_parallel_exports_do_not_disturb_one_another(client):
    paths = [
        f"/chart.{ending}?view={view}&theme={theme}"
        for ending in ("png", "svg")
        for view, theme in zip(VIEWS, cycle(["light", "dark"]))
    ]
    other = create_app(Settings(folder_at(DEMO, invented=True)))
    with ThreadPoolExecutor(8) as pool:
        together = list(pool.map(lambda path: other.test_client().get(path).data, paths))
    assert together == [client.get(path).data for path in paths]


@pytest.mark.parametrize("route", [*PAGES, *DOWNLOADS])
def test_an_empty_folder_is_an_ordinary_case(tmp_path, route):
    answer = client_for(tmp_path).get(f"/{route}")
    assert (answer.status_code, bool(answer.data)) == (200, True)


def test_no_module_that_the_json_writer_inspects_is_loaded_while_pages_are_served():
    loaded = "import sys, dashboard.web.app; print({'PIL.Image', 'numpy', 'pandas'} <= sys.modules.keys())"
    assert subprocess.check_output([sys.executable, "-c", loaded], text=True) == "True\n"
