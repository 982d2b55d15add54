"""Fetches Plotly's basic bundle, a quarter the size of the one in the plotly package.

`make` runs this file, and so does building a wheel. It imports nothing else of the project's, because a build has
none of its dependencies.
"""

import base64
import gzip
import hashlib
import shutil
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

import brotli

PACKAGE = "plotly.js-basic-dist-min@4.2.0"
"""Move the pin and the digest together: `npm view PACKAGE dist.integrity` prints it."""
_DIGEST = "sha512-Pfit+rvHeWjJDkFd28oNLJI4RPzJ1uS0RgxmTluvi9KmfiCsi3tu7igh2ld21Eu1wDdsys7604iRp0K1Ouc5Lw=="
_PATIENCE_SECONDS = 60


class _NotFetched(Exception):
    """Raised with the cause when the pinned package cannot be had."""


def provide(assets: Path) -> str | None:
    """Put the bundle into `assets`/plotly unless it is there. If that cannot be done, return a line that says so."""
    folder = assets / "plotly"
    pin = folder / "PACKAGE"
    if pin.is_file() and pin.read_text() == PACKAGE:
        return None
    # The pin is written last, so a fetch that was cut short is made again.
    shutil.rmtree(folder, ignore_errors=True)
    try:
        script, licence = _fetch()
    except _NotFetched as cause:
        return (
            f"{cause}, so charts use the plotly package's full plotly.js, which makes a first visit slower."
        )
    folder.mkdir()
    (folder / "LICENSE").write_bytes(licence)
    (folder / "plotly.min.js").write_bytes(script)
    (folder / "plotly.min.js.br").write_bytes(brotli.compress(script))
    (folder / "plotly.min.js.gzip").write_bytes(gzip.compress(script, mtime=0))
    pin.write_text(PACKAGE)
    return None


def _fetch() -> tuple[bytes, bytes]:
    """Return the script and its licence. `npm pack` only downloads: it runs nothing of the package's."""
    if (npm := shutil.which("npm")) is None:
        raise _NotFetched("npm was not found")
    with tempfile.TemporaryDirectory() as scratch:
        command = [npm, "pack", PACKAGE, "--prefer-offline", "--fetch-retries=0", "--ignore-scripts"]
        try:
            subprocess.run(command, cwd=scratch, check=True, capture_output=True, timeout=_PATIENCE_SECONDS)
        except (subprocess.SubprocessError, OSError):
            raise _NotFetched(f"npm could not fetch {PACKAGE}") from None
        packed = next((path for path in Path(scratch).glob("*.tgz") if _digest(path) == _DIGEST), None)
        if packed is None:
            raise _NotFetched(f"What npm fetched is not the pinned {PACKAGE}")
        with tarfile.open(packed) as archive:
            files = {member.name: file.read() for member in archive if (file := archive.extractfile(member))}
    return files["package/plotly-basic.min.js"], files["package/LICENSE"]


def _digest(path: Path) -> str:
    return "sha512-" + base64.b64encode(hashlib.sha512(path.read_bytes()).digest()).decode()


if __name__ == "__main__":
    from dashboard.resources import ASSETS

    if notice := provide(ASSETS):
        print(notice, file=sys.stderr)
