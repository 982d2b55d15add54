"""How a command ends when it cannot write."""

import errno
import os
import sys
from contextlib import suppress
from typing import NoReturn


def is_disk_full(error: OSError) -> bool:
    """Whether a write failed for lack of room, be it the disk's, a quota's or a limit's."""
    return error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


def exit_with_error(message: str, code: int) -> NoReturn:
    """Say why on standard error and exit, even if that stream or standard output is what is full."""
    with suppress(OSError):
        print(f"Error: {message}", file=sys.stderr)
    for stream in filter(None, (sys.stdout, sys.stderr)):
        try:
            stream.flush()
        except OSError:
            # Python would try again as it exits, print the failure and change the exit code.
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
    sys.exit(code)
