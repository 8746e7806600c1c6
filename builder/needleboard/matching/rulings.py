"""How several verdicts on one question become one answer."""

from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any, NamedTuple, TypeVar

from needleboard.formats.benchmark import AUTO, Track
from needleboard.formats.fields import fold
from needleboard.formats.verdict import Judge, Judged

AUTHORITY = {"model": 0, "import": 1, "test": 2, "person": 3}

T = TypeVar("T")
Vote = tuple[Judged, Any]


class Ruling(NamedTuple):
    """The answer, or None while it is pending, and the verdicts that gave it."""

    answer: Any
    verdicts: tuple[Judged, ...]

    @property
    def authority(self) -> int:
        return AUTHORITY[self.verdicts[0].kind]


def is_eligible(judge: Judge, track: Track) -> bool:
    """Whether a judge's verdicts count on a track. The others only feed the agreement figures."""
    named = {fold(name) for name in track.judges or ()} - {AUTO}
    return not named or fold(judge.name) in named or judge.kind in named


def eligible_verdicts(track: Track, verdicts: Sequence[Judged]) -> Sequence[Judged]:
    eligible = cache(lambda name, kind: is_eligible(Judge(name, kind), track))
    return [verdict for verdict in verdicts if eligible(verdict.judge, verdict.kind)]


def rule(votes: Sequence[Vote]) -> Ruling:
    """Only the kind of judge with the most authority votes. An answer needs more than half of those votes."""
    if len(votes) == 1:
        return Ruling(votes[0][1], (votes[0][0],))
    top = max(AUTHORITY[verdict.kind] for verdict, _ in votes)
    by_judge: dict[str, list[Vote]] = {}
    for vote in votes:
        if AUTHORITY[vote[0].kind] == top:
            by_judge.setdefault(fold(vote[0].judge), []).append(vote)
    latest = [_latest(by_judge[judge]) for judge in sorted(by_judge)]
    answer, count = Counter(answer for _, answer in latest).most_common(1)[0]
    return Ruling(answer if 2 * count > len(latest) else None, tuple(verdict for verdict, _ in latest))


def rule_each(votes: Mapping[T, Sequence[Vote]]) -> dict[T, Ruling]:
    return {question: rule(cast) for question, cast in votes.items()}


def _latest(votes: list[Vote]) -> Vote:
    """A judge's last word. Two different answers given at once are no answer."""
    last = max(verdict.at or "" for verdict, _ in votes)
    tied = [vote for vote in votes if (vote[0].at or "") == last]
    verdict, answer = min(tied, key=lambda vote: repr(vote[0])) if len(tied) > 1 else tied[0]
    return verdict, answer if all(other == answer for _, other in tied) else None
