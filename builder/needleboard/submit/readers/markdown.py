"""Findings as models write them: a table's rows, a list's items or sections, each naming its place."""

import re
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from needleboard.formats.problems import quoted

from . import mentions, statements
from .output import Place, ToolOutput
from .usual_names import meanings, recognise

_LONGEST = 500_000
_LONGEST_PREAMBLE = 300
_MARKER = re.compile(r"\s*(?:[-*+]|\d+[.)])\s+(?:\[[ x]\] )?")
# `**1. Title**` or `Bug 2: title` at the start of a paragraph.
_NUMBERED = re.compile(r"\**(?:(?:bug|issue|finding|problem) #?\d+\b|\d+[.)] )", re.IGNORECASE)
_LABEL = re.compile(r"(?:[-*] )?\W{0,3}(?:file|path|location|where|lines?)\W{0,3}:", re.IGNORECASE)
_NOT_FINDINGS = re.compile(
    r"\b(?:not (?:a )?(?:bugs?|issues?)|non-(?:issues?|bugs?)|false positives?|ruled out|dismissed|strengths"
    r"|positives?|looks? (?:good|fine|correct)|(?:is|are) (?:fine|correct)|no (?:bugs?|issues?|problems?))\b"
    r"|\b(?:checked|verified|reviewed|examined)\W*$",
    re.IGNORECASE,
)
_BELOW_HEADINGS = 7


@dataclass(frozen=True, slots=True)
class _Block:
    node: SyntaxTreeNode
    at: Place
    text: str

    @property
    def level(self) -> int | None:
        """How high a heading it is, if it is one or a paragraph that serves as one."""
        if self.node.type == "heading":
            return int(self.node.tag[1])
        if self.node.type != "paragraph":
            return None
        title = self.text.partition("\n")[0]
        bold = title.startswith("**") and not _LABEL.match(title) and mentions.place_in(title).line
        named = bold or _NUMBERED.match(title) or mentions.after_place(title) is not None
        return _BELOW_HEADINGS if named else None


def read_markdown(text: str, origin: Path) -> ToolOutput | None:
    """None if it has neither a finding nor an empty table of them, or names a further place."""
    if len(text) > _LONGEST:
        return None
    reader = _Reader(text, origin)
    tree = SyntaxTreeNode(MarkdownIt("commonmark", {"html": False}).enable("table").parse(text))
    reader.read([part for node in tree.children for part in _parts(reader.block(node))], None)
    return reader.result()


class _Reader:
    def __init__(self, text: str, origin: Path) -> None:
        self._lines, self._origin = text.split("\n"), origin
        self._output, self._rows = ToolOutput(), ToolOutput()
        self._left: list[_Block] = []
        self._has_table = False

    def block(self, node: SyntaxTreeNode) -> _Block:
        first, end = node.map or (0, 0)
        text = "\n".join(self._lines[first:end])
        if node.type == "list_item" and (marker := _MARKER.match(text)):
            title, _, body = text[marker.end() :].partition("\n")
            text = f"{title}\n{textwrap.dedent(body)}"
        return _Block(node, Place(self._origin, first + 1), text.strip().lstrip("# "))

    def read(self, blocks: list[_Block], file: str | None) -> None:
        """`file` is the one that an enclosing heading names."""
        introduction = ""
        for head, body in _sections(blocks):
            if head.level:
                self._read_section(head, body, file)
            elif _is_labelled_finding(head):
                self._add(head.at, head.text, file)
            elif head.node.type not in ("table", "bullet_list", "ordered_list"):
                self._left.append(head)
            elif head.node.type == "table" and len(head.node.children) == 1:
                self._read_table(head, file)
            elif _NOT_FINDINGS.search(introduction.rpartition(". ")[2]):
                self._output.skip(head.at, f"it follows {quoted(introduction)}")
            elif head.node.type == "table":
                self._read_table(head, file)
            else:
                self._read_list(head, file)
            introduction = head.text if head.node.type == "paragraph" else ""
            if introduction.endswith(":") and not head.level:
                file = mentions.only_file_in(introduction) or file

    def _read_section(self, head: _Block, body: list[_Block], file: str | None) -> None:
        named = mentions.place_in(head.text, file)
        if self._is_one_finding(head, body):
            text = "\n\n".join(block.text for block in (head, *body))
            self._add(head.at, text, named.file if mentions.after_place(head.text) == "" else file)
        elif _NOT_FINDINGS.search(head.text):
            self._output.skip(head.at, f"the section {quoted(head.text)} is not of findings")
        else:
            if mentions.after_place(head.text) not in (None, "") or "\n" in head.text:
                self._left.append(head)
            self.read(body, named.file)

    def _is_one_finding(self, head: _Block, body: list[_Block]) -> bool:
        lines = [line for block in body if block.node.type != "fence" for line in block.text.split("\n")]
        labels = [mentions.place_in(line).line for line in lines if _LABEL.match(line)]
        if len({*labels} - {None}) > 1 or any(block.level and _NUMBERED.match(block.text) for block in body):
            return False
        if mentions.place_in(head.text).line:
            return True
        items = (self.block(node).text for block in body if _is_list(block) for node in block.node.children)
        if not body or sum(mentions.after_place(item) is not None for item in items) > 1:
            return False
        first = body[0].text.partition("\n")[0]
        only_place = mentions.after_place(first) == "" and mentions.places_in(first)
        numbered = _NUMBERED.match(head.text) and not _is_list(body[0])
        return bool(only_place or numbered or (labels and not body[0].level))

    def _read_list(self, block: _Block, file: str | None) -> None:
        items = [self.block(node) for node in block.node.children]
        if any(_LABEL.match(item.text) for item in items) and not all(
            _LABEL.match(item.text) for item in items
        ):
            # One finding's fields, as a list.
            self._left.append(block)
            return
        placed = (mentions.place_in(item.text).line or mentions.after_place(item.text) for item in items)
        if not any(placed):
            self._left.append(block)
            return
        for item in items:
            title = item.text.partition("\n")[0]
            inner = [self.block(node) for node in item.node.children[1:]]
            entries = [
                self.block(node).text for part in inner if _is_list(part) for node in part.node.children
            ]
            # An item that only names a file or a severity, above the findings.
            groups = entries and all(
                mentions.place_in(text).line and not _LABEL.match(text) for text in entries
            )
            if groups and not mentions.place_in(title).line and len(title.split()) <= 3:
                self.read(inner, mentions.place_in(title, file).file)
            else:
                self._add(item.at, item.text, file)

    def _read_table(self, block: _Block, file: str | None) -> None:
        header, *rows = (
            [cell.children[0].content if cell.children else "" for cell in row.children]
            for part in block.node.children
            for row in part.children
        )
        names = [mentions.unmarked(name) for name in header]
        known = meanings(names)
        if not (known & {"description", "title"} and known & {"file", "line"}):
            self._left.append(block)
            return
        self._has_table = True
        for index, row in enumerate(rows, 2):
            at, cells = Place(self._origin, (block.at.line or 0) + index), dict(zip(names, row, strict=True))
            fields = recognise(cells)
            words = [text for name, text in cells.items() if meanings([name]) & {"description", "title"}]
            words += [text for name, text in cells.items() if not meanings([name]) and text.count(" ") > 2]
            where = mentions.unmarked(fields.get("file", ""))
            place = mentions.place_in(where, None if where else file)
            line = mentions.unmarked(fields.get("line", "")).strip("-—– ")
            if line and (joined := mentions.places_in(line)):
                place, line = joined[0], ""
            first, last = (line, fields.get("end_line")) if line else (place.line, place.last)
            text = "\n\n".join(filter(None, words))
            if statements.is_clean(text):
                self._output.skip(at, "it says that nothing was found")
            else:
                self._rows.add(at, text, place.file or where, first, last, fields.get("fix"))

    def _add(self, at: Place, text: str, file: str | None) -> None:
        words = (mentions.after_place(text) or text).removesuffix("---")
        if statements.is_clean(words):
            self._output.skip(at, "it says that nothing was found")
            return
        place = mentions.place_in(text, file)
        if place.file is None:
            self._output.skip(at, "it names no file", "the finding is kept without one")
        self._output.add(at, words, *place)

    def result(self) -> ToolOutput | None:
        output = self._output
        # A table beside the findings sums them up.
        told = {(finding.file, finding.line) for finding in output.findings}
        self._rows.findings = [row for row in self._rows.findings if (row.file, row.line) not in told]
        output.absorb(self._rows)
        lines = {finding.line for finding in output.findings}
        if not any(finding.file or finding.line for finding in output.findings):
            is_empty = self._has_table and not output.findings
            return (
                output if is_empty and all(statements.is_clean(block.text) for block in self._left) else None
            )
        for block in self._left:
            if block.node.type in ("fence", "code_block", "hr"):
                continue
            named = [*mentions.places_in(block.text), mentions.place_in(block.text)]
            if any(place.line and place.line not in lines for place in named) or statements.is_clean(
                block.text
            ):
                return None
            is_preamble = block.at.line == 1 and len(block.text) <= _LONGEST_PREAMBLE
            if not (block.node.type == "paragraph" and (is_preamble or block.text.endswith(":"))):
                output.skip(block.at, f"{quoted(block.text)} is not a finding with a place")
        return output


def _starts_finding(line: str) -> bool:
    return bool(_NUMBERED.match(line) or (mentions.after_place(line) and mentions.place_in(line).line))


def _parts(block: _Block) -> list[_Block]:
    """Findings with no blank line between them are one paragraph to Markdown."""
    lines = block.text.split("\n")
    starts = [index for index, line in enumerate(lines) if _starts_finding(line)]
    if block.node.type != "paragraph" or len(starts) < 2:
        return [block]
    return [
        _Block(block.node, Place(block.at.file, (block.at.line or 1) + start), "\n".join(lines[start:end]))
        for start, end in pairwise(sorted({0, *starts, len(lines)}))
    ]


def _is_labelled_finding(block: _Block) -> bool:
    """A paragraph with one `Line:` or `Location:` among its own words."""
    lines = block.text.split("\n") if block.node.type == "paragraph" else []
    labelled = [line for line in lines if _LABEL.match(line)]
    return sum(bool(mentions.place_in(line).line) for line in labelled) == 1 and len(lines) > len(labelled)


def _is_list(block: _Block) -> bool:
    return block.node.type.endswith("_list")


def _sections(blocks: list[_Block]) -> Iterator[tuple[_Block, list[_Block]]]:
    """Each heading with all that is under it, and each block that is under none."""
    index = 0
    while index < len(blocks):
        head, end = blocks[index], index + 1
        if level := head.level:
            while end < len(blocks) and (blocks[end].level or level + 1) > level:
                end += 1
        yield head, blocks[index + 1 : end]
        index = end
