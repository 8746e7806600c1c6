"""A metric's numerators and denominators on a board."""

import numpy as np

from needleboard.formats.metrics import Metric
from needleboard.matching.arrays import Floats

from .tally import Tally

Fraction = tuple[Floats, Floats]


class _Counts(dict[str, Floats]):
    """A tally's columns, under the names that metrics use."""

    def __init__(self, tally: Tally, *, summed: bool = False) -> None:
        self._tally, self._summed = tally, summed

    def __missing__(self, name: str) -> Floats:
        counts = self._by_case(name)
        return counts.sum(axis=1) if self._summed else counts

    def _by_case(self, name: str) -> Floats:
        tally, task = self._tally, self._tally.track.task
        match name:
            case task.success_verb:
                return tally.by_case(tally.hits)
            case task.targets_field:
                return tally.sizes
            case "beta":
                return np.full_like(tally.sizes, tally.track.beta or np.nan)
            case "runs":
                return np.ones_like(tally.sizes)
            case "clean":
                return np.asarray((tally["bugs"] == 0) & tally.is_counted, float)
            case "find_pending":
                return tally["possible"] - tally["found"]
            case "ungraded_fix":
                return tally["fixed"] - tally["graded_fix"]
        counts = tally[{"answered": "ok", "findings": "reports"}.get(name, name)]
        if name in ("target", "preservation", "reached", "triggered", "recognised", "diagnosed"):
            return np.where(tally[f"{name}_known"].any(axis=1, keepdims=True), counts, np.nan)
        if name == "found_and_fixed" and not task.takes_patches:
            return np.where(tally["fixed_known"].any(axis=1, keepdims=True), counts, np.nan)
        return counts


def fraction(tally: Tally, metric: Metric) -> Fraction:
    """[E,C] each, and zero for an entry that has no such rate."""
    top, bottom = metric.fraction(_Counts(tally))
    known = ~np.isnan(top + bottom).any(axis=1) & metric.only_if(_Counts(tally, summed=True))
    if metric.needs_reports:
        known &= ~tally.outcomes_only
    return np.where(known[:, None], top, 0), np.where(known[:, None], bottom, 0)
