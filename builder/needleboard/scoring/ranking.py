"""A board's order and ranks, and whether they survive other cases or another judge."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import compress
from typing import Literal

import numpy as np

from needleboard.formats.metrics import METRICS
from needleboard.matching.arrays import Floats
from needleboard.store.project import Project

from .judges import DECISIONS
from .metrics import Fraction
from .metrics import fraction as fraction_of
from .stats.comparison import compare
from .stats.sums import leave_one_out, ratio
from .tally import Tally


def ranked_fraction(tally: Tally) -> Fraction:
    """A provisional entry has none, so nothing is compared with it."""
    top, bottom = fraction_of(tally, METRICS[tally.track.metric])
    return top * tally.settled[:, None], bottom * tally.settled[:, None]


def values(fraction: Fraction) -> Floats:
    """[E]: NaN where there is no rate."""
    return np.round(ratio(fraction[0].sum(axis=1), fraction[1].sum(axis=1)), 12)


def order(tally: Tally) -> list[str]:
    """Ranked entries, then provisional, then withdrawn; each by score, or else by successes."""
    scores = np.nan_to_num(values(ranked_fraction(tally)), nan=-1)
    successes = tally.hits.sum(axis=1).round(9) * ~tally.settled
    keys = [
        (
            bool(bundle.submission.withdrawn),
            not tally.ranked[entry],
            -scores[entry],
            -successes[entry],
            bundle.id,
        )
        for entry, bundle in enumerate(tally.entries)
    ]
    return [key[-1] for key in sorted(keys)]


def ranks(tally: Tally, fraction: Fraction) -> dict[str, tuple[int, int]]:
    """The best and worst rank of each ranked entry, holding jointly."""
    ranked = tally.ranked
    names = [bundle.id for bundle in compress(tally.entries, ranked)]
    if not names or not tally.cases:
        return {}
    ranges = compare(fraction[0][ranked], fraction[1][ranked]).rank_ranges.tolist()
    return {name: (best, worst) for name, (best, worst) in zip(names, ranges, strict=True)}


Kind = Literal["repository", "disputed", "judge"]


@dataclass(frozen=True)
class Alternative:
    """The ranked entries' order under one change. Ties break neither the order nor the lead."""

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


def robustness(tally: Tally, project: Project, judges: Sequence[str]) -> list[Robustness]:
    ranked = tally.ranked
    if ranked.sum() < 2 or not tally.targets:
        return []
    fraction = ranked_fraction(tally)
    repos, repo_of = np.unique([project.cases[case.id].repo for case in tally.cases], return_inverse=True)
    undisputed = [not project.truth[case.id].disputed for case in tally.cases]
    rejudged = {judge: _as_judged_by(tally, judge) for judge in judges}
    scores: dict[Kind, dict[str, Floats]] = {
        "repository": dict(zip(repos.tolist(), leave_one_out(*fraction, repo_of), strict=True)),
        "disputed": {}
        if all(undisputed)
        else {"disputed cases": values(ranked_fraction(tally.subset(undisputed)))},
        "judge": {judge: values(ranked_fraction(other)) for judge, other in rejudged.items() if other},
    }
    names = [bundle.id for bundle in compress(tally.entries, ranked)]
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


def _as_judged_by(tally: Tally, judge: str) -> Tally | None:
    """The tally with one judge's decisions put first. None unless that is a real second opinion."""
    if tally.track.task.takes_patches:
        return None
    found = [layers == 1 for layers in tally.first_success]
    none = np.zeros(0, DECISIONS)
    rows, cases, decided = tally.stacked(lambda case: case.opinions.decisions.get(judge, none), DECISIONS)
    columns = tally.case_of.searchsorted(cases) + decided["bug"]
    for row, layers in enumerate(found):
        own = rows == row
        layers[decided["trial"][own] - 1, columns[own]] = decided["answer"][own]
    hits = np.array([layers.mean(axis=0) for layers in found])
    # A judge who read only a few runs, or who is the one ruling, tests nothing.
    if 2 * len(rows) < sum(layers.size for layers in found) or np.array_equal(hits, tally.hits):
        return None
    return replace(tally, hits=hits)
