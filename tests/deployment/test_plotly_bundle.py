"""Fetching Plotly's basic bundle when npm fails or brings something else."""

import pytest

from dashboard.plotly_bundle import PACKAGE, provide


@pytest.fixture
def with_npm(tmp_path, monkeypatch):
    def replace(script):
        (npm := tmp_path / "npm").write_text(f"#!/bin/sh\n{script}\n")
        npm.chmod(0o755)
        monkeypatch.setenv("PATH", str(tmp_path))

    return replace


@pytest.mark.parametrize(
    ("script", "cause"),
    [("exit 1", "npm could not fetch"), ("echo other > other.tgz", "not the pinned"), ("", "not the pinned")],
)
def test_a_failed_fetch_is_one_line_and_leaves_no_other_release_behind(tmp_path, with_npm, script, cause):
    (tmp_path / "plotly").mkdir()
    (tmp_path / "plotly" / "PACKAGE").write_text("plotly.js-basic-dist-min@1.0.0")
    with_npm(script)
    notice = provide(tmp_path)
    assert cause in notice
    assert "\n" not in notice
    assert not (tmp_path / "plotly").exists()


def test_a_bundle_that_is_there_needs_no_npm(tmp_path, with_npm):
    (tmp_path / "plotly").mkdir()
    (tmp_path / "plotly" / "PACKAGE").write_text(PACKAGE)
    with_npm("exit 1")
    assert provide(tmp_path) is None
