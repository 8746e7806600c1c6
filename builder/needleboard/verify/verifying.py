"""Verify what has no verdict yet: first the cases themselves, then the patches."""

import math
import time
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import NamedTuple

from needleboard.formats.keys import key_of, work_key
from needleboard.formats.limits import MIB
from needleboard.formats.problems import DataError, Problem
from needleboard.formats.tasks import FIX
from needleboard.formats.verdict import Outcome, Reproduction
from needleboard.matching.run_verdicts import reproduces
from needleboard.store.code.basis import basis_key
from needleboard.store.code.checkouts import Checkouts, scratch_folder
from needleboard.store.code.demands import find_demands, untold
from needleboard.store.code.environments import recipe_of
from needleboard.store.code.isolations import Isolations
from needleboard.store.project import Project
from needleboard.store.revisions import outlines
from needleboard.store.writing.saving import add_verdicts
from needleboard.store.writing.transaction import transaction
from needleboard.system.containers import BrokenEnvironmentError
from needleboard.system.process import in_threads

from .checking import JUDGE, VERSIONS, CaseVerifier, Checked, check_version, human_fixes
from .progress import Progress

REPEATS = 3
MEMORY_MIB = 2048
Tested = Reproduction | Outcome


class Job(NamedTuple):
    case: str
    run: Callable[[], Sequence[Tested]]
    # Entries take turns, so that one with a thousand attempts holds up no other.
    turn: int = 0
    # By `time.monotonic`, the latest time to start it.
    deadline: float = math.inf


@dataclass(frozen=True, slots=True)
class Options:
    repeats: int = REPEATS
    jobs: int | None = None
    memory: int = MEMORY_MIB * MIB
    exposed: Sequence[Path] = ()
    again: bool = False
    # The seconds for patches whose entries a revision has already, and which so had a run of their own.
    backlog: float = math.inf


@dataclass
class CaseState:
    """Where one case stands."""

    name: str
    # By the patch's digest: its text, and the runs that sent it.
    patches: dict[str, tuple[bytes, list[str]]]
    # By the same digest: how many patches its sender has before it on this case.
    turns: dict[str, int] = field(default_factory=dict)
    # The digests of the patches that an entry sent which no revision has yet.
    new: set[str] = field(default_factory=set)
    # The latest word of `verify` on the present code and tests, by version and repeat or by patch and check.
    latest: dict[tuple[str, int | str], Tested] = field(default_factory=dict)
    reproduces: bool | None = None
    problem: Problem | None = None
    evidence: str = ""
    ran: int = 0
    # Why its own code could not be tested this time, whatever is stored.
    broken: str | None = None
    # What its tests expect and no prompt tells.
    untold: list[str] = field(default_factory=list)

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
        if FIX.scored(truth.bugs) and not truth.excluded and any(map(project.cases[name].is_in, tracks))
    ]
    # Held cases are shuffled by a digest of their truth, so nobody can tell which ones slow a shard down.
    names.sort(
        key=lambda name: (project.cases[name].held, key_of(name + project.truth[name].model_dump_json()))
    )
    number, count = shard
    # They also run last, or a pause between two open cases in the log would time a held one.
    return sorted(names[number - 1 :: count], key=lambda name: (project.cases[name].held, name))


def verify_cases(
    project: Project, names: Collection[str], options: Options, progress: Progress
) -> list[CaseState]:
    """Record each verdict as it comes, so that an interrupted run loses only what was under way."""
    states = _states(project, names)

    def run(job: Job) -> tuple[str, Sequence[Tested]]:
        if time.monotonic() >= job.deadline:
            return job.case, []
        with progress.working_on(job.case):
            return job.case, job.run()

    with scratch_folder() as scratch:
        isolations = Isolations(project, scratch, options.memory, options.exposed, progress.say)
        if not all(_has_container(project, name) for name in names):
            isolations.get()
        checkouts = Checkouts(project, scratch)
        verifiers = {
            name: verifier for name in names if (verifier := _verifier(states[name], isolations, checkouts))
        }
        for plan in (_reproductions_to_run, _patches_to_run):
            jobs = [job for name in verifiers for job in plan(states[name], verifiers[name], options)]
            jobs.sort(key=lambda job: job.turn)
            with progress.stage(len(jobs)), in_threads(run, jobs, options.jobs) as results:
                for name, verdicts in results:
                    _record(project, states[name], verdicts)
            for name, verifier in verifiers.items():
                states[name].reproduces = reproduces(project.verdicts.get(name, []), verifier.basis)
                states[name].evidence = verifier.evidence
        for name in verifiers:
            states[name].untold = _untold(states[name], checkouts)
    return list(states.values())


def _has_container(project: Project, name: str) -> bool:
    environment = project.cases[name].environment
    return environment is not None and project.benchmark.environments[environment].is_container


def _untold(state: CaseState, checkouts: Checkouts) -> list[str]:
    project = checkouts.project
    truth, found = project.truth[state.name], None
    if truth.checks and truth.checks.demands is None and state.ran and not state.problem:
        with scratch_folder(checkouts.scratch) as scratch:
            checkouts.export(state.name, scratch / "code")
            found = find_demands(scratch / "code", human_fixes(truth), truth.checks)
    return untold(project.benchmark, project.cases[state.name], truth, found)


def _states(project: Project, names: Collection[str]) -> dict[str, CaseState]:
    states = {name: CaseState(name, {}) for name in names}
    recorded = last.organizations if (last := next(outlines(project), None)) else {}
    for bundle in (bundle for bundle in project.bundles.values() if not bundle.submission.withdrawn):
        sent: Counter[str] = Counter()
        for row in sorted(bundle.rows, key=lambda row: (row.attempt, row.trial)):
            if row.patch and row.status == "ok" and row.case in states:
                state, work = states[row.case], work_key(bundle, row)
                state.patches.setdefault(work, (bundle.patches[row.patch], []))[1].append(
                    row.numbered(bundle.id)
                )
                state.turns[work] = min(state.turns.get(work, sent[row.case]), sent[row.case])
                sent[row.case] += 1
                if bundle.id not in recorded:
                    state.new.add(work)
    return states


def _verifier(state: CaseState, isolations: Isolations, checkouts: Checkouts) -> CaseVerifier | None:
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
            environment = project.cases[name].environment
            isolation = (
                isolations.get(environment, recipe_of(project, environment))
                if environment
                else isolations.get()
            )
            return check_version(isolation, checkouts, name, patches)
        except BrokenEnvironmentError as error:
            return Checked.not_run(None, str(error), error.output)
        except DataError as error:
            state.problem = error.problems[0]
        except OSError as error:
            # The path is left out: it can name a held test.
            state.problem = Problem(
                name, f"its code cannot be copied ({error.strerror})", "check the free space"
            )
        return Checked.not_run(None, "the case's code could not be prepared")

    truth = project.truth[name]
    # `mine` took these checks from running the tests.
    measured = (
        truth.checks and not truth.checks.target.command and all(bug.mined for bug in FIX.scored(truth.bugs))
    )
    # Verdicts on older code or tests count here, since mending an environment outdates them all.
    verdicts = [verdict for verdict in project.verdicts.get(name, []) if isinstance(verdict, Reproduction)]
    bases = {basis, *(verdict.basis for verdict in verdicts)}
    proven = bool(measured) or any(reproduces(verdicts, earlier) for earlier in bases)
    return CaseVerifier(truth, basis, check, proven=proven)


def _reproductions_to_run(state: CaseState, verifier: CaseVerifier, options: Options) -> list[Job]:
    repeats = {*range(1, options.repeats + 1), *(verdict.repeat for verdict in state.reproductions)}
    # Stored repeats that all behaved have shown that the checks are steady, so one more run confirms them.
    steady = reproduces(state.reproductions, verifier.basis)
    again = ({1} if steady else repeats) if options.again else set()
    return [
        Job(state.name, partial(verifier.reproduce, repeat))
        for repeat in sorted(repeats)
        if repeat in again or not state.is_settled(*((version, repeat) for version in VERSIONS))
    ]


def _patches_to_run(state: CaseState, verifier: CaseVerifier, options: Options) -> list[Job]:
    if not state.reproduces or state.broken:
        return []
    deadline = time.monotonic() + options.backlog
    return [
        Job(
            state.name,
            partial(verifier.verify, work, patch, state.outcomes(work)),
            state.turns[work],
            math.inf if work in state.new else deadline,
        )
        for work, (patch, _) in sorted(state.patches.items())
        if options.again or not state.has_outcome(work)
    ]


def _record(project: Project, state: CaseState, verdicts: Sequence[Tested]) -> None:
    state.ran += bool(verdicts)
    for verdict in verdicts:
        if isinstance(verdict, Reproduction) and not _has_answer(verdict):
            state.broken = verdict.reason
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
