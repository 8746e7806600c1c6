"""The calls to GitHub that a review needs."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from needleboard.formats.prompts import BASE, HEAD
from needleboard.public.log import say
from needleboard.system.github import GitHub, Record

# A pushed case may hold workflow files.
SCOPES = ("repo", "workflow", "delete_repo")


class Account(GitHub):
    """One user or organization. Calls go one at a time, and writes `gap` seconds apart."""

    def __init__(self, owner: str, api: str, gap: float) -> None:
        super().__init__(say, SCOPES, api)
        self.owner, self._gap = owner, gap

    @contextmanager
    def connected(self) -> Iterator[None]:
        """Check the token, and turn every failure inside into a problem."""
        with super().connected():
            self.user()
            yield

    def repository(self, name: str) -> Record | None:
        return self.find(self.rest.repos.get, self.owner, name)

    def create(self, name: str, description: str, *, private: bool) -> Record:
        fields: Record = {"name": name, "description": description, "private": private, "has_wiki": False}
        return self._write(self.create_repository, self.owner, **fields)

    def set_actions(self, name: str, *, enabled: bool) -> None:
        self._write(
            self.rest.actions.set_github_actions_permissions_repository, self.owner, name, enabled=enabled
        )

    def delete(self, name: str) -> None:
        self._write(self.rest.repos.delete, self.owner, name)

    def pull_request(self, name: str) -> Record | None:
        """The repository's newest pull request, open or closed."""
        pulls = self.rest.pulls.list(self.owner, name, state="all", head=f"{self.owner}:{HEAD}").json()
        return dict(pulls[0]) if pulls else None

    def open(self, name: str, title: str, body: str) -> Record:
        return self._write(
            self.rest.pulls.create, self.owner, name, title=title, body=body, base=BASE, head=HEAD
        )

    def close(self, name: str, number: int) -> None:
        self._write(self.rest.pulls.update, self.owner, name, number, state="closed")

    def comment(self, name: str, number: int, body: str) -> None:
        self._write(self.rest.issues.create_comment, self.owner, name, number, body=body)

    def request_review(self, name: str, number: int, login: str) -> None:
        self._write(self.rest.pulls.request_reviewers, self.owner, name, number, reviewers=[login])

    def comments(self, name: str, number: int) -> list[Record]:
        """Line comments, reviews and top-level comments."""
        pulls, issues = self.rest.pulls, self.rest.issues
        lists: list[Any] = [pulls.list_review_comments, pulls.list_reviews, issues.list_comments]
        return [record for each in lists for record in self.all(each, self.owner, name, number)]

    def checks(self, name: str, commit: str, check: str) -> list[Record]:
        """The commit's check runs with this name, newest first."""
        reply = self.rest.checks.list_for_ref(self.owner, name, commit, check_name=check)
        return sorted(map(dict, reply.json()["check_runs"]), key=lambda run: -run["id"])

    def _write(self, call: Callable[..., Any], *arguments: object, **fields: object) -> Record:
        time.sleep(self._gap)
        reply = call(*arguments, **fields)
        return dict(reply.json()) if reply.content else {}
