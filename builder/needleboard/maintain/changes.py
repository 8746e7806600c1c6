"""The differences between two states of the truth and the rules, as an erratum lists them."""

from collections.abc import Iterator

from needleboard.formats.revision import CaseState, Change, ChangeKind, Rules, in_edition
from needleboard.formats.text import counted
from needleboard.formats.truth import Bug
from needleboard.store.project import Project


def newest_edition(states: dict[str, CaseState], track: str) -> int:
    return max((state.edition for state in states.values() if track in state.tracks), default=0)


def opened_editions(project: Project, before: dict[str, CaseState]) -> list[Change]:
    changes = []
    for name, track in project.benchmark.tracks.items():
        newest = newest_edition(before, name)
        added = [case.edition for case in project.cases_of(name).values() if case.edition > newest]
        for edition in sorted(set(added)):
            cases = counted(added.count(edition), "new case")
            text = f"Edition {edition} of {track.title or name}, with {cases}"
            changes.append(Change(kind="edition-opened", after=text))
    return changes


def case_changes(
    before: dict[str, CaseState], after: dict[str, CaseState], retired: set[str]
) -> list[Change]:
    changes: list[Change] = []
    for name, new in after.items():
        if name in retired:
            changes.append(Change(kind="case-retired", case=name))
        if (old := before.get(name)) is None:
            changes.append(Change(kind="case-added", case=name, after=_placement(new)))
        elif old != new:
            changes += _of_case(name, old, new)
    return changes


def rule_changes(before: Rules, after: Rules) -> list[Change]:
    old, new = (_flattened(rules.model_dump(exclude={"kept", "tasks", "code"})) for rules in (before, after))
    # A new track changes no rule, so the erratum lists only its `task` and not every setting.
    added = _flattened(after.model_dump(include={"tracks": after.tracks.keys() - before.tracks.keys()}))
    changed = [
        Change(kind="rules-changed", before=old.get(name), after=new.get(name))
        for name in sorted(old.keys() | new.keys())
        if old.get(name) != new.get(name) and (name.endswith(".task") or name not in added)
    ]
    # A held case's task is public too. A change with a `case` would be hidden as one of its truth.
    edited = (
        name
        for name, task in after.tasks.items()
        if (task, after.code.get(name)) != (before.tasks[name], before.code.get(name))
    )
    changed += [Change(kind="task-changed", after=f"Case {name}") for name in edited]
    for kept in after.kept:
        track = in_edition(after.tracks, after.kept, kept.track, kept.edition)
        own = _flattened(track.model_dump(), f"{kept.track}.")
        names = sorted(name for name in new.keys() | own.keys() if name.startswith(_keepable(kept.track)))
        differing = [own.get(name, f"no {name}") for name in names if own.get(name) != new.get(name)]
        if kept not in before.kept or any(old.get(name) != new.get(name) for name in names):
            changed.append(Change(kind="rules-kept", after=f"Edition {kept.edition}: {'; '.join(differing)}"))
    return changed


def _keepable(track: str) -> tuple[str, ...]:
    """The prefixes of the settings that an edition can keep."""
    return tuple(f"{track}.{start}" for start in ("limits.", "conditions.", "prompt", "condition_prompts."))


def _flattened(settings: dict[str, object], prefix: str = "") -> dict[str, str]:
    """By dotted name, each setting as an erratum shows it, such as `scan.limits.trials: 3`."""
    flat: dict[str, str] = {}
    for key, value in settings.items():
        name = prefix + key
        if isinstance(value, dict):
            flat |= _flattened(value, "" if name == "tracks" else f"{name}.")
        elif value is not None:
            flat[name] = f"{name}: {', '.join(value) if isinstance(value, list) else value}"
    return flat


def _of_case(name: str, old: CaseState, new: CaseState) -> Iterator[Change]:
    was, now = old.truth, new.truth
    differences: list[tuple[ChangeKind, str | None, str | None]] = [
        ("case-reassigned", _placement(old), _placement(new)),
        ("case-excluded" if now.excluded else "case-restored", was.excluded, now.excluded),
        ("case-disputed" if now.disputed else "dispute-closed", was.disputed, now.disputed),
    ]
    yield from (Change(kind=kind, case=name, before=a, after=b) for kind, a, b in differences if a != b)
    if old.basis != new.basis:
        yield Change(kind="checks-changed", case=name)
    old_bugs, new_bugs = ({bug.id: bug for bug in truth.bugs} for truth in (was, now))
    for bug in sorted(old_bugs.keys() | new_bugs.keys()):
        for kind, before, after in _of_bug(old_bugs.get(bug), new_bugs.get(bug)):
            yield Change(kind=kind, case=name, bug=bug, before=before, after=after)


def _of_bug(old: Bug | None, new: Bug | None) -> list[tuple[ChangeKind, str | None, str | None]]:
    if old is None or new is None:
        was, now = ((bug.description or _places(bug)) if bug else None for bug in (old, new))
        return [("bug-removed" if old else "bug-added", was, now)]
    aspects: list[tuple[ChangeKind, str | None, str | None]] = [
        ("bug-reworded", old.description, new.description),
        ("bug-moved", _places(old), _places(new)),
        ("bug-relabelled", _labels(old), _labels(new)),
    ]
    return [aspect for aspect in aspects if aspect[1] != aspect[2]]


def _places(bug: Bug) -> str | None:
    places = (
        at.file
        + (f":{at.line}" if at.line else "")
        + (f"–{at.end_line}" if at.end_line else "")
        + (f" ({at.track})" if at.track else "")
        for at in bug.locations
    )
    return ", ".join(places) or None


def _labels(bug: Bug) -> str | None:
    names = ("category", "severity", *sorted(bug.model_extra or ()))
    labels = [f"{name}: {bug.facet(name)}" for name in names if bug.facet(name)]
    if bug.fixed_on:
        labels.append(f"fixed on {bug.fixed_on}")
    if not bug.counts:
        labels.append("does not count")
    if bug.find_only:
        labels.append("on find tracks only")
    return ", ".join(labels) or None


def _placement(state: CaseState) -> str:
    return f"{', '.join(state.tracks)}, from edition {state.edition}"
