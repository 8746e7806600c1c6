"""`needleboard check-pr`."""

import os
from typing import Annotated

import typer

from needleboard.public.log import say, shown
from needleboard.submit.pull_request.check import Checked, check
from needleboard.submit.pull_request.github import log_lines, summary
from needleboard.submit.pull_request.tree import proposal

from .options import HERE, Root


def check_pr(
    head: Annotated[str, typer.Argument(help="The pull request's commit or branch.")] = "HEAD",
    root: Root = HERE,
    base: Annotated[
        str, typer.Option(help="The branch to compare with, if the pull request's branch is checked out.")
    ] = "main",
    author: Annotated[
        str | None, typer.Option(metavar="LOGIN", help="The GitHub account that opened the pull request.")
    ] = None,
) -> None:
    """Check the bundles that a commit changes, against the base branch."""
    with proposal(root, head, base) as proposed:
        _report(check(proposed, author))


def _report(checked: Checked | None) -> None:
    if checked is None:
        say("No bundle is changed.")
        return
    problems = shown(checked.problems)
    for line in log_lines(problems) if os.environ.get("GITHUB_ACTIONS") else map(str, problems):
        print(line)
    text = summary(problems, checked.project, checked.preview, passed=checked.passed)
    if path := os.environ.get("GITHUB_STEP_SUMMARY"):
        with open(path, "a", encoding="utf-8") as file:  # noqa: PTH123
            file.write(text)
    elif checked.passed:
        print(text)
    say("The submission is valid." if checked.passed else "The submission needs changes.")
    raise typer.Exit(0 if checked.passed else 1)
