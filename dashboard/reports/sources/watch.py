"""Telling whether a search for reports is worth repeating, on a small share of a core."""

import os
import time
from collections import deque
from collections.abc import Mapping

from dashboard.reports.sources.source import CLOCK_STEP_SECONDS, Stamp, changed_at, stamp_of

_SHARE_FOR_CHECKS = 0.03
_SHARE_FOR_SEARCHES = 0.005
_ALWAYS_CHECKED = 500
_CHECKED_AT_ONCE = 200


class Watch:
    """Compares the files and folders that a search looked at with their stamps, without listing any folder.

    The paths that changed last are compared every time, and the others in turn, as many as the share allows.
    The system's own notifications were rejected, since they miss what another machine writes to a shared disk.
    """

    def __init__(self, stamps: Mapping[str, Stamp], search_seconds: float) -> None:
        self._stamps = stamps
        latest_first = sorted(stamps, key=lambda path: changed_at(stamps[path]), reverse=True)
        self._latest, self._others = latest_first[:_ALWAYS_CHECKED], deque(latest_first[_ALWAYS_CHECKED:])
        self._checked_at = time.monotonic()
        # Some file systems leave a folder's stamp as it is when it gains a file, so a search always falls due.
        rest = search_seconds / _SHARE_FOR_SEARCHES
        # A folder that changed just before it was listed may change again under the same stamp.
        searched_at = time.time() - search_seconds
        if any(abs(searched_at - changed_at(stamps[path])) < CLOCK_STEP_SECONDS for path in self._latest):
            rest = min(rest, CLOCK_STEP_SECONDS)
        self._search_at = self._checked_at + rest

    def calls_for_search(self) -> bool:
        now = time.monotonic()
        stop = time.thread_time() + (now - self._checked_at) * _SHARE_FOR_CHECKS
        self._checked_at = now
        if now >= self._search_at or any(map(self._has_changed, self._latest)):
            return True
        for checked in range(len(self._others)):
            if checked % _CHECKED_AT_ONCE == 0 and time.thread_time() >= stop:
                break
            if self._has_changed(self._others[0]):
                return True
            self._others.rotate(-1)
        return False

    def _has_changed(self, path: str) -> bool:
        try:
            return stamp_of(os.stat(path)) != self._stamps[path]  # noqa: PTH116 (making a Path takes longer than the call)
        except OSError:
            return bool(self._stamps[path])
