import numpy as np
import pytest
from scipy import stats

from needleboard.scoring.stats.intervals import pass_at_k
from needleboard.scoring.stats.sums import leave_one_out


def test_pass_at_k_worked_example():
    assert pass_at_k([[0, 1], [2, 4]], 4, 2).tolist() == [[0, 0.5], [5 / 6, 1]]


@pytest.mark.parametrize(("trials", "k"), [(1, 1), (5, 3), (8, 8), (200, 10)])
def test_pass_at_k_is_unbiased(trials, k):
    counts = np.arange(trials + 1)
    assert stats.binom.pmf(counts, trials, 0.1) @ pass_at_k(counts, trials, k) == pytest.approx(1 - 0.9**k)


@pytest.mark.parametrize(("successes", "k"), [(1, 0), (1, 4), (4, 1), (-1, 1), (0.5, 1)])
def test_pass_at_k_refuses_impossible_counts(successes, k):
    with pytest.raises(ValueError, match="and the 3 trials"):
        pass_at_k([successes], 3, k)


def test_leaving_a_group_out_can_turn_the_order():
    rates = leave_one_out([[2, 2, 0], [0, 1, 1]], [[2, 2, 1]] * 2, [0, 0, 1])
    assert rates.tolist() == [[0, 1], [1, 0.25]]


def test_leaving_everything_out_is_unknown():
    rates = leave_one_out([[0.1, 0.2, 0]], [[0.1, 0.7, 0]], [0, 0, 1])
    assert np.isnan(rates[0, 0])
    assert rates[1, 0] == pytest.approx(0.375)
