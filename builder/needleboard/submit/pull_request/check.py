"""Validate a pull request's bundles, and hold it to the rules of fair play."""

from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

from needleboard.formats.bundle import Bundle
from needleboard.formats.fields import ID_REMEDY, is_id
from needleboard.formats.problems import DataError, Problem, has_errors, quoted
from needleboard.public.boards import entry_views
from needleboard.public.model import PublicView
from needleboard.public.view import scores_view
from needleboard.store.cases import load_cases
from needleboard.store.entries.bundles import load_bundles, load_usable_bundles, named_file, stray_files
from needleboard.store.entries.copies import copied_bundles
from needleboard.store.project import Project
from needleboard.store.truth import load_bugs, missing_truth
from needleboard.submit.conditions import tells_held_truth

from .edits import deletion, edits, scored_entries, stored
from .encryption import encryption_faults, exposed_results
from .owners import ownership
from .tree import Proposal, bundle_of


@dataclass(frozen=True)
class Checked:
    """The result of checking a pull request.

    `project` holds the open truth and only the changed bundles. Problems name paths in the repository.
    """

    project: Project
    problems: list[Problem]
    # The scores on the open cases. It is None if the bundles or the base branch have errors.
    preview: PublicView | None

    @property
    def passed(self) -> bool:
        return not has_errors(self.problems)


def check(proposal: Proposal, author: str | None) -> Checked | None:
    """Check a pull request, or return None if it changes no bundle. `author` is its account, if known."""
    paths = proposal.changed_paths
    in_bundles = [path for path in paths if bundle_of(path)]
    if not (names := sorted({bundle_of(path) for path in in_bundles})):
        return None
    base, is_sound = _load_base(proposal.root)
    project, scored = replace(base, bundles={}, not_scored={}), scored_entries(base, names)
    problems = [
        Problem(path, "a submission also changes this file", "send that change in a pull request of its own")
        for path in sorted(paths - set(in_bundles))
    ]
    problems += [
        Problem(path, "the base branch has changed this file too", "pull the base branch first")
        for path in sorted(proposal.changed_on_both_sides().intersection(in_bundles))
    ]
    problems += exposed_results(base, proposal)
    with TemporaryDirectory() as scratch:
        folders = []
        for name in names:
            folder = Path(scratch, "submissions", name)
            if not is_id(name) and not proposal.deletes(name):
                problems.append(
                    Problem(f"submissions/{name}", "the id is not safe as a file name", ID_REMEDY)
                )
            elif refused := proposal.extract(name, folder):
                problems += refused
            elif folder.exists():
                folders.append(folder)
            else:
                problems.append(deletion(name, scored))
        if folders:
            load_bundles(project, problems, folders)
        for bundle in project.bundles.values():
            problems += _unknown_files(bundle, Path(scratch), paths)
        merged = replace(project, bundles=base.bundles | project.bundles)
        problems += copied_bundles(merged, project.bundles)
        problems = [_in_repository(problem, Path(scratch), base.root) for problem in problems]
    problems += edits(base, project.bundles, scored) + encryption_faults(base, project.bundles)
    problems += ownership(base, names, project.bundles, author)
    for bundle in project.bundles.values():
        if not stored(base, bundle.id):
            problems += _oversights(base, bundle)
    has_scores = is_sound and bool(project.bundles) and not has_errors(problems)
    preview = _preview(project, merged) if has_scores else None
    if not is_sound or (has_scores and not preview):
        cause = "the base branch's cases or truth have errors, so there is no preview"
        problems.append(
            Problem("benchmark", cause, "maintainers, run `needleboard validate`", severity="warning")
        )
    return Checked(project, problems, preview)


def _preview(project: Project, merged: Project) -> PublicView | None:
    """None if a file of verdicts has errors, which shows only as its case is scored."""
    try:
        # `merged` has the other entries too, so that the preview names an entry as its board will.
        return replace(scores_view(project, preview=True), entries=entry_views(merged))
    except DataError:
        return None


def _load_base(root: Path) -> tuple[Project, bool]:
    """Load what can be loaded of the base branch, and say whether its cases and truth have no errors.

    Such errors are not this pull request's, so they do not fail it.
    """
    problems: list[Problem] = []
    base = load_cases(root, problems)
    base.open_only = bool(base.held_cases())
    load_usable_bundles(base)
    load_bugs(base, problems)
    problems += missing_truth(base, held=False)
    return base, not has_errors(problems)


def _oversights(base: Project, bundle: Bundle) -> list[Problem]:
    """Warnings about what is allowed in a new entry, but seldom meant."""
    entry, folder = bundle.submission, f"submissions/{bundle.id}"
    path = f"{folder}/submission.yaml"
    problems = [
        Problem(path, "it is not stated", "say `true` or `false`, as readers will ask", field=field)
        for field in ("network", "truth_access")
        if getattr(entry, field) is None
    ]
    if "edition" not in entry.model_fields_set and (newest := base.editions(entry.track)[-1]) > 1:
        cause = f"it is not stated, so the entry goes to edition 1, and the newest is {newest}"
        problems.append(Problem(path, cause, "state the one that it ran on", field="edition"))
    if condition := tells_held_truth(base, entry):
        cause = f"with {quoted(condition)} the prompt describes held bugs, which a vendor cannot have"
        problems.append(Problem(path, cause, "maintainers, merge it only if you ran it", field="conditions"))
    answered = any(row.status == "ok" and (row.findings or row.patch) for row in bundle.rows)
    if not answered and (bundle.rows or not bundle.manifest):
        cause = f"it has no finding or patch on any {'open case' if bundle.manifest else 'case'}"
        problems.append(Problem(f"{folder}/results.jsonl", cause, "check that the tool ran, and was read"))
    return [replace(problem, severity="warning") for problem in problems]


def _unknown_files(bundle: Bundle, root: Path, changed: set[str]) -> list[Problem]:
    """Errors for changed files that are no part of the bundle, or whose names could do harm.

    Nothing checks what a stray file gives away, and one such as .gitattributes changes how others are read.
    """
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
