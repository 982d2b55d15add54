"""Runs the real `harness` command in a folder."""

import json
import os
import shlex
import subprocess
import sys
from pathlib import Path

BIN = Path(sys.executable).parent
SONNET = "claude-sonnet-4-6"
ENVIRONMENT = {
    **{name: value for name, value in os.environ.items() if name != "HARNESS_RUN"},
    "PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}",
}


class Terminal:
    """A command is a string, split as a shell would, followed by any arguments to pass as they are."""

    def __init__(self, folder):
        self.folder = folder
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "candidate.py").write_text("SECRET_CODE = 1\n")

    def spawn(self, command, *arguments, env=None, **options):
        return subprocess.Popen(
            [BIN / "harness", *shlex.split(command), *arguments],
            cwd=self.folder,
            env=ENVIRONMENT | (env or {}),
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            **options,
        )

    def __call__(self, command, *arguments, **options):
        return answer_of(self.spawn(command, *arguments, **options))

    def start(self, flags="", *arguments, model=SONNET):
        answer = self(f"run start --id r1 --model {model} {flags}", *arguments)
        self.log = Path(answer["log"])
        return answer

    def submit(self, flags="", *arguments, **options):
        return self(f"submit candidate.py {flags}", *arguments, **options)

    def refusal(self, command, *arguments, **options):
        """The message of a command that must fail and leave every run log as it was."""
        before = self._logs()
        process = self.spawn(command, *arguments, **options)
        printed, message = process.communicate()
        assert process.returncode in (1, 2), printed
        assert printed == ""
        assert "Traceback" not in message
        assert self._logs() == before
        return message

    def events(self, kind=None):
        events = [json.loads(line) for line in self.log.read_bytes().splitlines()]
        return [event for event in events if kind in (None, event["type"])]

    def _logs(self):
        return {path: path.read_bytes() for path in self.folder.glob("runs/*.jsonl")}


def answer_of(process):
    printed, message = process.communicate()
    assert process.returncode == 0, message
    return json.loads(printed)
