"""Run a judge from a process of its own, which ends it even if `harness` is killed or stopped.

The arguments are the folder, the time limit and the command. Standard input is a pipe from `harness`, which
the system closes when `harness` dies. The outcome is printed as JSON.
"""

import json
import os
import signal
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import IO, Any

from dashboard.runner import processes

_TAIL_BYTES = 4096
_DRAIN_SECONDS = 1


class _Tail:
    """Keeps the end of what comes through a pipe. In a file on a full disk, a score could lose its last digits."""

    def __init__(self, pipe: IO[bytes]) -> None:
        self._kept = b""
        self._reader = threading.Thread(target=self._read, args=[pipe], daemon=True)
        self._reader.start()

    def _read(self, pipe: IO[bytes]) -> None:
        while more := os.read(pipe.fileno(), 2**16):
            self._kept = (self._kept + more)[-_TAIL_BYTES - 1 :]

    def text(self) -> str:
        # A process that could not be ended may hold the pipe open.
        self._reader.join(_DRAIN_SECONDS)
        # The mark keeps the end of an overlong line from passing for a number.
        mark = "…" if len(self._kept) > _TAIL_BYTES else ""
        return mark + self._kept[-_TAIL_BYTES:].decode(errors="replace").removeprefix("\ufeff").strip()


def _guard(command: list[str], folder: str, seconds: float) -> dict[str, Any]:
    processes.adopt_orphans()
    signal.signal(signal.SIGTERM, lambda number, frame: sys.exit(128 + number))
    try:
        judge = subprocess.Popen(
            command,
            cwd=folder,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            start_new_session=True,
        )
    except OSError as error:
        return {"start_error": error.strerror}
    stdout, stderr = (_Tail(pipe) for pipe in (judge.stdout, judge.stderr) if pipe)
    try:
        _wait_for_first(seconds, judge.wait, lambda: os.read(sys.stdin.fileno(), 1))
        code = judge.returncode
    finally:
        processes.kill_all(judge)
        if sys.platform == "darwin":
            # Orphans cannot be adopted there, but most stay in the judge's group.
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(judge.pid, signal.SIGKILL)
    return {"code": code, "stdout": stdout.text(), "stderr": stderr.text()}


def _wait_for_first(seconds: float, *waits: Callable[[], object]) -> None:
    ended = threading.Event()

    def watch(wait: Callable[[], object]) -> None:
        wait()
        ended.set()

    for wait in waits:
        threading.Thread(target=watch, args=[wait], daemon=True).start()
    ended.wait(min(seconds, threading.TIMEOUT_MAX))


if __name__ == "__main__":
    print(json.dumps(_guard(sys.argv[3:], sys.argv[1], float(sys.argv[2]))))
