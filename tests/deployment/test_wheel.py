"""The wheel, installed away from the checkout."""

import re
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

from tests.servers import serving

PROJECT = Path(__file__).parents[2]


def run(*command, cwd):
    ended = subprocess.run(command, cwd=cwd, capture_output=True, text=True)
    assert ended.returncode == 0, ended.stdout + ended.stderr
    return ended.stdout


def install_wheel(home):
    """The dependencies are borrowed from this environment, as installing them takes a minute."""
    environment = home / "environment"
    venv.create(environment, symlinks=True)
    python = environment / "bin" / "python"
    run(sys.executable, "-m", "build", "--wheel", "--outdir", home, PROJECT, cwd=home)
    (wheel,) = home.glob("*.whl")
    run(
        sys.executable, "-m", "pip", "--python", python, "install", "--no-deps", "--no-index", wheel, cwd=home
    )
    (packages,) = environment.glob("lib/*/site-packages")
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    assert run(python, "-c", "import dashboard; print(dashboard.__file__)", cwd=home).startswith(
        str(packages)
    )
    return environment / "bin"


def test_the_wheel_serves_the_styled_demo_and_has_harness(tmp_path):
    programs = install_wheel(tmp_path)
    with serving(program=programs / "scorebench-dashboard", cwd=tmp_path) as (address, _):

        def get(path):
            with build_opener(ProxyHandler({})).open(address + path) as response:
                return response.read()

        for page in ("/", "/studio"):
            assert b"Invented data" in get(page)
        assert b"claude-sonnet-4-6" in get("/prices")
        assert b"Plotly.newPlot" in get("/chart.html")
        assert re.search(rb'rel="stylesheet" href="/assets/base\.css', get("/embed"))
        for asset in (PROJECT / "assets").iterdir():
            assert get(f"/assets/{asset.name}") == asset.read_bytes()

    run(programs / "harness", "run", "start", "--id", "r1", "--model", "claude-sonnet-4-6", cwd=tmp_path)
    assert list((tmp_path / "runs").rglob("*.jsonl"))
