"""The connection to GitHub's API, for every command that needs one."""

import base64
import os
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from datetime import timedelta
from typing import Any

import githubkit
from githubkit.exception import GitHubException, RateLimitExceeded, RequestError, RequestFailed
from githubkit.retry import RETRY_SERVER_ERROR
from githubkit.typing import RetryOption

from needleboard.formats.problems import refusal

Record = dict[str, Any]

_MOST_WAITS = 6
_SAFE_ADDRESS = re.compile(r"https://[^\s/@]+(/\S*)?|http://(localhost|127\.0\.0\.1|\[::1\])(:\d+)?(/\S*)?")


class GitHub:
    """A client of the API. `scopes` are those that a person's token needs. A workflow's token has none."""

    def __init__(
        self, say: Callable[[str], None], scopes: Sequence[str] = (), api: str | None = None
    ) -> None:
        self.api = (api or os.environ.get("GITHUB_API_URL") or "https://api.github.com").rstrip("/")
        if not _SAFE_ADDRESS.fullmatch(self.api):
            raise refusal("GitHub's API", "the token would be sent unencrypted", "give an https address")
        self._token = (os.environ.get("GITHUB_TOKEN") or os.environ.get("GH_TOKEN") or "").strip()
        self._say, self._scopes = say, scopes
        self._access = f"the scopes {', '.join(scopes)}" if scopes else "access to the repository"
        # Its cache makes each poll a conditional request, which is free while nothing has changed.
        self._client = githubkit.GitHub(self._token, base_url=self.api, timeout=60, auto_retry=self._retry)
        self.rest = self._client.rest

    @contextmanager
    def connected(self) -> Iterator[None]:
        """Turn every failure inside into a problem."""
        if not self._token:
            raise refusal("GITHUB_TOKEN", "it is not set", f"put a token with {self._access} in it")
        usual = "repeat the command to go on"
        remedies = {
            401: "put a valid token in GITHUB_TOKEN",
            403: f"give the token {self._access} for this owner",
            404: "check the owner's name, and that the token may act for this owner",
        }
        try:
            with self._client:
                yield
        except RequestFailed as error:
            code, request = error.response.status_code, error.request
            cause = f"{request.method} {request.url.path} got {code} ({_message(error)})"
            remedy = usual if _rate_limit(error, 0) else remedies.get(code, usual)
            raise refusal(self.api, cause, remedy) from None
        except RequestError as error:
            raise refusal(self.api, f"it cannot be reached ({error.exc})", usual) from None

    def user(self) -> str:
        """The login of the person whose token this is, once its scopes are checked."""
        user = self.rest.users.get_authenticated()
        # Only a classic token tells its scopes.
        granted = user.headers.get("x-oauth-scopes", ", ".join(self._scopes)).replace(",", " ").split()
        if missing := [scope for scope in self._scopes if scope not in granted]:
            raise refusal("GITHUB_TOKEN", f"it lacks {', '.join(missing)}", f"give the token {self._access}")
        return str(user.json()["login"])

    def git_credentials(self) -> dict[str, str]:
        """Environment variables that give git the token. Unlike arguments, no process list shows them."""
        login = base64.b64encode(f"x-access-token:{self._token}".encode()).decode()
        header = f"Authorization: Basic {login}"
        return {"GIT_CONFIG_COUNT": "1", "GIT_CONFIG_KEY_0": "http.extraHeader", "GIT_CONFIG_VALUE_0": header}

    def create_repository(self, owner: str, **fields: Any) -> Any:
        if owner.casefold() == self.user().casefold():
            return self.rest.repos.create_for_authenticated_user(**fields)
        return self.rest.repos.create_in_org(owner, **fields)

    def find(self, call: Callable[..., Any], *arguments: object) -> Record | None:
        """What the call reads, or None if there is no such thing."""
        try:
            return dict(call(*arguments).json())
        except RequestFailed as error:
            if error.response.status_code != 404:
                raise
            return None

    def all(self, call: Any, *arguments: object, under: str | None = None, **query: object) -> list[Record]:
        """Every page of a list. Some replies have theirs `under` a field."""

        def records(page: Any) -> Any:
            return page.json()[under] if under else page.json()

        return list(self.rest.paginate(call, records, *arguments, per_page=100, **query))

    def merged_pull_request(self, owner: str, name: str, commit: str) -> Record | None:
        """The merged pull request that brought a commit to the default branch, if there is one."""
        pulls = self.all(self.rest.repos.list_pull_requests_associated_with_commit, owner, name, commit)
        return next((pull for pull in pulls if pull["merged_at"]), None)

    def _retry(self, error: GitHubException, count: int) -> RetryOption:
        if count < _MOST_WAITS and (wait := _rate_limit(error, count)):
            self._say(f"GitHub's rate limit is reached. Waiting {wait.total_seconds():.0f} s.")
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
