"""What `needleboard mine` says. With held cases, part of it goes only to a person's own terminal."""

import os
import sys
from collections import Counter
from pathlib import Path

from needleboard.formats.problems import DataError, refusal
from needleboard.formats.text import counted, printable
from needleboard.mining.destination import Destination
from needleboard.mining.history.messages import Reason
from needleboard.mining.search import MiningResult
from needleboard.public.log import Log, say
from needleboard.store.project import Project


def say_progress(text: str) -> None:
    """Only to a person, since the number of cases with tests may be held."""
    if sys.stderr.isatty() and not os.environ.get("CI"):
        print(printable(text), file=sys.stderr)


def say_outcome(
    result: MiningResult,
    destination: Destination,
    project: Project,
    only_once: str | None,
    *,
    dry_run: bool,
    hold: bool,
) -> None:
    if result.retried:
        say(f"Put {counted(len(result.retried), 'earlier draft')} on the fix track.")
    if only_once:
        say(f"Nothing new to draft: {only_once}.")
    elif not result.drafts:
        say("Nothing new to draft. A higher --limit reaches older fixes.")
    elif dry_run:
        say(f"Would write {_tally(result, Log(project))}.")
    else:
        place = f"a new benchmark in {project.root}" if destination.is_new else project.root
        say(f"Wrote {_tally(result, Log(project))} to {place}.")
        if destination.example:
            say("They take the place of the example, first-case.")
        if hold:
            say(f"Their truth is in the held folder, {project.held_folder}.")
        say("They count once you accept them: run `needleboard accept` there.")
    if hold:
        _say_shortfall(project)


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


def _say_shortfall(project: Project) -> None:
    from needleboard.mining.shortfall import NEEDS, shortfall

    log = Log(project)
    for sentence in shortfall(project):
        log.say(sentence)
    log.say_if_incomplete(
        f"{NEEDS} To see how many more this one needs, "
        "run the command in your own terminal, or with NEEDLEBOARD_SHOW_HELD=1."
    )


def say_commits(result: MiningResult, log: Log, *, explain: bool, hold: bool) -> None:
    if log.is_complete or not hold:
        _list_commits(result, explain=explain, in_full=log.is_complete)
    for note in result.held_notes:
        log.say(note)
    for note in result.notes:
        say(note)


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


def _tally(result: MiningResult, log: Log) -> str:
    drafts = result.drafts.values()
    tracks = Counter(track for draft in drafts for track in draft.case.tracks or ())
    parts = [f"{number:,} on {track}" for track, number in tracks.items()]
    clean = sum(not draft.truth.bugs for draft in drafts if log.shows(draft.id))
    return f"{counted(len(drafts), 'draft')} ({', '.join(parts)}{f'; {clean:,} clean' if clean else ''})"


def say_issues(result: MiningResult, issues: Path) -> None:
    bugs = (bug for draft in result.drafts.values() for bug in draft.truth.bugs)
    told = {bug.mined.fix_commit for bug in bugs if bug.mined and bug.issue}
    say(f"{len(told):,} of the {len(result.fixes):,} new fixes name an issue in {issues}.")
