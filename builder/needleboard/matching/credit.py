"""Work out what one run found, from the rulings on its findings and on the run itself."""

from needleboard.formats.benchmark import RankBy
from needleboard.formats.verdict import Triage
from needleboard.matching.model import JudgedRun, Pairs


def credit(run: JudgedRun, pairs: Pairs, bugs: int, ranked_by: RankBy | None) -> None:
    """Fill in what a run found and what is false. `ranked_by` is None where its findings rank nothing."""
    matched, pending = pairs.matched, pairs.pending
    for finding in run.findings:
        run.confirmed |= matched[finding]
        run.same_file |= pairs.same_file[finding]
    decided = _apply_outcomes(run, pairs, bugs) if run.rulings else 0
    run.unsure &= ~run.confirmed
    run.found = run.confirmed
    run.possible = run.confirmed | run.unsure
    still_open = ~(run.confirmed | decided)
    ranked = run.attempt == 1 and ranked_by is not None
    for finding in run.findings:
        guess = 0
        if waiting := pending[finding]:
            false_counts = ranked_by != "recall" and not matched[finding]
            decisive = (waiting if false_counts else waiting & still_open) if ranked else 0
            # A settled score must not move with other entries' verdicts, so only
            # pairs that keep the entry provisional use what the matcher has learned.
            guess = decisive & pairs.estimated[finding] | waiting & ~decisive & pairs.accepted[finding]
            # Only a provisional entry is credited with a bug on an estimate.
            run.found |= guess & decisive & still_open
            run.possible |= waiting & still_open
            if decisive:
                run.decisive[finding] = decisive
            else:
                run.unjudged += 1
        if not (matched[finding] or guess):
            run.false.append(finding)
    if pairs.triage:
        run.false = [finding for finding in run.false if not _repeats_a_match(finding, run, pairs)]


def _apply_outcomes(run: JudgedRun, pairs: Pairs, bugs: int) -> int:
    """Let `found` outcomes decide their bugs, unless a higher judge confirmed a finding; return them."""
    decided = 0
    for bug in range(bugs):
        if (outcome := run.ruling("found", bug)) is None:
            continue
        on_pairs = (pairs.rulings.get(finding, {}).get(bug) for finding in run.findings)
        if any(ruling and ruling.answer and ruling.standing > outcome.standing for ruling in on_pairs):
            continue
        if outcome.answer is None:
            run.unsure |= 1 << bug
        else:
            decided |= 1 << bug
            run.confirmed = run.confirmed & ~(1 << bug) | outcome.answer << bug
    return decided


def _repeats_a_match(finding: int, run: JudgedRun, pairs: Pairs) -> bool:
    ruling = pairs.triage.get(finding)
    if ruling is None or ruling.answer != "repeat":
        return False
    repeated = {key for verdict in ruling.verdicts if isinstance(verdict, Triage) for key in verdict.repeats}
    return any(pairs.matched[other] and pairs.keys[other] in repeated for other in run.findings)
