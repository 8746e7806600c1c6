"""A benchmark's environments: what their images are built from."""

import codecs
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from needleboard.formats.environment import Environment
from needleboard.formats.keys import key_of, key_of_all
from needleboard.formats.problems import quoted, refusal
from needleboard.store.project import Project, named_held_folder

from .sources import read_sources

_FOLDERS_WITH_TRUTH = ("truth", "verdicts", "revisions")


@dataclass(frozen=True, slots=True)
class Recipe:
    """An environment, with all that its build can read, by path from the Dockerfile's folder."""

    environment: Environment
    files: Mapping[str, bytes] = field(default_factory=dict)

    @property
    def dockerfile(self) -> str:
        return PurePosixPath(self.environment.dockerfile or "").name

    @property
    def image(self) -> str | None:
        """The image's name.

        A built one is named by a digest of its files, so it is rebuilt when they change.
        """
        if not self.environment.dockerfile:
            return self.environment.image
        # Git may check the same file out with either line ending.
        texts = {
            path: content.removeprefix(codecs.BOM_UTF8).replace(b"\r\n", b"\n")
            for path, content in self.files.items()
        }
        key = key_of_all([self.dockerfile, *(f"{path} {key_of(text)}" for path, text in texts.items())])
        return f"localhost/needleboard:{key.partition(':')[2]}"


def dockerfile_fault(folder: Path, dockerfile: str) -> tuple[str, str] | None:
    """Why a path under the benchmark folder cannot be built from, and the remedy."""
    path = folder / dockerfile
    if not path.is_file():
        return f"there is no file {quoted(dockerfile)}", "give its path from the benchmark/ folder"
    if path.resolve() != folder.resolve() / dockerfile:
        return "it is reached through a link", "put the file itself there"
    if PurePosixPath(dockerfile).parts[0].lower() in _FOLDERS_WITH_TRUTH:
        return "an image must not contain truth", "give it a folder of its own, such as environments/NAME/"
    return None


def shared_command(project: Project, case: str) -> str | None:
    """The test command of a case's environment, which checks without a command of their own use."""
    environment = project.benchmark.environments.get(project.cases[case].environment or "")
    return environment.test_command if environment else None


def recipe_of(project: Project, name: str) -> Recipe:
    environment = project.benchmark.environments[name]
    if not environment.dockerfile:
        return Recipe(environment)
    path = project.folder / environment.dockerfile
    if path.parent == project.folder:
        return Recipe(environment, {path.name: path.read_bytes()})
    for held in filter(None, (project.held_folder, named_held_folder(project, None))):
        ours, theirs = path.parent.resolve(), held.resolve()
        if theirs.is_relative_to(ours) or ours.is_relative_to(theirs):
            cause = "its folder overlaps the held folder, and an image must not contain truth"
            raise refusal(path, cause, "give it a folder of its own, such as environments/NAME/")
    return Recipe(environment, dict(read_sources(path.parent)))
