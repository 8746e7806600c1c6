"""A Markdown answer's blocks, and which of them head the others."""

import re
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from pathlib import Path

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from . import mentions, statements
from .headings import Role, role_of
from .output import Place

# `**1. Title**` or `Bug 2: title` at the start of a paragraph.
NUMBERED = re.compile(r"\**(?:(?:bug|issue|finding|problem) #?\d+\b|\d+[.)] )", re.IGNORECASE)
_MARKER = re.compile(r"\s*(?:[-*+]|\d+[.)])\s+(?:\[[ x]\] )?")
_BOLD = re.compile(r"[^\w*`]{0,4}\*\*([^*]+)\*\*:?")
# A part of one finding.
_FIELD = re.compile(
    r"\W*(?:(?:suggested|proposed|recommended|root|affected|failure) )?"
    r"(?:(?:why|how|what (?:happens|goes)|steps|expected|actual)(?: [\w ]{1,20})?"
    r"|fix|impact|cause|evidence|example|problem|issue|bug|description|details?"
    r"|explanation|recommendation|suggestion|severity|note|scenario|trigger|code|callers?|call sites?"
    r"|repro\w*|function|result|consequence|see also|locations)\W*(?::|\*\*|$)",
    re.IGNORECASE,
)
_GROUP, _TITLE = 7, 8


@dataclass(frozen=True)
class Block:
    node: SyntaxTreeNode
    at: Place
    text: str
    source: list[str]

    @property
    def title(self) -> str:
        return self.text.partition("\n")[0]

    @property
    def is_list(self) -> bool:
        return self.node.type.endswith("_list")

    @property
    def is_field(self) -> bool:
        return bool(_FIELD.match(self.title) or mentions.LABEL.match(self.title))

    @cached_property
    def children(self) -> list["Block"]:
        return [_block(node, self.at.file, self.source) for node in self.node.children]

    @cached_property
    def role(self) -> Role:
        """What it says about the blocks after it."""
        if bold := _BOLD.match(self.title):
            return role_of(bold[1])
        if self.node.type == "heading":
            return role_of(self.title)
        return role_of("".join(statements.sentences(self.text)[-1:]))

    @cached_property
    def level(self) -> int | None:
        """How high a heading it is, if it is one or a paragraph that serves as one."""
        if self.node.type == "heading":
            return int(self.node.tag[1])
        if self.node.type != "paragraph":
            return None
        if NUMBERED.match(self.title) or mentions.after_place(self.title) is not None:
            return _TITLE
        if self.is_field or not _BOLD.match(self.title):
            return None
        second = self.text.partition("\n")[2].partition("\n")[0]
        if mentions.place_in(self.title).line or mentions.after_place(second) == "":
            return _TITLE
        is_label = _BOLD.fullmatch(self.text) and self.role in (Role.FINDINGS, Role.RECAP, Role.ASIDE)
        return _GROUP if is_label else None


def parse_blocks(text: str, origin: Path) -> list[Block]:
    tree = SyntaxTreeNode(MarkdownIt("commonmark", {"html": False}).enable("table").parse(text))
    source = text.split("\n")
    return [part for node in tree.children for part in _parts(_block(node, origin, source))]


def _block(node: SyntaxTreeNode, origin: Path, source: list[str]) -> Block:
    first, end = node.map or (0, 0)
    text = "\n".join(source[first:end])
    if node.type == "list_item" and (marker := _MARKER.match(text)):
        title, _, body = text[marker.end() :].partition("\n")
        text = f"{title}\n{textwrap.dedent(body)}"
    return Block(node, Place(origin, first + 1), text.strip().lstrip("# "), source)


def _starts_finding(line: str) -> bool:
    titled = mentions.after_place(line) or (
        _BOLD.match(line) and not (_FIELD.match(line) or mentions.LABEL.match(line))
    )
    return bool(NUMBERED.match(line) or (titled and mentions.place_in(line).line))


def _parts(block: Block) -> list[Block]:
    """Findings with no blank line between them are one paragraph to Markdown."""
    if block.node.type != "paragraph":
        return [block]
    lines = block.text.split("\n")
    starts = [index for index, line in enumerate(lines) if _starts_finding(line)]
    if len(starts) < 2:
        return [block]
    return [
        replace(
            block, at=Place(block.at.file, (block.at.line or 1) + start), text="\n".join(lines[start:end])
        )
        for start, end in pairwise(sorted({0, *starts, len(lines)}))
    ]


def sections(blocks: list[Block]) -> Iterator[tuple[Block, list[Block]]]:
    """Each heading with all that is under it, and each block that is under none."""
    index = 0
    while index < len(blocks):
        head, end = blocks[index], index + 1
        if level := head.level:
            while end < len(blocks) and (blocks[end].level or level + 1) > level:
                end += 1
        yield head, blocks[index + 1 : end]
        index = end
