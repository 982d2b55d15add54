"""A full disk is a message, and leaves nothing half written. A limit on the size of files stands in for it."""

import json
import os
import resource
import subprocess
from pathlib import Path
from urllib.error import HTTPError
from urllib.request import Request, urlopen

import psutil
import pytest

from dashboard import load
from dashboard.resources import DEMO
from tests.servers import BIN, serving


def command(*arguments, room=resource.RLIM_INFINITY, unbuffered="", **options):
    return subprocess.run(
        [BIN / "scorebench-dashboard", *arguments],
        env=os.environ | {"PYTHONDONTWRITEBYTECODE": "1", "PYTHONUNBUFFERED": unbuffered},
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room)),
        stderr=subprocess.PIPE,
        text=True,
        **options,
    )


@pytest.mark.parametrize(
    "words", ["export .", "compare .", "compare . --json", "check .", "prices", "--help"]
)
def test_a_full_standard_output_is_one_message(tmp_path, words):
    (tmp_path / "runs.csv").write_text("run_id,score,cost_usd\nr,1,1\nr,2,lots\n")
    with Path("/dev/full").open("wb") as full:
        done = command(*words.split(), stdout=full, cwd=tmp_path)
    assert (done.returncode, "Traceback" in done.stderr) == (2, False)
    assert done.stderr.endswith("so it is incomplete: No space left on device.\n")


def test_an_unbuffered_output_that_is_cut_short_is_no_success(tmp_path):
    with (tmp_path / "out.csv").open("wb") as file:
        done = command("export", DEMO, "--format", "csv", room=5000, unbuffered="1", stdout=file)
    assert (done.returncode, "incomplete" in done.stderr) == (2, True)


def test_an_export_that_does_not_fit_leaves_the_earlier_one(tmp_path):
    (tmp_path / "out.json").write_text("earlier")
    done = command("export", DEMO, "-o", "out.json", room=5000, cwd=tmp_path)
    assert (done.returncode, done.stderr) == (2, "Error: Cannot write out.json: File too large.\n")
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"out.json": "earlier"}


def test_save_names_the_file_that_did_not_fit():
    with pytest.raises(OSError, match="No space left on device: '/dev/full'"):
        load().save("/dev/full", format="csv")


def test_a_dash_is_standard_output(tmp_path):
    done = command("export", DEMO, "-o", "-", stdout=subprocess.PIPE, cwd=tmp_path)
    assert (json.loads(done.stdout)["format"], list(tmp_path.iterdir())) == (1, [])


def test_the_server_needs_no_room_on_disk():
    with serving() as (address, process):
        psutil.Process(process.pid).rlimit(resource.RLIMIT_FSIZE, (0, 0))
        for route in ("report.json", "chart.html", "chart.png"):
            with urlopen(f"{address}/{route}") as answer:
                assert answer.read()
        with pytest.raises(HTTPError, match="405") as refusal:
            urlopen(Request(f"{address}/report.json", b"x" * 2**20))
        refusal.value.close()
