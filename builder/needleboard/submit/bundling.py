"""Fit gathered runs to a track's caps, and write them as a bundle if it is valid."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from needleboard.formats.bundle import Bundle, Row, Submission
from needleboard.formats.problems import DataError, Problem, as_private, has_errors, quoted
from needleboard.store.entries.bundles import load_bundles
from needleboard.store.entries.rows import RunId
from needleboard.store.held.held_rows import public_files
from needleboard.store.project import Project
from needleboard.store.writing.atomic import write_file
from needleboard.store.writing.saving import bundle_files
from needleboard.system.git import git

from .caps import excess, off_the_lines, on_asked_lines, trimmed
from .gathering import Gathered, Gatherer
from .readers.output import USAGE, Place
from .secrets import remove_from_results


def fit_limits(gatherer: Gatherer, *, trim: bool) -> list[Problem]:
    """Errors for what is over the track's caps or, with `trim`, warnings about what was cut.

    Findings outside a case's `lines` are left out first, with a warning.
    """
    track, limits, problems = gatherer.track, gatherer.track.limits, list[Problem]()
    for (name, _, _), run in gatherer.runs.items():
        case, given, own = gatherer.cases[name], run.output.findings, []
        run.output.findings = on_asked_lines(given, case, gatherer.submission.track, track.line_tolerance)
        if elsewhere := len(given) - len(run.output.findings):
            cause = f"case {quoted(name)} has {off_the_lines(elsewhere)}"
            own.append(run.at.problem(cause, "left out", "warning"))
        cuts = [*excess(run.output.findings, limits)]
        for cause, cut in cuts:
            cause = f"case {quoted(name)} has {cause}"
            remedy = f"cut them yourself, or use --trim, with which {cut}"
            own.append(run.at.problem(cause, cut, "warning") if trim else run.at.problem(cause, remedy))
        if cuts and trim:
            run.output.findings = trimmed(run.output.findings, limits)
        problems += as_private(own) if case.held else own
    return problems


def make_bundle(
    name: str, submission: Submission, runs: dict[RunId, Gathered], secrets: Collection[str]
) -> Bundle:
    bundle = Bundle(name, submission, [])
    for (case, trial, attempt), run in sorted(runs.items()):
        patch = remove_from_results(run.output.findings, run.patch or b"", secrets)
        # Unchecked here: `checked_files` checks the written rows, as `validate` will.
        fields = {name: getattr(run.output, name) for name in ("status", "findings", *USAGE)}
        add_run(bundle, Row.model_construct(case=case, trial=trial, attempt=attempt, **fields), patch)
    return bundle


def add_run(bundle: Bundle, row: Row, patch: bytes) -> None:
    if patch.strip():
        row.patch = f"patches/{file_stem(row)}.diff"
        bundle.patches[row.patch] = patch
    bundle.add(row)


def file_stem(row: Row) -> str:
    """The name of a run's patch or log, without the suffix.

    No id holds a `+`, so a later trial or attempt never takes another case's name.
    """
    return row.case if row.trial == row.attempt == 1 else f"{row.case}+{row.trial}.{row.attempt}"


def checked_files(
    project: Project, bundle: Bundle, places: Sequence[Place] = ()
) -> tuple[dict[str, str | bytes], list[Problem]]:
    """A new bundle's files, encrypted once they are known to be valid, with `validate`'s warnings.

    `places` says where each row was read.
    """
    problems: list[Problem] = []
    # The draft is written outside the repository, since it is not encrypted yet.
    with TemporaryDirectory(prefix="needleboard-") as scratch:
        draft = Path(scratch, bundle.id)
        for name, content in bundle_files(bundle).items():
            write_file(draft / name, content)
        load_bundles(project, problems, [draft])
    target = project.root / "submissions" / bundle.id
    # Whether each row is on a held case, in the order of the file's lines.
    held = [project.cases[case].held for case in sorted(row.case for row in bundle.rows)]
    problems = [
        replace(problem, private=held[problem.line - 1])
        if problem.line and Path(problem.file).name == "results.jsonl"
        else problem
        for problem in problems
    ]
    problems = [_at_source(problem, draft, target, places) for problem in problems]
    if has_errors(problems):
        raise DataError(*problems)
    return public_files(project, project.bundles[bundle.id]), problems


def _at_source(problem: Problem, draft: Path, target: Path, places: Sequence[Place]) -> Problem:
    """Move a problem from the draft to the tool's output that its row came from, or to the bundle."""
    inner = Path(problem.file).relative_to(draft)
    if inner.name == "results.jsonl" and problem.line and places:
        at = places[problem.line - 1]
        return replace(problem, file=at.file, line=at.line)
    return replace(problem, file=target / inner, line=None)


def readable_inputs(project: Project, inputs: Sequence[Path]) -> list[Problem]:
    """An error for each of a tool's outputs that git would commit beside the encrypted bundle."""
    root, cause = project.root.resolve(), "it holds readable results on held cases, and git would commit it"
    return [
        Problem(path, cause, "move it out of the repository, or have git ignore it")
        for path in inputs
        if path.resolve().is_relative_to(root) and _not_ignored(root, path.resolve())
    ]


def _not_ignored(root: Path, path: Path) -> bytes:
    listing = ("ls-files", "--cached", "--others", "--exclude-standard", "--", path)
    with suppress(DataError):
        return git(root, *listing, env={})
    # A new benchmark is no repository yet, and its first commit will take all that is not ignored.
    with TemporaryDirectory() as empty:
        git(Path(empty), "init", "--bare")
        return git(root, "--git-dir", empty, "--work-tree", root, *listing, env={})
