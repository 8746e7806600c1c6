"""The shortlist and the matcher's own answer."""

import re
from collections.abc import Callable, Collection, Sequence

import numpy as np

from .model import Assessment, Report, Target
from .places import Place, locate


def assess(
    reports: Sequence[Report],
    targets: Sequence[Target],
    *,
    tolerance: int,
    files: Callable[[], Collection[str]],
) -> Assessment:
    """Compare every finding of a case with every bug."""
    places = locate(reports, targets, tolerance, files)
    bugs = [_stems(target.description) for target in targets]
    found = [_stems(report.description) for report in reports]
    alike = np.array([[len(f & b) / (len(f) * len(b) or 1) ** 0.5 for b in bugs] for f in found])
    alike = alike.reshape(places.shape)
    chance = np.minimum(alike * 1.6, 1.0)
    chance = np.where(places == Place.ON, np.maximum(chance, 0.6), chance)
    listed = (alike > 0.12) | (places >= Place.IN_FILE)
    return Assessment(listed, listed & (chance >= 0.5), chance, places >= Place.VAGUE)


def _stems(text: str) -> set[str]:
    return {word[:5] for word in re.findall(r"\w{4,}", text.lower())}
