"""The hidden state folder, the locks that keep writers apart, and appending that survives a kill."""

import hashlib
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

import msgspec
from filelock import BaseFileLock, FileLock

from dashboard.atomic_write import write_atomically, write_whole
from dashboard.errors import UserError

STATE_FOLDER = ".harness"
State = TypeVar("State")


def digest(text: str) -> str:
    return hashlib.sha256(os.fsencode(text)).hexdigest()[:12]


def state_folder(parent: Path) -> Path:
    """Create the state folder in `parent`, with a .gitignore that keeps it out of git."""
    folder = parent / STATE_FOLDER
    folder.mkdir(parents=True, exist_ok=True)
    if not (ignore := folder / ".gitignore").exists():
        write_atomically(ignore, [b"*\n"])
    return folder


def cache_folder() -> Path:
    """This installation's place for what an agent's client runs, which a sandboxed agent must not change."""
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    return cache / "scorebench-dashboard" / digest(sys.executable)


def lock(parent: Path, name: str) -> BaseFileLock:
    """A lock between processes, which the system releases if its holder dies."""
    return FileLock(state_folder(parent) / f"{name}.lock")


def read_state(file: Path, shape: type[State], remedy: str) -> State:
    try:
        return msgspec.json.decode(file.read_bytes(), type=shape)
    except (msgspec.DecodeError, UnicodeDecodeError, FileNotFoundError):
        raise UserError(f"The state in {file} is damaged. {remedy}") from None


def append_lines(path: Path, lines: bytes) -> None:
    """Append whole lines, or leave the file as it was. The caller holds a lock that covers `path`."""
    with path.open("r+b", buffering=0) as file:
        size = file.seek(0, os.SEEK_END)
        file.seek(max(0, size - 1))
        # A writer that was killed leaves half a line, which must not swallow the next one.
        opening = b"" if file.read(1) in (b"\n", b"") else b"\n"
        try:
            write_whole(file, [opening + lines])
            os.fsync(file.fileno())
        except OSError:
            file.truncate(size)
            raise


@contextmanager
def advising(advice: str) -> Iterator[None]:
    """If a write fails in here, tell the user this in place of the usual advice to repeat the command."""
    try:
        yield
    except OSError as error:
        error.add_note(advice)
        raise
