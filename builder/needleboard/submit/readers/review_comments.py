"""A pull request's line comments, reviews and top-level comments, as GitHub's REST API gives them."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any, Literal, get_args

from needleboard.formats.bundle import Status
from needleboard.formats.problems import quoted
from needleboard.submit.readers.bots import Bot, bot_behind, known_bots, marker_in, named_author

from .comment_markup import Markup
from .output import Place, ToolOutput

Comments = Sequence[tuple[Place, dict[str, Any]]]

_TELLING_FIELDS = {
    *("diff_hunk", "original_line", "in_reply_to_id", "subject_type", "side"),
    *("pull_request_url", "issue_url", "pull_request_review_id", "author_association"),
}
# Each state outweighs those before it. `unclear`: none of the bot's markers explains its text. `ended`: its
# check is over, and does not explain the text either.
State = Literal["silent", "waiting", "unclear", "ended", "failed", "done"]
# Four times the longest comment that GitHub accepts.
_LONGEST_BODY = 262_144
_SECONDS = {"hours": 3600, "minutes": 60, "seconds": 1}


@dataclass(frozen=True, slots=True)
class Notice:
    """How far a review got."""

    state: State
    # The bot's words that show a failure or a wait.
    words: str = ""
    # How many seconds the bot asks to be left alone.
    delay: int = 0


def is_from_github(record: dict[str, Any]) -> bool:
    if "body" in record:
        return not _TELLING_FIELDS.isdisjoint(record) or bool(_login(record))
    return "documentation_url" in record and "message" in record and len(record) <= 4


def address(comment: dict[str, Any]) -> str:
    """The pull request that the comment is on."""
    return str(comment.get("html_url", "")).partition("#")[0]


def read_comments(
    comments: Comments,
    output: ToolOutput,
    author: str | None = None,
    *,
    silence_is_clean: bool = False,
    paths: Collection[str] = (),
) -> None:
    """Add the findings and the prose of one run's saved comments, or fail it if there was no review."""
    if not comments:
        return
    notice = read_review(comments, output, named_author(author) if author else None, paths)
    if silence_is_clean and notice.state in ("silent", "unclear"):
        notice = Notice("done")
    conclude(notice, output, comments[0][0])


def conclude(notice: Notice, output: ToolOutput, at: Place, unfinished: Status = "error") -> None:
    """Close a review, and fail its run if the bot gave none. Unclear prose is left for a model to read."""
    if notice.state == "done":
        output.finished = True
    elif notice.state == "failed":
        output.fail(at, f"the bot gave no full review: {quoted(notice.words)}")
    elif notice.state == "waiting":
        output.fail(at, f"the bot had not finished: {quoted(notice.words)}", unfinished)
    elif notice.state == "silent":
        output.fail(at, "the bot did not answer (--empty-is-clean says that it found nothing)")
    elif not output.unread:
        output.fail(at, "the bot posted no review", "error" if notice.state == "ended" else unfinished)


def read_review(comments: Comments, output: ToolOutput, bot: Bot | None, paths: Collection[str]) -> Notice:
    """Add the findings and the prose by `bot`, or by anyone, and tell how far the review got.

    `paths` are the changed files.
    """
    own = _own_comments(comments, output, bot)
    paths = {*paths, *filter(None, (_path(comment) for _, comment in own))}
    notices, limited = [Notice("silent")], None
    for at, comment in own:
        by, body = bot or bot_behind(_login(comment)), _body(comment)
        if _path(comment):
            _add_line_comment(comment, by, at, output)
            notices.append(Notice("done"))
            continue
        if words := marker_in(body, by.limited):
            limited = Notice("failed", words)
        notices.append(notice := read_notice(body, by, comment.get("state")))
        if notice.state in ("failed", "waiting"):
            output.skip(at, f"it is a notice, {quoted(notice.words)}")
        elif text := Markup(body, by, paths).text():
            output.leave_unread(at, "the bot's text that is on no line is prose", text)
    # A review outweighs the notices that came before it.
    return limited or max(notices, key=lambda notice: get_args(State).index(notice.state))


def read_notice(body: str, bot: Bot, review_state: str | None = None) -> Notice:
    """What the markers in a text say. `review_state` is GitHub's, if the text is a review's."""
    working = marker_in(body, bot.working)
    if not working and (words := marker_in(body, bot.failures)):
        asked = re.search(bot.pause, body) if bot.pause else None
        parts = asked.groupdict("0") if asked else {}
        return Notice("failed", words, sum(int(parts.get(unit, 0)) * size for unit, size in _SECONDS.items()))
    if marker_in(body, bot.finished) or review_state in ("APPROVED", "CHANGES_REQUESTED"):
        return Notice("done")
    return Notice("waiting", working) if working else Notice("unclear")


def _own_comments(comments: Comments, output: ToolOutput, bot: Bot | None) -> Comments:
    own = {}
    for index, (at, comment) in enumerate(comments):
        if "body" not in comment:
            cause = f"this is an error from GitHub, {quoted(comment['message'])}, not comments"
            raise at.refuse(cause, "fetch the comments again")
        if len(_body(comment)) > _LONGEST_BODY:
            raise at.refuse(f"it is longer than {_LONGEST_BODY:,} characters", "fetch the comments again")
        login = _login(comment)
        if comment.get("in_reply_to_id"):
            output.skip(at, "it is a reply")
        elif _is_call(comment, bot):
            output.skip(at, "it only calls a bot")
        elif bot and login and not bot.posts_as(login):
            output.skip(at, f"it is by {quoted(login)}")
        elif comment.get("state") != "PENDING":
            own[str(comment.get("node_id") or index)] = (at, comment)
            if login and _body(comment):
                output.authors.add((bot or bot_behind(login)).logins[0])
    return list(own.values())


def _add_line_comment(comment: dict[str, Any], bot: Bot, at: Place, output: ToolOutput) -> None:
    body = _body(comment)
    text, fix = Markup(body, bot).finding()
    level = re.search(bot.severity, body) if bot.severity else None
    lines = _lines(comment, at, output)
    severity = level and level[level.lastindex or 0]
    output.add(at, text or body, _path(comment), *lines, suggested_fix=fix, severity=severity)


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


def _is_call(comment: dict[str, Any], bot: Bot | None) -> bool:
    calls = (one.comment.strip() for one in (bot, *known_bots().values()) if one and one.comment)
    return _body(comment) in calls


def _body(comment: dict[str, Any]) -> str:
    return str(comment.get("body") or "").strip()


def _path(comment: dict[str, Any]) -> str | None:
    return path if isinstance(path := comment.get("path"), str) else None


def _login(comment: dict[str, Any]) -> str:
    user = comment.get("user")
    return str(user.get("login") or "") if isinstance(user, dict) else ""
