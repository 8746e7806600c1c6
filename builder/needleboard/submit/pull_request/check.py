"""Validate a pull request's bundles, and hold it to the rules of fair play."""

from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

from needleboard.formats.bundle import Bundle
from needleboard.formats.encrypted import ENCRYPTED
from needleboard.formats.fields import ID_REMEDY, fold, is_id
from needleboard.formats.problems import Problem, quoted
from needleboard.store.bundles import load_bundles, named_file, stray_files
from needleboard.store.copies import copied_bundles
from needleboard.store.held_rows import is_stale, readable_held_rows
from needleboard.store.history import committed_held_files
from needleboard.store.loading import load_project
from needleboard.store.project import Project

from .tree import Proposal

_BOARD_FIELDS = ("track", "edition", "conditions")


@dataclass(frozen=True)
class Checked:
    """`project` holds the open truth and only the changed bundles. Problems name paths in the repository."""

    project: Project
    problems: list[Problem]
    is_submission: bool

    @property
    def passed(self) -> bool:
        return not any(problem.severity == "error" for problem in self.problems)


def check(proposal: Proposal) -> Checked:
    base = load_project(proposal.root, open_only=True)
    project = replace(base, bundles={})
    paths = proposal.changed_paths
    in_bundles = [path for path in paths if _bundle_of(path)]
    names = sorted({_bundle_of(path) for path in in_bundles})
    if not names:
        return Checked(project, [], is_submission=False)
    problems = [
        Problem(path, "a submission also changes this file", "send that change in a pull request of its own")
        for path in sorted(paths - set(in_bundles))
    ]
    problems += [
        Problem(path, "the base branch has changed this file too", "pull the base branch first")
        for path in sorted(proposal.changed_on_both_sides().intersection(in_bundles))
    ]
    problems += _exposed_results(base, proposal)
    with TemporaryDirectory() as scratch:
        folders = []
        for name in names:
            folder = Path(scratch, "submissions", name)
            if not is_id(name):
                problems.append(
                    Problem(f"submissions/{name}", "the id is not safe as a file name", ID_REMEDY)
                )
            elif refused := proposal.extract(name, folder):
                problems += refused
            elif folder.exists():
                folders.append(folder)
            else:
                remedy = "restore it, and give the reason as `withdrawn:` in its submission.yaml"
                problems.append(
                    Problem(f"submissions/{name}", "the entry is deleted, but entries stay listed", remedy)
                )
        if folders:
            load_bundles(project, problems, folders)
        for bundle in project.bundles.values():
            problems += _unknown_files(bundle, Path(scratch), paths)
        problems += copied_bundles(replace(base, bundles=base.bundles | project.bundles), project.bundles)
        problems = [_in_repository(problem, Path(scratch), base.root) for problem in problems]
    problems += _ownership(base, project.bundles) + _encryption(base, project.bundles)
    return Checked(project, problems, is_submission=True)


def _bundle_of(path: str) -> str:
    top, name, *inside = [*path.split("/"), ""]
    is_note = inside == [""] and (name.startswith(".") or name.endswith(".md"))
    return name if top == "submissions" and not is_note else ""


def _unknown_files(bundle: Bundle, root: Path, changed: set[str]) -> list[Problem]:
    """Nothing checks what another file gives away, and one such as .gitattributes changes the rest."""
    folder = root / "submissions" / bundle.id
    remedy = (
        "remove it: a bundle has submission.yaml, results.jsonl, held.age, held.json and what its rows name"
    )
    problems = [
        Problem(path, "the file is no part of the bundle", remedy) for path in stray_files(bundle, folder)
    ]
    for path in (named_file(folder, name) for name in bundle.files):
        parts = [part.casefold() for part in path.relative_to(folder).parts]
        # `retire` needs the folders patches/ and logs/, and names files there by their digests.
        in_the_way = parts in (["patches"], ["logs"]) or any(
            part.endswith((".diff", ".txt")) for part in parts[:-1]
        )
        if in_the_way or any(part.startswith(".") for part in parts):
            remedy = "name it like patches/CASE.diff or logs/CASE.txt"
            problems.append(Problem(path, "a patch or log cannot have this name", remedy))
    return [problem for problem in problems if Path(problem.file).relative_to(root).as_posix() in changed]


def _in_repository(problem: Problem, *roots: Path) -> Problem:
    path = Path(problem.file)
    inner = next((path.relative_to(root) for root in roots if path.is_relative_to(root)), path)
    return replace(problem, file=inner.as_posix())


def _exposed_results(base: Project, proposal: Proposal) -> list[Problem]:
    remedy = (
        "anyone can now copy them, and a later commit does not take that back. Close this pull request and "
        "delete its branch, run `needleboard encrypt` on the bundle, and send it from a new branch without "
        "these commits. Maintainers, give the entry `was_public: true` in benchmark/entries.yaml"
    )
    readable = {name for name, bundle in base.bundles.items() if readable_held_rows(base, bundle)}
    return [
        Problem(path, f"in commit {commit}, it has readable results on held cases", remedy)
        for commit, path in committed_held_files(base, f"HEAD..{proposal.head}")
        if _bundle_of(path) not in readable
    ]


def _encryption(base: Project, proposed: dict[str, Bundle]) -> list[Problem]:
    problems = []
    files = {bundle.manifest.sha256: name for name, bundle in base.bundles.items() if bundle.manifest}
    for name, bundle in proposed.items():
        old, path, remedy = base.bundles.get(name), f"submissions/{name}/{ENCRYPTED}", "make the bundle again"
        if readable_held_rows(base, bundle) and not (old and readable_held_rows(base, old)):
            cause, remedy = "its rows on held cases are not encrypted", f"run `needleboard encrypt {name}`"
            problems.append(Problem(f"submissions/{name}/results.jsonl", cause, remedy))
        elif bundle.manifest and (first := files.setdefault(bundle.manifest.sha256, name)) != name:
            problems.append(Problem(path, f"it is a copy of the file of {quoted(first)}", remedy))
        elif not old and is_stale(base, bundle):
            cause = "the benchmark's keys or held cases have changed since it was encrypted"
            problems.append(Problem(path, cause, f"pull the base branch, and {remedy}"))
    return problems


def _ownership(base: Project, proposed: dict[str, Bundle]) -> list[Problem]:
    problems = []
    new_first = sorted(proposed.values(), key=lambda bundle: bundle.id in base.bundles)
    for bundle in new_first:
        path, old = f"submissions/{bundle.id}/submission.yaml", base.bundles.get(bundle.id)
        owner, sender = (old or bundle).submission.organization, new_first[0].submission.organization
        if len({fold(owner), fold(sender), fold(bundle.submission.organization)}) > 1:
            cause = f"this is another organization's bundle, that of {quoted(owner)}"
            problems.append(Problem(path, cause, "change only one organization's bundles"))
        elif old and bundle.manifest and not old.manifest and readable_held_rows(base, old):
            cause = "without the key, nobody can check that it holds the stored rows"
            remedy = (
                f"leave the entry as it is, and ask a maintainer to run `needleboard encrypt {bundle.id}`"
            )
            problems.append(Problem(f"submissions/{bundle.id}/{ENCRYPTED}", cause, remedy))
        elif old and _reruns_held_cases(base, old, bundle):
            cause = "it replaces a published run on held or retired cases"
            problems.append(
                Problem(
                    f"submissions/{bundle.id}/results.jsonl",
                    cause,
                    "submit it as a new entry, under a new id",
                )
            )
        elif old and (fixed := [name for name in _changed_fields(old, bundle) if name in _BOARD_FIELDS]):
            cause = "a published run cannot move to another board"
            problems.append(Problem(path, cause, "withdraw it, and submit a new entry", field=fixed[0]))
        elif old:
            changes = _changed_fields(old, bundle).values() or ["its results"]
            remedy = f"maintainers, check that the author speaks for them in changing {', '.join(changes)}"
            problems.append(
                Problem(path, f"it changes an entry of {quoted(owner)}", remedy, severity="warning")
            )
    return problems


def _changed_fields(old: Bundle, new: Bundle) -> dict[str, str]:
    before, after = dict(old.submission), dict(new.submission)
    return {
        name: f"{name} from {quoted(before[name])} to {quoted(value)}"
        for name, value in after.items()
        if value != before[name]
    }


def _reruns_held_cases(base: Project, old: Bundle, new: Bundle) -> bool:
    held = {*base.held_cases(), *base.retired_cases()}

    def on_held(bundle: Bundle) -> set[tuple[str, bytes | None]]:
        return {
            (row.model_dump_json(), bundle.patches.get(row.patch or ""))
            for row in bundle.rows
            if row.case in held
        }

    return old.manifest != new.manifest or on_held(old) != on_held(new)
