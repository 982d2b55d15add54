"""Many candidates are found at once, as each is found alone."""

import numpy as np

from dashboard import load
from dashboard.reports.run_keys import RunKeys


def test_every_reference_leads_back_to_its_candidate():
    dataset = load().dataset
    rows = np.random.default_rng(0).permutation(len(dataset.candidates))[:300]
    references = dataset.references(rows)
    unknown = ["", "gone.c1", "0" * 20 + ".c1", references[0] + "x"]
    assert dataset.find_all([*references, *unknown]) == [*rows.tolist(), None, None, None, None]
    assert [dataset.find(reference) for reference in references[:20]] == rows[:20].tolist()


def test_a_key_is_made_once(monkeypatch):
    dataset = load().dataset
    keys = dataset.run_keys(np.array([3, 1, 3]))
    monkeypatch.delattr(RunKeys, "_digests")
    assert dataset.run_keys(np.array([1, 3])) == keys[1:]
