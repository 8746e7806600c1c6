"""The gap that `mine` promises, against how often `compare` detects it."""

import numpy as np
import pytest

from needleboard.scoring.stats.comparison import compare
from needleboard.scoring.stats.planning import DISAGREEMENT, cases_needed, detectable_gap


@pytest.mark.parametrize("targets", [[1] * 30, [1] * 400, [1, 1, 1, 2, 4] * 30])
def test_the_gap_is_detected_about_four_times_in_five(targets):
    gap, bugs, chance = detectable_gap(targets), np.array(targets), np.random.default_rng(0)
    # The better tool wins `gap` more of the cases, and the difference varies as much as between equals.
    either = DISAGREEMENT + gap**2
    shares = [(either + gap) / 2, (either - gap) / 2, 1 - either]
    winners = chance.choice(3, size=(400, len(bugs)), p=shares)
    lows = [compare([bugs * (won == 0), bugs * (won == 1)], [bugs, bugs]).low[0, 1] for won in winners]
    assert 0.74 < np.mean(np.array(lows) > 0) < 0.88


@pytest.mark.parametrize("gap", [0.05, 0.1, 0.3])
def test_the_cases_needed_are_the_fewest_that_do(gap):
    needed = cases_needed([1] * 12, gap)
    assert detectable_gap([1] * needed) <= gap < detectable_gap([1] * (needed - 1))
