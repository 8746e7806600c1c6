import numpy as np
import pytest
from scipy import stats

from needleboard.scoring.stats.intervals import rate_intervals


def every_count(cases):
    """The interval of 0, 1, … `cases` successes, with one bug a case."""
    solved = np.arange(cases) < np.arange(cases + 1)[:, None]
    return rate_intervals(solved, np.ones(solved.shape))


@pytest.mark.parametrize(("solved", "cases"), [(26, 50), (15, 30), (30, 100), (50, 500)])
def test_one_bug_a_case_is_close_to_scipys_wilson(solved, cases):
    expected = stats.binomtest(solved, cases).proportion_ci(method="wilson")
    assert every_count(cases)[solved] == pytest.approx(expected, abs=1e-3)


def test_none_and_all_are_not_certain():
    bounds = every_count(100)
    assert bounds[0].tolist() == [0, pytest.approx(0.0444, abs=1e-4)]
    assert bounds[100].tolist() == [pytest.approx(0.9556, abs=1e-4), 1]


@pytest.mark.parametrize("cases", [30, 100, 500])
def test_exact_coverage_at_every_rate(cases):
    low, high = every_count(cases).T
    rates = np.linspace(0.0005, 0.9995, 2000)[:, None]
    chances = stats.binom.pmf(np.arange(cases + 1), cases, rates)
    coverage = (chances * ((low <= rates) & (rates <= high))).sum(axis=1)
    assert coverage.min() >= 0.93
    assert coverage.mean() < 0.965


@pytest.mark.parametrize("solved", [0, 7, 30])
def test_bugs_that_fall_together_count_as_one(solved):
    found = 5 * (np.arange(30) < solved)
    assert rate_intervals([found], [[5] * 30])[0] == pytest.approx(every_count(30)[solved])


def test_clustered_interval_is_close_to_scipys_bootstrap():
    rng = np.random.default_rng(0)
    bugs = rng.integers(0, 6, 300)
    found = rng.binomial(bugs, rng.beta(1, 2, 300))
    expected = stats.bootstrap(
        (found, bugs), lambda a, b, axis: a.sum(axis) / b.sum(axis), paired=True, rng=rng
    ).confidence_interval
    assert rate_intervals([found], [bugs])[0] == pytest.approx(expected, abs=0.004)


def test_identical_cases_still_leave_doubt():
    low, high = rate_intervals([[0.5] * 30], [[1] * 30])[0]
    assert low < 0.45 < 0.55 < high


def test_no_denominator_is_unknown():
    bounds = rate_intervals([[0, 0], [1, 0]], [[0, 0], [1, 0]])
    assert np.isnan(bounds).tolist() == [[True, True], [False, False]]
    assert np.isnan(rate_intervals([[]], [[]])).all()
    assert rate_intervals(np.zeros((0, 4)), np.zeros((0, 4))).shape == (0, 2)


@pytest.mark.parametrize(("top", "bottom"), [(2, 1), (-1, 1), (np.nan, 1), (0, np.nan), (0, np.inf)])
def test_impossible_counts_are_refused(top, bottom):
    with pytest.raises(ValueError, match="between 0 and its finite denominator"):
        rate_intervals([[top]], [[bottom]])


def test_unequal_shapes_are_refused():
    with pytest.raises(ValueError, match="entries by cases"):
        rate_intervals([[1, 0]], [1, 1])
