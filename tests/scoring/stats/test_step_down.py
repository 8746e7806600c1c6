from collections import Counter
from itertools import product

import numpy as np
import pytest
from scipy import stats

from needleboard.scoring.stats.step_down import joint_threshold, step_down


def tukey(entries):
    return joint_threshold(np.ones(entries, int), np.full(entries, entries))


@pytest.mark.parametrize("entries", [2, 3, 10, 30, 300])
def test_threshold_is_scipys_studentized_range(entries):
    expected = stats.studentized_range.ppf(0.95, entries, np.inf) / np.sqrt(2)
    assert tukey(entries) == pytest.approx(expected, abs=2e-4)


def test_threshold_holds_for_families_of_alike_entries():
    rng = np.random.default_rng(0)
    families = np.repeat(np.eye(3), 4, axis=0)
    loadings = np.hstack([families, np.diag(np.geomspace(0.05, 3, 12))])
    first, second = np.triu_indices(12, 1)
    contrasts = loadings[first] - loadings[second]
    scores = rng.normal(size=(20_000, 15)) @ contrasts.T / np.linalg.norm(contrasts, axis=1)
    assert 0.95 <= np.mean(np.abs(scores).max(axis=1) < tukey(12)) < 0.98


def test_separate_ties_share_the_risk():
    threshold = joint_threshold(np.array([1, 1, 3, 3, 3, 6]), np.array([2, 2, 5, 5, 5, 6]))
    within = stats.studentized_range.cdf(threshold * np.sqrt(2), [2, 3], np.inf)
    assert within.prod() == pytest.approx(0.95, abs=1e-4)


def test_threshold_holds_for_every_order_that_the_claims_allow():
    rng = np.random.default_rng(0)
    orders = np.array(list(product(range(5), repeat=5)))
    for _ in range(25):
        means, errors = rng.normal(size=5), rng.uniform(0.1, 1, 5)
        ahead = step_down(np.subtract.outer(means, means) / np.hypot.outer(errors, errors))
        threshold = joint_threshold(1 + ahead.sum(axis=0), 5 - ahead.sum(axis=1))
        within = [1, 1, *stats.studentized_range.cdf(threshold * np.sqrt(2), [2, 3, 4, 5], np.inf)]
        first, second = ahead.nonzero()
        for order in orders[(orders[:, first] > orders[:, second]).all(axis=1)].tolist():
            assert np.prod([within[size] for size in Counter(order).values()]) > 0.9499


def test_claims_chain():
    scores = np.array([[0, 5, 1.5], [0, 0, 5], [0, 0, 0]])
    assert step_down(scores)[0, 2]
