"""Harbor's jobs and trials that share a name, which no one trial can show."""

import pandas as pd

from dashboard.arrays import Ints
from dashboard.formatting import listing, quoted
from dashboard.reports.problems import Problem
from dashboard.schema.fields import GROUP_IDENTITY

HARBOR = "Harbor"


def shared_names(runs: pd.DataFrame, counts_as: Ints) -> list[Problem]:
    """List what a shared name has joined. `counts_as` gives the label of the run that counts for each run."""
    if "tool" not in runs or not (is_trial := runs["tool"] == HARBOR).any():
        return []
    trials = runs.loc[is_trial, [*GROUP_IDENTITY, "run_id", "file"]]
    trials = trials.assign(job=trials["file"].str.replace(r"/?[^/]*/?[^/]*$", "", regex=True))
    is_copy = counts_as[trials.index] != trials.index
    return _copies_within_jobs(
        trials[is_copy], trials.reindex(counts_as[trials.index[is_copy]])
    ) + _pooled_jobs(trials[~is_copy])


def _copies_within_jobs(copies: pd.DataFrame, originals: pd.DataFrame) -> list[Problem]:
    """A whole job may well be copied, but within one job each trial has a name of its own."""
    is_within = copies["job"].to_numpy() == originals["job"].to_numpy()
    action = "It counts once; if they are different trials, give one another trial_name"
    return [
        Problem(file, 0, "trial_name", f"{other} has the same trial name, start and figures", action)
        for file, other in zip(copies["file"][is_within], originals["file"][is_within], strict=True)
    ]


def _pooled_jobs(trials: pd.DataFrame) -> list[Problem]:
    group = list(GROUP_IDENTITY)
    jobs = trials.drop_duplicates([*group, "job"])
    # A trial that was reached through a link may lie in a folder that is not its job's.
    jobs = jobs[jobs["job"].str.replace(r".*/", "", regex=True) == jobs["strategy"]]
    problems = set()
    for _, pooled in jobs[jobs.duplicated(group, keep=False)].groupby(group):
        folders = sorted(pooled["job"])
        cause = f"the jobs {listing(folders, limit=5)} are all named {quoted(pooled['strategy'].iloc[0])}"
        action = "Their trials count as one strategy; to compare the jobs, rename their folders"
        problems.add(Problem(folders[0], 0, "strategy", cause, action))
    return list(problems)
