"""What tests/tools.py does on a machine that lacks things. The installers only write down their arguments."""

import os
import shutil
import sys

import pytest

from tests import tools

INSTALL = "apt-get -q install --yes --no-install-recommends"


@pytest.fixture
def machine(tmp_path, monkeypatch):
    """A machine with nothing but the named programs. Returns a reader of the commands that were run."""
    log, programs = tmp_path / "commands", tmp_path / "bin"
    log.touch()
    programs.mkdir()
    (programs / "env").symlink_to(shutil.which("env"))
    monkeypatch.setenv("PATH", str(programs))
    monkeypatch.setattr(sys, "executable", "python")
    monkeypatch.setattr(tools, "FONT_FOLDERS", [tmp_path])
    monkeypatch.setattr(tools, "_has_playwrights_chromium", lambda: False)
    monkeypatch.setattr("matplotlib.get_cachedir", lambda: tmp_path)

    def having(*names, user=0, offers=""):
        monkeypatch.setattr(os, "geteuid", lambda: user)
        scripts = {name: f'echo {name} "$@" >> "{log}"' for name in ("python", *names)}
        for name, script in (scripts | {"apt-cache": f"echo '{offers}'"}).items():
            (programs / name).write_text(f"#!/bin/sh\n{script}\n")
            (programs / name).chmod(0o755)
        return lambda: log.read_text().splitlines()

    return having


@pytest.mark.parametrize(("user", "prefix"), [(0, ""), (1000, "sudo env DEBIAN_FRONTEND=noninteractive ")])
def test_chromium_comes_from_apt_after_an_update(machine, capsys, user, prefix):
    commands = machine("apt-get", "sudo", user=user, offers="chromium - web browser")
    tools.provide_chromium()
    assert commands() == [f"{prefix}apt-get -q update", f"{prefix}{INSTALL} chromium"]
    assert "none on PATH" in capsys.readouterr().err


@pytest.mark.parametrize(("programs", "flags"), [((), ""), (("apt-get",), "--with-deps ")])
def test_chromium_comes_from_playwright_where_apt_has_none(machine, programs, flags):
    commands = machine(*programs)
    tools.provide_chromium()
    assert commands()[-1] == f"python -m playwright install {flags}chromium"


def test_a_chromium_on_path_is_enough(machine):
    commands = machine("apt-get", "chromium")
    tools.provide_chromium()
    assert commands() == []


@pytest.mark.parametrize(("programs", "expected"), [((), [f"{INSTALL} npm"]), (("npm",), [])])
def test_npm_is_installed_where_it_is_missing(machine, programs, expected):
    commands = machine("apt-get", *programs)
    tools.provide_npm()
    assert commands()[1:] == expected


def test_only_the_missing_font_is_installed_and_matplotlib_looks_again(machine, tmp_path):
    commands = machine("apt-get")
    (tmp_path / "LiberationSans-Regular.ttf").touch()
    (listing := tmp_path / "fontlist-v390.json").touch()
    tools.provide_fonts()
    assert commands() == ["apt-get -q update", f"{INSTALL} fonts-noto-cjk"]
    assert not listing.exists()


def test_without_apt_it_says_what_to_install(machine, monkeypatch):
    machine()
    monkeypatch.setattr(tools, "find_server", shutil.which)
    with pytest.raises(SystemExit, match="redis-server and nginx on PATH"):
        tools.provide_servers()
    with pytest.raises(SystemExit, match="Liberation Sans and Noto Sans CJK"):
        tools.provide_fonts()
