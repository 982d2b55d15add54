"""The runs that share strategy, model, effort and harness, and what they are called."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from dashboard.arrays import Bools, Ints
from dashboard.reports.dataset import Dataset, natural_order
from dashboard.reports.shown_names import Spellings
from dashboard.schema.fields import GROUP_IDENTITY

SEPARATOR = " · "
_NAMING = GROUP_IDENTITY.index("harness")
"""How many parts name a group. The harness follows them, and is named only where they tell nothing apart."""


@dataclass(frozen=True)
class Groups:
    of_run: Ints
    names: list[str]
    parts: list[tuple[str, ...]]
    colours: list[int]
    """At first the positions among all the groups of the dataset. colours.py has the last word."""
    shared: list[str]
    """The parts that all have, which the names leave out."""
    spellings: Spellings

    def __len__(self) -> int:
        return len(self.names)

    def among(self, is_kept: Bools) -> "Groups":
        """The groups of some of these runs, under the same names and colours."""
        kept, of_run = np.unique(self.of_run[is_kept], return_inverse=True)
        names, parts = [self.names[g] for g in kept], [self.parts[g] for g in kept]
        return replace(self, of_run=of_run, names=names, parts=parts, colours=[self.colours[g] for g in kept])

    @cached_property
    def _wholes(self) -> list[str]:
        return [_joined(parts) for parts in self.parts]

    @cached_property
    def _by_name(self) -> dict[str, int]:
        """Where a name fits several groups, a shown name comes before a whole one, and then the first group."""
        found: dict[str, int] = {}
        for group, name in (*enumerate(self.names), *enumerate(self._wholes)):
            found.setdefault(name, group)
        return found

    @cached_property
    def _by_part(self) -> dict[str, set[int]]:
        found: dict[str, set[int]] = {}
        for group, parts in enumerate(self.parts):
            for part in parts:
                found.setdefault(part, set()).add(group)
        return found

    def lasting_name(self, group: int) -> str:
        """A name that includes the parts which all groups share, since a later run may differ in them."""
        whole = self._wholes[group]
        return whole if whole and self.find(whole) == group else self.names[group]

    def position_of(self, shown_name: str) -> int:
        return self._by_name[shown_name]

    def find(self, name: str) -> int | None:
        """Find a group, even by the name that it had among other runs, so that a link outlives new data."""
        if name in self._by_name:
            return self._by_name[name]
        words = {shown for word in name.split(SEPARATOR) for shown in self._as_shown(word)}
        having = sorted((self._by_part.get(word, set()) for word in words), key=len)
        alike = sorted(set.intersection(*having)) if having else range(len(self))
        exact = [group for group in alike if set(self.parts[group][:_NAMING]) - {""} <= words]
        # A name that fits several harnesses, and nothing else, opens on the first of them.
        found = exact or alike
        return found[0] if len({self.parts[group][:_NAMING] for group in found}) == 1 else None

    def _as_shown(self, word: str) -> list[str]:
        """A part of a name as the groups have it now, since a model may be shown in another spelling."""
        if word not in self.spellings or word in self._by_part:
            return [word]
        return [part for part in self.spellings[word] if part]


def group_runs(dataset: Dataset, runs: pd.DataFrame, by: str | None) -> Groups:
    fields = (by,) if by else GROUP_IDENTITY
    everyone, colour_of_run = dataset.remember(("groups", fields), lambda: _all_groups(dataset.runs, fields))
    colours, of_run = np.unique(colour_of_run[runs.index], return_inverse=True)
    parts = [everyone[colour] for colour in colours]

    naming = range(len(fields[:_NAMING]))
    differing = [i for i in naming if len({key[i] for key in parts}) > 1]
    if not differing:
        differing = [_NAMING] if len(parts) > 1 else [0]
    harnesses = Counter(key[:_NAMING] for key in parts)
    names = []
    for key in parts:
        telling = [*differing, _NAMING] if harnesses[key[:_NAMING]] > 1 else differing
        names.append(_joined(key[i] for i in telling) or f"no {fields[differing[0]]}")
    seen: Counter[str] = Counter()
    for group, name in enumerate(names):
        seen[name] += 1
        names[group] = f"{name} ({seen[name]})" if seen[name] > 1 else name
    common = dict.fromkeys(key[i] for key in parts[:1] for i in naming if i not in differing and key[i])
    shared = [part for part in common if part not in names]
    return Groups(of_run, names, parts, colours.tolist(), shared, dataset.spellings)


def _joined(parts: Iterable[str]) -> str:
    return SEPARATOR.join(dict.fromkeys(filter(None, parts)))


def _all_groups(runs: pd.DataFrame, fields: tuple[str, ...]) -> tuple[list[tuple[str, ...]], Ints]:
    codes = runs.groupby(list(fields), sort=False).ngroup().to_numpy()
    firsts = runs[list(fields)].iloc[np.unique(codes, return_index=True)[1]]
    keys = list(firsts.itertuples(index=False, name=None))
    order = sorted(range(len(keys)), key=lambda index: [natural_order(part) for part in keys[index]])
    return [keys[index] for index in order], np.argsort(order)[codes]
