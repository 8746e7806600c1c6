"""Rule on every pair of a finding and a bug in one case."""

from collections.abc import Callable, Collection, Sequence

import numpy as np
from numpy.typing import NDArray

from needleboard.formats.benchmark import Track
from needleboard.formats.bundle import Finding
from needleboard.formats.truth import Bug
from needleboard.formats.verdict import Judged, Match, Triage
from needleboard.matching import auto
from needleboard.matching.model import Pairs
from needleboard.matching.rulings import Ruling, Vote, rule


def judge_pairs(
    findings: dict[str, Finding],
    bugs: dict[str, Bug],
    verdicts: Sequence[Judged],
    track_id: str,
    track: Track,
    files: Callable[[], Collection[str]],
) -> Pairs:
    """`findings` and `bugs` are by key; `verdicts` are those that count."""
    reports = list(findings.values())
    index = {key: number for number, key in enumerate(findings)}
    targets = [_target(bug, track_id) for bug in bugs.values()]
    assessment = auto.assess(reports, targets, tolerance=track.line_tolerance, files=files)

    votes, lapsed = pair_votes(verdicts, index, bugs)
    rulings = {
        finding: {bug: rule(cast) for bug, cast in by_bug.items()} for finding, by_bug in votes.items()
    }
    known = np.full(assessment.listed.shape, -1, np.int8)
    # A match that lapsed is asked again even if the new wording is off the shortlist.
    unanswered = np.zeros(known.shape, np.bool_)
    for pair in lapsed:
        unanswered[pair] = not track.accepts_auto
    for finding, by_bug in rulings.items():
        for bug, ruling in by_bug.items():
            known[finding, bug] = -1 if ruling.answer is None else ruling.answer
            unanswered[finding, bug] = ruling.answer is None

    matched = known == 1
    if track.accepts_auto:
        pending = unanswered
        matched |= assessment.accepted & (known < 0) & ~pending
    else:
        pending = unanswered | (assessment.listed & (known < 0))
    chance = auto.estimate(reports, assessment, known) if pending.any() else assessment.chance
    flags = np.stack([matched, pending, assessment.accepted, chance >= 0.5, assessment.same_file])
    yes, waiting, accepted, estimated, same_file = _masks(flags)
    triage = _triage(verdicts, index)
    return Pairs(
        reports, list(findings), yes, waiting, accepted, estimated, same_file, chance, rulings, triage
    )


def pair_votes(
    verdicts: Sequence[Judged], findings: dict[str, int], bugs: dict[str, Bug]
) -> tuple[dict[int, dict[int, list[Vote]]], list[tuple[int, int]]]:
    """The votes by finding and bug, and the pairs that matched before their bug was reworded or moved."""
    by_key = {key: number for number, key in enumerate(bugs)}
    by_id = {bug.id: number for number, bug in enumerate(bugs.values())}
    votes: dict[int, dict[int, list[Vote]]] = {}
    lapsed = []
    for verdict in verdicts:
        if type(verdict) is not Match or (finding := findings.get(verdict.finding)) is None:
            continue
        for name, key in verdict.bugs.items():
            answer = None if verdict.answer is None else name in verdict.answer
            if key in by_key:
                votes.setdefault(finding, {}).setdefault(by_key[key], []).append((verdict, answer))
            elif answer and name in by_id:
                lapsed.append((finding, by_id[name]))
    return votes, lapsed


def _triage(verdicts: Sequence[Judged], findings: dict[str, int]) -> dict[int, Ruling]:
    votes: dict[int, list[Vote]] = {}
    for verdict in verdicts:
        if type(verdict) is Triage and verdict.finding in findings:
            votes.setdefault(findings[verdict.finding], []).append((verdict, verdict.answer))
    return {finding: rule(cast) for finding, cast in votes.items()}


def _target(bug: Bug, track: str) -> auto.Target:
    spans = tuple(auto.Span(at.file, at.line, at.end_line) for at in bug.locations_on(track))
    return auto.Target(bug.description or "", spans)


def _masks(flags: NDArray[np.bool_]) -> list[list[int]]:
    """Bit masks over the last axis."""
    bugs = flags.shape[-1]
    # Python's own integers have no 64-bit limit.
    bits = np.array([1 << bug for bug in range(bugs)], np.int64 if bugs < 63 else object)
    masks: list[list[int]] = (flags * bits).sum(axis=-1).tolist()
    return masks
