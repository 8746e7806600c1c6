"""Accept or reject drafts."""

import re
from pathlib import Path
from typing import Any

from needleboard.formats.bundle import Submission
from needleboard.formats.problems import Problem, quoted, raise_errors, suggest
from needleboard.maintain.mining.destination import REJECTED
from needleboard.store.atomic import write_atomic
from needleboard.store.files import spelled_as, visible
from needleboard.store.parse import load_yaml
from needleboard.store.project import Project, yaml_path
from needleboard.store.saving import set_field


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


def accept(project: Project, names: list[str]) -> dict[str, int]:
    """Make drafts count, and give their editions. Nothing changes unless all of them can."""
    raise_errors(
        Problem(project.truth_file(name), "the draft has no truth", "add the file, or reject the draft")
        for name in names
        if not project.cases[name].held and name not in project.truth
    )
    open_editions = _open_editions(project)
    editions = {}
    for name in names:
        case, path = project.cases[name], yaml_path(project.folder / "cases", name)
        editions[name] = max(case.edition, *(open_editions[track] for track in case.tracks or open_editions))
        # The edition comes first, so that the case never counts in an earlier one.
        fields: dict[str, Any] = {"edition": editions[name], "draft": False}
        for field, value in fields.items():
            if getattr(case, field) != value:
                set_field(path, case, field, value)
    return editions


def reject(project: Project, names: list[str]) -> None:
    """Delete drafts, and note their ids so that `mine` does not bring them back."""
    raise_errors(
        Problem(
            yaml_path(project.folder / "cases", name),
            "only an open draft can be rejected",
            "to stop a case from counting, give a reason as `excluded` in its truth",
        )
        for name in names
        if project.cases[name].held or not project.cases[name].draft
    )
    ledger = project.folder / REJECTED
    listed = ledger.read_bytes().rstrip() if ledger.exists() else b"# Drafts that `mine` leaves out."
    write_atomic(ledger, b"\n".join([listed, *(name.encode() for name in names), b""]))
    for name in names:
        project.truth_file(name).unlink(missing_ok=True)
        project.verdict_file(name).unlink(missing_ok=True)
        yaml_path(project.folder / "cases", name).unlink()
        diff = project.cases.pop(name).diff
        if diff == f"diffs/{name}.diff" and all(case.diff != diff for case in project.cases.values()):
            (project.folder / diff).unlink()


def _open_editions(project: Project) -> dict[str, int]:
    """Each track's newest edition, or the next if it has entries: they never saw the new cases."""
    editions = {
        track: max((case.edition for case in project.cases_of(track).values()), default=1)
        for track in project.benchmark.tracks
    }
    problems: list[Problem] = []
    for folder in visible(project.root / "submissions"):
        entry = (
            load_yaml(Submission, yaml_path(folder, "submission"), problems)[0] if folder.is_dir() else None
        )
        if entry and (track := spelled_as(entry.track, editions)):
            editions[track] = max(editions[track], entry.edition + 1)
    raise_errors(problems)
    return editions
