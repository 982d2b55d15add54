"""Two gunicorn workers with Redis, behind nginx."""

import gzip
import json
import pickle
import re
from urllib.parse import urlencode

import pytest
from redis import Redis

from dashboard.link import MAX_TITLE
from tests.deployment import team as services
from tests.deployment.team import LOGIN, PREFIX, from_each_worker, paused, wait_until

WARNING = "The cache is not answering"


def write_report(folder, strategy):
    rows = [f"r1,sorting,{strategy},max,{score},{score / 10}" for score in (1, 2, 3)]
    (folder / "runs.csv").write_text(
        "\n".join(["run_id,exercise,strategy,direction,score,cost_usd", *rows, ""])
    )


@pytest.fixture(scope="module")
def reports(tmp_path_factory):
    folder = tmp_path_factory.mktemp("team runs")
    write_report(folder, "strategy-0")
    return folder


@pytest.fixture(scope="module")
def team(tmp_path_factory, reports):
    with services.team_server(tmp_path_factory.mktemp("team"), reports) as running:
        yield running


def test_a_picture_lands_in_redis_and_serves_every_worker_and_another_server(team, reports, tmp_path):
    path = "/chart.svg?title=Shared"
    with Redis("127.0.0.1", team.redis.port) as cache:
        before = set(cache.keys("scorebench:*:chart.svg:*"))
        drawn = team.gunicorn.get(path).body
        (key,) = set(cache.keys("scorebench:*:chart.svg:*")) - before
        assert b"Shared" in drawn
        assert drawn in cache.get(key)
        assert cache.ttl(key) > 0
        # No worker would draw this, so whoever answers with it has read it from Redis.
        cache.set(key, b"!" + pickle.dumps((b"from Redis", "chart.svg")))

    assert [answer.body for answer in from_each_worker(team.gunicorn, path)] == [b"from Redis"] * 2
    variables = services.environment(reports, team.url, team.redis.port)
    with services.gunicorn(tmp_path, variables, preload=False) as second:
        assert [answer.body for answer in from_each_worker(second, path)] == [b"from Redis"] * 2


def test_each_preloaded_worker_follows_a_report_that_changes_but_keeps_its_size(team, reports):
    def versions():
        return {
            json.loads(answer.body)["data_version"] for answer in from_each_worker(team.gunicorn, "/healthz")
        }

    for strategy in ("strategy-1", "strategy-2"):
        old = versions()
        write_report(reports, strategy)
        wait_until(lambda old=old: not versions() & old)
        for path in ("/chart.svg", "/chart.html", "/candidates.csv"):
            for answer in from_each_worker(team.gunicorn, path):
                assert set(re.findall(r"strategy-\d", answer.body.decode())) == {strategy}


def test_pages_load_while_redis_hangs_or_is_gone_and_it_is_used_again_when_it_returns(reports, tmp_path):
    def pages_load(title):
        for route in ("/", "/chart.svg"):
            for answer in from_each_worker(app, f"{route}?title={title}"):
                assert (answer.status, title.encode() in answer.body) == (200, True)

    port = services.free_port()
    with services.gunicorn(tmp_path, services.environment(reports, "", port)) as app:
        pages_load("Absent")
        assert f"{WARNING} (ConnectionError)" in app.log.read_text()

        with services.redis(tmp_path, port) as redis, Redis("127.0.0.1", port) as cache:

            def is_used_by_both_workers():
                from_each_worker(app, "/")
                return len(cache.client_list()) == 3

            wait_until(is_used_by_both_workers)
            assert cache.keys("scorebench:*")
            with paused(redis.process):
                pages_load("Hanging")
            assert f"{WARNING} (TimeoutError)" in app.log.read_text()
        pages_load("Stopped")


@pytest.mark.parametrize(
    "route", ["", "embed", "chart.png", "report.json", "healthz", "_page/embed/_dash-layout"]
)
def test_nginx_asks_for_the_login(team, route):
    assert team.nginx.get(f"{PREFIX}/{route}").status == 401
    assert team.nginx.get(f"{PREFIX}/{route}", **LOGIN).status == 200


@pytest.mark.parametrize("route", ["", "assets/plotly.min.js", "assets/site.css", "chart.svg", "report.json"])
def test_answers_come_through_nginx_compressed(team, route):
    answer = team.nginx.get(f"{PREFIX}/{route}", **LOGIN, **{"Accept-Encoding": "gzip"})
    assert answer.status == 200
    assert len(gzip.decompress(answer.body)) > len(answer.body)


def test_a_reader_outside_the_network_that_is_let_in_still_logs_in(team, tmp_path):
    with services.nginx(tmp_path, services.free_port(), team.gunicorn.port, lets_in="127.0.0.2") as nginx:
        assert nginx.get(f"{PREFIX}/healthz").status == 401
        assert nginx.get(f"{PREFIX}/healthz", **LOGIN).status == 200


def test_the_prefix_without_its_slash_leads_to_the_page(team):
    assert team.nginx.get(f"{PREFIX}?view=best").headers["Location"] == f"{team.url}/?view=best"


def test_a_foreign_host_is_refused_and_told_the_flag(team):
    for server in (team.gunicorn, team.nginx):
        answer = server.get(f"{PREFIX}/report.json", Host="elsewhere.example", **LOGIN)
        assert answer.status == 400
        assert b"--public-url" in answer.body
        assert b"SCOREBENCH_PUBLIC_URL" in answer.body


@pytest.mark.parametrize("route", ["/", "/studio", "/embed", "/chart.html"])
def test_the_longest_titles_in_any_script_get_through_with_many_filters(team, route):
    title = "𠮷" * MAX_TITLE  # twelve characters each, in a link
    query = urlencode({"title": title, "subtitle": title, "effort": ["(none)"] * 120}, doseq=True)
    answer = team.nginx.get(f"{PREFIX}{route}?{query}", **LOGIN)
    assert (answer.status, title.encode() in answer.body) == (200, True)
