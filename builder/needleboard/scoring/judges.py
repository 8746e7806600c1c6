"""How far judges agree on "this entry found this bug"."""

from dataclasses import dataclass
from itertools import combinations

from needleboard.matching.cases import Judgements
from needleboard.matching.decisions import Decisions, decisions, detection_verdicts
from needleboard.store.project import Project

# By judge, then by track and case.
Opinions = dict[str, dict[tuple[str, str], Decisions]]


@dataclass(frozen=True)
class Agreement:
    """Two judges on the decisions that both made."""

    first: str
    second: str
    decisions: int
    agreement: float
    # Cohen's kappa. None when both always gave the same one answer.
    kappa: float | None


def opinions(project: Project, judgements: Judgements) -> Opinions:
    """Every judge's own decisions. Empty when there is nobody to compare with."""
    by_case = {case: detection_verdicts(verdicts) for case, verdicts in project.verdicts.items()}
    result: Opinions = {
        judge: {} for judge in sorted({judge for by_judge in by_case.values() for judge in by_judge})
    }
    if len(result) < 2:
        return {}
    for track, cases in judgements.items():
        for name, case in cases.items():
            for judge, verdicts in by_case.get(name, {}).items() if not case.set_aside else ():
                result[judge][track, name] = decisions(case, verdicts)
    return result


def agreements(all_opinions: Opinions, cases: set[str]) -> list[Agreement]:
    """For each two judges who decided something in common among the given cases."""
    found = []
    for (first, ours), (second, theirs) in combinations(all_opinions.items(), 2):
        both = [
            (answer, theirs[place][question])
            for place in ours.keys() & theirs.keys()
            if place[1] in cases
            for question, answer in ours[place].items()
            if question in theirs[place]
        ]
        if count := len(both):
            observed = sum(a == b for a, b in both) / count
            yes_first, yes_second = (sum(answers) / count for answers in zip(*both, strict=True))
            by_chance = yes_first * yes_second + (1 - yes_first) * (1 - yes_second)
            kappa = (observed - by_chance) / (1 - by_chance) if by_chance < 1 else None
            found.append(Agreement(first, second, count, observed, kappa))
    return found
