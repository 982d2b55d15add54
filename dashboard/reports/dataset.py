"""Everything that was loaded at one moment. It never changes, so readers need no lock."""

import json
import re
import zlib
from collections import OrderedDict
from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import cached_property
from threading import Lock, RLock
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from dashboard.accounting.costs import Method
from dashboard.accounting.derivation import Derivation, Priced, derive
from dashboard.accounting.prices import PriceTable
from dashboard.arrays import Bools, Floats, Ints, portable_bytes, segment_rows, segment_starts
from dashboard.formatting import listing, quoted
from dashboard.reports.arrow import floats
from dashboard.reports.batch import Batch, joined, pointing_into
from dashboard.reports.duplicate_runs import telling_fields, without_copies
from dashboard.reports.hints import groups_across_folders, runs_only_in_exports
from dashboard.reports.pricing import with_costs
from dashboard.reports.problems import Level, Problem
from dashboard.reports.run_keys import SHORT_KEY_LENGTH, RunKeys
from dashboard.reports.shown_names import (
    Spellings,
    renames_any,
    spellings_in,
    split_by_score_name,
    with_one_spelling,
)
from dashboard.schema.fields import FINAL, IDENTITY, USAGE_FIELDS

T = TypeVar("T")
_REMEMBERED = 12
_NAME_COLUMNS = (*IDENTITY, "direction", "score_name")
_JSON_COLUMNS = ("meta", "history", "by_model", "final_by_model")
_RECOGNISED_BY = ("score", "working", "cost_usd", "submitted_at", "elapsed_seconds", "active_seconds")


_NUMBER_IN_NAME = re.compile(r"((?<![\d.])\d{1,18}\.\d{1,18}(?!\.?\d)|\d{1,18})")


def natural_order(text: str) -> tuple[list[Any], str]:
    """Puts `run 2` before `run 10`, `0.25` before `0.5`, and the version `1.9.0` before `1.16.0`."""
    parts = _NUMBER_IN_NAME.split(text.casefold())
    return [float(part) if index % 2 else part for index, part in enumerate(parts)], text


class Dataset:
    """The runs and candidates of some reports, priced.

    `runs` has a row for each run, in natural order, with "" for an absent name. A run's candidates are the
    `count` rows of `candidates` from its `start`. The cost columns of a run are those of its final usage.
    """

    def __init__(
        self,
        batches: Sequence[Batch],
        problems: Sequence[Problem],
        prices: PriceTable,
        version: str,
        invented: bool,
    ) -> None:
        whole = joined(batches)
        self.batches = batches
        """The same values as were given. Keep these and not those, since `column` makes them share its memory."""
        self._columns: dict[str, np.ndarray] = {}
        self.prices, self.version, self.invented = prices, version, invented
        self.candidates = whole.candidates
        self._given_problems = problems
        self._remembered: OrderedDict[Hashable, Any] = OrderedDict()
        self._lock, self._joining = RLock(), Lock()

        notes = [*problems, *whole.problems]
        self.spellings = spellings_in(whole.runs["model"], prices)
        self.model_names = {stated: shown for stated, (shown, _) in self.spellings.items()}
        """The name under which each spelling of a model is shown."""
        self._stated = _run_frame(whole)
        self._keys = RunKeys(self._stated)
        runs = split_by_score_name(_respelled(self._stated, whole, self.spellings), notes)
        runs, originals = without_copies(runs, self.column, notes)
        runs = _in_order(runs)
        self.runs = runs.reset_index(drop=True)
        # The candidates lie in the order in which the runs were read, those of dropped copies among them.
        self._counts_as_read = whole.counts
        self._runs_as_read = np.full(len(whole.runs), -1)
        self._runs_as_read[runs.index] = self.runs.index
        self._as_read = runs.index.to_numpy()
        self._counts_as = self._runs_as_read[originals]
        """For each run as it was read, the run that it is, or is a copy of."""
        if self._stated["file"].nunique() > 1:
            notes += [*runs_only_in_exports(self.runs), *groups_across_folders(self.runs)]
        self.directions = _directions(self.runs, notes)
        """The direction of each exercise whose reports state one."""
        notes.sort()
        self.problems, self.hints, self.unrelated = (
            [note for note in notes if note.level is level] for level in Level
        )

    @cached_property
    def ignoring_reported_costs(self) -> "Dataset":
        """The same reports, with a reported cost used only where the price table gives none."""
        batches = [with_costs(batch, self.prices, ignore_reported=True) for batch in self.batches]
        return Dataset(batches, self._given_problems, self.prices, self.version, self.invented)

    @cached_property
    def exercises(self) -> list[str]:
        return self.runs["exercise"].unique().tolist()

    def column(self, name: str) -> np.ndarray:
        """A numeric column of the candidates."""
        if name not in self._columns:
            with self._joining:
                if name not in self._columns:
                    self._columns[name] = self._joined_column(name)
        return self._columns[name]

    def _joined_column(self, name: str) -> np.ndarray:
        """Join a column's parts into one array, and let go of them, so that it is not held twice."""
        whole = floats(self.candidates, name)
        if name in self.candidates.schema.names:
            self.batches = pointing_into(self.batches, name, whole)
            self.candidates = joined(self.batches).candidates
        return whole

    def remember(self, key: Hashable, compute: Callable[[], T]) -> T:
        """Keep the last few intermediate results, which are too large to pass through a cache."""
        with self._lock:
            if key not in self._remembered:
                self._remembered[key] = compute()
                if len(self._remembered) > _REMEMBERED:
                    self._remembered.popitem(last=False)
            self._remembered.move_to_end(key)
            return self._remembered[key]

    def run_column_by_candidate(self, name: str) -> Floats:
        """A numeric column of the runs, repeated for each of their candidates."""
        values = np.append(self.runs[name].to_numpy(), np.nan)
        return np.repeat(values[self._runs_as_read], self._counts_as_read)

    def any_in_run(self, flags: Bools) -> Bools:
        """Whether each run has a candidate that is flagged."""
        starts, so_far = self.runs["start"].to_numpy(), np.zeros(len(flags) + 1, dtype=np.int32)
        np.cumsum(flags, out=so_far[1:])
        return so_far[starts + self.runs["count"].to_numpy()] > so_far[starts]

    def files_of(self, runs: Ints) -> set[str]:
        """The files that these runs were read from, those of their dropped copies included."""
        return set(self._stated["file"][np.isin(self._counts_as, runs)].unique())

    def run_keys(self, runs: Ints) -> list[str]:
        """What names each of these runs in a link."""
        return self._keys.of(self._as_read[runs])

    def find_runs(self, keys: Iterable[str]) -> dict[str, int]:
        """The run that each key names. A key to which no run answers, or several do, is left out."""
        return {key: int(runs[0]) for key, runs in self._runs_with_keys(keys).items() if len(runs) == 1}

    def _runs_with_keys(self, keys: Iterable[str]) -> dict[str, Ints]:
        return {key: np.unique(self._counts_as[runs]) for key, runs in self._keys.find(keys).items()}

    def references(self, rows: Ints) -> list[str]:
        """The value of the `candidate` parameter for each of these candidates: `RUN.ID`.

        An id that is only a position may pass to another candidate, so it is `RUN-FINGERPRINT.ID`.
        """
        keys, ids = self.run_keys(self.run_of(rows)), self.texts("candidate_id", rows)
        numbered = np.flatnonzero(self.texts("is_numbered", rows))
        for index, fingerprint in zip(numbered.tolist(), self._fingerprints(rows[numbered]), strict=True):
            keys[index] += f"-{fingerprint}"
        return [f"{key}.{name}" for key, name in zip(keys, ids, strict=True)]

    def _fingerprints(self, rows: Ints) -> list[str]:
        figures = portable_bytes(np.column_stack([self.column(name)[rows] for name in _RECOGNISED_BY]))
        size = 8 * len(_RECOGNISED_BY)
        return [f"{zlib.crc32(figures[start : start + size]):08x}" for start in range(0, len(figures), size)]

    def reference(self, row: int) -> str:
        return self.references(np.array([row]))[0]

    def find(self, reference: str) -> int | None:
        """The row of the candidate that a `candidate` parameter names."""
        return self.find_all([reference])[0]

    def find_all(self, references: Iterable[str]) -> list[int | None]:
        """Do what `find` does for each reference, with one search through the runs."""
        parsed = [_parsed(reference) for reference in references]
        runs = self._runs_with_keys(key for key, _, _ in parsed)
        return [self._find_in(runs[key], key, fingerprint, name) for key, fingerprint, name in parsed]

    def _find_in(self, runs: Ints, key: str, fingerprint: str, name: str) -> int | None:
        if len(runs) > 1 and len(key) == SHORT_KEY_LENGTH:
            return self._find_in_joined_runs(self.runs.iloc[runs], name)
        if len(runs) != 1:
            return None
        rows = self.rows_of(int(runs[0]))
        position = self.candidates["candidate_id"].slice(rows.start, len(rows)).index(name).as_py()
        row = None if position < 0 else rows[position]
        if not fingerprint or (row is not None and self._fingerprints(np.array([row])) == [fingerprint]):
            return row
        fingerprints = self._fingerprints(np.arange(rows.start, rows.stop))
        return rows[fingerprints.index(fingerprint)] if fingerprints.count(fingerprint) == 1 else None

    def _find_in_joined_runs(self, runs: pd.DataFrame, name: str) -> int | None:
        """Find a candidate by a short key, which takes a file's harnesses for one run and names the longest."""
        sizes = runs.groupby("file").agg(is_log=("is_log", "any"), count=("count", "sum"))
        file = sizes.sort_values(["is_log", "count", "file"], ascending=[False, False, True]).index[0]
        starts, counts = (runs.loc[runs["file"] == file, column].to_numpy() for column in ("start", "count"))
        rows = segment_rows(starts, counts)
        ids = self.texts("candidate_id", rows)
        order = np.lexsort((self.column("line")[rows], self.column("submitted_at")[rows]))
        are_positions = ids == [str(place) for place in segment_rows(np.ones_like(counts), counts)]
        names = [str(place + 1) if are_positions else ids[index] for place, index in enumerate(order)]
        return int(rows[order[names.index(name)]]) if name in names else None

    def rows_of(self, run: int) -> range:
        start, count = self._spans[run].tolist()
        return range(start, start + count)

    @cached_property
    def _spans(self) -> Ints:
        return self.runs[["start", "count"]].to_numpy()

    def run_of(self, rows: Ints) -> Ints:
        return self._runs_as_read[np.searchsorted(np.cumsum(self._counts_as_read), rows, side="right")]

    def texts(self, name: str, rows: Ints) -> list[Any]:
        if name not in self.candidates.schema.names:
            return [None] * len(rows)
        column = self.candidates[name]
        # Taking from many chunks copies them all first, which a few rows are not worth.
        few = len(rows) * 200 < len(column)
        return [column[row].as_py() for row in rows.tolist()] if few else column.take(rows).to_pylist()

    def candidate(self, row: int) -> dict[str, Any]:
        return _record(self.candidates.slice(row, 1).to_pylist()[0])

    def run(self, run: int) -> dict[str, Any]:
        return self._run_records(np.array([run]))[0]

    def _run_records(self, runs: Ints) -> list[dict[str, Any]]:
        some = self.runs.iloc[runs]
        return [
            _record(fields) for fields in some.astype(object).where(some.notna(), None).to_dict("records")
        ]

    def derivation(self, row: int) -> Derivation:
        """The explanation of the cost that a candidate was given when it was loaded."""
        return self.derivations(np.array([row]))[0][0]

    def derivations(self, rows: Ints) -> list[tuple[Derivation, dict[str, Any]]]:
        """The derivation of each of these candidates, with the candidate."""
        derived = []
        for row, run in zip(rows.tolist(), self._run_records(self.run_of(rows)), strict=True):
            candidate = self.candidate(row)
            final = {name: run[FINAL + name] for name in USAGE_FIELDS if FINAL + name in run}
            derivation = derive(
                _priced(candidate, candidate), _priced(final, run), run.get("model", ""), self.prices
            )
            derived.append((derivation, candidate))
        return derived


def _parsed(reference: str) -> tuple[str, str, str]:
    """The run's key, the fingerprint and the candidate's id."""
    run, _, name = reference.partition(".")
    key, _, fingerprint = run.partition("-")
    return key, fingerprint, name


def _priced(usage: dict[str, Any], record: dict[str, Any]) -> Priced:
    return Priced(usage, record.get("usd", np.nan), Method(record["method"]), record["estimated"])


def _record(fields: dict[Any, Any]) -> dict[str, Any]:
    """Keep the fields that have a value, and parse those that hold JSON."""
    given = {name: value for name, value in fields.items() if value not in (None, "")}
    return given | {name: json.loads(given[name]) for name in _JSON_COLUMNS if name in given}


def _run_frame(whole: Batch) -> pd.DataFrame:
    runs = whole.runs.to_pandas(use_threads=False)
    names = {name: runs[name].fillna("") if name in runs else "" for name in _NAME_COLUMNS}
    return runs.assign(start=segment_starts(whole.counts), **names)


def _respelled(runs: pd.DataFrame, whole: Batch, spellings: Spellings) -> pd.DataFrame:
    if not renames_any(spellings):
        return runs
    stated = {name: whole.runs[name].combine_chunks() for name in ("strategy", "model", "effort")}
    shown = with_one_spelling(stated, spellings)
    return runs.assign(**{name: column.fill_null("").to_pandas() for name, column in shown.items()})


def _in_order(runs: pd.DataFrame) -> pd.DataFrame:
    ranks = []
    for name in reversed(telling_fields(runs)):
        codes, distinct = pd.factorize(runs[name])
        keys = [natural_order(text) for text in distinct.tolist()]
        ranks.append(np.argsort(sorted(range(len(keys)), key=keys.__getitem__))[codes])
    return runs.iloc[np.lexsort(ranks)]


def _directions(runs: pd.DataFrame, problems: list[Problem]) -> dict[str, str]:
    stated = runs[runs["direction"] != ""]
    votes: dict[str, dict[str, list[str]]] = {}
    for exercise, direction, file in zip(
        *(stated[n].tolist() for n in ("exercise", "direction", "file")), strict=True
    ):
        votes.setdefault(exercise, {"min": [], "max": []})[direction].append(file)
    directions = {}
    for exercise, files in votes.items():
        fewer, more = sorted(files, key=lambda direction: len(files[direction]))
        is_tie = len(files[fewer]) == len(files[more])
        if not is_tie:
            directions[exercise] = more
        others = listing(sorted(set(files[more])), limit=2) if files[fewer] else ""
        cause = f"it says {fewer} for exercise {quoted(exercise)}, against {more} in {others}"
        action = "The direction counts as not stated" if is_tie else f"Most runs say {more}, which was used"
        problems.extend(Problem(file, 0, "direction", cause, action) for file in set(files[fewer]))
    return directions
