import json

import numpy as np
import pytest
from mix_reference import combine

from needleboard.scoring.stats.intervals import rate_intervals
from needleboard.scoring.stats.mix import mix_figures


def benchmark(entries, cases, strata):
    """Correlated bugs, as means over three trials. The first entry finds nothing."""
    rng = np.random.default_rng(0)
    case_of = np.repeat(np.arange(cases), rng.integers(1, 6, cases))
    stratum_of = rng.integers(strata, size=len(case_of))
    chance = rng.beta(0.7, 1, (entries, cases))[:, case_of] * np.linspace(0.4, 1, strata)[stratum_of]
    chance[0] = 0
    return rng.binomial(3, chance) / 3, case_of, stratum_of


def from_every_bug(hits, case_of, weights):
    """Rate, low and high, without the compact figures."""
    top = np.array([np.bincount(case_of, row * weights) for row in hits])
    bottom = np.broadcast_to(np.bincount(case_of, weights), top.shape)
    return np.column_stack([top.sum(axis=1) / bottom.sum(axis=1), rate_intervals(top, bottom)])


@pytest.mark.parametrize(
    ("weights", "tolerance"),
    [([1] * 6, 1e-4), ([0.01] * 6, 1e-4), ([1, 2, 3, 4, 5, 6], 0.01), ([0, 0, 1, 0, 0, 0], 0.01)],
)
def test_compact_figures_give_the_full_answer(weights, tolerance):
    hits, case_of, stratum_of = benchmark(5, 150, 6)
    figures = json.loads(json.dumps(mix_figures(hits, case_of, stratum_of), allow_nan=False))
    result = combine(figures, weights)
    expected = from_every_bug(hits, case_of, np.array(weights)[stratum_of])
    assert result[:, 0] == pytest.approx(expected[:, 0], abs=1e-4)
    assert result == pytest.approx(expected, abs=tolerance)
    assert result[0, 1] == 0 < 0.02 < result[0, 2]


def test_bugs_in_different_strata_still_share_their_case():
    solved = np.arange(40) < 20
    figures = mix_figures([np.repeat(solved, 3)], np.repeat(np.arange(40), 3), [0, 1, 2] * 40)
    assert combine(figures, [5, 1, 2])[0, 1:] == pytest.approx(rate_intervals([solved], [[1] * 40])[0])


def test_no_weight_on_any_bug_is_unknown():
    assert np.isnan(combine(mix_figures([[1, 0]], [0, 1], [0, 0], strata=2), [0, 1])).all()
    assert np.isnan(combine(mix_figures([[]], [], []), [])).all()


@pytest.mark.parametrize("weights", [[1], [1, -1], [1, np.nan]])
def test_bad_weights_are_refused(weights):
    with pytest.raises(ValueError, match="for each of 2 strata"):
        combine(mix_figures([[1, 0]], [0, 1], [0, 1]), weights)


def test_order_of_bugs_changes_nothing():
    hits, case_of, stratum_of = benchmark(3, 50, 6)
    assert mix_figures(hits[:, ::-1], -case_of[::-1], stratum_of[::-1]) == mix_figures(
        hits, case_of, stratum_of
    )


def test_figures_stay_small():
    assert len(json.dumps(mix_figures(*benchmark(30, 1000, 100)), separators=(",", ":"))) < 150_000
