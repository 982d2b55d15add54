"""The groups and runs that a link's `hide` and `hide_run` take out of a view."""

from dataclasses import dataclass, field
from functools import cache

import numpy as np
import pandas as pd

from dashboard.analysis.groups import Groups, group_runs
from dashboard.arrays import Bools
from dashboard.formatting import quoted
from dashboard.link import Link
from dashboard.reports.dataset import Dataset


@dataclass(frozen=True)
class Hidden:
    """Each value of the link that hides something here, with the position of what it hides."""

    groups: dict[str, int] = field(default_factory=dict)
    runs: dict[str, int] = field(default_factory=dict)
    unknown: dict[tuple[str, str], str] = field(default_factory=dict)
    """A sentence for each parameter and value that names nothing. What is only out of view is no fault."""

    def is_shown(self, groups: Groups) -> Bools:
        is_shown = ~np.isin(groups.of_run, list(self.groups.values()))
        is_shown[list(self.runs.values())] = False
        return is_shown


def find_hidden(dataset: Dataset, runs: pd.DataFrame, groups: Groups, link: Link) -> Hidden:
    hidden = Hidden()
    everyone = cache(lambda: group_runs(dataset, dataset.runs, link.group))
    for name in link.hide:
        if (group := groups.find(name)) is not None:
            hidden.groups[name] = group
        elif everyone().find(name) is None:
            hidden.unknown["hide", name] = f"There is no single group {quoted(name)} to hide."

    named = np.flatnonzero(runs["run_id"].isin(link.hide_run))
    with_id: dict[str, list[int]] = {}
    for position, run_id in zip(named.tolist(), runs["run_id"].iloc[named].tolist(), strict=True):
        with_id.setdefault(run_id, []).append(position)
    keyed = dataset.find_runs(link.hide_run)
    for key in link.hide_run:
        if (run := keyed.get(key)) is not None:
            if run in runs.index:
                hidden.runs[key] = int(runs.index.searchsorted(run))
        elif len(with_id.get(key, ())) == 1:
            hidden.runs[key] = with_id[key][0]
        else:
            hidden.unknown["hide_run", key] = f"There is no single run {quoted(key)} to hide."
    return hidden
