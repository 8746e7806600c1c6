"""Verify what has no verdict yet: first the cases themselves, then the patches."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from needleboard.formats.keys import key_of, work_key
from needleboard.formats.problems import DataError, Problem
from needleboard.formats.tasks import FIX
from needleboard.formats.verdict import Outcome, Reproduction
from needleboard.matching.outcomes import reproduces
from needleboard.store.checkouts import Checkouts, scratch_folder
from needleboard.store.project import Project, named_held_folder
from needleboard.store.saving import add_verdicts
from needleboard.store.sources import basis_key
from needleboard.store.transaction import transaction
from needleboard.system.process import in_threads
from needleboard.system.sandbox import Sandbox

from .checking import JUDGE, CaseVerifier, Checked, check_version

Tested = Reproduction | Outcome
Job = tuple[str, Callable[[], Sequence[Tested]]]


@dataclass(frozen=True, slots=True)
class Options:
    repeats: int
    jobs: int | None
    memory: int
    exposed: Sequence[Path] = ()
    again: bool = False


@dataclass
class CaseState:
    """Where one case stands."""

    name: str
    # By the patch's digest: its text, and the runs that sent it.
    patches: dict[str, tuple[bytes, list[str]]]
    # The latest word of `verify` on the present code and tests, by version and repeat or by patch and check.
    latest: dict[tuple[str, int | str], Tested] = field(default_factory=dict)
    reproduces: bool | None = None
    problem: Problem | None = None
    evidence: str = ""
    ran: int = 0

    def outcomes(self, work: str) -> list[Outcome]:
        found = (self.latest.get((work, check)) for check in ("applies", "target", "preservation"))
        return [verdict for verdict in found if isinstance(verdict, Outcome)]

    def is_settled(self, *slots: tuple[str, int | str]) -> bool:
        return all(slot in self.latest and _has_answer(self.latest[slot]) for slot in slots)

    def has_outcome(self, work: str) -> bool:
        return self.is_settled((work, "target"), (work, "preservation"))

    @property
    def reproductions(self) -> list[Reproduction]:
        return [verdict for verdict in self.latest.values() if isinstance(verdict, Reproduction)]


def fix_cases(project: Project, shard: tuple[int, int] = (1, 1)) -> list[str]:
    """One shard of the cases that are on a fix board."""
    tracks = project.benchmark.tracks_for(FIX)
    names = [
        name
        for name, truth in project.truth.items()
        if truth.counting_bugs and not truth.excluded and any(map(project.cases[name].is_in, tracks))
    ]
    # Held cases are dealt in an order that only their truth gives, so a shard's time names none of them.
    names.sort(
        key=lambda name: (project.cases[name].held, key_of(name + project.truth[name].model_dump_json()))
    )
    number, count = shard
    # They also go last, so that no pause between two open cases is theirs.
    return sorted(names[number - 1 :: count], key=lambda name: (project.cases[name].held, name))


def verify_cases(
    project: Project, names: Collection[str], options: Options, on_progress: Callable[[str, int, int], None]
) -> list[CaseState]:
    """Record each verdict as it comes, so that an interrupted run loses only what was under way."""
    states = _states(project, names)
    with scratch_folder() as scratch:
        private = filter(None, (project.root, project.held_folder, named_held_folder(project, None)))
        sandbox = Sandbox(scratch, private, options.exposed, options.memory)
        checkouts = Checkouts(project, scratch)
        verifiers = {
            name: verifier for name in names if (verifier := _verifier(states[name], sandbox, checkouts))
        }
        for plan in (_reproductions_to_run, _patches_to_run):
            jobs = [job for name in verifiers for job in plan(states[name], verifiers[name], options)]
            with in_threads(lambda job: (job[0], job[1]()), jobs, options.jobs) as results:
                for done, (name, verdicts) in enumerate(results, 1):
                    _record(project, states[name], verdicts)
                    on_progress(name, done, len(jobs))
            for name, verifier in verifiers.items():
                states[name].reproduces = reproduces(project.verdicts.get(name, []), verifier.basis)
                states[name].evidence = verifier.evidence
    return list(states.values())


def _states(project: Project, names: Collection[str]) -> dict[str, CaseState]:
    states = {name: CaseState(name, {}) for name in names}
    for bundle in project.bundles.values():
        for row in bundle.rows:
            if row.patch and row.status == "ok" and row.case in states:
                run = row.numbered(bundle.id)
                patches = states[row.case].patches
                patches.setdefault(work_key(bundle, row), (bundle.patches[row.patch], []))[1].append(run)
    return states


def _verifier(state: CaseState, sandbox: Sandbox, checkouts: Checkouts) -> CaseVerifier | None:
    project, name = checkouts.project, state.name
    if (basis := basis_key(project, name)) is None:
        remedy = "add `checks` to verify its patches here"
        state.problem = Problem(
            project.truth_file(name), "the case has no checks", remedy, severity="warning"
        )
    if not basis or (problem := checkouts.problem(name)):
        state.problem = state.problem or problem
        return None
    for verdict in sorted(project.verdicts.get(name, []), key=lambda verdict: verdict.at or ""):
        if isinstance(verdict, Tested) and (verdict.judge, verdict.basis) == (JUDGE.name, basis):
            state.latest[_slot(verdict)] = verdict

    def check(patches: Sequence[bytes]) -> Checked:
        try:
            return check_version(sandbox, checkouts, name, patches)
        except DataError as error:
            state.problem = error.problems[0]
        except OSError as error:
            # The path is left out: it can name a held test.
            state.problem = Problem(
                name, f"its code cannot be copied ({error.strerror})", "check the free space"
            )
        return Checked.not_run(None, "the case's code could not be prepared")

    return CaseVerifier(project.truth[name], basis, check)


def _reproductions_to_run(state: CaseState, verifier: CaseVerifier, options: Options) -> list[Job]:
    repeats = {*range(1, options.repeats + 1), *(verdict.repeat for verdict in state.reproductions)}
    return [
        (state.name, partial(verifier.reproduce, repeat))
        for repeat in sorted(repeats)
        if options.again or not state.is_settled(*((version, repeat) for version in verifier.versions))
    ]


def _patches_to_run(state: CaseState, verifier: CaseVerifier, options: Options) -> list[Job]:
    if state.reproduces is False or not all(map(_has_answer, state.reproductions)):
        return []
    return [
        (state.name, partial(verifier.verify, work, patch))
        for work, (patch, _) in sorted(state.patches.items())
        if options.again or not state.has_outcome(work)
    ]


def _record(project: Project, state: CaseState, verdicts: Sequence[Tested]) -> None:
    state.ran += 1
    news = [verdict for verdict in verdicts if _is_news(verdict, state.latest.get(_slot(verdict)))]
    if news:
        with transaction(project.root, "verify") as change:
            add_verdicts(change, project, {state.name: news})
        state.latest |= {_slot(verdict): verdict for verdict in news}


def _is_news(verdict: Tested, before: Tested | None) -> bool:
    """A broken machine does not undo an answer, and the same answer is not stored twice."""
    if before is None:
        return True
    same = verdict.model_dump(exclude={"at"}) == before.model_dump(exclude={"at"})
    return not same and (_has_answer(verdict) or not _has_answer(before))


def _slot(verdict: Tested) -> tuple[str, int | str]:
    if isinstance(verdict, Reproduction):
        return verdict.version, verdict.repeat
    return verdict.work or "", verdict.check


def _has_answer(verdict: Tested) -> bool:
    answers = (
        (verdict.target, verdict.preservation) if isinstance(verdict, Reproduction) else (verdict.answer,)
    )
    return None not in answers
