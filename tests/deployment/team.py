"""Redis, gunicorn and nginx on loopback, started with the commands and configuration of docs/server.md."""

import base64
import os
import re
import shlex
import signal
import socket
import ssl
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from http.client import HTTPConnection, HTTPMessage, HTTPSConnection
from pathlib import Path

import psutil

from tests.servers import BIN
from tests.tools import find_server

MANUAL = Path(__file__).parents[2] / "docs" / "server.md"
PREFIX = "/scorebench"
USER, PASSWORD = "ada", "correct horse"
LOGIN = {"Authorization": "Basic " + base64.b64encode(f"{USER}:{PASSWORD}".encode()).decode()}
PATIENCE_SECONDS = 60


@dataclass(frozen=True)
class Answer:
    status: int
    headers: HTTPMessage
    body: bytes


@dataclass(frozen=True)
class Service:
    process: psutil.Process
    port: int
    log: Path
    certificate: Path | None = None

    def get(self, path: str, **headers: str) -> Answer:
        if self.certificate:
            trust = ssl.create_default_context(cafile=self.certificate)
            connection = HTTPSConnection("127.0.0.1", self.port, timeout=PATIENCE_SECONDS, context=trust)
        else:
            connection = HTTPConnection("127.0.0.1", self.port, timeout=PATIENCE_SECONDS)
        try:
            connection.request("GET", path, headers=headers)
            response = connection.getresponse()
            return Answer(response.status, response.headers, response.read())
        finally:
            connection.close()


@dataclass(frozen=True)
class Team:
    redis: Service
    gunicorn: Service
    nginx: Service
    url: str


@contextmanager
def team_server(home: Path, reports: Path) -> Iterator[Team]:
    with ExitStack() as stack:
        cache, port = stack.enter_context(redis(home, free_port())), free_port()
        url = f"https://127.0.0.1:{port}{PREFIX}"
        app = stack.enter_context(gunicorn(home, environment(reports, url, cache.port)))
        yield Team(cache, app, stack.enter_context(nginx(home, port, app.port)), url)


def redis(home: Path, port: int):
    _, *flags = shlex.split(_swapped(_documented(r"^redis-server .*"), {"6379": port}))
    return _running([_server("redis-server"), *flags], home, port)


def environment(reports: Path, public_url: str, redis_port: int) -> dict[str, str]:
    own = {
        "/srv/runs": shlex.quote(str(reports)),
        f"https://bench.example.org{PREFIX}": public_url,
        "127.0.0.1:6379": f"127.0.0.1:{redis_port}",
    }
    return dict(re.findall(r"export (\w+)=(.*)", _swapped(_documented(r"(?:^export .*\n)+"), own)))


def gunicorn_command(port: int, *, preload: bool) -> list[str]:
    _, *flags = shlex.split(_swapped(_documented(r"^gunicorn .*"), {"8050": port}))
    if not preload:
        flags.remove("--preload")
    return [str(BIN / "gunicorn"), "--no-control-socket", *flags]


@contextmanager
def gunicorn(home: Path, variables: dict[str, str], *, preload: bool = True) -> Iterator[Service]:
    port = free_port()
    with _running(gunicorn_command(port, preload=preload), home, port, variables) as service:
        wait_until(lambda: len(service.process.children()) == 2)
        yield service
    assert "Traceback" not in service.log.read_text(), service.log.read_text()


@contextmanager
def nginx(home: Path, port: int, upstream: int, *, lets_in: str | None = None) -> Iterator[Service]:
    """`lets_in` is a network that needs no password."""
    request = "req -x509 -newkey rsa:2048 -nodes -subj /CN=127.0.0.1 -addext subjectAltName=IP:127.0.0.1"
    _openssl(*request.split(), "-keyout", home / "scorebench.key", "-out", home / "scorebench.crt")
    (home / "scorebench.htpasswd").write_text(f"{USER}:{_openssl('passwd', '-apr1', PASSWORD)}")
    own = {
        "listen 443": f"listen 127.0.0.1:{port}",
        "bench.example.org": "127.0.0.1",
        "127.0.0.1:8050": f"127.0.0.1:{upstream}",
        "/etc/nginx": home,
    }
    server = _swapped(_documented(r"(?s)(?<=```nginx\n)server.*?(?=```)"), own)
    if lets_in:
        rules = _swapped(_documented(r"(?s)^satisfy.*?(?=```)"), {"192.0.2.0/24": lets_in})
        server = _swapped(server, {"proxy_pass": f"{rules}proxy_pass"})
    scratch = [f"{kind}_temp_path {kind};" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")]
    # With no master process it keeps the test's user, who alone may read the test's folder.
    main = "daemon off; master_process off; pid nginx.pid; error_log stderr; events {}"
    (home / "nginx.conf").write_text(f"{main}\nhttp {{ access_log off; {' '.join(scratch)}\n{server}}}\n")
    with _running([_server("nginx"), "-p", str(home), "-c", "nginx.conf"], home, port) as service:
        yield Service(service.process, port, service.log, home / "scorebench.crt")


@contextmanager
def paused(*processes: psutil.Process) -> Iterator[None]:
    try:
        for process in processes:
            process.suspend()
        wait_until(lambda: all(process.status() == psutil.STATUS_STOPPED for process in processes))
        yield
    finally:
        for process in processes:
            process.resume()


def from_each_worker(app: Service, path: str) -> list[Answer]:
    """A worker that is paused accepts nothing, so the other one answers."""
    answers = []
    for other in app.process.children():
        with paused(other):
            answers.append(app.get(path))
    return answers


def wait_until(condition: Callable[[], object]) -> None:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


@contextmanager
def _running(
    command: list[str], home: Path, port: int, variables: dict[str, str] | None = None
) -> Iterator[Service]:
    log = home / f"{Path(command[0]).name}-{port}.log"
    with (
        log.open("w") as output,
        subprocess.Popen(
            command,
            cwd=home,
            env=os.environ | (variables or {}),
            stdout=output,
            stderr=output,
            process_group=0,
        ) as process,
    ):

        def is_listening() -> bool:
            assert process.poll() is None, log.read_text()
            with socket.socket() as probe:
                return probe.connect_ex(("127.0.0.1", port)) == 0

        try:
            wait_until(is_listening)
            yield Service(psutil.Process(process.pid), port, log)
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)


def _server(name: str) -> str:
    program = find_server(name)
    assert program, f"{name} is missing; `make tools` fetches it"
    return program


def _documented(pattern: str) -> str:
    (text,) = re.findall(pattern, MANUAL.read_text(encoding="utf-8"), re.MULTILINE)
    return text


def _swapped(text: str, own: dict[str, object]) -> str:
    """Each example value must be there, or the test would reach for a server that is not its own."""
    assert all(example in text for example in own), text
    return re.sub("|".join(map(re.escape, own)), lambda example: str(own[example[0]]), text)


def _openssl(*arguments: object) -> str:
    return subprocess.run(
        ["openssl", *map(str, arguments)], check=True, capture_output=True, text=True
    ).stdout
