"""Give mined fixes an environment, and checks that come from running their tests in it."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from needleboard.formats.limits import MIB
from needleboard.formats.problems import quoted, refusal, suggest
from needleboard.formats.truth import Checks
from needleboard.mining.alive import AliveBug
from needleboard.mining.checkout import checkout
from needleboard.mining.history.carrying import BUG_MARGIN, Edit, collide
from needleboard.mining.history.fixes import Fix
from needleboard.mining.history.repository import Repository
from needleboard.mining.proposals.project_files import ProjectFiles
from needleboard.mining.proposals.proposing import Proposal, from_command, from_files
from needleboard.store.code.checkouts import scratch_folder
from needleboard.store.code.environments import Recipe, recipe_of
from needleboard.store.code.isolations import Isolations
from needleboard.store.code.sources import read_sources
from needleboard.store.parsing.files import spelled_as
from needleboard.store.project import Project
from needleboard.system.containers import BrokenEnvironmentError

from .fix_tests import NewTests, NoChecks, files_to_run, tests_carried_to, tests_on_parent
from .measuring import Experiment

# As in `verify`.
_MEMORY = 2048 * MIB


class CheckMaker:
    """It writes nothing to the benchmark. Threads may share it."""

    def __init__(
        self,
        repository: Repository,
        project: Project,
        scratch: Path,
        choose: Callable[[ProjectFiles, str | None], Proposal | str | None],
        on_progress: Callable[[str], None],
    ) -> None:
        self._repository = repository
        self._project = project
        self._scratch = scratch
        self._choose = choose
        self._isolations = Isolations(project, scratch, _MEMORY, on_progress=on_progress)
        # The environments that were asked for and that the benchmark does not have yet.
        self.proposed: dict[str, Proposal] = {}

    def for_fix(self, fix: Fix, own: str | None = None) -> tuple[Checks, str]:
        """The checks of a fix on its parent, and their environment: the draft's `own`, if it names one."""
        tests = tests_on_parent(fix)
        return self._measure(fix.parent, [fix.patch], tests, fix.language, own, by_language=True)

    def for_bugs(self, commit: str, bugs: Sequence[AliveBug], own: str | None = None) -> tuple[Checks, str]:
        """A patch must fix all of a case's bugs, so each needs tests that fit the commit's own test files."""
        _require_joint_fix(bugs)
        tests = tests_carried_to(self._repository, commit, (bug.fix for bug in bugs))
        fixes = list(dict.fromkeys(bug.bug().fix or "" for bug in bugs))
        return self._measure(commit, fixes, tests, bugs[0].fix.language, own, by_language=False)

    def _environment(self, files: ProjectFiles, language: str | None) -> str | None:
        if not isinstance(chosen := self._choose(files, language), Proposal):
            return chosen
        known = self._project.benchmark.environments
        dockerfile = chosen.environment.dockerfile
        renamed = (name for name, one in known.items() if dockerfile and one.dockerfile == dockerfile)
        if name := spelled_as(chosen.id, known) or next(renamed, None):
            return name
        # The files of an earlier proposal may have been mended, even if nothing names them now.
        if dockerfile and (folder := (self._project.folder / dockerfile).parent).is_dir():
            files_there = {**chosen.recipe.files, **dict(read_sources(folder))}
            chosen = replace(chosen, recipe=replace(chosen.recipe, files=files_there))
        self.proposed[chosen.id] = chosen
        return chosen.id

    def _recipe(self, name: str) -> Recipe:
        return self.proposed[name].recipe if name in self.proposed else recipe_of(self._project, name)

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
        files = ProjectFiles(self._repository, commit)
        if not (name := own or self._environment(files, language if by_language else None)):
            raise NoChecks(
                "its files do not say how to run its tests, so give an environment or a test command"
            )
        recipe = self._recipe(name)
        if not (command := recipe.environment.test_command):
            raise NoChecks(f"the environment {name} has no `test_command`", name)
        with checkout(self._repository, commit, self._project, self._scratch) as original:
            run = files_to_run(tests, files.paths, language)
            try:
                isolation = self._isolations.get(name, recipe)
                return Experiment(isolation, command, original, fixes, tests, run).checks(), name
            except BrokenEnvironmentError as error:
                said = " | ".join(filter(None, map(str.strip, error.output.splitlines()[-6:])))
                raise NoChecks(f"{error}{f' ({said[-600:]})' if said else ''}", name) from None


@contextmanager
def open_check_maker(
    repository: Repository,
    project: Project,
    name: str,
    command: str | None = None,
    on_progress: Callable[[str], None] = lambda _text: None,
    environment: str | None = None,
) -> Iterator[CheckMaker]:
    """With neither a command nor an environment, each commit's own files propose both."""
    known = project.benchmark.environments
    if environment and not spelled_as(environment, known):
        remedy = suggest(environment, known, "add it to `environments` there")
        raise refusal(
            project.folder / "benchmark.yaml", f"it has no environment {quoted(environment)}", remedy
        )

    def choose(files: ProjectFiles, language: str | None) -> Proposal | str | None:
        if environment:
            return spelled_as(environment, known)
        return from_command(name, command) if command else from_files(name, files, language)

    with scratch_folder() as scratch:
        yield CheckMaker(repository, project, scratch, choose, on_progress)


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
