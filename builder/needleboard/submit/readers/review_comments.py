"""A pull request's line comments, reviews and top-level comments, as GitHub's REST API gives them."""

import re
from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import groupby
from typing import Any, get_args

from needleboard.formats.bundle import Finding, Status
from needleboard.formats.problems import quoted
from needleboard.submit.bots.table import Bot, bot_behind, named_author

from .comment_text.bodies import read_body
from .comment_text.markup import Markup
from .comment_text.notices import Notice, State
from .comment_text.places import Spot
from .comment_text.splitting import Item, Splitter
from .output import Place, ToolOutput, Unread

Comments = Sequence[tuple[Place, dict[str, Any]]]

_TELLING_FIELDS = {
    *("diff_hunk", "original_line", "in_reply_to_id", "subject_type", "side"),
    *("pull_request_url", "issue_url", "pull_request_review_id", "author_association"),
}
_VERB = r"(?:please )?(?:full |re-?)?(?:review|run)"
# `@codex review`, `/gemini review`, `bugbot run`.
_TRIGGER = re.compile(rf"(?:[@/][\w\[\]-]+,? {_VERB}\b.{{0,60}}|[\w-]+ {_VERB}|/{_VERB})", re.IGNORECASE)
# Outside the code, any short line that starts by calling on someone.
_CALL = re.compile(r"[@/][\w\[\]-]+(?:,? \S+){0,5}")
# Four times what GitHub takes.
_LONGEST_BODY = 262_144
_MOST_FINDINGS = 1000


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
    """Add the findings of one run's saved comments, or fail it if they show that there was no review."""
    if not comments:
        return
    notice = read_review(comments, output, named_author(author) if author else None, paths)
    called = any(_is_call(comment) for _, comment in comments)
    if notice.state == "silent":
        if called and not silence_is_clean:
            cause = "the bot was called and did not answer (--empty-is-clean says that it found nothing)"
            output.fail(comments[0][0], cause)
    elif not (notice.state == "summary" and silence_is_clean):
        conclude(notice, output, comments[0][0])


def conclude(notice: Notice, output: ToolOutput, at: Place, unfinished: Status = "error") -> None:
    """Nothing more will come, so fail a run that shows no review."""
    if notice.state == "done" or (notice.state == "summary" and output.findings):
        return
    said = f": {quoted(notice.words)}" if notice.words else ""
    if notice.prose:
        cause = f"the bot's comment names no code and gives no verdict{said}"
        remedy = "if it is a review, split it into findings with --extract-with MODEL"
        output.unread.append(Unread(at.problem(cause, remedy), notice.prose))
    elif notice.announced:
        output.fail(
            at, f"the bot says that it made {notice.announced} comments, and none is here", unfinished
        )
    elif notice.state in ("failed", "unclear"):
        output.fail(at, f"the bot did not review{said}")
    else:
        what = "had not finished" if notice.state == "waiting" else "posted a summary and no verdict"
        output.fail(at, f"the bot {what}{said}", unfinished)


def read_review(comments: Comments, output: ToolOutput, bot: Bot | None, paths: Collection[str]) -> Notice:
    """Add the findings by `bot`, or by anyone, and tell how far the review got.

    `paths` are the changed files.
    """
    own = _own_comments(comments, output, bot)
    paths = {*paths, *filter(None, (_path(comment) for _, comment in own))}
    failures, has_lines = bot.failures if bot else (), any(_path(comment) for _, comment in own)
    notices, stated = [Notice("silent")], list[tuple[Place, Item]]()
    for at, comment in own:
        if _path(comment):
            _add_line_comment(comment, at, output)
            continue
        notice, items = read_body(_body(comment), comment.get("state"), paths, failures, has_lines=has_lines)
        notices.append(notice)
        if len(stated) + len(items) > _MOST_FINDINGS:
            raise at.refuse(f"the comments list over {_MOST_FINDINGS:,} findings", "keep only the review's")
        stated += [(at, item) for item in items]
        if not items and _body(comment):
            output.skip(at, _why_left_out(notice))
    # A description of the change that cites no place is no finding.
    stated = [(at, item) for at, item in stated if item.spot or not item.in_summary]
    for kind, alike in groupby(sorted(stated, key=_may_retell), _may_retell):
        earlier = list(output.findings)
        for at, item in alike:
            if _is_repeat(item, earlier, retells=any(kind)) or _is_repeat(item, output.findings):
                output.skip(at, f"{quoted(item.text)} repeats other findings")
            else:
                spot = item.spot or Spot("")
                output.add(at, item.text, spot.file, spot.line, spot.end_line, item.fix)
    # A summary can come before the review, even if it cites lines.
    if output.findings and (has_lines or any(notice.state == "done" for notice in notices)):
        return Notice("done")
    furthest = max(notices, key=lambda notice: (get_args(State).index(notice.state), notice.announced))
    # Line comments can be missing from what was saved, or come a moment after the review that counts them.
    return replace(furthest, state="waiting") if furthest.announced else furthest


def _why_left_out(notice: Notice) -> str:
    if notice.state == "unclear":
        return f"{quoted(notice.words)} names no code and gives no verdict"
    return "it reports a failure" if notice.state == "failed" else "it holds no finding"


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
        elif _is_call(comment):
            output.skip(at, "it only calls a bot")
        elif bot and login and not bot.posts_as(login):
            output.skip(at, f"it is by {quoted(login)}")
        elif comment.get("state") != "PENDING":
            own[str(comment.get("node_id") or index)] = (at, comment)
            if login and _body(comment):
                output.authors.add((bot or bot_behind(login)).logins[0])
    return list(own.values())


def _add_line_comment(comment: dict[str, Any], at: Place, output: ToolOutput) -> None:
    item = Splitter(Markup(_body(comment))).whole()
    output.add(at, item.text or _body(comment), _path(comment), *_lines(comment, at, output), item.fix)


def _may_retell(stated: tuple[Place, Item]) -> tuple[bool, bool]:
    return stated[1].in_summary, stated[1].in_table


def _is_repeat(item: Item, findings: list[Finding], *, retells: bool = False) -> bool:
    """Whether it is about the lines of another finding, and retells it or has the same words."""
    if not (spot := item.spot):
        return False
    if not spot.line:
        return retells and any(f"/{finding.file}".endswith(f"/{spot.file}") for finding in findings)
    return any(
        retells or _same_words(item.text, finding.description)
        for finding in findings
        if finding.line and f"/{finding.file}".endswith(f"/{spot.file}")
        if spot.line <= (finding.end_line or finding.line) and finding.line <= (spot.end_line or spot.line)
    )


def _same_words(*texts: str) -> bool:
    """Whether one text has nearly all the words of the other."""
    fewer, more = sorted(map(_words, texts), key=len)
    return len(fewer & more) > 0.9 * len(fewer)


@lru_cache(_MOST_FINDINGS)
def _words(text: str) -> frozenset[str]:
    """Without places and code, which two findings may share."""
    prose = " ".join(text.split("```")[::2]).casefold().split()
    return frozenset(re.findall(r"\w+", " ".join(word for word in prose if not re.search(r":\d", word))))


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


def _is_call(comment: dict[str, Any]) -> bool:
    body = _body(comment)
    return bool(_TRIGGER.fullmatch(body) or (not _path(comment) and _CALL.fullmatch(body)))


def _body(comment: dict[str, Any]) -> str:
    return str(comment.get("body") or "").strip()


def _path(comment: dict[str, Any]) -> str | None:
    return path if isinstance(path := comment.get("path"), str) else None


def _login(comment: dict[str, Any]) -> str:
    user = comment.get("user")
    return str(user.get("login") or "") if isinstance(user, dict) else ""
