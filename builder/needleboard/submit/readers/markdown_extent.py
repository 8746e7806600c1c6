"""Which of a Markdown answer's blocks make up one finding."""

import re

from needleboard.formats.problems import quoted

from . import mentions
from .headings import Role
from .markdown_blocks import NUMBERED, Block
from .output import PROSE_REMEDY, Place

TITLE_WORDS = 3
_BUG_LABEL = re.compile(r"\W*(?:bug|issue|problem|finding)\**:", re.IGNORECASE)
_LEADS_TO_EVIDENCE = re.compile(r"\b(?:from|in|by|at|to|through|via|here|callers|sites|path|chain)\**:\**$")
_ANALYSER_LINE = re.compile(r"\n[\w -]{1,80}\.\w+:\d+: ")
_SEPARATED = re.compile(r"\d[`*)]* ?(?::|[—–-]) ")


class AmbiguousError(Exception):
    def __init__(self, at: Place, text: str, doubt: str) -> None:
        self.problem = at.problem(f"{quoted(text)} {doubt}", PROSE_REMEDY)


def introduces(block: Block) -> bool:
    is_label = block.text.endswith((":", "**")) or (
        len(block.text.split()) <= TITLE_WORDS and block.text[-1:].isalpha()
    )
    return block.node.type == "paragraph" and is_label


def is_labelled_finding(block: Block) -> bool:
    """A paragraph with one `Line:` or `Location:` among its own words, or with `Bug:` before its place."""
    if block.node.type == "paragraph" and _BUG_LABEL.match(block.text) and mentions.places_in(block.title):
        return True
    lines = block.text.split("\n") if block.node.type == "paragraph" else []
    labelled = [line for line in lines if mentions.LABEL.match(line)]
    return sum(bool(mentions.place_in(line).line) for line in labelled) == 1 and len(lines) > len(labelled)


def _placed_items(block: Block) -> list[mentions.Mention]:
    items = block.children if block.is_list else []
    return [mentions.place_in(item.title) for item in items if mentions.after_place(item.text) is not None]


def end_of_finding(head: Block, body: list[Block]) -> int:
    """Once a finding has its place, a title with another place or the label of a group ends it."""
    own = mentions.place_in(head.text)
    for index, block in enumerate(body):
        named = mentions.place_in(block.text)
        if own.line and not block.is_field:
            following = body[index + 1 : index + 2]
            in_sentence = mentions.after_place(block.title) is not None and not _SEPARATED.search(block.title)
            if block.level and named.line and named[:2] != own[:2] and not in_sentence:
                return index
            leads_on = following and (mentions.place_in(following[0].text).line or following[0].level)
            is_group = block.role in (Role.FINDINGS, Role.RECAP, Role.ASIDE)
            if leads_on and is_group and (block.level or introduces(block)):
                return index
            # A subheading with a place of its own under it.
            if leads_on and block.node.type == "heading" and _opens_with_place(following[0]):
                return index
        elif not own.line and _opens_with_place(block):
            own = named
    return len(body)


def _opens_with_place(block: Block) -> bool:
    is_place = mentions.after_place(block.title) == "" or mentions.LABEL.match(block.title)
    return bool(is_place and mentions.place_in(block.text).line)


def is_one_finding(head: Block, body: list[Block], role: Role) -> bool:
    lines = [line for block in body if block.node.type != "fence" for line in block.text.split("\n")]
    labels = [mentions.place_in(line).line for line in lines if mentions.LABEL.match(line)]
    if len({*labels} - {None}) > 1 or any(block.level and NUMBERED.match(block.text) for block in body):
        return False
    if mentions.place_in(head.text).line:
        return True
    if not body:
        return bool(NUMBERED.match(head.text) and "\n" in head.text)
    if head.role is Role.RECAP or (head.role is Role.FINDINGS and _is_group_label(head)):
        return _opens_with_place(body[0]) and sum(map(_opens_with_place, body)) == 1
    has_title = head.role in (Role.OTHER, Role.DOUBTFUL) and len(head.title.split()) >= TITLE_WORDS
    in_words = body[0].node.type in ("paragraph", "fence") and not body[0].text.endswith(":")
    titles = sum(
        bool(block.level and not block.is_field and mentions.place_in(block.text).line) for block in body
    )
    if titles > 1 and not _opens_with_place(body[0]):
        return False
    if has_title and in_words and NUMBERED.match(head.text):
        return True
    if sum(len(_placed_items(block)) for block in body) > 1:
        return _opens_with_place(body[0])
    if (
        has_title
        and in_words
        and head.level != 1
        and (role is Role.FINDINGS or mentions.places_in(body[0].text))
    ):
        return head.role is Role.OTHER or role is Role.FINDINGS
    numbered = NUMBERED.match(head.text) and not body[0].is_list
    return bool(_opens_with_place(body[0]) or numbered or (labels and not body[0].level))


def _is_group_label(head: Block) -> bool:
    """As "2. Minor issues" is, and "Bug 2" is not."""
    is_plural = len(head.title.split()) <= TITLE_WORDS and head.title.rstrip("*:").endswith("s")
    return is_plural or not NUMBERED.match(head.text)


def refuse_further_findings(head: Block, body: list[Block]) -> None:
    """What may as well be the next finding must not be merged into this one."""
    if further := _ANALYSER_LINE.search(head.text):
        raise AmbiguousError(head.at, further[0].strip(), "may start another finding")
    own = mentions.place_in(head.text).file
    for before, block in zip((head, *body), body, strict=False):
        is_evidence = before.is_field or _LEADS_TO_EVIDENCE.search(before.text)
        if own and not is_evidence and any(place.file not in (own, None) for place in _placed_items(block)):
            raise AmbiguousError(block.at, block.text, "may be more findings, or part of the one above")
