"""The reports under some paths, kept current by reading again only those that changed."""

import hashlib
import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import msgspec
import pandas as pd

from dashboard import __version__
from dashboard.accounting.prices import PriceTable
from dashboard.formatting import quoted
from dashboard.reports.batch import Batch, joined
from dashboard.reports.dataset import Dataset
from dashboard.reports.loader import BATCH_BYTES, in_groups, load_group, refused_batch
from dashboard.reports.options import ReadOptions
from dashboard.reports.problems import TOO_MANY, BadFile, Problem
from dashboard.reports.sources.dataframe import snapshot
from dashboard.reports.sources.discovery import Search, Verdicts
from dashboard.reports.sources.source import Report, stamp_of
from dashboard.reports.sources.watch import Watch
from dashboard.reports.sources.writers import Writers
from dashboard.schema.fields import MAX_CANDIDATES

Progress = Callable[[int, int], None]
"""Called with the bytes read so far, and the bytes in all."""
Loaded = list[tuple[list[Report], Batch]]

_MOST_SMALL_BATCHES = 32
_REST_PER_WORK = 20
_LONGEST_REST_SECONDS = 1.0


class Folder:
    """Follows files and folders as they change. A DataFrame among the paths is copied once, at the start."""

    def __init__(
        self,
        paths: Sequence[Path | pd.DataFrame],
        options: ReadOptions,
        prices: PriceTable,
        *,
        invented: bool = False,
    ) -> None:
        self._options, self._prices, self._invented = options, prices, invented
        self.paths = [path for path in paths if not isinstance(path, pd.DataFrame)]
        self._frames = {}
        for number, frame in enumerate((path for path in paths if isinstance(path, pd.DataFrame)), 1):
            label = "DataFrame" if number == 1 else f"DataFrame {number}"
            self._frames[label] = snapshot(frame, label, options)
        self._groups: list[list[Report]] = []
        """The reports in each of the dataset's batches."""
        self._verdicts: Verdicts = {}
        self._seen: tuple[dict[str, Report], list[Problem]] | None = None
        self._dataset: Dataset | None = None
        self._writers = Writers()
        self._watch = Watch({}, 0)
        self._next_look = 0.0
        self._lock = threading.Lock()

    def current(self, progress: Progress | None = None) -> Dataset:
        """Return the dataset, reloaded if a report has changed. The longer a look takes, the later the next.

        This is for those who will ask again: a last line with no line end waits while its file is being written.
        """
        with self._lock:
            if self._dataset is None or self._writers.any_due():
                return self._look(progress, waits=True)
            if (started := time.monotonic()) >= self._next_look:
                if self._watch.calls_for_search():
                    return self._look(progress, waits=True)
                self._rest_after(started)
            return self._dataset

    def at_once(self, progress: Progress | None = None) -> Dataset:
        """Return the reports as they are now, without waiting for any writer."""
        with self._lock:
            return self._look(progress, waits=False)

    def covers(self, path: Path) -> bool:
        """Say whether a path is one of the paths that are read, or lies under one."""
        return Search(self.paths, self._verdicts).covers(path)

    def label_in(self, dataset: Dataset, path: Path) -> str | None:
        """The name under which a dataset read this file, or None if it is not known to have read it as it is."""
        with self._lock:
            reports = self._seen[0] if self._seen and dataset is self._dataset else {}
        stamp = stamp_of(path.stat())
        return next((label for label, report in reports.items() if report.stamp == stamp), None)

    def _look(self, progress: Progress | None, *, waits: bool) -> Dataset:
        started, cpu_before = time.monotonic(), time.thread_time()
        search = Search(self.paths, self._verdicts, self._writers)
        watch = Watch(search.stamps, time.thread_time() - cpu_before)
        found, self._verdicts = (search.reports | self._frames, search.problems), search.verdicts
        self._writers.are_awaited = waits
        due = self._writers.take_due()
        if self._dataset is None or found != self._seen or due:
            self._dataset, self._seen = self._reload(*found, due, progress), found
        self._watch = watch
        self._rest_after(started)
        return self._dataset

    def _rest_after(self, started: float) -> None:
        now = time.monotonic()
        self._next_look = now + min((now - started) * _REST_PER_WORK, _LONGEST_REST_SECONDS)

    def _reload(
        self, reports: dict[str, Report], problems: list[Problem], due: set[str], progress: Progress | None
    ) -> Dataset:
        loaded: Loaded = []
        for group, batch in zip(self._groups, self._dataset.batches if self._dataset else (), strict=False):
            changed = {
                report.label for report in group if report.label in due or reports.get(report.label) != report
            }
            if unchanged := [report for report in group if report.label not in changed]:
                loaded.append((unchanged, batch.without(changed) if changed else batch))
        known = {report.label for group, _ in loaded for report in group}
        waiting = [reports[label] for label in sorted(reports.keys() - known)]
        room = MAX_CANDIDATES - sum(len(batch.candidates) for _, batch in loaded)
        fresh = self._load(waiting, room, progress)
        loaded = _with_small_ones_joined(loaded) + fresh

        known |= {report.label for group, _ in fresh for report in group}
        refused = [report for report in waiting if report.label not in known]
        batches = [batch for _, batch in loaded]
        batches.append(refused_batch(refused, BadFile(TOO_MANY), self._prices))
        stamps = _digest_of_stamps(reports)
        facts = (__version__, self._prices, self._options, stamps, problems, self._writers.held_back())
        version = hashlib.sha256(repr(facts).encode()).hexdigest()[:20]
        dataset = Dataset(
            batches, problems + self._unused_flags(batches), self._prices, version, self._invented
        )
        self._groups = [group for group, _ in loaded]
        return dataset

    def _load(self, reports: list[Report], room: int, progress: Progress | None) -> Loaded:
        """Read reports in order for as long as their candidates fit in the room that the limit leaves."""
        groups = list(in_groups(reports))
        loaded: Loaded = []
        done, total = 0, sum(report.size for report in reports)
        # Two groups at a time, so that one is parsed, outside the interpreter lock, while one is priced.
        # A tool's many small files are read inside that lock, and two threads would only take turns.
        with ThreadPoolExecutor(1 if all(report.source for report in reports) else 2) as pool:
            batches = pool.map(lambda group: load_group(group, self._options, self._prices), groups)
            for group, batch in zip(groups, batches, strict=True):
                if len(batch.candidates) > room:
                    pool.shutdown(cancel_futures=True)
                    over = _past_the_limit(batch, room)
                    return [
                        *loaded,
                        ([report for report in group if report.label not in over], batch.without(over)),
                    ]
                room -= len(batch.candidates)
                loaded.append((group, batch))
                done += sum(report.size for report in group)
                if progress:
                    progress(done, total)
        return loaded

    def _unused_flags(self, batches: Sequence[Batch]) -> list[Problem]:
        if not any(len(batch.runs) for batch in batches):
            return []
        found = {name for batch in batches for _, name in batch.found_columns}
        flags = dict.fromkeys(self._options.keep, "--keep")
        flags |= {name: f"--column {field}" for field, name in self._options.columns.items()}
        return [
            Problem(flag, 0, "", f"no table has a column {quoted(name)} to take", "The flag had no effect")
            for name, flag in flags.items()
            if name not in found
        ]


def _digest_of_stamps(reports: dict[str, Report]) -> str:
    # A file's stamp is plain numbers, which JSON writes much faster than repr does.
    stamps = {label: one.stamp if one.kind == "file" else repr(one.stamp) for label, one in reports.items()}
    return hashlib.sha256(msgspec.json.encode(stamps, order="sorted")).hexdigest()


def _with_small_ones_joined(loaded: Loaded) -> Loaded:
    """Join the latest batches if they are many and small, as when a folder gains one report at a time."""
    latest = loaded[-_MOST_SMALL_BATCHES:]
    reports = [report for group, _ in latest for report in group]
    if len(latest) < _MOST_SMALL_BATCHES or sum(report.size for report in reports) > BATCH_BYTES:
        return loaded
    whole = joined([batch for _, batch in latest])
    whole = replace(whole, runs=whole.runs.combine_chunks(), candidates=whole.candidates.combine_chunks())
    return [*loaded[:-_MOST_SMALL_BATCHES], (reports, whole)]


def _past_the_limit(batch: Batch, room: int) -> set[str]:
    """Name the first report whose candidates no longer fit, and all those after it."""
    sizes = batch.runs.select(["file", "count"]).to_pandas().groupby("file")["count"].sum()
    return set(sizes.index[sizes.cumsum() > room])
