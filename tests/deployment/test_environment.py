"""The variables that configure the WSGI factory."""

import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from dashboard import wsgi
from tests.deployment.team import MANUAL, PATIENCE_SECONDS, gunicorn_command

REPORT = shlex.quote(str(Path(__file__).parents[1] / "cases" / "costs" / "reported.jsonl"))


@pytest.fixture
def create_app(monkeypatch):
    def create(**variables):
        for name, value in ({"REPORTS": REPORT, "PUBLIC_URL": "", "REDIS_URL": ""} | variables).items():
            monkeypatch.setenv(f"SCOREBENCH_{name}", value)
        return wsgi.create_app()

    return create


@pytest.mark.parametrize(
    ("name", "value", "cause"),
    [
        ("REPORTS", "", "file or folder"),
        ("REPORTS", "no-such-folder", "does not exist"),
        ("REPORTS", "'unclosed", "closing quotation"),
        ("REPORTS", f"{REPORT} --help", "No such option"),
        ("REPORTS", f"{REPORT} --set direction=up", "min or max"),
        ("PUBLIC_URL", "bench.example.org", "such as https://"),
        ("PUBLIC_URL", "https://bench.example.org:99999", "such as https://"),
        ("PUBLIC_URL", "https://bench.example.org/a/../b", "such as https://"),
        ("PUBLIC_URL", "https://[:::]", "such as https://"),
        ("REDIS_URL", "127.0.0.1", "such as redis://"),
        ("REDIS_URL", "redis://ada:secret", "such as redis://"),
    ],
)
def test_a_bad_value_is_named_in_one_line(create_app, capsys, name, value, cause):
    with pytest.raises(SystemExit):
        create_app(**{name: value})
    (message,) = capsys.readouterr().err.splitlines()
    assert f"SCOREBENCH_{name}" in message
    assert cause in message
    assert "secret" not in message


def test_redis_without_its_client_names_the_extra(create_app, capsys, monkeypatch):
    monkeypatch.setitem(sys.modules, "redis", None)
    with pytest.raises(SystemExit):
        create_app(REDIS_URL="unix:///no-such-socket")
    assert "`team` extra" in capsys.readouterr().err


@pytest.mark.parametrize("preload", [True, False])
def test_a_bad_value_stops_gunicorn(tmp_path, preload):
    command = [*gunicorn_command(0, preload=preload), "--workers", "1"]
    variables = os.environ | {"SCOREBENCH_REPORTS": "no-such-folder"}
    ended = subprocess.run(
        command, cwd=tmp_path, env=variables, capture_output=True, text=True, timeout=PATIENCE_SECONDS
    )
    assert ended.returncode != 0
    assert ended.stderr.count("'no-such-folder' does not exist") == 1
    assert "Traceback" not in ended.stderr


def test_the_public_url_is_trusted_and_is_the_base_of_links(create_app):
    client = create_app(PUBLIC_URL="https://Bench.example.org/a/b/").test_client()
    for path in ("/a/b/", "/"):  # a proxy may pass the prefix on, or strip it
        page = client.get(path, headers={"Host": "bench.example.org"}).text
        assert 'content="https://Bench.example.org/a/b/chart.png' in page
        assert 'href="/a/b/assets/site.css' in page


def test_reading_flags_follow_a_quoted_path(create_app, tmp_path):
    table = tmp_path / "team runs.csv"
    table.write_text("run_id,speedup,cost_usd\nr1,1.75,0.5\n")
    client = create_app(REPORTS=f"'{table}' --column score=speedup --set exercise=sorting").test_client()
    assert re.search(r"sorting.*1\.75", client.get("/candidates.csv").text)


def test_every_variable_is_documented():
    read = set(re.findall(r"SCOREBENCH_\w+", Path(wsgi.__file__).read_text()))
    assert read == set(
        re.findall(r"^\| `(SCOREBENCH_\w+)`", MANUAL.read_text(encoding="utf-8"), re.MULTILINE)
    )
