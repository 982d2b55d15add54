"""Every file that can be had, by the name of its route. The command and the server share this list."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

from dashboard.analysis.selection import Selection
from dashboard.exports.candidates import candidates_csv, report_json
from dashboard.exports.comparison import comparison_csv, comparison_json
from dashboard.exports.pictures import image, interactive
from dashboard.reports.dataset import Dataset


@dataclass(frozen=True)
class Download:
    media_type: str
    write: Callable[[Selection], Iterator[bytes]]
    is_data: bool = False
    """Holds every exercise unless the link names one, and is too large to cache."""

    def select(self, dataset: Dataset, link: str) -> Selection:
        return Selection(dataset, link, every_exercise=self.is_data).checked()


DOWNLOADS = {
    "report.json": Download("application/json", report_json, is_data=True),
    "candidates.csv": Download("text/csv", candidates_csv, is_data=True),
    "chart.svg": Download("image/svg+xml", partial(image, "svg")),
    "chart.png": Download("image/png", partial(image, "png")),
    "chart.pdf": Download("application/pdf", partial(image, "pdf")),
    "chart.html": Download("text/html", interactive),
    "compare.json": Download("application/json", comparison_json),
    "compare.csv": Download("text/csv", comparison_csv),
}


def file_name(route: str, selection: Selection) -> str:
    """Only plain letters and digits of a user's text get into a file name."""
    stem, _, ending = route.partition(".")
    view = selection.view
    about = f"{selection.exercise or ''} {stem}"
    if stem == "chart":
        about = view.title or f"{selection.exercise or ''} {view.view} {selection.spend.key}"
    return f"{'-'.join(re.findall('[a-z0-9]+', about.lower()))[:80] or stem}.{ending}"
