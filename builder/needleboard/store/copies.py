"""Notice a bundle whose findings or patches are largely another organization's."""

from collections import Counter
from collections.abc import Collection

from needleboard.formats.bundle import Bundle
from needleboard.formats.fields import fold
from needleboard.formats.problems import Problem, quoted
from needleboard.store.project import Project

_FEWEST_SHARED = 5


def copied_bundles(project: Project, checked: Collection[str]) -> list[Problem]:
    """A warning for each checked bundle that shares over half of its content with earlier ones."""
    if len({fold(bundle.submission.organization) for bundle in project.bundles.values()}) < 2:
        return []
    # A new bundle comes last whatever date it claims.
    bundles = sorted(
        project.bundles.values(),
        key=lambda bundle: (bundle.id in checked, str(bundle.submission.date), bundle.id),
    )
    first_seen: dict[int, str] = {}
    organizations = {bundle.id: fold(bundle.submission.organization) for bundle in bundles}
    problems = []
    for bundle in bundles:
        contents = _contents(bundle)
        owners = Counter(first_seen.setdefault(content, bundle.id) for content in contents)
        others = Counter(
            {name: n for name, n in owners.items() if organizations[name] != organizations[bundle.id]}
        )
        if bundle.id in checked and others.total() >= _FEWEST_SHARED and 2 * others.total() > len(contents):
            source = max(sorted(others), key=lambda name: others[name])
            cause = f"{others.total()} of its {len(contents)} findings and patches are also in "
            cause += f"other bundles, most of them in {quoted(source)}"
            path = project.root / "submissions" / bundle.id / "results.jsonl"
            problems.append(
                Problem(path, cause, "maintainers, check that it is its own work", severity="warning")
            )
    return problems


def _contents(bundle: Bundle) -> set[int]:
    """Lines, letter case and spacing are ignored, since they cost a copier nothing to change."""
    findings = {
        hash((row.case, "".join(finding.description.casefold().split())))
        for row in bundle.rows
        for finding in row.findings
    }
    return findings | {hash((row.case, bundle.patches.get(row.patch))) for row in bundle.rows if row.patch}
