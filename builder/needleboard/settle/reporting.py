"""Tell vendors their scores on their pull requests, and the maintainers what is left, in one issue."""

from collections.abc import Callable, Iterator
from itertools import groupby
from pathlib import Path

from needleboard.maintain.arrivals import file_changes
from needleboard.system.clone import Clone
from needleboard.system.github import GitHub, Record

from .pushing import NO_NEW_RUN
from .standings import Report

_TITLE = "Publishing needs a maintainer"
_MARK = "<!-- needleboard:"
_RECENT = "30.days"
# GitHub allows 65,536 characters in an issue or a comment.
_LONGEST_LIST = 60_000


def is_overtaken(root: Path, started_at: str) -> bool:
    """Whether a later push has started another run, which will report newer results."""
    later = Clone(root).git("log", "--first-parent", "--format=%s", f"{started_at}..HEAD").splitlines()
    return any(NO_NEW_RUN not in subject for subject in later)


class Reporter:
    """Posts whatever GitHub does not have yet, so that the next run makes up for a skipped one."""

    def __init__(self, github: GitHub, repository: str) -> None:
        self._github, self._issues = github, github.rest.issues
        self._owner, _, self._name = repository.partition("/")

    def comment(self, root: Path, report: Report, page_of: Callable[[str], str | None]) -> Iterator[int]:
        """Comment on each recent pull request, and again when its entry is settled. Yields the numbers."""
        for number, names in self._pull_requests(root).items():
            if not (entries := {name: report.entries[name] for name in names if name in report.entries}):
                continue
            mark = f"{_MARK} {sum(entry.is_final for entry in entries.values())} settled -->"
            comments = self._github.all(self._issues.list_comments, self._owner, self._name, number)
            if not any(_is_by_a_bot(comment) and mark in comment["body"] for comment in comments):
                lines = [
                    f"{entry.text} [See it on the site]({page})" if (page := page_of(name)) else entry.text
                    for name, entry in entries.items()
                ]
                body = f"{mark}\nThe site is updated.\n\n{_listed(lines)}"
                self._issues.create_comment(self._owner, self._name, number, body=body)
                yield number

    def keep_issue(self, to_do: list[str], runs_page: str) -> int | None:
        """Open, update or close the one issue. Returns its number if it is open."""
        owner, name = self._owner, self._name
        issues = self._github.all(self._issues.list_for_repo, owner, name, state="open")
        issue = next((issue for issue in issues if _is_by_a_bot(issue) and issue["title"] == _TITLE), None)
        body = f"{_listed(to_do)}\n\nThen start [Publish]({runs_page}), which closes this issue."
        if not issue:
            return (
                self._issues.create(owner, name, title=_TITLE, body=body).json()["number"] if to_do else None
            )
        number: int = issue["number"]
        if not to_do:
            self._issues.update(owner, name, number, state="closed", state_reason="completed")
            return None
        if issue["body"] != body:
            self._issues.update(owner, name, number, body=body)
            # An edit alone notifies nobody.
            self._issues.create_comment(owner, name, number, body="The list above has changed.")
        return number

    def _pull_requests(self, root: Path) -> dict[int, list[str]]:
        """The pull requests that added entries lately, each with its entries."""
        found: dict[int, list[str]] = {}
        additions = (one for one in file_changes(root, "submissions", since=_RECENT) if one.adds_entry)
        for sha, added in groupby(additions, lambda one: one.commit.sha):
            if sha and (pull := self._github.merged_pull_request(self._owner, self._name, sha)):
                found.setdefault(pull["number"], []).extend(one.entry for one in added)
        return found


def _is_by_a_bot(post: Record) -> bool:
    """Whether the workflow wrote a post. Its title or mark proves nothing, as anyone could copy those."""
    return bool(post["user"]) and post["user"]["login"] == "github-actions[bot]"


def _listed(lines: list[str]) -> str:
    text = "".join(f"- {line}\n" for line in lines)
    # Cut between lines, since a code span that is left open would let its text act as Markdown.
    return text[: text.rfind("\n", 0, _LONGEST_LIST)]
