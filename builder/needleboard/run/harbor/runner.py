"""Hand the jobs to Harbor, which builds, schedules and runs them, and take each trial as it ends."""

import json
import os
import re
import secrets
import shutil
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from needleboard.formats.bundle import Submission
from needleboard.formats.keys import key_of
from needleboard.formats.problems import DataError, refusal
from needleboard.formats.text import counted
from needleboard.public.log import say
from needleboard.run.journal import Attempt
from needleboard.run.runner import Job, Results, Runner
from needleboard.run.starting import tool_environment
from needleboard.store.code.checkouts import Checkouts, scratch_folder
from needleboard.submit.secrets import REMOVED, without_secrets
from needleboard.system.containers import Engine, last_lines
from needleboard.system.process import if_abandoned

from .tasks import TaskSettings, write_task
from .trials import HarborTrial, describe

# These stop Harbor from reporting to its makers, and from downloading prices at each start.
QUIET = {"HARBOR_TELEMETRY": "0", "LITELLM_LOCAL_MODEL_COST_MAP": "True"}
TESTED_VERSION = "0.25.0"
_POLL_SECONDS = 0.5


@dataclass(frozen=True, slots=True)
class HarborRunner(Runner):
    agent: str
    model: str | None
    backend: str | None
    # Further arguments of `harbor run`.
    arguments: tuple[str, ...]
    tasks: TaskSettings

    def settings(self) -> list[str]:
        return [ascii((self.agent, self.arguments, self.tasks))]

    def run(self, jobs: list[Job], checkouts: Checkouts, at_once: int | None) -> Results:
        command = [_find_harbor(), "run", *self._options(at_once), *self.arguments]
        home, seen = (jobs[0].run_folder / "harbor").resolve(), set[Path]()
        with scratch_folder(checkouts.scratch) as scratch:
            left = self._write_tasks(jobs, checkouts, scratch)
            # Trials that ended after a run was killed, or just before.
            yield from self._ended(home, left, seen, checkouts)
            if not left:
                return
            name = f"{time.strftime('%Y%m%d-%H%M%S')}-{secrets.token_hex(2)}"
            tasks = [{"path": str(scratch / key / job.case)} for key, job in left.items()]
            (scratch / "job.json").write_text(json.dumps({"tasks": tasks}))
            command += ["--config", str(scratch / "job.json"), "--jobs-dir", str(home), "--job-name", name]
            say(f"Harbor is running {counted(len(left), 'trial')} in {home / name}.")
            with _started(command, log := home / f"{name}.log") as harbor:
                while harbor.poll() is None:
                    time.sleep(_POLL_SECONDS)
                    yield from self._ended(home, left, seen, checkouts)
            yield from self._ended(home, left, seen, checkouts)
        if left:
            raise _stopped(log, len(left))

    def read_again(self, made: Attempt, folder: Path, checkouts: Checkouts) -> Attempt:
        # A patch needs no second reading. Nor is output that held a key read again, since the key may no
        # longer be known and would then stay in.
        had_key = REMOVED in made.model_dump_json(include={"row", "notes"})
        if self.tasks.task.takes_patches or had_key or not made.saved_as:
            return made
        if not (saved := folder.resolve() / made.saved_as).joinpath("agent").is_dir():
            return made
        return self._read(made.blank(), HarborTrial.load(saved), checkouts)

    def describe(self, submission: Submission, run_folder: Path) -> Submission:
        told = describe(list(_trials(run_folder / "harbor", set())))
        # Harbor's own options can open the network.
        network = True if told.get("network") is True else submission.network
        return submission.model_copy(
            update={"version": submission.version or told.get("version"), "network": network}
        )

    def _options(self, at_once: int | None) -> list[str]:
        return [
            *("--agent", self.agent, *(("--model", self.model) if self.model else ())),
            *("--env", self.backend or ("podman" if Engine().is_podman else "docker")),
            *("--n-concurrent", str(at_once or os.cpu_count() or 1), "--disable-verification", "--quiet"),
        ]

    def _write_tasks(self, jobs: list[Job], checkouts: Checkouts, folder: Path) -> dict[str, Job]:
        """Write each job's task, and return the jobs by key.

        The key is a digest of the job's inputs. It names the task's folder, which ties a trial to its job.
        """
        briefs = {job.case: job.brief for job in jobs}
        digests = {
            case: write_task(checkouts, briefs[case], self.tasks, folder / "cases" / case) for case in briefs
        }
        keyed = {key_of(ascii((job.trial, job.retries, digests[job.case])))[-20:]: job for job in jobs}
        for key, job in keyed.items():
            shutil.copytree(folder / "cases" / job.case, folder / key / job.case, copy_function=os.link)
        return keyed

    def _ended(self, home: Path, left: dict[str, Job], seen: set[Path], checkouts: Checkouts) -> Results:
        for trial in _trials(home, seen):
            if job := left.pop(Path(trial.result.task_path or "").parent.name, None):
                made = job.blank()
                made.saved_as = os.path.relpath(trial.folder, job.folder.resolve())
                yield job, self._read(made, trial, checkouts)

    def _read(self, made: Attempt, trial: HarborTrial, checkouts: Checkouts) -> Attempt:
        output, made.patch = trial.read(made.row.case, self.tasks.task, checkouts)
        made.take(output)
        return made


def _find_harbor() -> str:
    if program := shutil.which("harbor"):
        return program
    remedy = f"install it with `uv tool install --python 3.12 harbor=={TESTED_VERSION}`, or with pipx"
    raise refusal("harbor", "agents run on Harbor, which is not installed", remedy)


def _stopped(log: Path, left: int) -> DataError:
    # Harbor draws a box around its errors.
    said = " ".join(re.sub("[\u2500-\u257f]", "", without_secrets(last_lines(log.read_bytes(), 6))).split())
    remedy = "see this file, then repeat the command to go on"
    if "network policy" in said:
        remedy = (
            "this back end cannot limit the network here, so use another, or give --network and --restart"
        )
    return refusal(log, f"Harbor stopped with {counted(left, 'trial')} not run ({said})", remedy)


def _trials(home: Path, seen: set[Path]) -> Iterator[HarborTrial]:
    """The finished trials that are not among those seen."""
    for path in sorted(set(home.glob("*/*/result.json")) - seen):
        try:
            trial = HarborTrial.load(path.parent)
        except DataError:
            # Harbor is still writing the result.
            continue
        seen.add(path)
        if not trial.was_cancelled:
            yield trial


@contextmanager
def _started(command: list[str], log: Path) -> Iterator["subprocess.Popen[bytes]"]:
    """Start Harbor. It is told to stop even if we are killed, so that it removes its containers."""
    log.parent.mkdir(parents=True, exist_ok=True)
    with (
        log.open("wb") as output,
        subprocess.Popen(
            command,
            env=tool_environment() | QUIET,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            start_new_session=True,
        ) as harbor,
        if_abandoned(["kill", str(harbor.pid)]) as finished,
    ):
        try:
            yield harbor
        finally:
            if harbor.poll() is not None:
                finished()
