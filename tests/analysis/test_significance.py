import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from dashboard.analysis.significance import permutation_p, sign_test_p

merits = st.lists(st.sampled_from([-np.inf, 1.0, 2.0, 3.0, 4.0]), min_size=4, max_size=6).map(np.array)


def scipy_p(own, other, resamples):
    ranks = stats.rankdata(np.concatenate([own, other]))
    sides = ranks[: len(own)], ranks[len(own) :]
    return stats.permutation_test(
        sides, lambda a, b, axis: a.sum(axis=axis), n_resamples=resamples, rng=1
    ).pvalue


@settings(max_examples=40)
@given(merits, merits)
def test_small_groups_get_the_exact_p(own, other):
    assert permutation_p(own, other) == pytest.approx(scipy_p(own, other, np.inf))


def test_large_groups_get_a_p_that_never_varies():
    own, other = np.arange(20.0) + 4, np.arange(25.0) - 2
    assert permutation_p(own, other) == permutation_p(other[::-1], own) == 0.1094
    assert permutation_p(own, other) == pytest.approx(scipy_p(own, other, 50_000), abs=0.015)


def test_three_runs_are_too_few():
    assert permutation_p(np.arange(3.0), np.arange(9.0) + 5) is None
    assert permutation_p(np.arange(4.0), np.arange(4.0) + 5) == pytest.approx(2 / 70)


@given(st.integers(0, 1500), st.integers(1, 1500))
def test_the_sign_test(wins, losses):
    assert sign_test_p(wins, losses) == pytest.approx(stats.binomtest(wins, wins + losses).pvalue)
