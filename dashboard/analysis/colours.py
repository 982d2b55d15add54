"""Which group has which colour. A colour is a number that no other group in view has; from HUES on it is grey."""

import re
import zlib
from collections.abc import Callable
from itertools import count

import numpy as np
import pandas as pd

from dashboard.analysis.groups import Groups
from dashboard.arrays import Floats
from dashboard.link import COLOUR_KEY_LENGTH, MOST_COLOUR_KEYS
from dashboard.reports.dataset import Dataset
from dashboard.schema.best import merit_sign

HUES = 9
_NOBODY = "-" * COLOUR_KEY_LENGTH


def chosen_colours(groups: Groups, pinned: str | None, standings: Callable[[], Floats]) -> list[int]:
    """Groups keep the hues that a link pins. The hues that are left go to the others, the strongest first."""
    if not pinned and max(groups.colours, default=0) < HUES:
        return groups.colours
    keys = _keys_in(pinned)
    slots = {key: slot for slot, key in enumerate(keys) if key != _NOBODY}
    kept = set(slots.values())
    colours = {group: slots.pop(key) for group, key in enumerate(map(_key, groups.parts)) if key in slots}

    order = np.argsort(-standings(), kind="stable").tolist() if len(groups) > HUES else range(len(groups))
    # The hue of a pinned group that is out of view is given away last.
    free = sorted(set(range(HUES)) - set(colours.values()), key=lambda hue: (hue in kept, hue))
    for group, hue in zip([group for group in order if colours.get(group, HUES) >= HUES], free, strict=False):
        colours[group] = hue
    greys = count(max(HUES, len(keys)))
    return [colours[group] if group in colours else next(greys) for group in range(len(groups))]


def written_colours(groups: Groups, pinned: str | None) -> str | None:
    """The value of `colours` that pins these groups, and still those of `pinned` that are out of view."""
    now = {colour: _key(parts) for colour, parts in zip(groups.colours, groups.parts, strict=True)}
    in_view = set(now.values())
    keys = {slot: key for slot, key in enumerate(_keys_in(pinned)) if key not in in_view} | now
    size = min(max(keys, default=-1) + 1, MOST_COLOUR_KEYS)
    return "".join(keys.get(slot, _NOBODY) for slot in range(size)) or None


def _keys_in(pinned: str | None) -> list[str]:
    return re.findall("." * COLOUR_KEY_LENGTH, pinned or "")


def _key(parts: tuple[str, ...]) -> str:
    number = zlib.crc32("\0".join(parts).encode()) % 36**COLOUR_KEY_LENGTH
    return np.base_repr(number, 36).lower().zfill(COLOUR_KEY_LENGTH)


def standings(dataset: Dataset, runs: pd.DataFrame, groups: Groups, direction: str | None) -> Floats:
    """For each group, how its runs' best scores rank within their exercises, on any axis and at no budget."""
    exercise, names = pd.factorize(dataset.runs["exercise"])
    signs = np.array([merit_sign(dataset.directions.get(name, direction or "max")) for name in names])
    rows = np.flatnonzero(dataset.column("is_counted"))
    run = dataset.run_of(rows)
    best = np.full(len(dataset.runs), -np.inf)
    np.maximum.at(best, run, dataset.column("score")[rows] * signs[exercise[run]])
    ranks = pd.Series(best[runs.index]).groupby(exercise[runs.index]).rank(pct=True).to_numpy()
    return np.bincount(groups.of_run, ranks) / np.bincount(groups.of_run)
