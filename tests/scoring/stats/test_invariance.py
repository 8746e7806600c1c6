"""No digit may depend on the order of cases or entries: it would tell which held cases were solved."""

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from needleboard.scoring.stats.comparison import compare
from needleboard.scoring.stats.intervals import rate_intervals
from needleboard.scoring.stats.sums import leave_one_out

quick = settings(max_examples=60, derandomize=True, deadline=None)


@st.composite
def boards(draw):
    """Means over three trials, which floats cannot hold exactly, with many empty cases."""
    rng = np.random.default_rng(draw(st.integers(0, 1000)))
    shape = draw(st.integers(1, 12)), draw(st.sampled_from([1, 3, 11, 60, 700, 9000]))
    bottom = rng.poisson(draw(st.sampled_from([0.1, 2, 30])), shape)
    top = rng.binomial(bottom, rng.choice([0, 0.02, 0.4, 0.5, 1], (shape[0], 1)))
    return top / 3, bottom / 3, rng


def same(first, second):
    return np.array_equal(first, second, equal_nan=True)


@quick
@given(boards())
def test_order_changes_no_digit(board):
    top, bottom, rng = board
    entries, cases = (rng.permutation(size) for size in top.shape)
    shuffled = top[entries][:, cases], bottom[entries][:, cases]
    assert same(rate_intervals(*shuffled), rate_intervals(top, bottom)[entries])

    before, after = compare(top, bottom), compare(*shuffled)
    for name in ("difference", "low", "high", "ahead"):
        assert same(getattr(after, name), getattr(before, name)[np.ix_(entries, entries)]), name
    assert same(after.rank_ranges, before.rank_ranges[entries])
    assert after.detectable_gap == before.detectable_gap

    groups = rng.integers(4, size=len(cases))
    assert same(leave_one_out(*shuffled, groups[cases]), leave_one_out(top, bottom, groups)[:, entries])


@quick
@given(boards())
def test_other_entries_change_no_interval(board):
    top, bottom, _ = board
    assert same(rate_intervals(top[-1:], bottom[-1:]), rate_intervals(top, bottom)[-1:])
    assert same(compare(top[:2], bottom[:2]).low, compare(top, bottom).low[:2, :2])


@quick
@given(boards())
def test_figures_agree_with_each_other(board):
    top, bottom, _ = board
    rated = bottom.any(axis=1)
    top, bottom = top[rated], bottom[rated]
    rates = top.sum(axis=1) / bottom.sum(axis=1)
    low, high = rate_intervals(top, bottom).T
    assert np.all((low >= 0) & (low <= rates) & (rates <= high) & (high <= 1) & (low < high))

    result = compare(top, bottom)
    assert np.all((result.low <= result.difference) & (result.difference <= result.high))
    assert np.all(result.low[result.ahead] > 0)
    assert np.all(result.ahead[result.ahead @ result.ahead])
    ranks = 1 + (result.difference < 0).sum(axis=1)
    assert np.all((result.rank_ranges[:, 0] <= ranks) & (ranks <= result.rank_ranges[:, 1]))
