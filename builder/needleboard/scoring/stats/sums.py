"""Sums over cases that come out the same, to the last bit, in any order of cases and entries.

Floating-point addition depends on order. The order of cases is public, so the low digits of an ordinary sum
would say something about which held cases an entry solved.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from needleboard.matching.arrays import Floats, Ints

# Rows of this length have dot products below 2**53, where a float holds every whole number.
_EXACT_LENGTH = 2.0**26


def row_sums(values: Floats) -> Floats:
    """Add up each row, smallest value first."""
    ordered = np.array(values, order="C")
    ordered.sort(axis=1)
    return np.asarray(ordered.sum(axis=1))


def group_sums(values: Floats, groups: Ints, count: int) -> Floats:
    """Add up each row of `values[E,C]` within `groups[C]`, smallest value first, giving `[E,count]`."""
    sums = np.zeros((len(values), count))
    for index, row in enumerate(values):
        order = row.argsort()
        sums[index] = np.bincount(groups[order], row[order], count)
    return sums


@dataclass(frozen=True)
class Rounded:
    """Rows scaled and rounded to whole numbers, so that a matrix product is exact however it is added up."""

    whole: Floats
    unit: Floats

    @classmethod
    def of(cls, values: Floats) -> "Rounded":
        lengths = np.sqrt(row_sums(values**2))
        unit = np.where(lengths > 0, lengths, 1.0) / _EXACT_LENGTH
        return cls(np.rint(values / unit[:, None]), unit)

    def products(self, other: "Rounded") -> Floats:
        """`self @ other.T`, to about seven digits."""
        return np.asarray((self.whole @ other.whole.T) * np.outer(self.unit, other.unit))


def ratio(top: Floats, bottom: Floats) -> Floats:
    """`top / bottom`, and NaN where the bottom is 0."""
    return top / np.where(bottom > 0, bottom, np.nan)


def as_tables(numerators: ArrayLike, denominators: ArrayLike) -> tuple[Floats, Floats]:
    """Both as `[E,C]` floats, or a ValueError if they do not describe rates."""
    top, bottom = np.asarray(numerators, np.float64), np.asarray(denominators, np.float64)
    if top.ndim != 2 or top.shape != bottom.shape:
        raise ValueError(f"expected two arrays of entries by cases, got {top.shape} and {bottom.shape}")
    # A mean over trials may overshoot its denominator by a rounding error.
    if not np.all((top >= 0) & (top <= bottom * (1 + 1e-9)) & np.isfinite(bottom)):
        raise ValueError("every numerator must lie between 0 and its finite denominator")
    return np.minimum(top, bottom), bottom


@dataclass(frozen=True)
class Rates:
    """Each entry's rate, and how it moves when cases are resampled. NaN for an entry with no denominator."""

    estimate: Floats
    influence: Floats
    """`[E,C]`: each case's pull on the rate. The squares add up to the variance under resampling."""
    cases: Floats
    """How many cases of equal size would weigh as much as these unequal ones (Kish's effective count)."""

    @classmethod
    def of(cls, numerators: Floats, denominators: Floats) -> "Rates":
        total = row_sums(denominators)
        estimate = ratio(row_sums(numerators), total)
        influence = ratio(numerators - estimate[:, None] * denominators, total[:, None])
        return cls(estimate, influence, ratio(total**2, row_sums(denominators**2)))


def leave_one_out(numerators: ArrayLike, denominators: ArrayLike, groups: ArrayLike) -> Floats:
    """`[G,E]`: row g has each entry's rate without the cases of group g; NaN where nothing is left.

    `groups[C]` numbers the groups from 0.
    """
    top, bottom = as_tables(numerators, denominators)
    labels = np.asarray(groups, np.int64)
    if labels.shape != top.shape[1:] or np.any(labels < 0):
        raise ValueError(f"expected a group, numbered from 0, for each of the {top.shape[1]} cases")
    count = int(labels.max(initial=-1)) + 1

    def without_each(values: Floats) -> Floats:
        sums = group_sums(values, labels, count)
        return row_sums(sums) - sums.T

    return np.minimum(ratio(without_each(top), without_each(bottom)), 1)
