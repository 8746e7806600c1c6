"""Whether a board's order survives leaving out a repository, dropping disputed cases or another judge."""

from dataclasses import dataclass, replace
from itertools import compress
from typing import Literal

import numpy as np

from needleboard.matching.arrays import Floats
from needleboard.matching.decisions import Decisions
from needleboard.scoring.judges import Opinions
from needleboard.scoring.ranking import ranked_fraction, values
from needleboard.scoring.stats.robustness import leave_one_out
from needleboard.scoring.tally import Tally
from needleboard.store.project import Project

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


def robustness(tally: Tally, project: Project, all_opinions: Opinions) -> list[Robustness]:
    ranked = tally.ranked
    if ranked.sum() < 2 or not tally.targets:
        return []
    fraction = ranked_fraction(tally)
    repos, repo_of = np.unique([project.cases[case.id].repo for case in tally.cases], return_inverse=True)
    undisputed = [not project.truth[case.id].disputed for case in tally.cases]
    rejudged = {judge: _as_judged_by(tally, decided) for judge, decided in all_opinions.items()}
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


def _as_judged_by(tally: Tally, decisions: dict[tuple[str, str], Decisions]) -> Tally | None:
    """The tally with one judge's decisions put first. None unless that is a real second opinion."""
    if tally.track.task.takes_patches:
        return None
    entries = {bundle.id: number for number, bundle in enumerate(tally.entries)}
    found = [layers == 1 for layers in tally.first_success]
    columns = {(target.case, target.bugs[0].id): column for column, target in enumerate(tally.targets)}
    decided = 0
    for case in tally.cases:
        for (name, trial, bug), answer in decisions.get((case.track, case.id), {}).items():
            if name in entries:
                found[entries[name]][trial - 1, columns[case.id, bug]] = answer
                decided += 1
    hits = np.array([layers.mean(axis=0) for layers in found])
    # A judge who read only a few runs, or who is the one ruling, tests nothing.
    if 2 * decided < sum(layers.size for layers in found) or np.array_equal(hits, tally.hits):
        return None
    return replace(tally, hits=hits)
