"""Whether a pull request keeps its results on held cases encrypted."""

from needleboard.formats.bundle import Bundle
from needleboard.formats.encrypted import ENCRYPTED
from needleboard.formats.problems import Problem, quoted
from needleboard.store.held.held_rows import is_stale, readable_held_rows
from needleboard.store.held.history import committed_held_files
from needleboard.store.project import Project

from .edits import stored
from .tree import Proposal, bundle_of


def exposed_results(base: Project, proposal: Proposal) -> list[Problem]:
    remedy = (
        "anyone can now copy them, and a later commit does not take that back. Close this pull request and "
        "delete its branch, run `needleboard encrypt` on the bundle, and send it from a new branch without "
        "these commits. Maintainers, give the entry `was_public: true` in benchmark/entries.yaml"
    )
    entries = filter(None, (stored(base, name) for name in (*base.bundles, *base.not_scored)))
    readable = {bundle.id for bundle in entries if readable_held_rows(base, bundle)}
    return [
        Problem(path, f"in commit {commit}, it has readable results on held cases", remedy)
        for commit, path in committed_held_files(base, f"HEAD..{proposal.head}")
        if bundle_of(path) not in readable
    ]


def encryption_faults(base: Project, proposed: dict[str, Bundle]) -> list[Problem]:
    problems = []
    files = {bundle.manifest.sha256: name for name, bundle in base.bundles.items() if bundle.manifest}
    for name, bundle in proposed.items():
        old, path = stored(base, name), f"submissions/{name}/{ENCRYPTED}"
        if readable_held_rows(base, bundle) and not (old and readable_held_rows(base, old)):
            cause, remedy = "its rows on held cases are not encrypted", f"run `needleboard encrypt {name}`"
            problems.append(Problem(f"submissions/{name}/results.jsonl", cause, remedy))
        elif bundle.manifest and (first := files.setdefault(bundle.manifest.sha256, name)) != name:
            problems.append(
                Problem(path, f"it is a copy of the file of {quoted(first)}", "make the bundle again")
            )
        elif bundle.manifest != (old and old.manifest) and is_stale(base, bundle):
            cause = "the benchmark's keys or held cases have changed since it was encrypted"
            problems.append(Problem(path, cause, "pull the base branch, and make the bundle again"))
    return problems
