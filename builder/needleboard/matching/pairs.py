"""Rule on every pair of a finding and a bug in one case."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence

from needleboard.formats.benchmark import Track
from needleboard.formats.truth import Bug, BugIds
from needleboard.formats.verdict import Judged, Match, Triage, finding_name

from . import auto
from .arrays import Flags
from .model import NO_BUGS, JudgedCase, JudgedFinding
from .rulings import Vote, rule, rule_each


def judge_pairs(
    case: JudgedCase,
    verdicts: Sequence[Judged],
    track: Track,
    files: Callable[[], Collection[str]],
    for_review: bool,
) -> None:
    """Fill in what each finding matches and awaits. `files` lists the case's code, if the matcher asks."""
    findings, every_bug = list(case.findings.values()), frozenset(case.bugs)
    votes, lapsed = pair_votes(verdicts, case.findings, case.bug_keys)
    for key, by_bug in votes.items():
        case.findings[key].rulings = rule_each(by_bug)
    # Scoring skips the matcher where verdicts have decided. A review and an audit need the whole shortlist.
    in_full = for_review or any(type(verdict) is Match and verdict.sample for verdict in verdicts)
    assessment = auto.assess(
        [judged.finding for judged in findings],
        [_known_bug(bug, case.track) for bug in case.bugs.values()],
        tolerance=track.line_tolerance,
        files=files,
        judged=[_is_judged(finding, len(every_bug)) for finding in findings] if votes and not in_full else (),
        shortlist=in_full or (track.judging == "shortlist" and not track.accepts_auto),
    )
    for finding, bugs in _flagged(assessment.same_file, case):
        finding.same_file = bugs
    for finding, bugs in _flagged(assessment.accepted, case):
        finding.accepted = bugs
    for finding, bugs in _flagged(assessment.listed, case):
        finding.shortlisted = bugs
    by_matcher, asks_all = track.accepts_auto, track.judging != "shortlist"
    for finding in findings if every_bug else ():
        to_ask = every_bug if asks_all else finding.shortlisted
        _decide(finding, to_ask | lapsed[finding.name] if finding.name in lapsed else to_ask, by_matcher)
    _rule_on_triage(case, verdicts)
    case.chances = assessment.chance


def _is_judged(finding: JudgedFinding, bugs: int) -> bool:
    return len(finding.rulings) == bugs and all(
        ruling.answer is not None for ruling in finding.rulings.values()
    )


def _decide(finding: JudgedFinding, to_ask: BugIds, by_matcher: bool) -> None:
    """A ruling decides its pair. A pair without one waits, unless the track lets the matcher answer."""
    if by_matcher:
        finding.matched = finding.accepted
    else:
        finding.pending = to_ask
    for bug, ruling in finding.rulings.items():
        finding.matched = finding.matched | {bug} if ruling.answer else finding.matched - {bug}
        finding.pending = finding.pending | {bug} if ruling.answer is None else finding.pending - {bug}


def pair_votes(
    verdicts: Sequence[Judged], findings: Mapping[str, JudgedFinding], bug_keys: Mapping[str, str]
) -> tuple[dict[str, dict[str, list[Vote]]], dict[str, BugIds]]:
    """By finding: the votes on each bug, and the bugs that it matched before they were reworded or moved."""
    bug_with_key = {key: bug for bug, key in bug_keys.items()}
    votes: dict[str, dict[str, list[Vote]]] = {}
    lapsed: dict[str, BugIds] = {}
    for verdict in verdicts:
        if type(verdict) is not Match:
            continue
        about = finding_name(verdict.finding, verdict.submission)
        for name, key in verdict.bugs.items():
            answer = None if verdict.answer is None else name in verdict.answer
            if bug := bug_with_key.get(key):
                votes.setdefault(about, {}).setdefault(bug, []).append((verdict, answer))
            elif answer and name in bug_keys:
                lapsed[about] = lapsed.get(about, NO_BUGS) | {name}
    # A finding judged for one entry alone, with its tool's names hidden, keeps the general verdicts on
    # the bugs that this did not cover.
    for finding in (finding for finding in findings.values() if finding.name != finding.key):
        votes[finding.name] = votes.get(finding.key, {}) | votes.get(finding.name, {})
        lapsed[finding.name] = lapsed.get(finding.key, NO_BUGS) | lapsed.get(finding.name, NO_BUGS)
    return {name: by_bug for name, by_bug in votes.items() if by_bug and name in findings}, lapsed


def _rule_on_triage(case: JudgedCase, verdicts: Sequence[Judged]) -> None:
    votes: dict[str, list[Vote]] = {}
    for verdict in verdicts:
        if type(verdict) is Triage:
            about = finding_name(verdict.finding, verdict.submission)
            votes.setdefault(about, []).append((verdict, verdict.answer))
    for finding in case.findings.values() if votes else ():
        if cast := votes.get(finding.name) or votes.get(finding.key):
            finding.triage = rule(cast)


def _known_bug(bug: Bug, track: str) -> auto.KnownBug:
    spans = tuple(auto.Span(at.file, at.line, at.end_line) for at in bug.locations_on(track))
    return auto.KnownBug(bug.description or "", spans)


def _flagged(flags: Flags, case: JudgedCase) -> Iterator[tuple[JudgedFinding, BugIds]]:
    """The findings that have a flag in one of the matcher's tables, each with the flagged bugs."""
    findings, bugs = list(case.findings.values()), list(case.bugs)
    flagged: dict[int, BugIds] = {}
    for row, column in zip(*(places.tolist() for places in flags.nonzero()), strict=True):
        flagged[row] = flagged.get(row, NO_BUGS) | {bugs[column]}
    return ((findings[row], of_row) for row, of_row in flagged.items())
