"""Whether a case's checks tell its buggy code from its fixed code."""

from collections.abc import Iterable

from needleboard.formats.verdict import Judged, Reproduction
from needleboard.matching.rulings import Vote, rule


def self_checks(verdicts: Iterable[Judged], basis: str | None) -> dict[str, list[bool | None]]:
    """For the buggy and the fixed version, whether each repeat behaved as it should."""
    votes: dict[tuple[str, int], list[Vote]] = {}
    for verdict in verdicts:
        if isinstance(verdict, Reproduction) and verdict.basis in (None, basis):
            votes.setdefault((verdict.version, verdict.repeat), []).append((verdict, _as_expected(verdict)))
    results: dict[str, list[bool | None]] = {"buggy": [], "fixed": []}
    for version, repeat in sorted(votes):
        results[version].append(rule(votes[version, repeat]).answer)
    return results


def reproduces(verdicts: Iterable[Judged], basis: str | None) -> bool | None:
    """False if any repeat misbehaved, True if both versions always behaved, otherwise None."""
    results = self_checks(verdicts, basis)
    answers = [*results["buggy"], *results["fixed"]]
    if False in answers:
        return False
    return True if all(results.values()) and all(answers) else None


def _as_expected(verdict: Reproduction) -> bool | None:
    if verdict.target is (verdict.version == "buggy") or verdict.preservation is False:
        return False
    return None if None in (verdict.target, verdict.preservation) else True
