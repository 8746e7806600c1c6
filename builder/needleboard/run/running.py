"""Run a tool over a track, and make its bundle."""

import math
import os
import re
from collections import Counter
from collections.abc import Callable, Collection
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path

from needleboard.formats.bundle import Bundle, Row, Submission
from needleboard.formats.keys import key_of, key_of_all
from needleboard.formats.limits import DATA_FILE_BYTES
from needleboard.formats.problems import DataError, Problem, quoted, refusal
from needleboard.store.code.checkouts import Checkouts, scratch_folder
from needleboard.store.code.environments import recipe_of
from needleboard.store.code.sources import read_sources
from needleboard.store.parsing.files import read_verbatim
from needleboard.store.project import Project
from needleboard.submit.bundling import add_run
from needleboard.submit.caps import excess, off_the_lines, on_asked_lines, trimmed
from needleboard.submit.conditions import tells_held_truth
from needleboard.submit.extracting import Extractor
from needleboard.submit.logs import attach_logs, cleaned_log
from needleboard.submit.readers.output import STILL_UNREAD, Place

from .briefs import Brief, briefs_for, require_code
from .journal import Attempt, Header, Journal, Trial
from .runner import Job, Runner

Slot = tuple[str, int]
# A run stops if its first jobs all fail alike. At least this many are tried.
_FIRST_RUNS = 3


@dataclass(frozen=True, slots=True)
class Plan:
    """What to run this time. These options may change when a run resumes, as none spoils a finished job."""

    extractor: Extractor
    trials: int = 1
    jobs: int | None = None
    only: Collection[str] = ()
    # Whether to write the bundle without waiting for the cases that `only` leaves out.
    is_pilot: bool = False
    retry_errors: bool = False
    restart: bool = False
    keep_going: bool = False
    cost_usd: float | None = None
    keep_date: bool = True
    logs: bool = True
    # Environment variables whose values must not be published.
    secrets: Collection[str] = ()
    # The time limit of one run.
    seconds: float | None = None


class TrackRun:
    """One entry's run over a track.

    `on_progress` is told of each finished trial, with the folder of its output, and `warn` of problems that
    do not stop the run.
    """

    def __init__(
        self,
        project: Project,
        entry: Bundle,
        runner: Runner,
        plan: Plan,
        on_progress: Callable[[int, int, list[Attempt], Path], None],
        warn: Callable[[list[Problem]], None],
    ) -> None:
        self._project, self._entry, self._runner, self._plan = project, entry, runner, plan
        self._on_progress, self._warn = on_progress, warn
        self._track = project.track(entry.submission.track, entry.submission.edition)
        self._briefs = briefs_for(project, entry.submission, plan.seconds)
        # A tool may repeat its prompt, so if that describes held bugs, the journal goes in the held folder.
        private = project.held_folder if tells_held_truth(project, entry.submission) else None
        self._journal = Journal(project.root, entry.id, private)
        self._trials: dict[Slot, Trial] = {}

    def finish(self) -> Bundle | None:
        """Run what has not been run. The bundle is written, and returned, once no case is left."""
        submission, plan = self._entry.submission, self._plan
        fresh = Header(settings=self._settings_key(), date=submission.date)
        with scratch_folder() as scratch:
            checkouts = Checkouts(self._project, scratch)
            self._check_cases(checkouts)
            with self._journal.opened(fresh, restart=plan.restart) as header:
                # Asking for fewer trials than the bundle has does not drop the others.
                self._load(max(plan.trials, header.trials), checkouts)
                self._run([slot for slot in self._trials if not plan.only or slot[0] in plan.only], checkouts)
                if plan.is_pilot:
                    self._trials = {slot: trial for slot, trial in self._trials.items() if trial.is_over}
                if not all(trial.is_over for trial in self._trials.values()):
                    return None
                self._refuse_unread()
                submission = self._runner.describe(submission, self._journal.folder)
                header.date = header.date if plan.keep_date else submission.date
                bundle = self._assemble(submission.model_copy(update={"date": header.date}))
                self._journal.publish(header, self._project, bundle)
        return bundle

    def _check_cases(self, checkouts: Checkouts) -> None:
        if not self._briefs:
            cause = f"track {quoted(self._entry.submission.track)} has no cases"
            raise refusal(self._project.folder / "cases", cause, "add cases, or accept the drafts")
        require_code(checkouts, self._briefs)

    def _load(self, count: int, checkouts: Checkouts) -> None:
        inputs = {name: _inputs_key(self._project, brief) for name, brief in self._briefs.items()}
        for slot in ((name, number) for number in range(1, count + 1) for name in inputs):
            trial = self._trials[slot] = self._journal.load(*slot, inputs[slot[0]])
            trial.attempts = [self._read_again(made, slot, checkouts) for made in trial.attempts]
        self._extract()

    def _read_again(self, made: Attempt, slot: Slot, checkouts: Checkouts) -> Attempt:
        again = self._runner.read_again(made, self._journal.logs(*slot), checkouts)
        self._fit(again)
        # The first log was cleaned while the keys of that run were known.
        again.log = made.log
        return again

    def _fit(self, made: Attempt) -> None:
        """Leave an attempt only what a bundle may hold: no secrets, and findings within the caps."""
        made.remove_secrets(self._plan.secrets)
        case, track, given = self._project.cases[made.row.case], self._track, made.row.findings
        asked = on_asked_lines(given, case, self._entry.submission.track, track.line_tolerance)
        if elsewhere := len(given) - len(asked):
            made.notes.append(f"it has {off_the_lines(elsewhere)}; left out")
        made.notes += [f"it has {cause}; {cut}" for cause, cut in excess(asked, track.limits)]
        made.row.findings = trimmed(asked, track.limits)

    def _run(self, wanted: list[Slot], checkouts: Checkouts) -> None:
        for slot in wanted:
            self._reopen(self._trials[slot])
        if jobs := self._jobs(wanted):
            self._runner.prepare(jobs, checkouts)
        size = max(_FIRST_RUNS, self._plan.jobs or os.cpu_count() or 1)
        if len(jobs) > size and not (self._plan.keep_going or self._has_worked()):
            self._run_jobs(first := self._languages_in_turn(jobs)[:size], wanted, checkouts)
            self._stop_if_alike(first)
        while jobs := self._jobs(wanted):
            self._run_jobs(jobs, wanted, checkouts)

    def _reopen(self, trial: Trial) -> None:
        """Put aside an attempt that gets another try, and the attempts that went on from it."""
        statuses, seconds = [made.row.status for made in trial.attempts], self._plan.seconds
        # A bot is given up on even with no limit, so setting one counts as raising it.
        is_raised = seconds != trial.seconds and (seconds or math.inf) > (trial.seconds or 0)
        if is_raised and "timeout" in statuses:
            kept = statuses.index("timeout")
        elif (
            self._plan.retry_errors
            and trial.is_over
            and self._resolve_unread(trial.attempts[-1]).row.status == "error"
        ):
            kept = -1
        else:
            return
        trial.replaced += [made.row for made in trial.attempts[kept:]]
        del trial.attempts[kept:]

    def _jobs(self, wanted: list[Slot]) -> list[Job]:
        journal = self._journal
        return [
            Job(
                *slot,
                self._briefs[slot[0]],
                next(reversed(trial.attempts), None),
                journal.logs(*slot),
                journal.folder,
                len(trial.replaced),
            )
            for slot in wanted
            if not (trial := self._trials[slot]).is_over
        ]

    def _languages_in_turn(self, jobs: list[Job]) -> list[Job]:
        """Order the jobs so that languages alternate.

        A tool for one language is then not stopped because its first jobs were all in another.
        """
        seen: Counter[str] = Counter()

        def turn(job: Job) -> int:
            seen[language := self._project.cases[job.case].language] += 1
            return seen[language]

        return sorted(jobs, key=turn)

    def _run_jobs(self, jobs: list[Job], wanted: list[Slot], checkouts: Checkouts) -> None:
        done = sum(self._trials[slot].is_over for slot in wanted)
        with closing(self._runner.run(jobs, checkouts, self._plan.jobs)) as results:
            for job, made in results:
                made.log = cleaned_log(made.log, self._plan.secrets)
                self._fit(made)
                trial = self._trials[job.case, job.trial]
                trial.attempts.append(made)
                trial.seconds = self._plan.seconds
                self._journal.store(job.case, job.trial, trial)
                if trial.is_over:
                    self._on_progress(
                        done := done + 1,
                        len(wanted),
                        [*map(self._resolve_unread, trial.attempts)],
                        job.folder,
                    )
        self._extract()

    def _attempts(self) -> list[Attempt]:
        return [made for trial in self._trials.values() for made in trial.attempts]

    def _extract(self) -> None:
        unread = (made.for_model for made in self._attempts() if made.is_unread)
        self._plan.extractor.split(unread, self._journal.folder)

    def _resolve_unread(self, made: Attempt) -> Attempt:
        """The attempt with its unread text dealt with: read by the model, failed, or still unread."""
        if not made.is_unread:
            return made
        optional = self._track.task.takes_patches and bool(made.patch or made.prose)
        at, cause = Place(Path("output")), made.unread or ""
        read = self._plan.extractor.resolve(made.for_model, cause, at, optional=optional)
        made = made.model_copy(update={"unread": None}, deep=True)
        read.findings[:0] = made.row.findings
        made.take(read)
        self._fit(made)
        return made

    def _refuse_unread(self) -> None:
        """Stop if any answer is unread, since a bundle could show its run only as clean or as a miss."""
        problems = [
            replace(
                Place(self._journal.logs(*slot)).problem(made.unread or "", STILL_UNREAD),
                private=self._project.cases[slot[0]].held,
            )
            for slot, trial in self._trials.items()
            for made in map(self._resolve_unread, trial.attempts)
            if made.is_unread
        ]
        if problems:
            raise self._plan.extractor.left_unread(problems)

    def _has_worked(self) -> bool:
        return any(self._resolve_unread(made).row.status == "ok" for made in self._attempts())

    def _stop_if_alike(self, first: list[Job]) -> None:
        if self._has_worked():
            return
        causes = {
            job.case: self._resolve_unread(self._trials[job.case, job.trial].attempts[-1]).notes[0]
            for job in first
        }
        # The causes are compared without what differs from run to run: names, paths, numbers and ids.
        if len({re.sub(r"\S*[\d/]\S*", "", cause.replace(case, "")) for case, cause in causes.items()}) == 1:
            case = min(causes, key=lambda name: self._project.cases[name].held)
            cause = f"the first {len(first)} runs failed alike, so the rest were not started"
            remedy = (
                "repeat the command with --ok-exit or --format to read their saved output again, "
                "--retry-errors once the cause is gone, --restart if the command changes, or --keep-going"
            )
            held = self._project.cases[case].held
            raise DataError(
                Problem(self._journal.folder, cause, remedy),
                Problem(
                    self._journal.logs(case, 1).parent, causes[case], "the others were alike", private=held
                ),
            )

    def _assemble(self, submission: Submission) -> Bundle:
        plan = self._plan
        bundle, logs = Bundle(self._entry.id, plan.extractor.credited(submission), []), {}
        for trial in self._trials.values():
            for made in map(self._resolve_unread, trial.attempts):
                row = _with_retries(made.row, trial.replaced, plan.cost_usd)
                add_run(bundle, row, made.patch)
                logs[row.case, row.trial, row.attempt] = made.log
        if self._track.limits.cost_usd is not None and any(
            row.status == "ok" and row.cost_usd is None for row in bundle.rows
        ):
            cause = "this track limits the cost of a run, and the tool reported none"
            remedy = "repeat the command with --cost-usd (0 for a free tool); the finished runs are kept"
            raise refusal(self._project.folder / "benchmark.yaml", cause, remedy)
        if plan.logs:
            self._warn(attach_logs(bundle, logs, self._project.held_cases()))
        return bundle

    def _settings_key(self) -> str:
        submission = self._entry.submission
        stated = {"effort"} if submission.effort else set()
        identity = submission.model_dump_json(
            include={"tool", "version", "model", "conditions", "edition", *stated}
        )
        return key_of_all([identity, self._track.limits.model_dump_json(), *self._runner.settings()])


def _with_retries(row: Row, replaced: list[Row], usual_cost: float | None) -> Row:
    """The row, with the cost and tokens of the failed runs that it replaces added to its own."""
    runs = [row, *(old for old in replaced if old.attempt == row.attempt)]
    totals = {}
    for name, otherwise in (("cost_usd", usual_cost), ("input_tokens", None), ("output_tokens", None)):
        amounts = [otherwise if (amount := getattr(run, name)) is None else amount for run in runs]
        if any(amount is not None for amount in amounts):
            totals[name] = sum(filter(None, amounts), 0.0 if name == "cost_usd" else 0)
    return row.model_copy(update=totals)


def _inputs_key(project: Project, brief: Brief) -> str:
    case = project.cases[brief.case]
    files = read_sources(source) if (source := project.source(brief.case)) else ()
    told = (
        # A run that ended in time stands under any other time limit.
        replace(brief, seconds=None).instruction(""),
        brief.title,
        case.commit,
        case.public_test,
        brief.diff and key_of(read_verbatim(brief.diff, DATA_FILE_BYTES)),
        case.environment and recipe_of(project, case.environment).image,
    )
    return key_of_all([ascii(told), *(f"{path!a} {key_of(content)}" for path, content in files)])
