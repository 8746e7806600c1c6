import numpy as np
import pytest
from scipy import stats

from needleboard.scoring.stats.comparison import MIN_CASES, compare


def rank_ranges(*tables):
    return compare(*tables).rank_ranges


def board(cases, *counts):
    """Entries that solve the first so many cases: the pairing that makes a gap easiest to see."""
    solved = np.arange(cases) < np.array(counts)[:, None]
    return solved, np.ones(solved.shape)


def test_26_against_25_of_50_is_too_close_to_call():
    result = compare(*board(50, 26, 25))
    assert result.difference[0, 1] == pytest.approx(0.02)
    assert result.low[0, 1] < 0 < result.high[0, 1]
    assert result.rank_ranges.tolist() == [[1, 2], [1, 2]]


def test_clear_gaps_part_the_ranks():
    assert rank_ranges(*board(100, 50, 90, 49, 5)).tolist() == [[2, 3], [1, 1], [2, 3], [4, 4]]


def test_pairing_sees_a_gap_that_the_same_totals_alone_do_not():
    solved, cases = board(100, 55, 45)
    assert compare(solved, cases).ahead[0, 1]
    assert not compare([solved[0], solved[1][::-1]], cases).ahead[0, 1]


def test_a_gap_must_be_clearer_on_a_crowded_board():
    result = compare(*board(100, 55, 45, *[50] * 20))
    assert result.low[0, 1] > 0
    assert not result.ahead.any()


@pytest.mark.parametrize("solved", [0, 50, 100])
def test_entries_that_agree_everywhere_may_still_differ(solved):
    result = compare(*board(100, solved, solved))
    assert (result.low[0, 1], result.high[0, 1]) == pytest.approx((-0.0272, 0.0272), abs=1e-4)


def test_two_entries_are_never_parted_against_scipys_exact_test():
    for wins in range(31):
        for losses in range(31 - wins):
            first = np.arange(30) < wins
            second = np.arange(30)[::-1] < losses
            ahead = compare([first, second], np.ones((2, 30))).ahead[0, 1]
            chance = stats.binom.sf(wins - 1, wins + losses, 0.5)
            assert chance < 0.04 if ahead else chance > 0.01, (wins, losses)


def test_too_few_cases_name_no_winner():
    assert rank_ranges(*board(MIN_CASES, MIN_CASES, 0)).tolist() == [[1, 1], [2, 2]]
    solved, cases = board(100, MIN_CASES - 1, 0)
    cases[:, MIN_CASES - 1 :] = 0
    result = compare(solved, cases)
    assert result.rank_ranges.tolist() == [[1, 2], [1, 2]]
    assert result.detectable_gap is None


def test_entries_with_no_rate_come_last_and_move_nobody():
    solved, cases = board(50, 0, 45, 5, 0)
    cases[[0, 3]] = 0
    result = compare(solved, cases)
    assert result.rank_ranges.tolist() == [[3, 4], [1, 1], [2, 2], [3, 4]]
    assert np.isnan(result.low[0]).all()
    assert result.ahead.sum() == 1


def test_boards_of_none_and_one():
    assert rank_ranges(*board(50)).shape == (0, 2)
    alone = compare(*board(50, 20))
    assert (alone.rank_ranges.tolist(), alone.detectable_gap) == ([[1, 1]], None)


def test_a_clear_last_place_does_not_hide_the_gap_above_it():
    solved, cases = board(100, 59, 46, 55, 5)
    solved[1, -4:] = True  # 13 cases against 4
    assert not compare(solved[:3], cases[:3]).ahead.any()
    assert rank_ranges(solved[[0, 1, 3]], cases[:3]).tolist() == [[1, 1], [2, 2], [3, 3]]


def test_a_few_findings_that_are_all_right_do_not_beat_a_high_precision():
    right = [np.arange(500) < 12, np.arange(500) % 10 < 7, *[np.arange(500) % 10 > 2] * 4]
    findings = [right[0], *np.ones((5, 500))]
    assert not compare(right, findings).ahead.any()


def test_no_claim_rests_on_an_interval_that_is_printed_as_reaching_zero():
    result = compare(*board(10_000, 5008, 5000))
    assert 0 < result.low[0, 1] < 0.0005
    assert not result.ahead.any()


def test_a_board_that_parts_its_entries_states_a_detectable_gap():
    bugs = np.array([[12] * 5 + [1] * 7] * 2)
    result = compare(bugs * [[1], [0]], bugs)
    assert (result.ahead[0, 1], result.detectable_gap) == (True, 1)


@pytest.mark.parametrize("rate", [0, 0.4])
def test_the_detectable_gap_is_detected_four_times_in_five(rate):
    rng = np.random.default_rng(0)
    gap = compare(rng.random((6, 200)) < rate, np.ones((6, 200))).detectable_gap
    pairs = rng.random((1000, 2, 200)) < [[rate + gap], [rate]]
    power = np.mean([compare(pair, np.ones((2, 200))).low[0, 1] > 0 for pair in pairs])
    assert power == pytest.approx(0.8, abs=0.05)
