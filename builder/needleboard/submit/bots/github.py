"""The calls to GitHub that a review needs."""

import base64
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import Any

from githubkit import GitHub
from githubkit.exception import GitHubException, RateLimitExceeded, RequestError, RequestFailed
from githubkit.retry import RETRY_SERVER_ERROR
from githubkit.typing import RetryOption

from needleboard.formats.problems import refusal
from needleboard.public.log import say

from .branches import BASE, HEAD

Record = dict[str, Any]

# A pushed case may hold workflow files.
SCOPES = ("repo", "workflow", "delete_repo")
_MOST_WAITS = 6
_REMEDIES = {
    401: "put a valid token in GITHUB_TOKEN",
    403: f"give the token the scopes {', '.join(SCOPES)} for this owner",
    404: "check --github, and that the token may act for this owner",
}


class Account:
    """One user or organization. Calls go one at a time, and writes `gap` seconds apart."""

    def __init__(self, owner: str, api: str, token: str, gap: float) -> None:
        self.owner = owner
        self.api = api
        self._token = token
        self._gap = gap
        # Its cache makes each poll a conditional request, which is free while nothing has changed.
        self._github = GitHub(token, base_url=api, timeout=60, auto_retry=_retry)
        self._rest = self._github.rest
        self._is_own = False

    @contextmanager
    def connected(self) -> Iterator[None]:
        """Check the token, and turn every failure inside into a problem."""
        try:
            with self._github:
                user = self._rest.users.get_authenticated()
                self._is_own = user.json()["login"].casefold() == self.owner.casefold()
                # Only a classic token tells its scopes.
                granted = user.headers.get("x-oauth-scopes", ", ".join(SCOPES)).replace(",", " ").split()
                if missing := [scope for scope in SCOPES if scope not in granted]:
                    raise refusal("GITHUB_TOKEN", f"it lacks {', '.join(missing)}", _REMEDIES[403])
                yield
        except RequestFailed as error:
            code, request = error.response.status_code, error.request
            cause = f"{request.method} {request.url.path} got {code} ({_message(error)})"
            usual = "repeat the command to go on"
            remedy = usual if _rate_limit(error, 0) else _REMEDIES.get(code, usual)
            raise refusal(self.api, cause, remedy) from None
        except RequestError as error:
            raise refusal(
                self.api, f"it cannot be reached ({error.exc})", "repeat the command to go on"
            ) from None

    def git_credentials(self) -> dict[str, str]:
        """In the environment, where no process list shows them."""
        login = base64.b64encode(f"x-access-token:{self._token}".encode()).decode()
        header = f"Authorization: Basic {login}"
        return {"GIT_CONFIG_COUNT": "1", "GIT_CONFIG_KEY_0": "http.extraHeader", "GIT_CONFIG_VALUE_0": header}

    def repository(self, name: str) -> Record | None:
        try:
            return dict(self._rest.repos.get(self.owner, name).json())
        except RequestFailed as error:
            if error.response.status_code != 404:
                raise
            return None

    def create(self, name: str, description: str, *, private: bool) -> Record:
        fields: Record = {"name": name, "description": description, "private": private, "has_wiki": False}
        if self._is_own:
            return self._write(self._rest.repos.create_for_authenticated_user, **fields)
        return self._write(self._rest.repos.create_in_org, self.owner, **fields)

    def turn_off_actions(self, name: str) -> None:
        self._write(
            self._rest.actions.set_github_actions_permissions_repository, self.owner, name, enabled=False
        )

    def delete(self, name: str) -> None:
        self._write(self._rest.repos.delete, self.owner, name)

    def pull_request(self, name: str) -> Record | None:
        pulls = self._rest.pulls.list(self.owner, name, state="all", head=f"{self.owner}:{HEAD}").json()
        return dict(pulls[0]) if pulls else None

    def open(self, name: str, title: str, body: str) -> Record:
        return self._write(
            self._rest.pulls.create, self.owner, name, title=title, body=body, base=BASE, head=HEAD
        )

    def comment(self, name: str, number: int, body: str) -> None:
        self._write(self._rest.issues.create_comment, self.owner, name, number, body=body)

    def request_review(self, name: str, number: int, login: str) -> None:
        self._write(self._rest.pulls.request_reviewers, self.owner, name, number, reviewers=[login])

    def comments(self, name: str, number: int) -> list[Record]:
        """Line comments, reviews and top-level comments."""
        pulls, issues = self._rest.pulls, self._rest.issues
        lists: list[Any] = [pulls.list_review_comments, pulls.list_reviews, issues.list_comments]
        return [
            record
            for each in lists
            for record in self._rest.paginate(
                each, lambda page: page.json(), self.owner, name, number, per_page=100
            )
        ]

    def checks(self, name: str, commit: str, check: str) -> list[Record]:
        reply = self._rest.checks.list_for_ref(self.owner, name, commit, check_name=check)
        return [dict(run) for run in reply.json()["check_runs"]]

    def _write(self, call: Callable[..., Any], *arguments: object, **fields: object) -> Record:
        time.sleep(self._gap)
        reply = call(*arguments, **fields)
        return dict(reply.json()) if reply.content else {}


def _retry(error: GitHubException, count: int) -> RetryOption:
    if count < _MOST_WAITS and (wait := _rate_limit(error, count)):
        say(f"GitHub's rate limit is reached. Waiting {wait.total_seconds():.0f} s.")
        return RetryOption(True, wait)
    # A write that failed may still have been done. Resuming looks before it writes again.
    is_read = isinstance(error, RequestFailed) and error.request.method == "GET"
    return RETRY_SERVER_ERROR(error, count) if is_read else RetryOption(False)


def _rate_limit(error: GitHubException, count: int) -> timedelta | None:
    if isinstance(error, RateLimitExceeded):
        return error.retry_after + timedelta(seconds=1)
    # A secondary limit can come with no header.
    if isinstance(error, RequestFailed) and "rate limit" in _message(error):
        return timedelta(minutes=2**count)
    return None


def _message(error: RequestFailed) -> str:
    try:
        reply = error.response.json()
        details = [
            each.get("message", "") if isinstance(each, dict) else each for each in reply.get("errors", ())
        ]
        return " ".join([reply["message"], *details])[:300]
    except (ValueError, KeyError, TypeError, AttributeError):
        return "no reason given"
