"""`needleboard mine` with no argument: every repository of `benchmark/repositories.yaml`."""

import os
import time
import traceback
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from needleboard.formats.problems import DataError, Problem, as_private, raise_errors, refusal, system_problem
from needleboard.formats.repositories import ListedRepository
from needleboard.mining.batch import WAITING, Batch, file_name
from needleboard.mining.cloning import fetch, local_clone
from needleboard.mining.destination import Destination
from needleboard.mining.drafting import mine_repository, set_up_held
from needleboard.mining.drafts import Source
from needleboard.mining.history.repository import open_repository
from needleboard.mining.search import Request
from needleboard.mining.workers import exit_codes
from needleboard.public.log import Log, is_private, report, say
from needleboard.store.cases import load_valid_cases
from needleboard.store.code.case_files import note_local_clone
from needleboard.store.held.held_rows import require_recipients
from needleboard.store.project import Project, named_held_folder
from needleboard.store.repositories import load_repositories, repositories_file
from needleboard.store.writing.transaction import transaction

from .mine_report import Progress, accept_drafts_of, no_case, say_commits, say_notes, tally


@dataclass(frozen=True, slots=True)
class ListedMining:
    root: Path
    held: Path | None
    request: Request
    # The folder that receives the drafts in place of the benchmark.
    export: Path | None
    accept: bool
    explain: bool

    def run(self, shard: tuple[int, int]) -> list[str]:
        """Mine one share of the repositories, and give the names of those that failed."""
        listed = self._repositories()
        if self.export:
            require_recipients(load_valid_cases(self.root))
        elif not self.request.dry_run:
            self._start_benchmark(holds=any(one.hold for one in listed.values()))
        names = list(listed)[shard[0] - 1 :: shard[1]]
        # A repository's tests use every core by themselves, and each may take 2 GiB.
        at_once = 1 if any(listed[name].runs_tests for name in names) else os.cpu_count() or 1
        jobs = {name: partial(self._exit_code, name, listed[name]) for name in names}
        failed, started = [], time.monotonic()
        for done, (name, code) in enumerate(exit_codes(jobs, at_once), 1):
            failed += [name] if code else []
            state = "was stopped by the system" if code < 0 else "failed" if code else "is done"
            say(f"{name} {state} ({done} of {len(jobs)}, after {time.monotonic() - started:,.0f} s).")
        return failed

    def _repositories(self) -> dict[str, ListedRepository]:
        if not (path := repositories_file(self.root)).exists():
            remedy = "name a clone, or write this file as `repositories: [ADDRESS, …]`"
            raise refusal(path, "there is no list of repositories to mine", remedy)
        problems: list[Problem] = []
        listed = load_repositories(self.root, problems, self.request.options)
        raise_errors(problems)
        return listed

    def _start_benchmark(self, *, holds: bool) -> None:
        with transaction(self.root, "mine") as change:
            destination = Destination(self.root, self.held, self.root.resolve().name, fixing=False)
            if destination.is_new:
                destination.benchmark.description = (
                    "Bugs from real histories, as they stood before their fixes."
                )
            set_up_held(change, destination, required=holds)
            destination.add(change, [], {})

    def _exit_code(self, name: str, listed: ListedRepository) -> int:
        try:
            self._mine(name, listed)
            if self.accept:
                accept_drafts_of(self.root, self.held, name)
        except DataError as error:
            report(error.problems)
        except OSError as error:
            report([replace(system_problem(error), private=listed.hold)])
        except Exception as error:
            # A traceback can quote a held fix.
            say(f"{name}: an unexpected {type(error).__name__}. Your own terminal shows where.")
            if is_private():
                traceback.print_exc()
        else:
            return 0
        return 1

    def _mine(self, name: str, listed: ListedRepository) -> None:
        # Without the lock, this could read half of what another worker is writing.
        with transaction(self.root, "mine"):
            destination = self._destination(name, runs_tests=listed.runs_tests)
        project = destination.project
        if self._take_waiting(name, project):
            return
        if not (folder := local_clone(self.root, listed.clone)):
            say(f"{name}: fetching.")
            folder = fetch(self.root, name, listed.clone)
            note_local_clone(self.root, listed.clone, folder)
        say(f"{name}: mining.")
        request, progress = replace(self.request, options=listed), Progress(name, hold=listed.hold)
        with open_repository(folder) as repository:
            try:
                outcome = mine_repository(
                    repository, Source(name, listed.clone), destination, request, progress
                )
            except DataError as error:
                # What git says can name a held fix or its file.
                if listed.hold and error.problems[0].file == folder:
                    raise DataError(*as_private(error.problems)) from None
                raise
        result, batch = outcome.result, outcome.batch
        log = Log(destination.with_drafts(batch.drafts))
        if self.explain:
            say_commits(result, log, explain=True, hold=listed.hold)
        else:
            say_notes(result, log, f"{name}: ")
        if not (batch.drafts or batch.edited or batch.proposals):
            why = outcome.has_snapshot or no_case(folder, result).problems[0].cause
            is_up_to_date = result.known and not listed.hold
            say(f"{name}: nothing new to draft" + ("." if is_up_to_date else f": {why}."))
        elif self.request.dry_run:
            say(f"{name}: would write {tally(batch, log)}.")
        elif self.export:
            batch.export(self.export, project)
            say(f"{name}: exported {tally(batch, log)}.")
        elif outdated := self._add(batch):
            raise refusal(name, outdated, "run the command again")

    def _destination(self, name: str, *, runs_tests: bool) -> Destination:
        """With its held folder, even while no case is held."""
        destination = Destination(self.root, self.held, name, fixing=runs_tests)
        destination.project.held_folder = named_held_folder(destination.project, self.held)
        return destination

    def _take_waiting(self, name: str, project: Project) -> bool:
        """Whether an exported batch in the held folder makes mining needless."""
        path = project.held_folder and project.held_folder / WAITING / file_name(name)
        if not (path and path.exists()):
            return False
        if self.request.dry_run or self.export:
            say(f"{name}: its drafts wait in the held folder.")
            return True
        if why := self._add(Batch.read(path, project), path):
            say(f"{name}: its waiting drafts are dropped, since {why}.")
        return not why

    def _add(self, batch: Batch, file: Path | None = None) -> str | None:
        """Write the drafts and remove their file. If they are outdated, say why instead of writing them."""
        with transaction(self.root, "mine") as change:
            destination = self._destination(batch.repository, runs_tests=batch.runs_tests)
            if file:
                change.include(destination.project.held_folder)
                change.remove(file)
            if why := batch.why_outdated(destination):
                return why
            batch.add_to(change, destination)
        say(f"{batch.repository}: wrote {tally(batch, Log(destination.with_drafts(batch.drafts)))}.")
        return None
