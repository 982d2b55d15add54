"""Finding the reports under some paths, without opening those that have not changed."""

import os
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from stat import S_ISDIR, S_ISREG

from dashboard.reports.problems import Problem
from dashboard.reports.sources import formats
from dashboard.reports.sources.source import Report, Source, Stamp, ending_of, stamp_of
from dashboard.reports.sources.writers import Writers

Entries = dict[str, os.DirEntry[str]]
Verdicts = dict[Report, bool]
"""Whether each folder, with the stamp that it had, was claimed by the source that it was offered to."""


class Search:
    """One walk through the paths. It holds the reports by label, and the paths that could not be looked at."""

    def __init__(self, paths: Sequence[Path], earlier: Verdicts, writers: Writers | None = None) -> None:
        self.reports: dict[str, Report] = {}
        self.problems: list[Problem] = []
        self.verdicts: Verdicts = {}
        self.stamps: dict[str, Stamp] = {}
        """Each path that was looked at, with an empty stamp where there was nothing to see."""
        self._earlier, self._endings = earlier, set(formats.endings())
        self._markers = {
            name for one in formats.SOURCES for name in (*one.markers, *one.part_markers, *one.side_markers)
        }
        self._writers = writers
        self._visited: set[tuple[int, int]] = set()
        roots = sorted({Path(os.path.abspath(path)) for path in paths})  # noqa: PTH100 (links keep their names)
        for root, label in zip(roots, _distinct_names(roots), strict=True):
            prefix = f"{label}/" if len(roots) > 1 else ""
            waiting = [(entry, prefix) for entry in self._visit(root, label, prefix, named=True)]
            while waiting:
                entry, prefix = waiting.pop()
                label = prefix + _printable(entry.name)
                prefix = f"{label}/"
                waiting += [(child, prefix) for child in self._visit(entry, label, prefix, named=False)]

    def covers(self, path: Path) -> bool:
        """Say whether a path lies in what was searched, by any spelling or link, even if it is hidden."""
        spellings = (Path(os.path.abspath(path)), path.parent.resolve() / path.name, path.resolve())  # noqa: PTH100
        for place in {place for spelling in spellings for place in (spelling, *spelling.parents)}:
            with suppress(OSError):
                info = place.stat()
                if (info.st_dev, info.st_ino) in self._visited:
                    return True
        return False

    def _visit(
        self, entry: Path | os.DirEntry[str], label: str, prefix: str, named: bool
    ) -> list[os.DirEntry[str]]:
        """Note the entry if it is a report, and return the entries in it that are still to be visited."""
        try:
            info = self._stat(os.fspath(entry))
            if not self._is_new(info):
                return []
            if S_ISDIR(info.st_mode):
                with os.scandir(entry) as listing:
                    inside = {child.name: child for child in listing}
                if not self._markers.isdisjoint(inside):
                    inside = self._left_by_tools(Path(entry), inside, label, prefix, named)
                names = [name for name, child in inside.items() if self._may_hold_reports(child)]
                return [inside[name] for name in sorted(names, reverse=True)]
            self._note_file(os.fspath(entry), label, named, info)
        except OSError as error:
            self._skip(label, f"cannot open it: {error.strerror}")
        return []

    def _left_by_tools(self, folder: Path, inside: Entries, label: str, prefix: str, named: bool) -> Entries:
        """Note the reports that a tool keeps in a folder, and return the entries that are no tool's."""
        offered = (source for source in formats.SOURCES if inside.keys() & source.markers)
        if any(self._offer(source, folder, label, named) for source in offered):
            return {}
        for source in formats.SOURCES:
            if inside.keys() & source.part_markers and (parts := source.parts(folder, inside)):
                self._note_parts(source, os.fspath(folder), parts.files, prefix)
                inside = {name: inside[name] for name in parts.others}
            if inside.keys() & source.side_markers:
                for name in source.side_files(folder, list(inside)):
                    inside.pop(name, None)
        return inside

    def _may_hold_reports(self, entry: os.DirEntry[str]) -> bool:
        try:
            return entry.name[0] != "." and (entry.is_dir() or ending_of(entry.name) in self._endings)
        except OSError:
            return True  # The visit lists the cause.

    def _stat(self, path: str) -> os.stat_result:
        self.stamps[path] = ()
        info = os.stat(path)  # noqa: PTH116 (making a Path takes longer than the call)
        self.stamps[path] = stamp_of(info)
        return info

    def _stamps_of(self, files: Iterable[Path]) -> tuple[Stamp, ...]:
        """Return the stamps of those files that exist."""
        paths = sorted(map(os.fspath, files))
        for path in paths:
            with suppress(FileNotFoundError, NotADirectoryError):
                self._stat(path)
        return tuple(self.stamps[path] for path in paths if self.stamps[path])

    def _is_new(self, info: os.stat_result) -> bool:
        """Say whether a file or a folder is met for the first time, by any link."""
        identity = info.st_dev, info.st_ino
        if identity in self._visited and info.st_ino:
            return False
        self._visited.add(identity)
        return True

    def _note_file(
        self, location: str, label: str, named: bool, info: os.stat_result, source: Source | None = None
    ) -> None:
        if S_ISREG(info.st_mode):
            asked = () if source else formats.SOURCES
            companions = [file for one in asked for file in one.companions(location)]
            stamp = self.stamps[location] + (self._stamps_of(companions) if companions else ())
            self.reports[label] = Report(
                location, label, named, info.st_size, stamp, "file", source, self._writers
            )
        else:
            self._skip(label, "it is no regular file")

    def _note_parts(self, source: Source, folder: str, files: Iterable[str], prefix: str) -> None:
        folder = os.path.realpath(folder)
        for file in files:
            location, label = f"{folder}/{file}", prefix + _printable(file)
            try:
                info = self._stat(location)
            except (FileNotFoundError, NotADirectoryError):
                continue
            except OSError as error:
                self._skip(label, f"cannot open it: {error.strerror}")
                continue
            if self._is_new(info):
                # It is known to be a report, so that even an empty one is a problem, as if it was named.
                self._note_file(location, label, True, info, source)

    def _skip(self, label: str, cause: str) -> None:
        self.problems.append(Problem(label, 0, "", cause, "It was skipped"))

    def _offer(self, source: Source, folder: Path, label: str, named: bool) -> bool:
        """Note the folder as a report if the source claims it, and say whether it did."""
        stamps = self._stamps_of(source.stamps(folder))
        report = Report(
            str(folder),
            label,
            named,
            sum(stamp[0] for stamp in stamps),
            stamps,
            "folder",
            source,
            self._writers,
        )
        is_claimed = self._earlier.get(report)
        if is_claimed is None:
            try:
                is_claimed = source.claims(report)
            except Exception:  # The folder's files are then read one by one, and a damaged one is listed.
                is_claimed = False
        self.verdicts[report] = is_claimed
        if is_claimed:
            self.reports[label] = report
        return is_claimed


def _printable(name: str) -> str:
    return name.encode(errors="backslashreplace").decode()


def _distinct_names(roots: Sequence[Path]) -> list[str]:
    """Name each path by its last parts, as few as keep the paths apart."""
    depth = 1
    while len(set(names := ["/".join(root.parts[-depth:]) for root in roots])) < len(roots):
        depth += 1
    return [_printable(name) for name in names]
