"""The folders that ship with the package: inside it in a wheel, and beside it in a checkout."""

from importlib.resources import files
from pathlib import Path

_PACKAGE = Path(__file__).parent
_HOME = _PACKAGE if (_PACKAGE / "assets").is_dir() else _PACKAGE.parent

ASSETS = _HOME / "assets"
DEMO = _HOME / "data_fixtures" / "demo"
DEMOS = {"runs": DEMO, "suite": _HOME / "data_fixtures" / "suite"}
"""The invented reports, by the name that `--demo` takes."""


def plotly_script() -> Path:
    """Plotly's basic bundle where the set-up could fetch it, and else the plotly package's full one."""
    if (ASSETS / "plotly" / "PACKAGE").is_file():
        return ASSETS / "plotly" / "plotly.min.js"
    return Path(str(files("plotly"))) / "package_data" / "plotly.min.js"
