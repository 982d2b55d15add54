"""The package as users install it, with npm and without, serving from a folder away from the checkout."""

import os
import shutil
import subprocess
import sys
import sysconfig
import venv
import zipfile
from pathlib import Path

import pytest
from playwright.sync_api import expect

from dashboard import __version__
from dashboard.views import VIEWS
from tests.browser.pointing import visit
from tests.servers import serving

PROJECT = Path(__file__).parents[2]
FALLBACK = "npm was not found, so charts use the plotly package's full plotly.js"


def run(*command, cwd, **variables):
    ended = subprocess.run(command, cwd=cwd, env=os.environ | variables, capture_output=True, text=True)
    assert ended.returncode == 0, ended.stdout + ended.stderr
    return ended.stdout + ended.stderr


@pytest.fixture
def checkout(tmp_path, monkeypatch):
    """A repository of the project's sources, with nothing fetched."""
    monkeypatch.delenv("PYTHONPATH", raising=False)
    copy = tmp_path / "checkout"
    shutil.copytree(
        PROJECT, copy, ignore=shutil.ignore_patterns(".*", "__pycache__", "plotly", "tests", "runs")
    )
    shutil.copy(PROJECT / ".gitignore", copy)
    author = ["-c", "user.name=Test", "-c", "user.email=test@example.org", "-c", "commit.gpgsign=false"]
    for command in (["init"], ["add", "."], [*author, "commit", "--message", "Copy"]):
        run("git", *command, cwd=copy)
    return copy


def build_wheel(checkout, **variables):
    home = checkout.parent
    said = run(sys.executable, "-m", "build", "--wheel", "--outdir", home, checkout, cwd=home, **variables)
    (wheel,) = home.glob("*.whl")
    return wheel, said


def install(source, home):
    """The dependencies are borrowed from this environment, as installing them takes a minute."""
    environment = home / "environment"
    venv.create(environment, symlinks=True)
    python = environment / "bin" / "python"
    run(sys.executable, "-m", "pip", "--python", python, "install", "--no-deps", source, cwd=home)
    (packages,) = environment.glob("lib/*/site-packages")
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    assert run(python, "-c", "import dashboard; print(dashboard.__file__)", cwd=home).startswith(
        str(packages)
    )
    return environment / "bin"


def check_the_demo(page, programs, home, *, is_basic):
    def check_the_chart():
        expect(page.locator(".js-plotly-plot .trace").first).to_be_attached()
        assert page.evaluate("'surface' in Plotly.PlotSchema.get().traces") is not is_basic

    with serving("--demo", "suite", program=programs / "scorebench-dashboard", cwd=home) as (address, _):
        assert page.request.get(f"{address}/healthz").json()["version"] == __version__
        for view in VIEWS:
            visit(page, f"{address}/?view={view}")
            check_the_chart()
        expect(page.locator(".demo")).to_have_text("Invented data")
        expect(page.locator("header")).to_have_css("display", "flex")
        (home / "chart.html").write_bytes(page.request.get(f"{address}/chart.html").body())
        page.goto((home / "chart.html").as_uri())
        check_the_chart()


def test_a_wheel_has_the_basic_bundle_and_its_licence_and_none_of_it_is_committed(page, checkout, tmp_path):
    wheel, said = build_wheel(checkout)
    with zipfile.ZipFile(wheel) as archive:
        assert b"Plotly" in archive.read("dashboard/assets/plotly/LICENSE")
    assert "full plotly.js" not in said
    assert run("git", "status", "--porcelain", cwd=checkout) == ""
    programs = install(wheel, tmp_path)
    check_the_demo(page, programs, tmp_path, is_basic=True)

    run(programs / "harness", "run", "start", "--id", "r1", "--model", "claude-sonnet-4-6", cwd=tmp_path)
    assert list((tmp_path / "runs").rglob("*.jsonl"))


def test_an_install_from_git_has_the_basic_bundle(page, checkout, tmp_path):
    check_the_demo(page, install(f"git+{checkout.as_uri()}", tmp_path), tmp_path, is_basic=True)


def test_without_npm_the_build_says_so_and_the_full_bundle_serves(page, checkout, tmp_path):
    wheel, said = build_wheel(checkout, PATH=str(tmp_path / "nothing"))
    assert sum(FALLBACK in line for line in said.splitlines()) == 1
    check_the_demo(page, install(wheel, tmp_path), tmp_path, is_basic=False)
