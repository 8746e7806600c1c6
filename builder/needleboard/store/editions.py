"""The limits, conditions and prompts that an edition keeps when those of its track change."""

from collections import defaultdict
from math import inf

from needleboard.formats.benchmark import Limits, Track
from needleboard.formats.bundle import Submission
from needleboard.formats.fields import fold
from needleboard.formats.limits import HELD_TRIALS
from needleboard.formats.prompts import added_prompts
from needleboard.formats.revision import KeptRules, Prompts, in_edition

from .parsing.files import spelled_as, visible
from .parsing.parse import load_yaml
from .project import Project, yaml_path
from .revisions import outlines


def kept_rules(project: Project) -> list[KeptRules]:
    """Entries cannot be run again, so an edition with entries keeps the rules that they ran under."""
    if (last := next(outlines(project), None)) is None:
        return []
    kept: list[KeptRules] = []
    for name, now in project.benchmark.tracks.items():
        then = last.rules.tracks.get(name, now)
        if not last.rules.has_prompts_and_dates:
            then = then.model_copy(update=dict(Prompts.of(now)))
        if _rules_of_entries(then) == _rules_of_entries(now):
            kept += [rules for rules in last.rules.kept if rules.track == name]
            continue
        newest = project.editions(name)[-1]
        for edition, entered in sorted(_stated_conditions(project, name).items()):
            if edition > last.editions.get(name, newest):
                continue
            was = in_edition({name: then}, last.rules.kept, name, edition)
            has_held = any(case.held for case in project.cases_of(name, edition).values())
            limits = was.limits if edition < newest else _looser(was.limits, now.limits, has_held)
            # An entry that was moved under a new condition no longer relies on the old ones.
            unmoved = [stated for stated in entered if _fit(stated, was.conditions)]
            all_fit = all(_fit(stated, now.conditions) for stated in unmoved)
            told_alike = all(added_prompts(was, stated) == added_prompts(now, stated) for stated in unmoved)
            prompts = Prompts(
                prompt=was.prompt, condition_prompts=(now if told_alike else was).condition_prompts
            )
            rules = KeptRules(
                track=name,
                edition=edition,
                limits=limits,
                conditions=(now if all_fit else was).conditions,
                prompts=None if prompts == Prompts.of(now) else prompts,
            )
            if (limits, rules.conditions, prompts) != _rules_of_entries(now):
                kept.append(rules)
    return kept


def _rules_of_entries(track: Track) -> object:
    return track.limits, track.conditions, Prompts.of(track)


def _stated_conditions(project: Project, track: str) -> dict[int, list[dict[str, str]]]:
    """By edition, the conditions that each stored entry of a track states."""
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
