"""Notice a bundle whose findings or patches are largely another organization's."""

from collections import Counter, defaultdict
from collections.abc import Collection
from functools import cache
from math import inf

from needleboard.formats.bundle import Bundle
from needleboard.formats.fields import fold
from needleboard.formats.problems import Problem, quoted
from needleboard.store.project import Project

from .arrivals import arrival_order
from .rows import each_bundle

_FEWEST_SHARED = 5


def copied_bundles(project: Project, proposed: Collection[str] = ()) -> list[Problem]:
    """A warning for each bundle, or each proposed one, that is mostly what earlier ones hold."""
    makers = {name: fold(bundle.submission.organization) for name, bundle in project.bundles.items()}
    if len(set(makers.values())) < 2:
        return []
    contents = each_bundle(project, project.bundles, lambda _, bundle: _contents(bundle))
    senders = defaultdict(list)
    for name, items in contents.items():
        for item in items:
            senders[item].append(name)
    arrivals = cache(lambda: arrival_order(project, makers) | dict.fromkeys(proposed, (inf, inf, 1)))
    problems = []
    for name in proposed or makers:
        shared = [senders[item] for item in contents[name] if len(senders[item]) > 1]
        if not _is_most(len(shared), contents[name]):
            continue
        order = arrivals()
        earlier = {other for other in makers if makers[other] != makers[name] and order[other] <= order[name]}
        sources = [found for names in shared if (found := earlier.intersection(names))]
        if _is_most(len(sources), contents[name]):
            source = Counter(sorted(other for names in sources for other in names)).most_common(1)[0][0]
            cause = f"{len(sources)} of its {len(contents[name])} findings and patches are also in "
            cause += f"other bundles, most of them in {quoted(source)}"
            known = order[source] < order[name]
            remedy = (
                f"maintainers, check {'that it is its own work' if known else 'which of them came first'}"
            )
            path = project.root / "submissions" / name / "results.jsonl"
            problems.append(Problem(path, cause, remedy, severity="warning"))
    return problems


def _is_most(shared: int, contents: set[int]) -> bool:
    return shared >= _FEWEST_SHARED and 2 * shared > len(contents)


def _contents(bundle: Bundle) -> set[int]:
    """Hashes of a bundle's findings and patches.

    A finding's place, letter case and spacing are ignored, since they cost a copier nothing to change.
    """
    findings = {
        hash((row.case, "".join(finding.description.casefold().split())))
        for row in bundle.rows
        for finding in row.findings
    }
    return findings | {hash((row.case, bundle.patches.get(row.patch))) for row in bundle.rows if row.patch}
