"""What names a run in a link, whatever other runs come and go.

A key is made from what the run's report states, since the names that are shown depend on the other runs.
It has three parts, in hexadecimal:

- a few digits for the exercise and the strategy, so that a search digests only the runs that share them;
- a digest of the identity and the score name;
- a few digits for the file, which are consulted only where several runs have that identity.

A short key is a digest of the identity less its harness. Published links hold those too.
"""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property

import numpy as np
import pandas as pd

from dashboard.arrays import Ints
from dashboard.schema.fields import IDENTITY, NAMING_FIELDS

SHORT_KEY_LENGTH = 12
_FILE_LENGTH = 6
_NARROWING = ("exercise", "strategy")
_PARTS = (
    *(((name,), 2) for name in _NARROWING),
    ((*IDENTITY, "score_name"), 10),
    (("file",), _FILE_LENGTH),
)
"""The fields behind each part of a key, and its length."""
_KEY_LENGTH = sum(length for _, length in _PARTS)


class RunKeys:
    def __init__(self, stated: pd.DataFrame) -> None:
        """`stated` has a row for each run as it was read, copies included. Runs are positions in it."""
        self._stated = stated
        self._made = np.full(len(stated), "", dtype=object)
        """The keys that have been asked for. Making them all would slow the first page of many runs."""

    def of(self, runs: Ints) -> list[str]:
        if len(missing := np.unique(runs[self._made[runs] == ""])):
            parts = (self._digests(missing, fields, length).tolist() for fields, length in _PARTS)
            self._made[missing] = list(map("".join, zip(*parts, strict=True)))
        return self._made[runs].tolist()

    def find(self, keys: Iterable[str]) -> dict[str, Ints]:
        """Return the runs that each key may name. Several are copies, or else nothing tells which it is."""
        found: dict[str, Ints] = dict.fromkeys(keys, np.arange(0))
        whole = [key for key in found if len(key) == _KEY_LENGTH]
        runs, start = np.arange(len(self._stated)), 0
        for fields, length in _PARTS[: len(_NARROWING)]:
            wanted = [key[start : start + length] for key in whole]
            runs = runs[np.isin(self._digests(runs, fields, length), wanted)] if whole else runs[:0]
            start += length
        alike = defaultdict(list)
        for run, key in zip(runs.tolist(), self.of(runs), strict=True):
            alike[key[:-_FILE_LENGTH]].append(run)
        for key in found:
            if len(key) == SHORT_KEY_LENGTH:
                found[key] = np.flatnonzero(self._short_keys == key)
            elif same_identity := alike.get(key[:-_FILE_LENGTH]):
                # A run that has moved to another file is still that run.
                found[key] = np.array(
                    [run for run in same_identity if self._made[run] == key] or same_identity
                )
        return found

    @cached_property
    def _short_keys(self) -> np.ndarray:
        """A short key has no part to narrow the search by, so all are made when the first is looked for."""
        return self._digests(np.arange(len(self._stated)), NAMING_FIELDS, SHORT_KEY_LENGTH)

    def _digests(self, runs: Ints, fields: Sequence[str], length: int) -> np.ndarray:
        first, *others = (self._stated[name].iloc[runs] for name in fields)
        for column in others:
            first = first + "\0" + column
        codes, texts = pd.factorize(first)
        digests = [hashlib.sha256(text.encode()).hexdigest()[:length] for text in texts.tolist()]
        return np.array(digests, dtype=str)[codes]
