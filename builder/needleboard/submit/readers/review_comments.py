"""Pull request comments and reviews, as GitHub's REST API gives them."""

import re
from typing import Any

from needleboard.formats.problems import quoted

from .output import Place, ToolOutput

_TELLING_FIELDS = {
    *("diff_hunk", "original_line", "in_reply_to_id", "subject_type", "side"),
    *("pull_request_url", "issue_url", "pull_request_review_id", "author_association"),
}
_VERB = r"(?:please )?(?:full |re-?)?(?:review|run)"
# `@codex review`, `/gemini review`, `bugbot run`.
_TRIGGER = re.compile(rf"(?:[@/][\w\[\]-]+,? {_VERB}\b.{{0,60}}|[\w-]+ {_VERB}|/{_VERB})", re.IGNORECASE)
# Outside the code, any short line that starts by calling on someone.
_CALL = re.compile(r"[@/][\w\[\]-]+(?:,? \S+){0,5}")
_SUGGESTION = re.compile(
    r"^ {0,3}(`{3,20})suggestion[^\n]*\n(.*?)(?:^ {0,3}\1`*[ \t]*$|\Z)", re.MULTILINE | re.DOTALL
)
_HIDDEN = re.compile(r"^<!--.*?(?:-->|\Z)", re.MULTILINE | re.DOTALL)


def is_from_github(record: dict[str, Any]) -> bool:
    if "body" in record:
        return not _TELLING_FIELDS.isdisjoint(record) or bool(_login(record))
    return "documentation_url" in record and "message" in record and len(record) <= 4


def address(comment: dict[str, Any]) -> str:
    """The pull request that the comment is on."""
    return str(comment.get("html_url", "")).partition("#")[0]


def read_comment(comment: dict[str, Any], at: Place, output: ToolOutput, author: str | None) -> None:
    """Add the comment if it is a finding, and by `author` where one is named."""
    if "body" not in comment:
        remedy = "fetch the comments again"
        raise at.refuse(f"this is an error from GitHub, {quoted(comment['message'])}, not comments", remedy)
    body = _HIDDEN.sub("", str(comment["body"] or "").replace("\r\n", "\n")).strip()
    path = comment.get("path") if isinstance(comment.get("path"), str) else None
    login = _login(comment)
    if comment.get("in_reply_to_id"):
        output.skip(at, "it is a reply")
    elif _TRIGGER.fullmatch(body) or (not path and _CALL.fullmatch(body)):
        output.skip(at, "it only calls a bot")
    elif author and login and _person(login) != _person(author):
        output.skip(at, f"it is by {quoted(login)}")
    else:
        fixes = [found[2] for found in _SUGGESTION.finditer(body)]
        words = _SUGGESTION.sub("", body).strip() or body
        output.add(at, words, path, *_lines(comment, at, output), fix="\n".join(fixes).rstrip("\n"))
        if login and words:
            output.authors.add(login)


def _lines(comment: dict[str, Any], at: Place, output: ToolOutput) -> tuple[object, object]:
    if comment.get("subject_type") == "file":
        return None, None
    if comment.get("side") == "LEFT":
        output.skip(at, "it is on a line of the old file", "the finding is kept without a line")
        return None, None
    # The original lines are those of the commit that was reviewed; the others follow later pushes.
    prefix = "original_" if comment.get("original_line") else ""
    last = comment.get(prefix + "line")
    first = None if comment.get("start_side") == "LEFT" else comment.get(prefix + "start_line")
    return first or last, last


def _login(comment: dict[str, Any]) -> str:
    user = comment.get("user")
    return str(user.get("login") or "") if isinstance(user, dict) else ""


def _person(login: str) -> str:
    return login.casefold().removeprefix("@").removesuffix("[bot]")
