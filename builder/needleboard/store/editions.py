"""The limits and conditions that an edition keeps when its track's change."""

from collections import defaultdict
from math import inf

from needleboard.formats.benchmark import Limits
from needleboard.formats.bundle import Submission
from needleboard.formats.fields import fold
from needleboard.formats.limits import HELD_TRIALS
from needleboard.formats.revision import KeptRules

from .parsing.files import spelled_as, visible
from .parsing.parse import load_yaml
from .project import Project, yaml_path
from .revisions import outlines


def kept_rules(project: Project) -> list[KeptRules]:
    """Entries on one board play by the same rules, so an edition with entries never gets tighter ones."""
    if (last := next(outlines(project), None)) is None:
        return []
    kept: list[KeptRules] = []
    for name, now in project.benchmark.tracks.items():
        then = last.rules.tracks.get(name, now)
        recorded = {rules.edition: rules for rules in last.rules.kept if rules.track == name}
        if (then.limits, then.conditions) == (now.limits, now.conditions):
            kept += recorded.values()
            continue
        newest = project.editions(name)[-1]
        for edition, entered in sorted(_stated_conditions(project, name).items()):
            if edition > last.editions.get(name, newest):
                continue
            was = recorded.get(edition, then)
            has_held = any(case.held for case in project.cases_of(name, edition).values())
            limits = was.limits if edition < newest else _looser(was.limits, now.limits, has_held)
            breaks = any(
                _fit(stated, was.conditions) and not _fit(stated, now.conditions) for stated in entered
            )
            conditions = was.conditions if breaks else now.conditions
            if (limits, conditions) != (now.limits, now.conditions):
                kept.append(KeptRules(track=name, edition=edition, limits=limits, conditions=conditions))
    return kept


def _stated_conditions(project: Project, track: str) -> dict[int, list[dict[str, str]]]:
    """By edition, those of each stored entry."""
    stated = defaultdict(list)
    for folder in filter(lambda path: path.is_dir(), visible(project.root / "submissions")):
        entry, _ = load_yaml(Submission, yaml_path(folder, "submission"), [])
        if entry and fold(entry.track) == fold(track):
            stated[entry.edition].append(entry.conditions)
    return stated


def _fit(stated: dict[str, str], declared: dict[str, list[str]]) -> bool:
    given = {fold(name): value for name, value in stated.items()}
    return len(given) == len(declared) and all(
        spelled_as(given.get(fold(name), ""), values) for name, values in declared.items()
    )


def _looser(first: Limits, second: Limits, has_held: bool) -> Limits:
    def of(name: str) -> float | None:
        unstated = HELD_TRIALS if name == "trials" and has_held else inf
        both: list[float | None] = [getattr(first, name), getattr(second, name)]
        return max(both, key=lambda limit: unstated if limit is None else limit)

    return first.model_copy(update={name: of(name) for name in Limits.model_fields})
