"""The entry point of `harness`."""

import gc
import os
import signal
import sys

from dashboard.errors import UserError
from dashboard.full_disk import exit_with_error, is_disk_full

_INTERRUPTS = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)]


def main() -> None:
    # The process is short-lived and makes no cycles worth collecting, so the collector only slows it.
    gc.disable()
    for number in _INTERRUPTS:
        # A signal that is ignored, as under nohup, stays ignored.
        if signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, _exit_tidily)
    from dashboard.runner.commands import harness

    try:
        harness(prog_name="harness")
    except UserError as error:
        exit_with_error(str(error), 2)
    except UnicodeEncodeError:
        exit_with_error("A folder's name is not valid UTF-8. Rename the folder, or work in another.", 2)
    except OSError as error:
        remedy = "Free some disk space" if is_disk_full(error) else "Check the path and its permissions"
        place = f" ({os.fsdecode(error.filename)})" if error.filename else ""
        # A command that had already recorded something says in a note what to do instead of repeating it.
        advice = getattr(error, "__notes__", [f"{remedy}, then repeat the command."])[-1]
        exit_with_error(f"{error.strerror or error}{place}. {advice}", 1)
    finally:
        gc.freeze()


def _exit_tidily(number: int, frame: object) -> None:
    """Exit by an exception, so that an agent is stopped and its spend recorded. No second signal cuts that short."""
    for interrupt in _INTERRUPTS:
        signal.signal(interrupt, signal.SIG_IGN)
    sys.exit(128 + number)
