"""Every step of the set-up, in an order in which the first run of the workflow finds all that it needs."""

import re
from collections.abc import Iterator
from functools import cached_property, partial
from pathlib import Path

from githubkit.exception import RequestFailed

from needleboard.formats.problems import refusal
from needleboard.maintain.scaffold import OWN, SHARED
from needleboard.maintain.starting import start
from needleboard.store.cases import load_valid_cases
from needleboard.store.parsing.files import shipped
from needleboard.store.writing.transaction import transaction
from needleboard.system.clone import Clone
from needleboard.system.github import GitHub, Record

from .environment import Environment
from .ruleset import Ruleset
from .steps import BRANCH, WORKFLOW, SetUp, Step

# A token needs `workflow` to push workflow files.
SCOPES = ("repo", "workflow")
_OF_SET_UP = (".github", "benchmark/benchmark.yaml", "benchmark/benchmark.yml", "requirements.txt")
_OF_BENCHMARK = sorted({Path(name).parts[0] for name in (*SHARED, *OWN, "templates")})
_CODEOWNERS = Path(".github/CODEOWNERS")


class Plan:
    """The steps that put a benchmark on GitHub. Listing them sends no request."""

    def __init__(self, github: GitHub, wanted: SetUp) -> None:
        self._github, self._wanted = github, wanted
        self.environment = Environment(github, wanted)
        self._has_started_a_run = False

    def steps(self) -> Iterator[Step]:
        wanted = self._wanted
        yield from self._steps_for_a_person()
        if wanted.held_name:
            create = partial(self._create, wanted.held_name, private=True)
            yield Step(f"Create the private repository {wanted.held_repository}", self._held, create)
        create = partial(self._create, wanted.name, private=False)
        yield Step(f"Create the public repository {wanted.repository}", self._public, create)
        title = f"If {wanted.owner} is an organization, allow deploy keys in all of its repositories"
        yield Step(title, self._allows_deploy_keys, self._allow_deploy_keys)
        yield from self.environment.steps()
        yield Step(f"Name {wanted.repository} and its site in benchmark.yaml", self._is_named, self._name)
        yield Step(f"Name yourself in {_CODEOWNERS}", self._has_owners, self._write_owners)
        if folder := wanted.held_folder:
            title = f"Commit all of {folder}, and push it to {wanted.held_repository}"
            yield Step(title, partial(self._is_pushed, folder), partial(self._push, folder))
        title = f"Commit these and push them, for anyone to read: {', '.join(self._paths(wanted.root))}"
        yield Step(title, partial(self._is_pushed, wanted.root), partial(self._push, wanted.root))
        yield Step("Under Pages, set the source to GitHub Actions", self._has_pages, self._turn_on_pages)
        yield Ruleset(self._github, wanted).step()

    def start_a_run(self) -> None:
        if not self._has_started_a_run:
            wanted = self._wanted
            self._github.rest.actions.create_workflow_dispatch(
                wanted.owner, wanted.name, WORKFLOW, ref=BRANCH
            )

    def _steps_for_a_person(self) -> Iterator[Step]:
        own = Clone(self._wanted.root)
        yield Step(
            "Tell git your `user.name` and `user.email`", lambda: own.answer("var", "GIT_COMMITTER_IDENT")
        )
        yield Step(
            f"Switch to the branch {BRANCH}, or give yours that name",
            lambda: own.answer("branch", "--show-current") in (None, BRANCH),
        )
        yield Step(
            "Bring the workflows up to date with `needleboard upgrade`",
            lambda: (
                "needleboard settle" in self._text(f".github/workflows/{WORKFLOW}")
                and "@ file:" not in self._text("requirements.txt")
            ),
        )

    def _text(self, path: str | Path) -> str:
        file = self._wanted.root / path
        return file.read_text("utf-8-sig", "replace") if file.is_file() else ""

    @cached_property
    def user(self) -> str:
        return self._github.user()

    def _repository(self, name: str) -> Record | None:
        return self._github.find(self._github.rest.repos.get, self._wanted.owner, name)

    def _public(self) -> Record | None:
        return self._repository(self._wanted.name)

    def _held(self) -> Record | None:
        return self._repository(self._wanted.held_name) if self._wanted.held_name else None

    def _create(self, name: str, *, private: bool) -> None:
        self._github.create_repository(self._wanted.owner, name=name, private=private)

    def _allows_deploy_keys(self) -> bool:
        """True unless GitHub says otherwise, since it shows this setting only to an organization's owners."""
        organization = self._github.find(self._github.rest.orgs.get, self._wanted.owner) or {}
        return organization.get("deploy_keys_enabled_for_repositories") is not False

    def _allow_deploy_keys(self) -> None:
        try:
            self._github.rest.orgs.update(self._wanted.owner, deploy_keys_enabled_for_repositories=True)
        except RequestFailed:
            remedy = "give the token the scope admin:org, or have an owner allow them under Member privileges"
            raise refusal(self._wanted.owner, "it forbids deploy keys", remedy) from None

    def _is_named(self) -> bool:
        benchmark = load_valid_cases(self._wanted.root).benchmark
        return bool(benchmark.url) and (benchmark.repository or "").casefold() == self._address.casefold()

    def _name(self) -> None:
        with transaction(self._wanted.root, "publish") as change:
            start(change, self._wanted.root, None, {"repository": self._address})

    @property
    def _address(self) -> str:
        return f"https://github.com/{self._wanted.repository}"

    def _has_owners(self) -> bool:
        return bool(re.search(r"(?m)^\*\s+\S", self._text(_CODEOWNERS)))

    def _write_owners(self) -> None:
        # The last line that fits a file decides, so the user's own lines stay in force.
        own = self._text(_CODEOWNERS)
        rule = f"# Every change needs a maintainer's review. Add the others here.\n* @{self.user}\n"
        with transaction(self._wanted.root, "publish") as change:
            change.write(self._wanted.root / _CODEOWNERS, rule + own)

    def _clone(self, folder: Path) -> Clone | None:
        """A clone that pushes to the address that GitHub gave, whatever remotes the folder has."""
        is_held = folder == self._wanted.held_folder
        if not (found := self._held() if is_held else self._public()):
            return None
        if is_held and not _is_private(found):
            remedy = "make it private, or name another with --held-repository"
            raise refusal(self._wanted.held_repository, "it is not private, and would get held truth", remedy)
        branch = found["default_branch"] if is_held else BRANCH
        return Clone(folder, is_held, found["clone_url"], branch, self._github.git_credentials())

    def _paths(self, folder: Path) -> list[str]:
        """The paths to commit. A stray file could contain a key, and a new case may yet be held."""
        if folder != self._wanted.root:
            return ["."]
        is_committed = Clone(folder).answer("ls-tree", "HEAD", "benchmark")
        return [path for path in (_OF_SET_UP if is_committed else _OF_BENCHMARK) if (folder / path).exists()]

    def _is_pushed(self, folder: Path) -> bool:
        clone = self._clone(folder)
        if not (clone and (folder / ".git").exists()) or clone.has_changes(*self._paths(folder)):
            return False
        # An earlier step that is not done will write files, which must be pushed too.
        is_ready = folder != self._wanted.root or (self._is_named() and self._has_owners())
        return is_ready and not clone.compare()[0]

    def _push(self, folder: Path) -> None:
        clone = self._clone(folder)
        assert clone and clone.branch
        if not (folder / ".git").exists():
            clone.git("init", "--quiet", "--initial-branch", clone.branch)
        clone.commit("Publish the benchmark", *self._paths(folder))
        clone.push_after_others(shipped(".gitattributes"))
        self._has_started_a_run |= folder == self._wanted.root
        if "origin" not in clone.git("remote").split():
            clone.git("remote", "add", "origin", clone.remote)
            clone.git("fetch", "--quiet", "origin")
            clone.git("branch", "--quiet", "--set-upstream-to", f"origin/{clone.branch}")

    def _pages(self) -> Record | None:
        return self._github.find(self._github.rest.repos.get_pages, self._wanted.owner, self._wanted.name)

    def _has_pages(self) -> bool:
        return (self._pages() or {}).get("build_type") == "workflow"

    def _turn_on_pages(self) -> None:
        repos, wanted = self._github.rest.repos, self._wanted
        if self._pages():
            repos.update_information_about_pages_site(wanted.owner, wanted.name, build_type="workflow")
        else:
            repos.create_pages_site(wanted.owner, wanted.name, build_type="workflow")


def _is_private(repository: Record) -> bool:
    """GitHub calls an `internal` repository private, though everyone in an enterprise can read it."""
    return bool(repository["private"]) and repository.get("visibility", "private") == "private"
