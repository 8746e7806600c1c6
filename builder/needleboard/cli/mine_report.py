"""What `needleboard mine` says. With held cases, part of it goes only to a person's own terminal."""

import sys
import time
from collections import Counter
from pathlib import Path

from needleboard.formats.problems import DataError, refusal
from needleboard.formats.text import counted, printable
from needleboard.mining.batch import Batch
from needleboard.mining.curation.vouching import unvouched
from needleboard.mining.destination import Destination
from needleboard.mining.drafting import Outcome
from needleboard.mining.history.messages import Reason
from needleboard.mining.search import MiningResult
from needleboard.public.log import Log, is_private, say
from needleboard.store.cases import load_valid_cases
from needleboard.store.project import Project
from needleboard.store.writing.transaction import transaction

_SECONDS_BETWEEN_SIGNS_OF_LIFE = 60


class Progress:
    """Says how far a repository is. Of held cases a log gets only signs of life, since counts are held."""

    def __init__(self, name: str, *, hold: bool) -> None:
        self._name = name
        self._is_hidden = hold and not is_private()
        self._started = self._said = time.monotonic()

    def __call__(self, text: str) -> None:
        if self._is_hidden:
            if (now := time.monotonic()) - self._said < _SECONDS_BETWEEN_SIGNS_OF_LIFE:
                return
            self._said, text = now, f"still at work, after {(now - self._started) // 60:.0f} min."
        # One write, so that the lines of threads and workers do not mix.
        sys.stderr.write(printable(f"{self._name}: {text}") + "\n")


def say_outcome(
    outcome: Outcome, destination: Destination, project: Project, *, dry_run: bool, hold: bool
) -> None:
    result, batch = outcome.result, outcome.batch
    if result.retried:
        say(f"Put {counted(len(result.retried), 'earlier draft')} on the fix track.")
    if outcome.has_snapshot:
        say(f"Nothing new to draft: {outcome.has_snapshot}.")
    elif not result.drafts:
        say("Nothing new to draft. A higher --limit reaches older fixes.")
    elif dry_run:
        say(f"Would write {tally(batch, Log(project))}.")
    else:
        place = f"a new benchmark in {project.root}" if destination.is_new else project.root
        say(f"Wrote {tally(batch, Log(project))} to {place}.")
        if destination.example:
            say("They take the place of the example, first-case.")
        if hold:
            say(f"Their truth is in the held folder, {project.held_folder}.")
    if any(proposal.files for proposal in batch.proposals):
        say(f"Their environments are proposed in {project.folder / 'environments'}.")


def say_end(project: Project, points: int, *, dry_run: bool) -> None:
    # It needs numpy, which workers should not inherit.
    from needleboard.mining.shortfall import shortfall

    if not dry_run and any(case.draft for case in project.cases.values()):
        say("Drafts count once you accept them: run `needleboard accept` there.")
        if waiting := Log(project).visible(unvouched(project)):
            say(f"No model and no test vouches for {len(waiting):,} of them, so `accept --all` leaves those.")
    for sentence in shortfall(project, points):
        say(sentence)


def accept_drafts_of(root: Path, held: Path | None, repository: str) -> None:
    from .accept import accept_drafts

    with transaction(root, "mine"):
        cases = load_valid_cases(root).cases
    if names := [name for name, case in cases.items() if case.draft and case.repo == repository]:
        accept_drafts(root, held, names, only_vouched=True)


def no_case(repo: Path, result: MiningResult) -> DataError:
    reasons = {aside.reason for aside in result.aside.values()}
    if Reason.TELLING in reasons:
        cause = "open cases from this repository would give its held cases away"
        return refusal(repo, cause, "mine another repository for open cases")
    if Reason.PUBLIC in reasons or result.known:
        cause = "the benchmark's open cases or public files give away every bug that could be held"
        remedy = "reject its open drafts if they were never published, or hold cases from another repository"
        return refusal(repo, cause, remedy)
    remedy = "see why with --explain; --match says what marks a fix, and --commit names one"
    return refusal(repo, "no commit gives a case", remedy)


def say_commits(result: MiningResult, log: Log, *, explain: bool, hold: bool) -> None:
    if log.is_complete or not hold:
        _list_commits(result, explain=explain, in_full=log.is_complete)
    say_notes(result, log)


def say_notes(result: MiningResult, log: Log, start: str = "") -> None:
    if result.calls:
        log.say(f"{start}Made {counted(result.calls, 'call')} to models.")
    for note in result.held_notes:
        log.say(start + note)
    for note in result.notes:
        say(start + note)


def _list_commits(result: MiningResult, *, explain: bool, in_full: bool) -> None:
    for commit, notes in (result.fixes | result.known_notes).items():
        say(f"{commit.sha[:10]}  {commit.subject[:100]}")
        for note in notes:
            say(f"            {note}")
    hint = " (--explain lists them)" if result.aside and not explain else ""
    # The commits that are set aside can name a held fix, or show it by its absence.
    listed = result.aside if in_full else {}
    if result.aside and not in_full:
        hint = " (with held cases, --explain lists them only in your own terminal)"
    say(
        f"Read {result.read:,} of {counted(result.commits, 'commit')}: "
        f"{counted(len(result.fixes), 'new fix', 'new fixes')}, {len(result.known):,} mined before, "
        f"{len(result.aside):,} set aside{hint}."
    )
    for reason, number in Counter(aside.reason for aside in result.aside.values()).most_common():
        say(f"{number:>7,}  {reason}")
        # A bug that an existing case lacks needs the maintainer's hand, so it is always named.
        for commit, aside in listed.items() if explain or reason is Reason.TAKEN else ():
            if aside.reason is reason:
                detail = f" ({aside.detail})" if aside.detail else ""
                say(f"         {commit.sha[:10]}  {commit.subject[:100]}{detail}")


def tally(batch: Batch, log: Log) -> str:
    if not (drafts := batch.drafts):
        return "the checks or environments of earlier drafts"
    tracks = Counter(track for draft in drafts for track in draft.case.tracks or ())
    parts = [f"{number:,} on {track}" for track, number in tracks.items()]
    clean = sum(not draft.truth.bugs for draft in drafts if log.shows(draft.id))
    return f"{counted(len(drafts), 'draft')} ({', '.join(parts)}{f'; {clean:,} clean' if clean else ''})"


def say_issues(result: MiningResult, issues: Path) -> None:
    bugs = (bug for draft in result.drafts.values() for bug in draft.truth.bugs)
    told = {bug.mined.fix_commit for bug in bugs if bug.mined and bug.issue}
    say(f"{len(told):,} of the {len(result.fixes):,} new fixes name an issue in {issues}.")
