"""Run a tool over a track, and make its bundle."""

from collections.abc import Callable, Collection
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path

from needleboard.formats.bundle import Bundle, Submission
from needleboard.formats.keys import key_of, key_of_all
from needleboard.formats.problems import quoted, raise_errors, refusal
from needleboard.store.checkouts import Checkouts, scratch_folder
from needleboard.store.project import Project
from needleboard.store.sources import read_sources

from .invocation import brief_for
from .journal import Attempt, Header, Journal, Trial
from .runner import Job, Runner

Slot = tuple[str, int]


@dataclass(frozen=True, slots=True)
class Plan:
    """What to run this time. None of it changes how the tool behaves, so a resumed run may differ in it."""

    trials: int = 1
    jobs: int | None = None
    only: Collection[str] = ()
    retry_errors: bool = False
    restart: bool = False
    cost_usd: float | None = None
    keep_date: bool = True


def run_track(
    project: Project,
    entry: Bundle,
    runner: Runner,
    plan: Plan,
    on_progress: Callable[[int, int, list[Attempt], Path], None],
) -> Bundle | None:
    """Run what has not been run. The bundle is written, and returned, once no case is left."""
    track = entry.submission.track
    cases = project.cases_of(track, entry.submission.edition)
    journal = Journal(project.root, entry.id)
    fresh = Header(settings=_settings_key(project, runner, entry.submission), date=entry.submission.date)
    with scratch_folder() as scratch:
        checkouts = Checkouts(project, scratch)
        _check_cases(checkouts, track, cases)
        with journal.opened(fresh, restart=plan.restart) as header:
            # Asking for fewer trials than the bundle has does not drop the others.
            trials = _stored_trials(project, journal, track, cases, max(plan.trials, header.trials))
            wanted = [slot for slot in trials if not plan.only or slot[0] in plan.only]
            for slot in wanted:
                if trials[slot].is_over and _to_retry(trials[slot], plan):
                    trials[slot].replaced.append(trials[slot].attempts.pop().row)
            while jobs := [
                _job(project, track, journal, slot, trials[slot])
                for slot in wanted
                if not trials[slot].is_over
            ]:
                done = len(wanted) - len(jobs)
                with closing(runner.run(jobs, checkouts, plan.jobs)) as results:
                    for job, made in results:
                        trial = trials[job.case, job.trial]
                        trial.attempts.append(made)
                        journal.store(job.case, job.trial, trial)
                        if trial.is_over:
                            on_progress(done := done + 1, len(wanted), trial.attempts, job.folder)
            if not all(trial.is_over for trial in trials.values()):
                return None
            entry = replace(entry, submission=runner.describe(entry.submission, journal.folder))
            if plan.keep_date:
                entry = replace(entry, submission=entry.submission.model_copy(update={"date": header.date}))
            bundle = _assemble(project, entry, trials.values(), plan.cost_usd)
            header.date = bundle.submission.date
            journal.publish(header, project, bundle)
    return bundle


def _check_cases(checkouts: Checkouts, track: str, cases: Collection[str]) -> None:
    project = checkouts.project
    if not cases:
        cause = f"track {quoted(track)} has no cases"
        raise refusal(project.folder / "cases", cause, "add cases, or accept the drafts")
    # A change can be reviewed without the code around it.
    needing_code = [
        name for name in cases if project.cases[name].source or not brief_for(project, track, name).diff
    ]
    raise_errors(filter(None, map(checkouts.problem, needing_code)))


def _stored_trials(
    project: Project, journal: Journal, track: str, cases: Collection[str], count: int
) -> dict[Slot, Trial]:
    inputs = {name: _inputs_key(project, track, name) for name in cases}
    return {(name, n): journal.load(name, n, inputs[name]) for n in range(1, count + 1) for name in cases}


def _to_retry(trial: Trial, plan: Plan) -> bool:
    return plan.retry_errors and trial.attempts[-1].row.status == "error"


def _job(project: Project, track: str, journal: Journal, slot: Slot, trial: Trial) -> Job:
    last = trial.attempts[-1] if trial.attempts else None
    brief = brief_for(project, track, slot[0])
    return Job(*slot, brief, last, journal.logs(*slot), journal.folder, len(trial.replaced))


def _assemble(project: Project, entry: Bundle, trials: Collection[Trial], cost_usd: float | None) -> Bundle:
    bundle = Bundle(entry.id, entry.submission, [])
    for trial, made in ((each, made) for each in trials for made in each.attempts):
        row = made.row.model_copy()
        # The failed runs that this one replaces were paid for too.
        if row.cost_usd is not None:
            row.cost_usd += sum(old.cost_usd or 0 for old in trial.replaced if old.attempt == row.attempt)
        row.cost_usd = cost_usd if row.cost_usd is None else row.cost_usd
        if made.patch:
            later = f"trial-{row.trial}-attempt-{row.attempt}/" if (row.trial, row.attempt) != (1, 1) else ""
            row.patch = f"patches/{later}{row.case}.diff"
            bundle.patches[row.patch] = made.patch
        bundle.rows.append(row)
    capped = project.benchmark.tracks[entry.submission.track].limits.cost_usd is not None
    if capped and any(row.status == "ok" and row.cost_usd is None for row in bundle.rows):
        cause = "this track limits the cost of a run, and the tool reported none"
        remedy = "repeat the command with --cost-usd (0 for a free tool); the finished runs are kept"
        raise refusal(project.folder / "benchmark.yaml", cause, remedy)
    return bundle


def _settings_key(project: Project, runner: Runner, submission: Submission) -> str:
    identity = submission.model_dump_json(include={"tool", "version", "model", "conditions", "edition"})
    limits = project.benchmark.tracks[submission.track].limits.model_dump_json()
    return key_of_all([identity, limits, *runner.settings()])


def _inputs_key(project: Project, track: str, name: str) -> str:
    case, brief = project.cases[name], brief_for(project, track, name)
    files = read_sources(source) if (source := project.source(name)) else ()
    told = (
        brief.prompt,
        brief.scope,
        case.commit,
        case.public_test,
        brief.diff and key_of(brief.diff.read_bytes()),
    )
    return key_of_all([ascii(told), *(f"{path!a} {key_of(content)}" for path, content in files)])
