"""The environments that mined tests run in: the benchmark's own, and proposed ones."""

import threading
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace

from needleboard.mining.labelling import Panel
from needleboard.mining.proposals.mending import changed_lines, mended, with_dockerfile
from needleboard.mining.proposals.proposing import Proposal
from needleboard.store.code.environments import Recipe, recipe_of
from needleboard.store.code.images import Images
from needleboard.store.code.sources import read_sources
from needleboard.store.parsing.files import spelled_as
from needleboard.store.project import Project
from needleboard.system.containers import BuildError
from needleboard.system.endpoint_failures import CallError

from .fix_tests import NoChecks
from .journal import Journal

_MOST_MENDS = 3


@dataclass
class Environments:
    """Threads may share it."""

    project: Project
    images: Images
    journal: Journal
    panel: Panel | None
    on_progress: Callable[[str], None]
    # Those that were asked for and that the benchmark does not have yet.
    proposed: dict[str, Proposal] = field(default_factory=dict)
    # What to tell the maintainer of their builds.
    notes: list[str] = field(default_factory=list)
    # By name, why its image cannot be had, or None if it is there.
    _failures: dict[str, str | None] = field(default_factory=dict)
    _last_built: str | None = None
    _building: threading.Lock = field(default_factory=threading.Lock)

    def name_of(self, proposal: Proposal) -> str:
        """The benchmark may have it already, under any name."""
        known = self.project.benchmark.environments
        dockerfile = proposal.environment.dockerfile
        renamed = (name for name, one in known.items() if dockerfile and one.dockerfile == dockerfile)
        if name := spelled_as(proposal.id, known) or next(renamed, None):
            return name
        # The files of an earlier proposal may have been mended, even if nothing names them now.
        if dockerfile and (folder := (self.project.folder / dockerfile).parent).is_dir():
            files_there = {**proposal.recipe.files, **dict(read_sources(folder))}
            proposal = replace(proposal, recipe=replace(proposal.recipe, files=files_there))
        self.proposed.setdefault(proposal.id, proposal)
        return proposal.id

    def recipe(self, name: str) -> Recipe:
        return self.proposed[name].recipe if name in self.proposed else recipe_of(self.project, name)

    def stand_ins(self, name: str) -> Iterator[str]:
        """Environments to try before building this one. Once they run out, it is built or NoChecks is raised.

        Builds are slow, and neighbouring commits seldom need different libraries, so a commit first tries
        the environment that was built last. Another thread may build a further one meanwhile.
        """
        tried = None
        while True:
            with self._building:
                last = self._last_built
                if last is None or last == tried or name in self._failures or name not in self.proposed:
                    self._build(name)
                    return
            yield (tried := last)

    def _build(self, name: str) -> None:
        if name not in self._failures:
            self._failures[name] = self._build_and_mend(name)
            self._last_built = self._last_built if self._failures[name] else name
        if why := self._failures[name]:
            raise NoChecks(why, name)

    def _build_and_mend(self, name: str) -> str | None:
        """Why it failed, if it did. A Dockerfile that is in the benchmark is the maintainer's to mend."""
        proposal = self.proposed.get(name)
        if proposal and (kept := self.journal.get("Dockerfile", name)):
            self.proposed[name] = with_dockerfile(proposal, kept.encode())
        error = self._error_of_build(name)
        if error and proposal and self.panel:
            error = self._mend(name, error, self.panel)
        if proposal and self.proposed[name] != proposal:
            outcome = "It still does not build" if error else "It builds now"
            self.notes.append(f"A model changed the Dockerfile of {name}. {outcome}:")
            self.notes += [f"  {line}" for line in changed_lines(proposal, self.proposed[name])]
            self.journal.put(self.proposed[name].recipe.files["Dockerfile"].decode(), "Dockerfile", name)
        if error:
            self.notes += [f"{error}:", *(f"  | {line}" for line in error.output.splitlines())]
        return str(error) if error else None

    def _mend(self, name: str, error: BuildError, panel: Panel) -> BuildError | None:
        """The error that is left."""
        for _ in range(_MOST_MENDS):
            self.on_progress(f"Asking a model to mend the environment {name}.")
            try:
                changed = mended(self.proposed[name], error.log, panel)
            except CallError as failure:
                self.notes.append(f"The call to mend {name} failed: {failure.cause.text}.")
                break
            if not changed:
                break
            self.proposed[name] = changed
            if not (next_error := self._error_of_build(name)):
                return None
            error = next_error
        return error

    def _error_of_build(self, name: str) -> BuildError | None:
        try:
            self.images.of_recipe(name, self.recipe(name))
        except BuildError as error:
            return error
        return None
