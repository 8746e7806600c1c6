"""Held figures, no finer than a reader needs.

An interval depends on how the outcomes are spread over the cases. A vendor who gave each case another number
of findings or trials could read the outcomes from its digits. Totals, and their ratios, stay exact.
"""

from dataclasses import replace
from typing import TypeVar

import numpy as np

from needleboard.formats.revision import FrozenBoard, Rate
from needleboard.scoring.figures import Figures, Trials, tidy
from needleboard.scoring.stats.comparison import SHOWN_AS_ZERO, Comparison

from .model import Standing
from .wording import rounded

K = TypeVar("K")


def _whole_points(share: float) -> float:
    return tidy(rounded(share, 2) / 100)


def rounded_rate(rate: Rate) -> Rate:
    low, high = _whole_points(rate.low), _whole_points(rate.high)
    return Rate(rate.value, min(low, rate.value), max(high, rate.value))


def rounded_rates(rates: dict[K, Rate]) -> dict[K, Rate]:
    return {name: rounded_rate(rate) for name, rate in rates.items()}


def rounded_standing(standing: Standing) -> Standing:
    figures = {name: _figures(own) for name, own in standing.figures.items()}
    return replace(standing, figures=figures, comparison=_comparison(standing.comparison))


def _figures(figures: Figures) -> Figures:
    trials = figures.trials
    return replace(
        figures,
        rates=rounded_rates(figures.rates),
        by_attempt=rounded_rates(figures.by_attempt),
        # Only the last pass@k stays. A vendor who answers some cases in fewer trials could work out its hits
        # on those cases from the other figures.
        trials=trials and Trials(trials.count, {trials.count: rounded_rate(trials.pass_at[trials.count])}),
    )


def _comparison(compared: Comparison) -> Comparison:
    low = np.round(compared.low, 2)
    # An interval that is above zero must not be printed as reaching it.
    low = np.where(compared.low > SHOWN_AS_ZERO, np.maximum(low, 0.01), low)
    low = np.minimum(low, compared.difference) + 0.0
    gap = compared.detectable_gap
    return replace(compared, low=low, high=0.0 - low.T, detectable_gap=gap and _whole_points(gap))


def rounded_board(board: FrozenBoard) -> FrozenBoard:
    """Earlier releases froze held intervals with all of their digits."""
    if board.basis != "held":
        return board
    entries = [entry.model_copy(update={"scores": rounded_rates(entry.scores)}) for entry in board.entries]
    return board.model_copy(update={"entries": entries})
