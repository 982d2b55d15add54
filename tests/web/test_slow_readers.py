"""Real servers and real sockets: readers that stall take neither the pages nor the other downloads away."""

import json
import socket
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlsplit

import pytest

from dashboard.web import admission
from dashboard.web.admission import MOST_WAITING_FOR_DATA, MOST_WAITING_FOR_VIEWS, SENT_AT_ONCE
from dashboard.web.server import THREADS, serve_in_background
from dashboard.web.settings import Settings
from tests.deployment import team
from tests.invented import folder_at
from tests.servers import serving

CANDIDATES = 12_000
ADMITTED = SENT_AT_ONCE + MOST_WAITING_FOR_DATA
PAGES = ("/healthz", "/", "/embed", "/_page/embed/_dash-layout")


@pytest.fixture(scope="module")
def reports(tmp_path_factory):
    """Invented, and too large as a download to fit in a socket's buffers."""
    path = tmp_path_factory.mktemp("large") / "runs.csv"
    rows = (f"r{n % 4},{n},{n},{'x' * 600}\n" for n in range(CANDIDATES))
    path.write_text("run_id,score,cost_usd,notes\n" + "".join(rows))
    return path.parent


def get(port, path):
    connection = HTTPConnection("127.0.0.1", port, timeout=25)
    try:
        connection.request("GET", path)
        answer = connection.getresponse()
        return team.Answer(answer.status, answer.headers, answer.read())
    finally:
        connection.close()


@contextmanager
def stalled(port, paths):
    """Ask for each path, and read nothing."""
    with ExitStack() as stack:
        readers = [stack.enter_context(socket.socket()) for _ in paths]
        for reader, path in zip(readers, paths, strict=True):
            reader.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
            reader.settimeout(25)
            reader.connect(("127.0.0.1", port))
            reader.sendall(f"GET {path} HTTP/1.1\r\nHost: 127.0.0.1\r\n\r\n".encode())
        yield readers


def is_whole(answer):
    return answer.status == 200 and len(json.loads(answer.body)["arms"][0]["points"]) == CANDIDATES


def test_pages_answer_whatever_the_number_of_stalled_readers(reports):
    with serving(reports) as (address, _):
        port = urlsplit(address).port
        with stalled(port, ["/report.json", "/candidates.csv"] * 300):
            assert [get(port, page).status for page in (*PAGES, "/chart.svg")] == [200] * 5
            refused = get(port, "/report.json")
            assert (refused.status, refused.headers["Retry-After"]) == (503, "10")
            assert "busy with other downloads" in json.loads(refused.body)["error"]
            with stalled(port, [f"/chart.html?title={n}" for n in range(90)]):
                assert [get(port, page).status for page in PAGES] == [200] * 4
        team.wait_until(lambda: is_whole(get(port, "/report.json")))


def test_honest_downloads_wait_their_turn_beside_stalled_ones(reports):
    with serving(reports) as (address, _), ThreadPoolExecutor(ADMITTED) as pool:
        port = urlsplit(address).port
        with stalled(port, ["/report.json"] * 6):
            assert all(pool.map(lambda _: is_whole(get(port, "/report.json")), range(ADMITTED - 6)))


def test_sixty_readers_of_a_wiki_all_get_its_pictures():
    with serving() as (address, _), ThreadPoolExecutor(60) as pool:
        answers = pool.map(lambda n: get(urlsplit(address).port, f"/chart.png?title={n % 5}"), range(60))
        assert {answer.status for answer in answers} == {200}


def test_pages_answer_under_gunicorn_too(reports, tmp_path):
    with (
        team.gunicorn(tmp_path, {"SCOREBENCH_REPORTS": str(reports)}) as app,
        stalled(app.port, ["/report.json"] * 150),
    ):
        assert [get(app.port, page).status for page in PAGES * 3] == [200] * 12


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux drops a stalled reader for waitress")
def test_a_stalled_reader_loses_its_place(reports, monkeypatch):
    monkeypatch.setattr(admission, "STALL_SECONDS", 1)
    port = urlsplit(serve_in_background(Settings(folder_at(reports)), 0)).port
    with stalled(port, ["/report.json"] * SENT_AT_ONCE) as readers:
        assert all(reader.recv(12) == b"HTTP/1.1 200" for reader in readers)
        assert is_whole(get(port, "/report.json"))


def test_full_lanes_leave_threads_for_pages():
    assert THREADS - ADMITTED - SENT_AT_ONCE - MOST_WAITING_FOR_VIEWS >= 6
    assert f"--threads {THREADS} " in (Path(__file__).parents[2] / "docs/server.md").read_text()
