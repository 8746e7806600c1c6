"""The images of a benchmark's environments."""

import threading
from collections import defaultdict
from collections.abc import Callable

from needleboard.formats.problems import quoted
from needleboard.store.project import Project
from needleboard.store.writing.atomic import write_atomic, write_file
from needleboard.store.writing.transaction import work_folder
from needleboard.system.containers import BuildError, Engine, Image

from .checkouts import scratch_folder
from .environments import Recipe, recipe_of


class Images:
    """Pulls or builds each image when it is first wanted. Threads may share it."""

    def __init__(self, project: Project, on_progress: Callable[[str], None] = lambda _text: None) -> None:
        self._project = project
        self._on_progress = on_progress
        self._engine: Engine | None = None
        self._made: dict[str, BuildError | None] = {}
        self._locks: dict[str | None, threading.Lock] = defaultdict(threading.Lock)

    def of_case(self, case: str) -> Image | None:
        """The image of a case's container, if it has one.

        Raises BuildError if none can be made.
        """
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
            raise BuildError(f"environment {quoted(name)}: {error}", error.output, error.log)
        return Image(engine, image)

    def _make(self, engine: Engine, name: str, image: str, recipe: Recipe) -> BuildError | None:
        self._on_progress(f"{'Building' if recipe.files else 'Pulling'} the environment {name}.")
        try:
            if not recipe.files:
                engine.pull(image)
                return None
            with scratch_folder() as context:
                for path, content in recipe.files.items():
                    write_file(context / path, content)
                    (context / path).chmod(0o755 if content.startswith(b"#!") else 0o644)
                engine.build(image, context / recipe.dockerfile)
        except BuildError as error:
            log = work_folder(self._project.root) / "builds" / f"{name}.log"
            write_atomic(log, error.log)
            error.output += f"\nThe whole log is in {log}."
            return error
        return None
