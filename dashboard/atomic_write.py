"""Write a file so that no reader ever sees a part of it."""

import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO


def write_whole(file: BinaryIO, parts: Iterable[bytes]) -> None:
    """Write and flush every byte, or raise OSError. On a full disk, an unbuffered file takes a part in silence."""
    for part in parts:
        while part:
            part = part[file.write(part) or len(part) :]
    file.flush()


def write_atomically(path: Path, parts: Iterable[bytes]) -> None:
    """Replace the file at `path` with `parts`, or leave it as it was. Raises OSError if it cannot be written.

    A symlink stays, and its target is replaced. A pipe or a device, such as /dev/stdout, cannot be replaced
    and is written to. Writers need no lock: the last to finish wins.
    """
    try:
        if path.exists() and not path.is_file():
            with path.open("wb") as device:
                device.writelines(parts)
        else:
            _replace(Path(os.path.realpath(path)), parts)
    except OSError as error:
        # The error would name the draft, or no file at all.
        error.filename = str(path)
        raise


def _replace(target: Path, parts: Iterable[bytes]) -> None:
    # The draft is hidden, so a served folder never reads it. tempfile would make it private to its owner.
    draft = target.with_name(f".{os.urandom(8).hex()}.draft")
    try:
        with draft.open("xb") as file:
            file.writelines(parts)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
    # Syncing the folder lets the new name survive a power cut. Windows and some network drives refuse.
    with suppress(OSError):
        folder = os.open(target.parent, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)
