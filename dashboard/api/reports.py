"""`Reports`, which gives what was loaded as tables, figures, files and a server."""

from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO

import pandas as pd

from dashboard.analysis.selection import Scope, Selection
from dashboard.api.keywords import as_query, naming_keywords, with_keywords
from dashboard.api.replacing import check_replaceable, signed
from dashboard.atomic_write import write_atomically, write_whole
from dashboard.exports import frames
from dashboard.exports.candidates import exported_runs
from dashboard.exports.comparison import comparison_data
from dashboard.exports.downloads import DOWNLOADS, download_for
from dashboard.formatting import plural
from dashboard.render.chart import Chart
from dashboard.render.palette import THEMES
from dashboard.render.plotly_figure import standalone_figure
from dashboard.reports.folder import Folder, Progress
from dashboard.reports.problems import count_of
from dashboard.views import build_chart, select
from dashboard.views.notes import missing_cost_note

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from plotly.graph_objects import Figure

_FIGURE_WIDTH, _FIGURE_HEIGHT = 960, 600


class Reports:
    """The runs that `load` read, as they were at that moment. Only `serve` follows later changes.

    The methods that show a view take the parameters of a link as keywords, such as `view="best"`, `budget=5`
    or `strategy=["plan", "rush"]`. `link` takes a pasted URL, and keywords replace its parameters.
    """

    def __init__(self, folder: Folder, progress: Progress | None = None) -> None:
        self.folder = folder
        self.dataset = folder.at_once(progress)

    def __repr__(self) -> str:
        counts = {
            "run": len(self.dataset.runs),
            "candidate": int(self.dataset.runs["count"].sum()),
            "exercise": len(self.dataset.exercises),
            "problem": count_of(self.dataset.problems),
        }
        return ", ".join(plural(number, noun) for noun, number in counts.items())

    @cached_property
    def candidates(self) -> pd.DataFrame:
        """The rows and columns of `candidates.csv`: each candidate, with its run's fields and its cost."""
        return frames.candidates_frame(select(self.dataset, "", Scope.ALL_EXERCISES))

    @cached_property
    def runs(self) -> pd.DataFrame:
        """A row for each run: its fields as they are exported, its best score and its spend."""
        return frames.runs_frame(select(self.dataset, "x=cost", Scope.ALL_EXERCISES))

    @cached_property
    def problems(self) -> pd.DataFrame:
        """What could not be read: the `file`, `line`, `field` and `cause`, and the `action` that was taken.

        `count` is the number of faults that a row stands for, and `sheet` names a workbook's sheet.
        """
        rows = [
            (
                problem.file,
                problem.line or None,
                problem.field,
                *map(with_keywords, (problem.cause, problem.action)),
                problem.count,
                problem.sheet,
            )
            for problem in self.dataset.problems
        ]
        return pd.DataFrame(
            rows, columns=["file", "line", "field", "cause", "action", "count", "sheet"]
        ).astype({"line": "Int64"})

    def select(self, link: str = "", **view: Any) -> Selection:
        """Apply a view to the reports, or raise an error that says what is wrong with it."""
        with naming_keywords():
            return select(self.dataset, as_query(link, view)).checked()

    def compare(self, link: str = "", **view: Any) -> pd.DataFrame:
        """The comparison, a row for each group. `.attrs` has the `summary`, the `notes` and the budget."""
        selection = self.select(link, **view)
        data = comparison_data(selection)
        data["notes"] = _notes_for_python(selection, data["notes"])
        frame = pd.DataFrame(data.pop("groups"))
        frame.attrs.update(data)
        return frame

    def figure(self, link: str = "", **view: Any) -> "Figure":
        """The view as a Plotly figure, with its title, legend, caption and hover text."""
        from plotly.graph_objects import Figure

        selection = self.select(link, **view)
        width, height = selection.link.width or _FIGURE_WIDTH, selection.link.height or _FIGURE_HEIGHT
        theme = THEMES[selection.link.theme or "light"]
        return Figure(standalone_figure(_chart_for_python(selection), theme, width, height))

    def plot(self, link: str = "", *, ax: "Axes | None" = None, **view: Any) -> "Axes":
        """Draw the view on matplotlib Axes, or on new ones, and return them."""
        from dashboard.render.image import draw_on_axes

        selection = self.select(link, **view)
        return draw_on_axes(_chart_for_python(selection), THEMES[selection.link.theme or "light"], ax)

    def save(
        self, file: str | PathLike[str] | BinaryIO, link: str = "", *, format: str | None = None, **view: Any
    ) -> None:
        """Write the view as a picture, or its candidates as data.

        Args:
            file: A path, or a file that is open for bytes. Among the reports, only an earlier export is replaced.
            link: A pasted URL or a query string.
            format: One of png, svg, pdf, html, csv and json. The default is the path's ending.
            view: The parameters of a link.

        Raises:
            OSError: The file cannot be written, as on a full disk. A path then holds what it held before.
        """
        with naming_keywords():
            is_path = isinstance(file, str | PathLike)
            download = DOWNLOADS[download_for(format or (Path(str(file)).suffix if is_path else ""))]
            selection = download.select(self.dataset, as_query(link, view))
            parts: Iterable[bytes] = download.write(selection)
            if not isinstance(file, str | PathLike):
                write_whole(file, parts)
                return
            path = Path(file).expanduser()
            if self.folder.covers(path):
                written = exported_runs(selection).index if download.is_data else pd.Index([])
                check_replaceable(path, self.folder, self.dataset, written)
                parts = signed(parts, download.media_type)
            write_atomically(path, parts)

    def serve(self, *, host: str = "127.0.0.1", port: int = 0, public_url: str | None = None) -> str:
        """Serve the dashboard in the background until Python exits, and return its address.

        Args:
            host: The address to listen on. There is no login, so keep to loopback unless the network is trusted.
            port: The default, 0, takes a free port.
            public_url: The address that people use, where a proxy stands in front.
        """
        from dashboard.web.server import serve_in_background
        from dashboard.web.settings import Settings

        with naming_keywords():
            return serve_in_background(Settings(self.folder, host, public_url), port)


def _notes_for_python(selection: Selection, notes: Iterable[str]) -> list[str]:
    """Only the note that names flags is reworded, because the others hold names that may look like flags."""
    return [with_keywords(note) if note == missing_cost_note(selection) else note for note in notes]


def _chart_for_python(selection: Selection) -> Chart:
    chart = build_chart(selection)
    caption = tuple(_notes_for_python(selection, chart.caption))
    return replace(chart, caption=caption, empty=chart.empty and with_keywords(chart.empty))
