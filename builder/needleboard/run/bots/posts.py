"""What a bot has posted on a pull request so far."""

from datetime import datetime
from pathlib import Path

from pydantic import BaseModel

from needleboard.submit.readers.bots import Bot
from needleboard.submit.readers.comment_markup import Markup
from needleboard.submit.readers.output import Place, ToolOutput
from needleboard.submit.readers.review_comments import Notice, read_notice, read_review
from needleboard.system.github import Record

_TIMES = ("created_at", "updated_at", "submitted_at", "completed_at")


class Posts(BaseModel):
    comments: list[Record] = []
    checks: list[Record] = []
    # When the bot was called, by GitHub's clock.
    called_at: str | None = None
    # The changed files.
    paths: list[str] = []

    def read(self, bot: Bot, origin: Path) -> tuple[ToolOutput, Notice]:
        output = ToolOutput(log=self._log(), seconds=self._seconds())
        comments = [(Place(origin), comment) for comment in self.comments]
        notice = read_review(comments, output, bot, self.paths)
        if not self.checks:
            return output, notice
        check = self.checks[0]
        if check["status"] != "completed":
            return output, Notice("waiting", f"its check is {check['status']}")
        # Some bots post nothing when they find nothing, or when they fail.
        conclusion, words = check["conclusion"], _words_of(check)
        if notice.state not in ("done", "failed") and (said := read_notice(words, bot)).state == "failed":
            notice = said
        if notice.state == "failed":
            return output, notice
        if conclusion == "success":
            return output, Notice("done")
        # A bot can be set to fail its check when it finds a bug.
        if conclusion != "neutral" and not (conclusion == "failure" and notice.state == "done"):
            return output, Notice("failed", f"its check ended as {conclusion}")
        if text := Markup(words, bot, self.paths).text():
            output.leave_unread(Place(origin), "its check's text is prose", text)
        return output, notice if notice.state == "done" else Notice("ended")

    def _seconds(self) -> float | None:
        times = [
            record[name] for record in self.comments + self.checks for name in _TIMES if record.get(name)
        ]
        if not (times and self.called_at):
            return None
        last = max(map(datetime.fromisoformat, times))
        return max(0, (last - datetime.fromisoformat(self.called_at)).total_seconds())

    def _log(self) -> str:
        parts = [f"--- check {check['conclusion']}\n{_words_of(check)}" for check in self.checks]
        for comment in self.comments:
            place = f" on {comment['path']}:{comment.get('line') or ''}" if comment.get("path") else ""
            parts.append(f"--- {comment['user']['login']}{place}\n{comment['body']}")
        return "\n\n".join(parts)


def _words_of(check: Record) -> str:
    return "\n\n".join(check["output"].get(part) or "" for part in ("title", "summary", "text"))
