"""Who succeeded on which target, and the statistics that readers can ask of that."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from needleboard.matching.arrays import Floats
from needleboard.scoring.stats.comparison import Comparison, compare
from needleboard.scoring.stats.mix import MixFigures, mix_figures
from needleboard.scoring.stats.sums import group_sums
from needleboard.scoring.targets import Target


@dataclass(frozen=True)
class Grid:
    """Rows follow the board's order."""

    targets: list[Target]
    # [entries, targets]: the share of trials that succeeded (estimates included), and that still may.
    hits: Floats
    possible: Floats

    def compare(self, dimension: str, label: str) -> Comparison:
        """Every entry against every other, on the targets with one label."""
        columns = [column for column, target in enumerate(self.targets) if target.labels[dimension] == label]
        cases, case_of = np.unique([self.targets[column].case for column in columns], return_inverse=True)
        sizes = np.broadcast_to(np.bincount(case_of), (len(self.hits), len(cases)))
        return compare(group_sums(self.hits[:, columns], case_of, len(cases)), sizes)

    def mix(self, stratum_of: Sequence[int]) -> MixFigures:
        """What a browser needs to weight the targets by their strata."""
        return mix_figures(self.hits, [target.case for target in self.targets], stratum_of)
