"""Record a rescoring as a numbered revision."""

import datetime
import re
from pathlib import Path

from needleboard.formats.fields import FORMAT
from needleboard.formats.problems import refusal
from needleboard.formats.revision import CaseState, Change, HeldRevision, Revision
from needleboard.public.log import report
from needleboard.public.revisions import changed_entries, frozen_boards, missing
from needleboard.scoring.state import held_digest, rules_digest, truth_digest
from needleboard.store.loading import load_to_score, set_aside_unscorable
from needleboard.store.project import Project
from needleboard.store.revisions import revision_file
from needleboard.store.truth import broken_seals
from needleboard.store.writing.transaction import Transaction

from .arrivals import load_with_arrivals
from .changes import newest_edition
from .rescoring import Rescoring, compare_with_last_revision
from .sealing import seal_held

_NAMED = 5


def rescore_to_record(
    change: Transaction, root: Path, held: Path | None, *, records: bool
) -> tuple[Project, Rescoring]:
    """Compare with the last revision. `records` first records the arrivals, on which the boards depend."""
    if records:
        project = load_with_arrivals(change, root, held, verdicts=False)
        set_aside_unscorable(project)
    else:
        project = load_to_score(root, held)
    report(project.why_not_scored())
    return project, compare_with_last_revision(project)


def record_revision(
    change: Transaction, project: Project, rescoring: Rescoring, reason: str | None, date: datetime.date
) -> Revision:
    """Write the next revision. Without a `reason`, it gets one that says what happened to the entries."""
    last, after = rescoring.last, rescoring.after
    held = {name: state for name, state in rescoring.states.items() if project.cases[name].held}
    opened = {name: state for name, state in rescoring.states.items() if name not in held}
    if any(re.search(rf"(?i)(?<![\w-]){re.escape(name)}(?![\w-])", reason or "") for name in held):
        raise refusal("--accept", "the reason names a held case, and will be published", "leave the id out")
    # An update refers to an earlier revision's cases, which only works if that one has their dates.
    is_update = last and last.rules.has_prompts_and_dates and not rescoring.corrects
    updates = (last.updates or last.number) if last and is_update else None
    if not updates:
        seal_held(change, project, corrected=broken_seals(project))
    revision = Revision(
        format=FORMAT,
        number=last.number + 1 if last else 1,
        date=date,
        reason=reason or news(rescoring),
        benchmark=project.benchmark.name,
        updates=updates,
        truth_digest=truth_digest(opened),
        held_digest=held_digest(project, held),
        rules_digest=rules_digest(rescoring.rules),
        changes=[difference for difference in rescoring.changes if difference.case not in held],
        held_changed=any(_corrects_held(rescoring, difference, held) for difference in rescoring.changes),
        boards=frozen_boards(after),
        rules=rescoring.rules,
        not_scored=sorted(after.not_scored),
        editions={track: project.editions(track)[-1] for track in project.benchmark.tracks},
        cases=opened,
    )
    if last and (before := rescoring.before) and rescoring.corrects:
        revision.boards_before = missing(frozen_boards(before), last)
    if held and project.held_folder and not updates:
        change.include(project.held_folder)
        private = HeldRevision(format=FORMAT, cases=held).model_dump_json(exclude_defaults=True)
        change.write(revision_file(project.held_folder, revision.number), private)
    save_revision(change, project, revision)
    return revision


def save_revision(change: Transaction, project: Project, revision: Revision) -> None:
    """An update is stored without its cases, which are those of the revision that it updates."""
    repeated = {"cases"} if revision.updates else None
    text = revision.model_dump_json(indent=1, exclude_defaults=True, exclude=repeated)
    change.write(revision_file(project.folder, revision.number), text + "\n")


def _corrects_held(rescoring: Rescoring, difference: Change, held: dict[str, CaseState]) -> bool:
    """Whether a change corrects held truth. Adding the held cases of a new edition does not."""
    if difference.case not in held:
        return False
    state = held[difference.case]
    return any(state.edition <= newest_edition(rescoring.old, track) for track in state.tracks)


def news(rescoring: Rescoring) -> str:
    """What happened to the entries since the last revision."""
    boards = rescoring.last.boards if rescoring.last else []
    was = {entry.submission: entry for board in boards for entry in board.entries}
    events: dict[str, list[str]] = {"Adds": [], "Settles": [], "Withdraws": []}
    for name, entry in rescoring.after.entries.items():
        if name not in was:
            events["Adds"].append(entry.name)
        elif entry.submission.withdrawn and not was[name].withdrawn:
            events["Withdraws"].append(entry.name)
        elif entry.settled and not was[name].settled:
            events["Settles"].append(entry.name)
    known = rescoring.last.not_scored if rescoring.last else []
    events["Sets aside"] = [name for name in rescoring.after.not_scored if name not in known]
    events["Removes"] = [
        entry.name
        for name, entry in was.items()
        if name not in rescoring.after.entries and name not in rescoring.after.not_scored
    ]
    if not any(events.values()):
        now = {board.id: board for board in frozen_boards(rescoring.after)}
        changed = {name for old in boards if old.id in now for name in changed_entries(old, now[old.id])}
        events["Updates the figures or details of"] = [
            entry.name for name, entry in rescoring.after.entries.items() if name in changed
        ]
    # A tool that entered several boards is named once.
    distinct = {verb: list(dict.fromkeys(names)) for verb, names in events.items() if names}
    sentences = []
    for verb, names in distinct.items():
        rest = f" and {len(names) - _NAMED} more" if len(names) > _NAMED else ""
        sentences.append(f"{verb} {', '.join(names[:_NAMED])}{rest}.")
    return " ".join(sentences) or "No entry is new, and no figure has changed."
