"""What a pull request may do to a stored entry, and how the maintainers are told of it."""

from collections.abc import Collection, Iterator
from typing import Any

from needleboard.formats.bundle import Bundle, Row
from needleboard.formats.encrypted import ENCRYPTED
from needleboard.formats.fields import fold
from needleboard.formats.problems import Problem, quoted
from needleboard.formats.text import counted
from needleboard.store.held.held_rows import readable_held_rows
from needleboard.store.project import Project
from needleboard.store.revisions import outlines

_BOARD_FIELDS = ("track", "edition", "conditions")
_RESULTS = {"rows", "status", "findings", "patch"}
_NAMED_CASES = 5

# The cases on which each field of a row differs. The key `rows` has those whose rows came or went.
_Changed = dict[str, set[str]]


def stored(base: Project, name: str) -> Bundle | None:
    """An entry of the base branch, even one that is set aside."""
    return base.not_scored[name].bundle if name in base.not_scored else base.bundles.get(name)


def scored_entries(base: Project, names: Collection[str]) -> set[str]:
    """The named entries that the site may have scored, so that their results are final."""
    revisions = list(outlines(base))
    recorded = {name for revision in revisions for name in revision.organizations}
    # Without the key, only a revision can tell that an entry's encrypted results could not be scored.
    useless = revisions[0].not_scored if revisions else ()
    return (recorded | base.bundles.keys() - useless) & {*base.bundles, *base.not_scored} & {*names}


def deletion(name: str, scored: set[str]) -> Problem:
    if name in scored:
        remedy = "restore it, and give the reason as `withdrawn:` in its submission.yaml"
        return Problem(f"submissions/{name}", "the entry is deleted, but entries stay listed", remedy)
    cause, remedy = "it deletes a bundle that is not scored", "maintainers, check that the author may do so"
    return Problem(f"submissions/{name}", cause, remedy, severity="warning")


def edits(base: Project, proposed: dict[str, Bundle], scored: set[str]) -> list[Problem]:
    new_first = sorted(proposed.values(), key=lambda bundle: stored(base, bundle.id) is not None)
    return [problem for bundle in new_first for problem in _edit_problems(base, bundle, new_first[0], scored)]


def _edit_problems(base: Project, new: Bundle, first: Bundle, scored: set[str]) -> Iterator[Problem]:
    path, old = f"submissions/{new.id}/submission.yaml", stored(base, new.id)
    owner, changed = (old or new).submission.organization, _changed_cases(old, new) if old else {}
    if _owners(base, new) != _owners(base, first) or _takes_a_name(base, new, changed):
        cause = f"this is another organization's bundle, that of {quoted(owner)}"
        yield Problem(path, cause, "change only one organization's bundles, and give it no other's name")
    elif (
        old
        and (new.id in scored or old.manifest != new.manifest)
        and (refused := _forbidden_change(base, old, new, changed))
    ):
        yield refused
    elif old:
        changes = [*_row_changes(changed), *_field_changes(old, new).values()] or ["the form of its files"]
        remedy = f"maintainers, check that the author speaks for them in changing {'; '.join(changes)}"
        yield Problem(path, f"it changes an entry of {quoted(owner)}", remedy, severity="warning")
    elif new.id in base.not_scored:
        remedy = "maintainers, compare it with what was merged, since that cannot be read"
        yield Problem(path, "it repairs a bundle that is not scored", remedy, severity="warning")


def _owners(base: Project, new: Bundle) -> tuple[str, str]:
    """The entry's organization before the pull request and after it."""
    return fold((stored(base, new.id) or new).submission.organization), fold(new.submission.organization)


def _takes_a_name(base: Project, new: Bundle, changed: _Changed) -> bool:
    """Whether an entry's organization is renamed to another's name, or along with a change of results."""
    before, after = _owners(base, new)
    if before == after:
        return False
    in_use = any(fold(bundle.submission.organization) == after for bundle in base.bundles.values())
    return in_use or not _RESULTS.isdisjoint(changed)


def _forbidden_change(base: Project, old: Bundle, new: Bundle, changed: _Changed) -> Problem | None:
    folder = f"submissions/{new.id}"
    if new.manifest and not old.manifest and readable_held_rows(base, old):
        cause = "without the key, nobody can check that it holds the stored rows"
        remedy = f"leave the entry as it is, and ask a maintainer to run `needleboard encrypt {new.id}`"
        return Problem(f"{folder}/{ENCRYPTED}", cause, remedy)
    held = base.ever_held()
    # Under a limit on cost or time, those decide whether a run counts.
    limits = base.track(old.submission.track, old.submission.edition).limits
    deciding = _RESULTS | {field for field in ("cost_usd", "seconds") if getattr(limits, field) is not None}
    rerun = (cases for field, cases in changed.items() if field in deciding)
    if old.manifest != new.manifest or any(not held.isdisjoint(cases) for cases in rerun):
        cause = "it replaces a published run on held or retired cases"
        remedy = "submit it as a new entry, under a new id; to add costs, state `mean_cost_usd` instead"
        return Problem(f"{folder}/results.jsonl", cause, remedy)
    if field := next((name for name in _field_changes(old, new) if name in _BOARD_FIELDS), None):
        cause, remedy = "a published run cannot move to another board", "withdraw it, and submit a new entry"
        return Problem(f"{folder}/submission.yaml", cause, remedy, field=field)
    return None


def _field_changes(old: Bundle, new: Bundle) -> dict[str, str]:
    before, after = dict(old.submission), dict(new.submission)
    return {
        name: f"{name} from {_value(before[name])} to {_value(value)}"
        for name, value in after.items()
        if value != before[name]
    }


def _value(value: object) -> str:
    return "nothing" if value is None else quoted(value)


def _row_changes(changed: _Changed) -> list[str]:
    """Describe the changes to rows. Results come first, so that they are not cut from a long message."""
    changes = []
    for field, cases in sorted(changed.items(), key=lambda item: item[0] not in _RESULTS):
        named = ", ".join(sorted(cases)[:_NAMED_CASES]) + (", …" if len(cases) > _NAMED_CASES else "")
        what = f"its results ({field})" if field in _RESULTS else field
        changes.append(f"{what} on {counted(len(cases), 'case')} ({named})")
    return changes


def _changed_cases(old: Bundle, new: Bundle) -> _Changed:
    before, after = (
        {(row.case, row.trial, row.attempt): _content(bundle, row) for row in bundle.rows}
        for bundle in (old, new)
    )
    changed: _Changed = {}
    for run in before.keys() | after.keys():
        was, now = before.get(run), after.get(run)
        fields = [name for name in was if was[name] != now[name]] if was and now else ["rows"]
        for field in fields:
            changed.setdefault(field, set()).add(run[0])
    return dict(sorted(changed.items()))


def _content(bundle: Bundle, row: Row) -> dict[str, Any]:
    return dict(row) | {"patch": bundle.patches.get(row.patch or ""), "log": bundle.logs.get(row.log or "")}
