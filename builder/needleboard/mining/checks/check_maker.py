"""Give mined fixes an environment, and checks that come from running their tests in it."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from needleboard.formats.limits import MIB
from needleboard.formats.problems import quoted, refusal, suggest
from needleboard.formats.repositories import MiningOptions
from needleboard.formats.truth import Checks
from needleboard.mining.alive import AliveBug
from needleboard.mining.checkout import checkout
from needleboard.mining.history.carrying import BUG_MARGIN, Edit, collide
from needleboard.mining.history.fixes import Fix
from needleboard.mining.history.repository import Repository
from needleboard.mining.labelling import Panel
from needleboard.mining.proposals.project_files import ProjectFiles
from needleboard.mining.proposals.proposing import Proposal, from_command, from_files
from needleboard.store.code.checkouts import scratch_folder
from needleboard.store.code.isolations import Isolations
from needleboard.store.parsing.files import spelled_as
from needleboard.store.project import Project
from needleboard.system.containers import BrokenEnvironmentError

from .environments import Environments
from .fix_tests import NewTests, NoChecks, files_to_run, tests_carried_to, tests_on_parent
from .journal import Journal
from .measuring import Experiment

# The default limit of `verify`, which will run the same tests.
_MEMORY = 2048 * MIB


@dataclass(frozen=True)
class CheckMaker:
    """It writes nothing to the benchmark. Threads may share it."""

    repository: Repository
    project: Project
    scratch: Path
    journal: Journal
    isolations: Isolations
    environments: Environments
    # The environment for a commit's files and a language: the benchmark's own by its name, or a proposed one.
    choose: Callable[[ProjectFiles, str | None], Proposal | str | None]

    def for_fix(self, fix: Fix, own: str | None = None) -> tuple[Checks, str]:
        """The checks of a fix on its parent, and their environment: the draft's `own`, if it names one."""
        tests = tests_on_parent(fix)
        return self._measure(fix.parent, [fix.patch], tests, fix.language, own, by_language=True)

    def for_bugs(self, commit: str, bugs: Sequence[AliveBug], own: str | None = None) -> tuple[Checks, str]:
        """The checks of a snapshot's case. A patch must fix all its bugs, so each of them needs a test."""
        _require_joint_fix(bugs)
        tests = tests_carried_to(self.repository, commit, (bug.fix for bug in bugs))
        fixes = list(dict.fromkeys(bug.bug().fix or "" for bug in bugs))
        return self._measure(commit, fixes, tests, bugs[0].fix.language, own, by_language=False)

    def _measure(
        self,
        commit: str,
        fixes: list[str],
        tests: NewTests,
        language: str,
        own: str | None,
        *,
        by_language: bool,
    ) -> tuple[Checks, str]:
        files = ProjectFiles(self.repository, commit)
        if not (chosen := own or self.choose(files, language if by_language else None)):
            raise NoChecks(
                "its files do not say how to run its tests, so give an environment or a test command"
            )
        wanted = self.environments.name_of(chosen) if isinstance(chosen, Proposal) else chosen
        run = files_to_run(tests, files.paths, language)
        with checkout(self.repository, commit, self.project, self.scratch) as original:
            experiment = Experiment(original, fixes, tests, run)
            for name in self.environments.stand_ins(wanted):
                try:
                    return self._checks(replace(experiment, must_all_pass=True), commit, name), name
                except NoChecks as why:
                    if not why.environment:
                        raise
            return self._checks(experiment, commit, wanted), wanted

    def _checks(self, experiment: Experiment, commit: str, name: str) -> Checks:
        recipe = self.environments.recipe(name)
        if not (command := recipe.environment.test_command):
            raise NoChecks(f"the environment {name} has no `test_command`", name)
        inputs = (commit, recipe.image, command, experiment.fixes, experiment.tests)
        # An environment that was at fault may have been mended, so only the tests' own verdict is kept.
        if kept := self.journal.get("checks", *inputs):
            return Checks.model_validate_json(kept)
        if why := self.journal.get("no checks", *inputs):
            raise NoChecks(why)
        try:
            checks = experiment.checks(self.isolations.get(name, recipe), command)
        except BrokenEnvironmentError as error:
            said = " | ".join(filter(None, map(str.strip, error.output.splitlines()[-6:])))
            raise NoChecks(f"{error}{f' ({said[-600:]})' if said else ''}", name) from None
        except NoChecks as error:
            self.journal.put(str(error), "no checks", *inputs)
            raise
        self.journal.put(checks.model_dump_json(), "checks", *inputs)
        return checks


@contextmanager
def open_check_maker(
    repository: Repository,
    project: Project,
    name: str,
    options: MiningOptions,
    panel: Panel | None,
    on_progress: Callable[[str], None],
) -> Iterator[CheckMaker]:
    """With neither a command nor an environment, each commit's own files propose both."""
    command, environment, known = options.test_command, options.environment, project.benchmark.environments
    if environment and not spelled_as(environment, known):
        remedy = suggest(environment, known, "add it to `environments` there")
        raise refusal(
            project.folder / "benchmark.yaml", f"it has no environment {quoted(environment)}", remedy
        )

    def choose(files: ProjectFiles, language: str | None) -> Proposal | str | None:
        if environment:
            return spelled_as(environment, known)
        return from_command(name, command) if command else from_files(name, files, language)

    journal = Journal(project.held_folder or project.root, name)
    with scratch_folder() as scratch:
        isolations = Isolations(project, scratch, _MEMORY, on_progress=on_progress)
        environments = Environments(project, isolations.images, journal, panel, on_progress)
        yield CheckMaker(repository, project, scratch, journal, isolations, environments, choose)
    journal.clear()


def _require_joint_fix(bugs: Sequence[AliveBug]) -> None:
    """`verify` applies the human fixes one after another, each with its lines of context."""
    if not all(bug.is_whole for bug in bugs):
        raise NoChecks("a part of a fix does not apply to this commit")
    spans: dict[str, list[Edit]] = defaultdict(list)
    for file in (file for bug in bugs for file in bug.files):
        others = spans[file.code.path]
        if any(collide((edit, other), BUG_MARGIN) for edit in file.edits for other in others):
            raise NoChecks("two fixes change neighbouring lines")
        others += file.edits
