"""The environment that only the main branch may use, with the keys and variables in it."""

import base64
import shutil
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from nacl.public import PublicKey, SealedBox

from needleboard.formats.problems import refusal
from needleboard.system.github import GitHub, Record
from needleboard.system.model_variables import ENDPOINT_VARIABLE, KEY_VARIABLE

from .steps import BRANCH, ENVIRONMENT, SetUp, Step

_OWN_RULES = {"protected_branches": False, "custom_branch_policies": True}


class Environment:
    def __init__(self, github: GitHub, wanted: SetUp) -> None:
        self._github, self._wanted = github, wanted
        self._at = wanted.owner, wanted.name, ENVIRONMENT

    def steps(self) -> Iterator[Step]:
        wanted = self._wanted
        yield Step(
            f"Let no branch or tag but {BRANCH} use the environment `{ENVIRONMENT}`",
            lambda: self._branches() <= {("branch", BRANCH)},
        )
        yield Step(f"Make the environment `{ENVIRONMENT}`, for {BRANCH} alone", self._is_limited, self._limit)
        # The job that runs vendors' patches gets only the read key. Each repository needs its own keys.
        keys = [("HELD_KEY", wanted.held_name, False), ("HELD_WRITE_KEY", wanted.held_name, True)]
        for secret, name, writes in (*keys, ("REVISION_KEY", wanted.name, True)):
            if name:
                access = "can write" if writes else "can only read"
                yield Step(
                    f"Give {wanted.owner}/{name} a deploy key that {access}, and store it there as {secret}",
                    partial(self._has_key, secret, name, writes),
                    partial(self._add_key, secret, name, writes),
                )
        if key := wanted.model_key:
            # The model's key is set before its endpoint, so that a new endpoint never gets the old key.
            endpoint = wanted.variables[ENDPOINT_VARIABLE]
            yield Step(
                f"Store the model's key there as {KEY_VARIABLE}",
                lambda: (
                    self._has_secret(KEY_VARIABLE) and self.variables().get(ENDPOINT_VARIABLE) == endpoint
                ),
                partial(self._store_secret, KEY_VARIABLE, key),
            )
        held = {"HELD_REPOSITORY": wanted.held_repository} if wanted.held_name else {}
        for name, value in (held | wanted.variables).items():
            is_set = partial(self._has_variable, name, value)
            yield Step(f"Set its variable {name} to {value}", is_set, partial(self._set, name, value))

    def variables(self) -> dict[str, str]:
        listed = self._list(self._github.rest.actions.list_environment_variables, "variables")
        return {variable["name"]: variable["value"] for variable in listed}

    def _settings(self) -> Record | None:
        return self._github.find(self._github.rest.repos.get_environment, *self._at)

    def _list(self, call: object, under: str) -> list[Record]:
        return self._github.all(call, *self._at, under=under) if self._settings() else []

    def _branches(self) -> set[tuple[str, str]]:
        """The branches and tags that the environment admits. GitHub lists none without custom rules."""
        if (self._settings() or {}).get("deployment_branch_policy") != _OWN_RULES:
            return set()
        rules = self._list(self._github.rest.repos.list_deployment_branch_policies, "branch_policies")
        return {(rule.get("type", "branch"), rule["name"]) for rule in rules}

    def _is_limited(self) -> bool:
        return ("branch", BRANCH) in self._branches()

    def _limit(self) -> None:
        repos = self._github.rest.repos
        repos.create_or_update_environment(*self._at, deployment_branch_policy=_OWN_RULES)  # type: ignore[call-overload]
        repos.create_deployment_branch_policy(*self._at, name=BRANCH, type="branch")

    def _has_variable(self, name: str, value: str) -> bool:
        return self.variables().get(name) == value

    def _set(self, name: str, value: str) -> None:
        actions, (owner, repository, _) = self._github.rest.actions, self._at
        if name in self.variables():
            actions.update_environment_variable(owner, repository, name, ENVIRONMENT, data={"value": value})
        else:
            actions.create_environment_variable(*self._at, name=name, value=value)

    def _has_secret(self, name: str) -> bool:
        secrets = self._list(self._github.rest.actions.list_environment_secrets, "secrets")
        return any(secret["name"] == name for secret in secrets)

    def _store_secret(self, name: str, value: str) -> None:
        actions = self._github.rest.actions
        key = actions.get_environment_public_key(*self._at).json()
        sealed = SealedBox(PublicKey(base64.b64decode(key["key"]))).encrypt(value.encode())
        encoded = base64.b64encode(sealed).decode()
        actions.create_or_update_environment_secret(
            *self._at, name, encrypted_value=encoded, key_id=key["key_id"]
        )

    def _has_key(self, secret: str, name: str, writes: bool) -> bool:
        repos, owner = self._github.rest.repos, self._wanted.owner
        if not (self._has_secret(secret) and self._github.find(repos.get, owner, name)):
            return False
        keys = self._github.all(repos.list_deploy_keys, owner, name)
        return any(key["read_only"] != writes and key.get("enabled", True) for key in keys)

    def _add_key(self, secret: str, name: str, writes: bool) -> None:
        private, public = _new_ssh_key()
        add = partial(self._github.rest.repos.create_deploy_key, self._wanted.owner, name)
        halves: list[Callable[[], object]] = [
            partial(add, title=f"Needleboard {secret}", key=public, read_only=not writes),
            partial(self._store_secret, secret, private),
        ]
        # The missing half of the pair is stored last, so an interruption cannot leave a mismatched pair.
        for store in reversed(halves) if self._has_secret(secret) else halves:
            store()


def _new_ssh_key() -> tuple[str, str]:
    if not shutil.which("ssh-keygen"):
        raise refusal("ssh-keygen", "it is not installed", "install OpenSSH, and repeat the command")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "key")
        subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-C", "", "-f", path], check=True)
        return path.read_text(), path.with_suffix(".pub").read_text().strip()
