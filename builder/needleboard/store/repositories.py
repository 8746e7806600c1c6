"""Read `benchmark/repositories.yaml`."""

import re
from pathlib import Path

from needleboard.formats.fields import to_id
from needleboard.formats.problems import Problem, quoted
from needleboard.formats.repositories import ListedRepository, MiningOptions, Repositories

from .parsing.parse import load_yaml
from .project import yaml_path


def repositories_file(root: Path) -> Path:
    return yaml_path(root / "benchmark", "repositories")


def load_repositories(
    root: Path, problems: list[Problem], given: MiningOptions | None = None
) -> dict[str, ListedRepository]:
    """Each repository by its name, with the shared options and those `given` to the command filled in."""
    listing, document = load_yaml(Repositories, repositories_file(root), problems)
    if listing is None:
        return {}
    shared = listing.model_dump(exclude={"repositories"})
    shared |= given.model_dump(exclude_defaults=True) if given else {}
    by_name: dict[str, ListedRepository] = {}
    places: dict[str, int] = {}
    for index, own in enumerate(listing.repositories):
        at, listed = ("repositories", index), ListedRepository(**shared | own.model_dump(exclude_unset=True))
        name = listed.name or _last_part(listed.clone)
        if places.setdefault(to_id(name), index) != index:
            cause = f"an earlier repository has the name {quoted(name)} too"
            problems.append(document.problem(at, cause, "remove one, or give it another `name`"))
        if conflict := listed.conflict():
            problems.append(document.problem((*at, conflict[0]), conflict[1], "correct its options"))
        by_name[name] = listed
    return by_name


def _last_part(clone: str) -> str:
    """`shop`, for `git@host:acme/shop.git` or `../shop/.git`."""
    parts = (part.removesuffix(".git").strip(". ") for part in reversed(re.split(r"[/\\:]", clone)))
    return next(filter(None, parts), "repository")[:200]
