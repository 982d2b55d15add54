"""A real server and a real browser, for the tests and the benchmarks."""

import re
import shutil
import subprocess
import sys
import threading
from contextlib import contextmanager
from pathlib import Path

BIN = Path(sys.executable).parent
BROWSER_FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--no-first-run",
    "--disable-quic",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost",
]


def launch_browser(playwright):
    """The Chromium on PATH, or else Playwright's own."""
    found = shutil.which("chromium") or shutil.which("chromium-browser")
    return playwright.chromium.launch(executable_path=found, args=BROWSER_FLAGS)


@contextmanager
def serving(*arguments, program=BIN / "scorebench-dashboard", cwd=None):
    """Yields the address, with no slash at its end, and the process. Fails if the server logs a traceback."""
    command = [program, "serve", "--port", "0", *map(str, arguments)]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, cwd=cwd) as process:
        said = []
        listener = threading.Thread(target=lambda: said.extend(process.stderr))
        try:
            for line in process.stderr:
                said.append(line)
                if address := re.search(r" at (http\S+)/$", line):
                    break
            else:
                raise AssertionError(f"the server did not start: {''.join(said)}")
            listener.start()
            yield address[1], process
        finally:
            process.terminate()
            if listener.is_alive():
                listener.join()
        assert "Traceback" not in "".join(said), "".join(said)
