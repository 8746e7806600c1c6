"""Whether a comment that is on no line is a review. Only a sign of one makes its text findings."""

from collections.abc import Collection
from dataclasses import replace

from .markup import Markup
from .notices import Notice, is_about_service, names_function, read_notice
from .splitting import Item, Splitter

_VERDICTS = ("APPROVED", "CHANGES_REQUESTED")


def read_body(
    body: str,
    review_state: str | None,
    paths: Collection[str],
    own_failures: Collection[str],
    *,
    has_lines: bool,
) -> tuple[Notice, list[Item]]:
    """`review_state` is GitHub's, where the comment is the body of a review.

    `has_lines` says that the bot has also commented on lines.
    """
    markup = Markup(body)
    notice = read_notice(markup.prose(), body, own_failures)
    splitter = Splitter(markup, paths, notice.announced)
    items = splitter.items()
    if notice.state in ("failed", "waiting"):
        items = [item for item in items if item.spot and item.spot.line]
        if "review" in notice.words.casefold():
            # Such a line is in the bot's own code.
            items = [item for item in items if notice.words not in item.text]
    retold = [item for item in items if item.in_summary]
    stated = [item for item in items if not item.in_summary]
    kept = [item for item in stated if _is_about_code(item, paths) or not is_about_service(item.text)]
    if notice.is_verdict or review_state in _VERDICTS or any(_is_about_code(item, paths) for item in stated):
        return replace(notice, state="done"), kept + retold
    if notice.state in ("failed", "waiting"):
        return notice, []
    # Some bots give no verdict, and submit a review that describes the change.
    is_review = notice.state == "done" or bool(review_state and splitter.has_summary)
    if (is_review and (splitter.has_summary or not stated)) or (review_state and has_lines):
        return Notice("done"), kept + retold
    if not stated:
        return notice, retold
    words = " ".join(stated[0].text.split())
    prose = "\n\n".join(item.text for item in stated) if kept == stated else ""
    return Notice("unclear", words, prose=prose), retold


def _is_about_code(item: Item, paths: Collection[str]) -> bool:
    if item.spot or item.is_listed:
        return True
    names_code = names_function(item.text) or any(path in item.text for path in paths if "." in path)
    return names_code and not is_about_service(item.text)
