"""Estimates of pending pairs."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from .model import Assessment, Floats, Report


def estimate(reports: Sequence[Report], assessment: Assessment, known: NDArray[np.int8]) -> Floats:
    """The chance of each pair, given the verdicts so far (1 confirmed, 0 rejected, -1 none)."""
    return np.where(known < 0, assessment.chance, known)
