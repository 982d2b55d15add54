"""How sure a difference between two sets of runs is."""

import math
from functools import lru_cache
from itertools import combinations

import numpy as np

from dashboard.arrays import Floats

FEWEST_RUNS = 4
CLEAR_BELOW = 0.05
_MOST_ENUMERATED = 20_000
_DRAWS = 9_999
_SPLITS_AT_ONCE = 1_000


def mid_ranks(values: Floats) -> Floats:
    """From 1 for the lowest; ties share their mean rank."""
    ordered = np.sort(values)
    return (np.searchsorted(ordered, values, "left") + np.searchsorted(ordered, values, "right") + 1) / 2


def share_of_pairs_won(own: Floats, other: Floats) -> float:
    rank_sum = mid_ranks(np.concatenate([own, other]))[: len(own)].sum()
    return float((rank_sum - len(own) * (len(own) + 1) / 2) / (len(own) * len(other)))


def permutation_p(own: Floats, other: Floats) -> float | None:
    """Two-sided, on ranks: twice the smaller tail. None with too few runs.

    SciPy's test gives the same and is the tests' oracle. It draws anew for every pair, and takes longer to
    import than a page takes to load.
    """
    smaller, larger = sorted((own, other), key=len)
    if len(smaller) < FEWEST_RUNS:
        return None
    ranks = mid_ranks(np.concatenate([smaller, larger]))
    # Measured from the middle, the sums are small multiples of a half, which single precision holds exactly.
    centred = ranks - (len(ranks) + 1) / 2
    observed = centred[: len(smaller)].sum()
    ordered: np.ndarray = np.sort(centred).astype(np.float32 if len(ranks) < 5000 else np.float64)
    splits = _splits(len(ranks), len(smaller))
    sums = np.concatenate(
        [
            np.unpackbits(splits[start : start + _SPLITS_AT_ONCE], axis=1, count=len(ranks)) @ ordered
            for start in range(0, len(splits), _SPLITS_AT_ONCE)
        ]
    )
    if len(smaller) == len(larger):
        observed = abs(observed)  # so that drawn splits give one p whichever side is the baseline
    tail = min(np.count_nonzero(sums <= observed), np.count_nonzero(sums >= observed))
    drawn = math.comb(len(ranks), len(smaller)) > _MOST_ENUMERATED
    return min(1.0, 2 * float(tail + drawn) / (len(sums) + drawn))


@lru_cache(maxsize=32)
def _splits(size: int, chosen: int) -> np.ndarray:
    """A row of bits for each way to choose, or for a fixed sample of the ways."""
    if math.comb(size, chosen) <= _MOST_ENUMERATED:
        ways = np.array(list(combinations(range(size), chosen)))
        bits = np.zeros((len(ways), size), dtype=bool)
        np.put_along_axis(bits, ways, True, axis=1)
        return np.packbits(bits, axis=1)
    # The legacy generator is the one whose stream NumPy promises never to change.
    generator = np.random.RandomState(0)
    rows = []
    for start in range(0, _DRAWS, _SPLITS_AT_ONCE):
        lots = generator.random_sample((min(_SPLITS_AT_ONCE, _DRAWS - start), size))
        rows.append(np.packbits(lots < np.partition(lots, chosen, axis=1)[:, [chosen]], axis=1))
    return np.concatenate(rows)


def sign_test_p(wins: int, losses: int) -> float:
    """Two-sided: how often a fair coin splits at least this unevenly."""
    tosses = wins + losses
    ways, tail = 1, 0
    for heads in range(min(wins, losses) + 1):
        tail += ways
        ways = ways * (tosses - heads) // (heads + 1)
    return min(1.0, 2 * tail / 2**tosses)
