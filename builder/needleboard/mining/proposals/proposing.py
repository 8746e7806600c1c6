"""Choose a commit's ecosystem, and name what it proposes."""

from collections import Counter
from dataclasses import dataclass

from needleboard.formats.environment import Environment
from needleboard.formats.keys import key_of
from needleboard.mining.drafts import id_prefix
from needleboard.mining.history.kinds import kind_of, language_of
from needleboard.store.code.environments import Recipe

from . import cargo, go, node, python
from .project_files import ProjectFiles

ECOSYSTEMS = {
    "python": python.propose,
    "javascript": node.propose,
    "typescript": node.propose,
    "go": go.propose,
    "rust": cargo.propose,
}


@dataclass(frozen=True, slots=True)
class Proposal:
    """Its id follows from its content, so commits with the same dependencies share it."""

    id: str
    recipe: Recipe

    @property
    def environment(self) -> Environment:
        return self.recipe.environment

    @property
    def files(self) -> dict[str, bytes]:
        """By path under `benchmark/`."""
        return {f"environments/{self.id}/{name}": content for name, content in self.recipe.files.items()}


def from_command(repository: str, command: str) -> Proposal:
    """An environment with no image, for tests that run in bubblewrap."""
    return Proposal(_id(repository, command), Recipe(Environment(test_command=command)))


def from_files(repository: str, files: ProjectFiles, language: str | None = None) -> Proposal | None:
    """A proposal for that language, or else for the one that most of the code is in."""
    code = Counter(language_of(path) for path in sorted(files.paths) if kind_of(path) == "source")
    languages = [language, *(name for name, _ in code.most_common(1))]
    setups = (ECOSYSTEMS[name](files) for name in languages if name in ECOSYSTEMS)
    if not (setup := next(filter(None, setups), None)):
        return None
    texts = {"Dockerfile": "\n".join(setup.dockerfile) + "\n"} | setup.files
    name = _id(repository, ascii([texts, setup.test_command]))
    environment = Environment(dockerfile=f"environments/{name}/Dockerfile", test_command=setup.test_command)
    return Proposal(name, Recipe(environment, {path: text.encode() for path, text in texts.items()}))


def _id(repository: str, content: str) -> str:
    return f"{id_prefix(repository)}-{key_of(content)[-8:]}"
