"""Runs `harness run exec` on stand-ins for the agents."""

import shlex
import signal
import subprocess
import sys

from tests.runner.launching import ROOT
from tests.runner.terminal import SONNET, Terminal


class Launcher(Terminal):
    """Starts `harness` by its full path, with its virtual environment left off PATH."""

    def __init__(self, folder):
        super().__init__(folder / "work")
        self.home, programs = folder / "home", folder / "bin"
        programs.mkdir()
        for agent in ("claude", "codex", "gemini", "opencode"):
            start = f'exec {shlex.quote(sys.executable)} -m tests.runner.scripted_agent {agent} "$@"'
            (programs / agent).write_text(f"#!/bin/sh\n{start}\n")
            (programs / agent).chmod(0o755)
        self.environment = {
            **dict.fromkeys(("CLAUDE_CONFIG_DIR", "CODEX_HOME", "GEMINI_CLI_HOME", "XDG_CACHE_HOME"), ""),
            "HOME": str(self.home),
            "PATH": f"{programs}:/usr/bin:/bin",
            "PYTHONPATH": str(ROOT),
        }

    def begin(self, command, steps="", flags="", **variables):
        line = f"run exec --id r1 --model {SONNET} {flags} -- {command}"
        return self.spawn(
            line,
            env=self.environment | {"STEPS": steps} | variables,
            stdin=subprocess.PIPE,
            # Tests that a shell started in the background would pass on an ignored SIGINT.
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )

    def execute(self, *arguments, typed="", **keywords):
        process = self.begin(*arguments, **keywords)
        self.printed, self.said = process.communicate(typed)
        assert "Traceback" not in self.said
        return process.returncode

    @property
    def log(self):
        (log,) = self.folder.glob("runs/*.jsonl")
        return log

    def totals(self, kind):
        return [event.get("total_tokens") for event in self.events(kind)]
