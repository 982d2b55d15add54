"""Fetches Plotly's basic bundle into assets/ before a wheel is built."""

import runpy
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class PlotlyBundleHook(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        # Run as a file: the project is not on the path while it is built.
        provide = runpy.run_path(str(Path(self.root, "dashboard", "plotly_bundle.py")))["provide"]
        if notice := provide(Path(self.root, "assets")):
            self.app.display_warning(notice)
