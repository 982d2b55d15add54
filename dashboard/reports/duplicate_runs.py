"""Runs that share an identity: a copy counts once, and different runs get different ids."""

import numpy as np
import pandas as pd

from dashboard.arrays import Bools, Ints
from dashboard.formatting import quoted
from dashboard.reports.harbor_names import shared_names
from dashboard.reports.problems import Level, Places, Problem
from dashboard.reports.run_likeness import Column, Likeness, first_figures, likeness
from dashboard.schema.fields import IDENTITY

_IDENTITY = list(IDENTITY)
_PREFERRED = {"is_log": False, "count": False, "finished": False, "is_export": True, "precedence": True}
"""Whether each column ascends: a log holds over a table, then the longest copy, then a source over its export."""


def without_copies(runs: pd.DataFrame, column: Column, problems: list[Problem]) -> tuple[pd.DataFrame, Ints]:
    """Return the runs that count, and for each given run the label of the one that counts for it.

    The runs are labelled by position, and `column` gives a column of their candidates.
    """
    given, counts_as = runs, np.arange(len(runs))
    runs = _with_identical_files_named_alike(runs, problems)
    if "may_be_retried" in runs:
        retries = _retries(runs[runs["may_be_retried"].notna()])
        counts_as[retries.index] = retries
        runs = runs.drop(retries.index)
    # An export holds the ids that were told apart, so it meets its sources only on the second pass.
    while not (repeated := runs[runs.duplicated(telling_fields(runs), keep=False)]).empty:
        originals = _originals(repeated, column, problems)
        replacement = np.arange(len(counts_as))
        replacement[originals.index] = originals
        counts_as = replacement[counts_as]
        kept = repeated.loc[np.unique(originals)]
        runs = runs.drop(repeated.index.difference(kept.index))
        if not (clashing := kept[kept.duplicated(_IDENTITY, keep=False)]).empty:
            runs.loc[clashing.index, "run_id"] = _told_apart(clashing, problems)
    problems.extend(shared_names(given, counts_as))
    return runs, counts_as


def telling_fields(runs: pd.DataFrame) -> list[str]:
    """The identity, less the fields that no run has, which would only slow a sort or a search."""
    return [name for name in IDENTITY if name == "run_id" or (runs[name] != "").any()]


def _retries(runs: pd.DataFrame) -> "pd.Series[int]":
    """For each run that was started again under its identity, find the label of the last attempt."""
    attempts = runs.assign(label=runs.index).sort_values("started_at", na_position="first")
    last = attempts.groupby(_IDENTITY)[["label", "started_at"]].transform("last")
    return last["label"][attempts["started_at"] < last["started_at"]]


def _with_identical_files_named_alike(runs: pd.DataFrame, problems: list[Problem]) -> pd.DataFrame:
    """A run with no id is named after its file. In identical files, it takes the shortest of their names."""
    unnamed = runs[runs["digest"].notna()]
    unnamed = unnamed[unnamed["run_id"] == unnamed["file"]]
    if unnamed["digest"].nunique() == unnamed["file"].nunique():
        return runs
    alike = ["digest", "score_name", *(name for name in IDENTITY if name != "run_id")]
    twins = unnamed[unnamed.duplicated(alike, keep=False)]
    twins = twins.assign(length=twins["file"].str.len()).sort_values(["length", "file"])
    names = twins.groupby(alike)["file"].transform("first")
    action = "It counts once; if they are different runs, tell them apart with --path"
    problems.extend(
        Problem(file, 0, "", f"it is identical to {name}", action, level=Level.HINT)
        for file, name in set(zip(twins["file"], names, strict=True))
        if file != name
    )
    return runs.assign(run_id=names.reindex(runs.index).fillna(runs["run_id"]))


def _originals(repeated: pd.DataFrame, column: Column, problems: list[Problem]) -> "pd.Series[int]":
    """Find the label of the run that each is a copy of, which is its own if it is none."""
    precedence = (repeated["run_id"] != repeated["file"]).astype(str) + repeated["file"]
    waiting = repeated.assign(precedence=precedence, rivals=repeated.groupby(_IDENTITY).ngroup())
    waiting = waiting.sort_values(list(_PREFERRED), ascending=list(_PREFERRED.values()))
    found = []
    while not waiting.empty:
        labels = waiting.index.to_series()
        first = labels.groupby(waiting["rivals"]).transform("first")
        others = waiting[labels != first]
        leaders = waiting.loc[first[others.index]]
        verdict = likeness(others, leaders, column)
        _report_disagreements(others, leaders, verdict == Likeness.DISAGREES, problems)
        waiting = others[verdict == Likeness.ANOTHER_RUN]
        found.append(first.drop(waiting.index))
        waiting = waiting.assign(rivals=_closer_rivals(waiting, column))
    return pd.concat(found)


def _closer_rivals(runs: pd.DataFrame, column: Column) -> "pd.Series[int]":
    """Set apart runs that begin differently, so that a thousand folders with one seed need no thousand rounds."""
    is_settled = (runs["finished"] & (runs["count"] > 0) & ~runs["is_log"]).groupby(runs["rivals"])
    figures = first_figures(runs, column, is_settled.transform("all").to_numpy(dtype=bool))
    return runs.groupby([runs["rivals"], *figures], dropna=False).ngroup()


def _report_disagreements(
    copies: pd.DataFrame, originals: pd.DataFrame, differs: Bools, problems: list[Problem]
) -> None:
    listed = copies[differs].assign(other=originals["file"].to_numpy()[differs])
    _report(
        listed,
        "candidates or figures",
        "Only that one counts; if they are different runs, give them different ids",
        problems,
    )


def _told_apart(clashing: pd.DataFrame, problems: list[Problem]) -> "pd.Series[str]":
    files = clashing.sort_values("file").groupby(_IDENTITY)["file"]
    first, last = (files.transform(end).loc[clashing.index] for end in ("first", "last"))
    _report(
        clashing.assign(other=first.where(first != clashing["file"], last)),
        "candidates",
        "Both count, each with its path added to its id; if the folders or file names say what differs, "
        "name it with a flag such as --path '{strategy}/*'",
        problems,
    )
    in_one_file = clashing.duplicated([*_IDENTITY, "file"], keep=False)
    number = clashing.groupby([*_IDENTITY, "file"]).cumcount() + 1
    place = clashing["file"].mask(in_one_file, clashing["file"] + ", " + number.astype(str))
    return clashing["run_id"] + " (" + place + ")"


def _report(runs: pd.DataFrame, difference: str, action: str, problems: list[Problem]) -> None:
    """List runs that differ from the one in the file that their column `other` names."""
    runs = runs.sort_values(["file", "line"])
    file, files = pd.factorize(runs["file"])
    units = runs.drop_duplicates("file")["unit"].tolist()
    places = Places(files.tolist(), units, file, runs["line"].to_numpy(), problems)
    ids, others = runs["run_id"].tolist(), runs["other"].tolist()
    places.report(
        np.arange(len(runs)),
        "run_id",
        lambda row: f"run {quoted(ids[row])} is also in {others[row]}, with other {difference}",
        action,
    )
