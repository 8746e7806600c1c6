"""Real boards: SWE-bench's known figures, and Martian's against a seeded, paired bootstrap of its cases."""

import json

import numpy as np
import pytest
from ranks import bootstrap_ahead, places
from scipy import stats

from needleboard.scoring.stats.comparison import compare
from needleboard.scoring.stats.intervals import rate_intervals


@pytest.fixture
def swebench(shared_data):
    runs = json.loads((shared_data / "swebench/info_for_leaderboard.json").read_text())
    models = ("sonnet-4-5", "gpt-5", "sonnet-4", "gpt-5-mini")
    solved = np.array([[runs[model][task]["resolved"] for task in runs["gpt-5"]] for model in models])
    return solved, np.ones(solved.shape)


def test_swebench_intervals(swebench):
    wilson = [[0.6646, 0.7442], [0.6072, 0.6905], [0.6052, 0.6886], [0.5544, 0.6401]]
    assert rate_intervals(*swebench) == pytest.approx(np.array(wilson), abs=1e-4)


def test_swebench_comparisons(swebench):
    result = compare(*swebench)
    assert result.ahead[0, 1]  # 53 against 25
    assert result.low[1, 2] < -0.03 < 0.03 < result.high[1, 2]  # 41 against 40
    solved, _ = swebench
    for first, second in zip(*np.triu_indices(4, 1), strict=True):
        wins, differ = (solved[first] > solved[second]).sum(), (solved[first] != solved[second]).sum()
        exact = stats.binomtest(wins, differ).pvalue
        assert (result.low[first, second] > 0) == (exact < 0.05)
        assert result.ahead[first, second] == (exact < 0.05)


def test_martian_f1_against_a_bootstrap(shared_data):
    path = shared_data / "martian/results/anthropic_claude-opus-4-5-20251101/evaluations.json"
    reviews = list(json.loads(path.read_text()).values())
    found, false, missed = (
        np.array([[review[tool][count] for review in reviews] for tool in reviews[0]])
        for count in ("tp", "fp", "fn")
    )
    top, bottom = 2 * found, 2 * found + false + missed
    result = compare(top, bottom)

    draws = np.random.default_rng(0).integers(len(reviews), size=(4000, len(reviews)))
    rates = top[:, draws].sum(axis=2) / bottom[:, draws].sum(axis=2)
    first, second = np.triu_indices(len(top), 1)
    gaps = rates[first] - rates[second]
    widths = (result.high - result.low)[first, second] / np.ptp(np.quantile(gaps, [0.025, 0.975], axis=1), 0)
    assert 1 <= np.median(widths) < 1.25
    # The source has 12 tools, of which ../shared/data keeps 9.
    assert places(result.ahead) - places(bootstrap_ahead(top, bottom)) <= {9: 2, 12: 6}[len(top)]
