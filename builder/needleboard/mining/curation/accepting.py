"""Accept or reject drafts."""

import re
from collections.abc import Collection, Iterator
from dataclasses import replace
from pathlib import Path

from needleboard.formats.bundle import Submission
from needleboard.formats.limits import YAML_BYTES
from needleboard.formats.problems import Problem, quoted, raise_errors, refusal, suggest
from needleboard.maintain.sealing import seal_held
from needleboard.mining.destination import NAME_HELD_FOLDER, REJECTED
from needleboard.store.code.listings import Counted, Listings, find_listings, reword_listings, scored_cases
from needleboard.store.held.overlaps import overlapping_tracks
from needleboard.store.parsing.files import read_text, spelled_as, visible
from needleboard.store.parsing.parse import load_yaml
from needleboard.store.project import Project, yaml_path
from needleboard.store.writing.editing import with_fields
from needleboard.store.writing.transaction import Transaction

from .counting_once import count_once
from .narrowing import narrow_fix_scopes
from .vetting import refuse_giveaways

_SNAPSHOT = re.compile(r"sources/h-[0-9a-f]+\.tar\.gz")


def drafts_of(project: Project) -> list[str]:
    return [name for name, case in project.cases.items() if case.draft]


def named_cases(project: Project, given: list[str]) -> list[str]:
    """The cases named by their ids or their files."""
    names, problems = [], []
    for word in given:
        if name := spelled_as(re.sub(r"\.ya?ml$", "", Path(word).name), project.cases):
            names.append(name)
        else:
            remedy = suggest(word, drafts_of(project), "run `needleboard accept` to list the drafts")
            problems.append(Problem(project.folder / "cases", f"there is no case {quoted(word)}", remedy))
    raise_errors(problems)
    return list(dict.fromkeys(names))


def accept(change: Transaction, project: Project, names: list[str]) -> tuple[dict[str, int], Listings]:
    """Make drafts count, and give their editions. Nothing changes unless all of them can."""
    _require_held_folder(project, names)
    raise_errors(
        Problem(project.truth_file(name), "the draft has no truth", "add the file, or reject the draft")
        for name in names
        if name not in project.truth
    )
    raise_errors(new_overlaps(project, names))
    open_editions = _open_editions(project)
    editions = {}
    for name in names:
        case, path = project.cases[name], project.case_file(name)
        editions[name] = max(case.edition, *(open_editions[track] for track in case.tracks or open_editions))
        later = {"edition": editions[name]} if editions[name] != case.edition else {}
        change.write(path, with_fields(path, case, draft=False, **later))
    copies = count_once(change, project, names)
    listings = find_listings(project, _to_follow(project, set(names)))
    listings.problems += copies
    reword_listings(project, listings)
    listings.write(change, project)
    narrow_fix_scopes(change, project, names)
    refuse_giveaways(project, names)
    if any(project.cases[name].held for name in (*names, *listings.by_case)):
        seal_held(change, project)
    return editions, listings


def new_overlaps(project: Project, names: Collection[str]) -> list[Problem]:
    """An error for each two tracks whose held cases would differ too little once these drafts count."""
    accepted = {name: project.cases[name].model_copy(update={"draft": False}) for name in names}
    known = overlapping_tracks(project)
    found = overlapping_tracks(replace(project, cases=project.cases | accepted))
    return [problem for problem in found if problem not in known]


def _to_follow(project: Project, new: set[str]) -> Iterator[tuple[Counted, str]]:
    """Each bug with a case to look for it in: new bugs in every case, and every bug in the new cases.

    With no new case, every mined bug is looked for again.
    """
    cases = scored_cases(project)
    for name in cases:
        for bug in project.truth[name].counting_bugs:
            everywhere = name in new or (bug.mined and not new)
            yield from (((name, bug), target) for target in cases if everywhere or target in new)


def reject(change: Transaction, project: Project, names: list[str]) -> None:
    """Delete drafts, and note the ids of open ones so that `mine` does not bring them back."""
    remedy = "to stop a case from counting, give a reason as `excluded` in its truth"
    refused = (name for name in names if not project.cases[name].draft)
    raise_errors(Problem(project.case_file(name), "only a draft can be rejected", remedy) for name in refused)
    _require_held_folder(project, names)
    _note_rejected(change, project, [name for name in names if not project.cases[name].held])
    for name in names:
        change.include(project.home(name))
        for path in (project.case_file(name), project.truth_file(name), project.verdict_file(name)):
            change.remove(path)
        case = project.cases.pop(name)
        in_use = {path for other in project.cases.values() for path in (other.diff, other.source)}
        for file in {case.diff, case.source} - in_use:
            # Only what `mine` wrote: a maintainer's own files may be the only copies.
            if file and (file == f"diffs/{name}.diff" or (case.held and _SNAPSHOT.fullmatch(file))):
                change.remove(project.folder / file)


def _require_held_folder(project: Project, names: list[str]) -> None:
    if project.open_only and any(project.cases[name].held for name in names):
        raise refusal(project.folder, "the truth of held drafts is in the held folder", NAME_HELD_FOLDER)


def _note_rejected(change: Transaction, project: Project, names: list[str]) -> None:
    ledger = project.folder / REJECTED
    listed = read_text(ledger, YAML_BYTES).rstrip() if ledger.exists() else "# Drafts that `mine` leaves out."
    if names:
        change.write(ledger, "\n".join([listed, *names, ""]))


def _open_editions(project: Project) -> dict[str, int]:
    """Each track's newest edition, or the next if it has entries: they never saw the new cases."""
    editions = {track: project.editions(track)[-1] for track in project.benchmark.tracks}
    problems: list[Problem] = []
    for folder in visible(project.root / "submissions"):
        entry = (
            load_yaml(Submission, yaml_path(folder, "submission"), problems)[0] if folder.is_dir() else None
        )
        if entry and (track := spelled_as(entry.track, editions)):
            editions[track] = max(editions[track], entry.edition + 1)
    raise_errors(problems)
    return editions
