"""A board's order and ranks, and whether they survive other cases or another judge."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import compress
from typing import Literal

import numpy as np

from needleboard.formats.metrics import METRICS
from needleboard.matching.arrays import Floats
from needleboard.store.project import Project

from .judges import NO_OPINION
from .stats.comparison import compare
from .stats.sums import leave_one_out, ratio
from .table import Fraction, OutcomeTable


def ranked_fraction(table: OutcomeTable) -> Fraction:
    """The metric that the board ranks by. It is zero over zero for a provisional entry, which has no rate."""
    top, bottom = table.fraction(METRICS[table.track.metric])
    return top * table.settled[:, None], bottom * table.settled[:, None]


def values(fraction: Fraction) -> Floats:
    """[E]: NaN where there is no rate."""
    return np.round(ratio(fraction[0].sum(axis=1), fraction[1].sum(axis=1)), 12)


def order(table: OutcomeTable) -> list[str]:
    """Ranked entries come first, and withdrawn ones last. Provisional ones go by their successes so far."""
    scores = np.nan_to_num(values(ranked_fraction(table)), nan=-1)
    successes = table.total(table.succeeded).round(9) * ~table.settled
    keys = [
        (
            bool(bundle.submission.withdrawn),
            not table.ranked[entry],
            -scores[entry],
            -successes[entry],
            bundle.id,
        )
        for entry, bundle in enumerate(table.entries)
    ]
    return [key[-1] for key in sorted(keys)]


def ranks(table: OutcomeTable, fraction: Fraction) -> dict[str, tuple[int, int]]:
    """The best and worst rank of each ranked entry. In 95% of boards, all of the ranges are right."""
    ranked = table.ranked
    names = [bundle.id for bundle in compress(table.entries, ranked)]
    if not names or not table.cases:
        return {}
    ranges = compare(fraction[0][ranked], fraction[1][ranked]).rank_ranges.tolist()
    return {name: (best, worst) for name, (best, worst) in zip(names, ranges, strict=True)}


Kind = Literal["repository", "disputed", "judge"]


@dataclass(frozen=True)
class Alternative:
    """The ranked entries' order after a change, such as leaving out a repository. A tie keeps the order."""

    name: str
    order: list[str]
    same_order: bool
    same_leader: bool


@dataclass(frozen=True)
class Robustness:
    """How many changes of one kind were tried, and how many kept the order and the leader."""

    kind: Kind
    tried: int
    same_order: int
    same_leader: int
    # Left out for held cases.
    alternatives: list[Alternative]


def robustness(table: OutcomeTable, project: Project, judges: Sequence[str]) -> list[Robustness]:
    ranked = table.ranked
    if ranked.sum() < 2 or not table.targets:
        return []
    fraction = ranked_fraction(table)
    repos, repo_of = np.unique([project.cases[case.id].repo for case in table.cases], return_inverse=True)
    undisputed = {case.id for case in table.cases if not project.truth[case.id].disputed}
    rejudged = {judge: _as_judged_by(table, judge) for judge in judges}
    scores: dict[Kind, dict[str, Floats]] = {
        "repository": dict(zip(repos.tolist(), leave_one_out(*fraction, repo_of), strict=True)),
        "disputed": {}
        if len(undisputed) == len(table.cases)
        else {"disputed cases": values(ranked_fraction(table.on_cases(undisputed)))},
        "judge": {judge: values(ranked_fraction(other)) for judge, other in rejudged.items() if other},
    }
    names = [bundle.id for bundle in compress(table.entries, ranked)]
    actual = values(fraction)[ranked]
    results = []
    for kind, by_name in scores.items():
        tried = [
            _alternative(name, names, actual, other[ranked])
            for name, other in by_name.items()
            if not np.isnan(other).all()
        ]
        if tried:
            kept = sum(change.same_order for change in tried), sum(change.same_leader for change in tried)
            results.append(Robustness(kind, len(tried), *kept, tried))
    return results


def _alternative(name: str, entries: list[str], actual: Floats, other: Floats) -> Alternative:
    before, after = (np.nan_to_num(np.round(scores, 12), nan=-1) for scores in (actual, other))
    order = np.lexsort((-before, -after))
    same_order = bool((np.diff(before[order]) <= 0).all())
    return Alternative(
        name, [entries[entry] for entry in order], same_order, bool(before[order[0]] == before.max())
    )


def _as_judged_by(table: OutcomeTable, judge: str) -> OutcomeTable | None:
    """The table with one judge's decisions in place of the rulings. None unless that tests something."""
    if table.track.task.takes_patches or judge not in table.opinions:
        return None
    decided = table.opinions[judge] != NO_OPINION
    found = np.where(decided, table.opinions[judge] == 1, table.succeeded)
    to_decide = table.columns["bugs"] & (table.columns["attempt"] == 1)
    # A judge who decided under half of the board, or who agrees with every ruling, is no second opinion.
    if 2 * decided.sum() < to_decide.sum() or np.array_equal(found, table.succeeded):
        return None
    return replace(table, columns=table.columns | {"found": found})
