"""The state of the truth and the rules that a revision records, and its digests."""

import json
from collections.abc import Iterable, Mapping

from pydantic import BaseModel

from needleboard.formats.keys import key_of, key_of_all
from needleboard.formats.revision import CaseState, Revision, Rules
from needleboard.formats.truth import Truth
from needleboard.matching import auto
from needleboard.store.code.basis import basis_key, code_keys
from needleboard.store.project import Project

# Editing these fields needs no revision.
_PROSE_OF_BUGS = dict.fromkeys(("excerpt", "fix", "fix_url", "origin", "mined"))
_PROSE_OF_TRACKS = dict.fromkeys(("title", "description", "case_noun", "baseline"))
_TASK_OF_CASES = {"prompt", "scope", "lines", "public_test", "commit", "commits"}


def current_rules(project: Project) -> Rules:
    tracks = {
        name: track.model_copy(update=_PROSE_OF_TRACKS | {"rank_by": track.metric})
        for name, track in project.benchmark.tracks.items()
    }
    cases = {name: case for name, case in project.cases.items() if not case.draft}
    return Rules(
        matcher=auto.VERSION,
        tracks=tracks,
        kept=project.kept_rules,
        tasks={name: key_of(_canonical(case, _TASK_OF_CASES)) for name, case in cases.items()},
        # A guess at private code could be checked against its digest.
        code=code_keys(project, [name for name, case in cases.items() if not case.private_code]),
        has_prompts_and_dates=True,
    )


def case_states(project: Project, *, held: bool) -> dict[str, CaseState]:
    states = {}
    for name, case in project.cases.items():
        if case.held == held and not case.draft and (truth := project.truth.get(name)):
            bugs = [
                bug.model_copy(update=_PROSE_OF_BUGS) for bug in sorted(truth.bugs, key=lambda bug: bug.id)
            ]
            for bug in bugs:
                bug.description = bug.description and " ".join(bug.description.split())
                bug.locations = sorted(
                    bug.locations, key=lambda at: (at.file, at.line or 0, at.end_line or 0)
                )
            states[name] = CaseState(
                tracks=sorted(track for track in project.benchmark.tracks if case.is_in(track)),
                edition=case.edition,
                truth=Truth(bugs=bugs, disputed=truth.disputed, excluded=truth.excluded),
                basis=basis_key(project, name),
            )
    return states


def with_prose(recorded: Truth, today: Truth) -> Truth:
    """A revision's truth, with what it left out of each bug, such as its fix, taken from today's."""
    return _with_fields(recorded, today, _PROSE_OF_BUGS)


def with_dates(states: dict[str, CaseState], source: Mapping[str, CaseState]) -> dict[str, CaseState]:
    """These cases, with each bug's `fixed_on` as in `source`: for comparing with a revision that has none."""
    dated = {
        name: _with_fields(state.truth, source[name].truth if name in source else None, ["fixed_on"])
        for name, state in states.items()
    }
    return {name: state.model_copy(update={"truth": dated[name]}) for name, state in states.items()}


def _with_fields(truth: Truth, source: Truth | None, fields: Iterable[str]) -> Truth:
    """A bug that `source` lacks gets None in these fields."""
    known = {bug.id: bug for bug in source.bugs} if source else {}
    bugs = [
        bug.model_copy(update={name: getattr(known.get(bug.id), name, None) for name in fields})
        for bug in truth.bugs
    ]
    return truth.model_copy(update={"bugs": bugs})


def rules_digest(rules: Rules) -> str:
    return key_of(_canonical(rules))


def truth_digest(states: dict[str, CaseState]) -> str:
    return key_of_all(f"{name} {_canonical(state)}" for name, state in states.items())


def held_digest(project: Project, states: dict[str, CaseState]) -> str | None:
    """Salted, so that a guess at the held truth cannot be checked against it."""
    salts = [project.truth[name].salt or "" for name in states]
    return key_of_all([truth_digest(states), *salts]) if states else None


def unrecorded(project: Project, revision: Revision) -> list[str]:
    """What has changed since a revision, in words that are safe for a public log."""
    opened, held = case_states(project, held=False), case_states(project, held=True)
    if not revision.rules.has_prompts_and_dates:
        opened, held = with_dates(opened, {}), with_dates(held, {})
    rules = current_rules(project).comparable_with(revision.rules)
    changed = {
        "the open truth": truth_digest(opened) != revision.truth_digest,
        "the held truth": not project.open_only and held_digest(project, held) != revision.held_digest,
        "the scoring rules": rules_digest(rules) != revision.rules_digest,
    }
    return [what for what, differs in changed.items() if differs]


def _canonical(model: BaseModel, fields: set[str] | None = None) -> str:
    # Without defaults, so that a field added in a later release changes no digest.
    return json.dumps(model.model_dump(mode="json", include=fields, exclude_defaults=True), sort_keys=True)
