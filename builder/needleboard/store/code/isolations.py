"""Where a case's tests run: in its environment's container, or else in bubblewrap."""

import threading
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from needleboard.store.project import Project, named_held_folder
from needleboard.system.sandbox import Container, Isolation, Sandbox

from .environments import Recipe
from .images import Images


class Isolations:
    """Sets up each container, or the sandbox, when it is first wanted. Threads may share it."""

    def __init__(
        self,
        project: Project,
        scratch: Path,
        memory: int,
        exposed: Sequence[Path] = (),
        on_progress: Callable[[str], None] = lambda _text: None,
    ) -> None:
        private = [*filter(None, (project.root, project.held_folder, named_held_folder(project, None)))]
        self._new_sandbox = partial(Sandbox, scratch, private, exposed, memory)
        self._memory = memory
        self.images = Images(project, on_progress)
        self._made: dict[str | None, Isolation] = {}
        self._lock = threading.Lock()

    def get(self, name: str = "", recipe: Recipe | None = None) -> Isolation:
        """The recipe's container or, without an image, the sandbox.

        Raises DataError if bubblewrap or the engine is missing, and BrokenEnvironmentError if the image
        cannot be made.
        """
        image = self.images.of_recipe(name, recipe) if recipe else None
        key = image.name if image else None
        with self._lock:
            if key not in self._made:
                self._made[key] = Container(image, self._memory) if image else self._new_sandbox()
            return self._made[key]
