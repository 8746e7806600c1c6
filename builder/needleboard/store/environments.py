"""A benchmark's environments: what their images are built from, and the images themselves."""

import codecs
import threading
from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from needleboard.formats.environment import Environment
from needleboard.formats.keys import key_of, key_of_all
from needleboard.formats.problems import quoted, refusal
from needleboard.system.containers import BrokenEnvironmentError, Engine, Image

from .checkouts import scratch_folder
from .project import Project, named_held_folder
from .sources import read_sources

_ANSWERS = ("truth", "verdicts", "revisions")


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
        """A built image is named after its files, so it is built once, and again when they change."""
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
    if PurePosixPath(dockerfile).parts[0].lower() in _ANSWERS:
        return "an image must not contain truth", "give it a folder of its own, such as environments/NAME/"
    return None


def shared_command(project: Project, case: str) -> str | None:
    """The command of those of a case's checks that have none of their own."""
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


class Images:
    """Pulls or builds each image when it is first wanted. Threads may share it."""

    def __init__(self, project: Project, on_progress: Callable[[str], None] = lambda _text: None) -> None:
        self._project = project
        self._on_progress = on_progress
        self._engine: Engine | None = None
        self._made: dict[str, BrokenEnvironmentError | None] = {}
        self._locks: dict[str | None, threading.Lock] = defaultdict(threading.Lock)

    def of_case(self, case: str) -> Image | None:
        """None if the case names no container. Raises BrokenEnvironmentError if there can be no image."""
        name = self._project.cases[case].environment
        return self.of_recipe(name, recipe_of(self._project, name)) if name else None

    def of_recipe(self, name: str, recipe: Recipe) -> Image | None:
        if not (image := recipe.image):
            return None
        with self._locks[None]:
            engine = self._engine = self._engine or Engine()
            lock = self._locks[image]
        with lock:
            if image not in self._made:
                self._made[image] = None if engine.has(image) else self._make(engine, name, image, recipe)
        if error := self._made[image]:
            raise BrokenEnvironmentError(f"environment {quoted(name)}: {error}", error.output)
        return Image(engine, image)

    def _make(self, engine: Engine, name: str, image: str, recipe: Recipe) -> BrokenEnvironmentError | None:
        self._on_progress(f"{'Building' if recipe.files else 'Pulling'} the environment {name}.")
        try:
            if not recipe.files:
                engine.pull(image)
                return None
            with scratch_folder() as context:
                for path, content in recipe.files.items():
                    (context / path).parent.mkdir(parents=True, exist_ok=True)
                    (context / path).write_bytes(content)
                    (context / path).chmod(0o755 if content.startswith(b"#!") else 0o644)
                engine.build(image, context / recipe.dockerfile)
        except BrokenEnvironmentError as error:
            return error
        return None
