"""Findings as models write them: a table's rows, a list's items or sections, each naming its place."""

import re
from collections import defaultdict
from pathlib import Path

from needleboard.formats.bundle import Finding
from needleboard.formats.problems import quoted

from . import mentions, statements
from .headings import Role, role_of
from .markdown_blocks import NUMBERED, Block, parse_blocks, sections
from .markdown_extent import (
    TITLE_WORDS,
    AmbiguousError,
    end_of_finding,
    introduces,
    is_labelled_finding,
    is_one_finding,
    refuse_further_findings,
)
from .output import Place, ToolOutput, Unread
from .usual_names import meanings, plain, recognise

_LABELLED_SENTENCE = re.compile(r"\*\*[^\d*]+(?::\*\*|\*\*:)")
_LONGEST = 500_000
_LONGEST_PREAMBLE = 300
_PASSED = re.compile(
    r"[*\s]*(?:[✅✔✓👍].*|(?:ok|pass(?:ed)?|fine|correct|good|not a bug|false positive)\W*)",
    re.IGNORECASE | re.DOTALL,
)


def read_markdown(text: str, origin: Path) -> ToolOutput | None:
    """None if it has no finding and does not say so. What could be read in two ways is left unread."""
    if len(text) > _LONGEST:
        return None
    reader = _Reader()
    try:
        reader.read(parse_blocks(mentions.without_links(text), origin), None, Role.NEUTRAL)
        return reader.result()
    except AmbiguousError as doubt:
        return ToolOutput(unread=[Unread(doubt.problem, text)])


class _Reader:
    def __init__(self) -> None:
        self._output = ToolOutput()
        # Each finding with the role of its section, and whether it is a table's row.
        self._found: list[tuple[Place, Finding, Role, bool]] = []
        self._left: list[tuple[Block, Role]] = []
        self._asides: list[Block] = []
        self._has_table = self._has_findings_section = False

    def read(self, blocks: list[Block], file: str | None, role: Role) -> None:
        """`file` and `role` are those of the enclosing heading."""
        introduced, after_numbered = role, False
        for head, body in sections(blocks):
            if (
                after_numbered
                and _LABELLED_SENTENCE.match(head.text)
                and head.level
                and head.role is Role.OTHER
            ):
                raise AmbiguousError(head.at, head.text, "may be a finding, or part of the one above")
            after_numbered = bool(NUMBERED.match(head.text))
            if head.level:
                self._read_section(head, body, file, introduced)
            elif introduced is Role.ASIDE and (head.is_list or head.node.type == "table"):
                self._set_aside(head, [])
            elif head.is_list:
                self._read_list(head, file, introduced)
            elif head.node.type == "table":
                self._read_table(head, file, introduced)
            elif is_labelled_finding(head):
                self._add(head.at, head.text, file, introduced)
            else:
                # Under a file's name, "No issues" is about that file alone.
                self._left.append((head, Role.OTHER if file else role))
            if not head.level:
                introduced = role
            if introduces(head) and not head.level:
                file = mentions.only_file_in(head.text) or file
                introduced = role if head.role in (Role.NEUTRAL, Role.OTHER) else head.role

    def _set_aside(self, head: Block, body: list[Block]) -> None:
        self._asides += body or [head]
        self._output.skip(head.at, f"{quoted(head.title)} is not given as a finding")

    def _read_section(self, head: Block, body: list[Block], file: str | None, role: Role) -> None:
        named = mentions.place_in(head.text, file)
        is_label = mentions.after_place(head.title) is None and not (
            named.line and head.node.type == "heading"
        )
        if is_label and head.role is Role.ASIDE and not NUMBERED.match(head.title):
            # A section of findings may stand under "Overview".
            inner = (i for i, block in enumerate(body) if block.level and block.role is Role.FINDINGS)
            end = next(inner, len(body))
            self._set_aside(head, body[:end])
            self.read(body[end:], file, role)
            return
        end = end_of_finding(head, body)
        if is_one_finding(head, body[:end], role):
            refuse_further_findings(head, body[:end])
            text = "\n\n".join(block.text for block in (head, *body[:end]))
            self._add(head.at, text, named.file if mentions.after_place(head.text) == "" else file, role)
            self.read(body[end:], file, role)
            return
        if mentions.after_place(head.text) not in (None, "") or "\n" in head.text:
            self._left.append((head, role))
        self._has_findings_section |= head.role is Role.FINDINGS
        is_document = head.at.line == 1 and head.level == 1
        keeps_role = head.role is Role.OTHER and (role is Role.FINDINGS or named.file or is_document)
        self.read(body, named.file, role if keeps_role or head.role is Role.NEUTRAL else head.role)

    def _read_list(self, block: Block, file: str | None, role: Role) -> None:
        items = block.children
        labelled = [bool(mentions.LABEL.match(item.text)) for item in items]
        placed = (mentions.place_in(item.text).line or mentions.after_place(item.text) for item in items)
        # With only some items labelled, they are one finding's fields.
        if any(labelled) != all(labelled) or not any(placed):
            self._left.append((block, role))
            return
        for item in items:
            inner = item.children[1:]
            entries = [entry for part in inner if part.is_list for entry in part.children]
            # An item that only names a file or a severity, above the findings.
            groups = entries and all(mentions.place_in(one.text).line and not one.is_field for one in entries)
            named, said = mentions.place_in(item.title, file), role_of(item.title)
            is_label = len(item.title.split()) <= TITLE_WORDS or said is Role.ASIDE
            if groups and not named.line and is_label:
                self.read(inner, named.file, role if said in (Role.NEUTRAL, Role.OTHER) else said)
            else:
                self._add(item.at, item.text, file, role)

    def _read_table(self, block: Block, file: str | None, role: Role) -> None:
        header, *rows = (
            [cell.children[0].content if cell.children else "" for cell in row.children]
            for part in block.node.children
            for row in part.children
        )
        names = [mentions.unmarked(name) for name in header]
        known = meanings(names)
        # With no line and no word for a bug, it may describe the changed files.
        of_bugs = (
            Role.FINDINGS in (role, *map(role_of, names)) or "line" in known or mentions.places_in(block.text)
        )
        if not (of_bugs and known & {"description", "title"} and known & {"file", "line"}):
            self._left.append((block, role))
            return
        self._has_table = True
        for index, row in enumerate(rows, 2):
            at, cells = Place(block.at.file, (block.at.line or 0) + index), list(zip(names, row, strict=True))
            fields = recognise(dict(cells))
            words = [text for name, text in cells if meanings([name]) & {"description", "title"}]
            words += [text for name, text in cells if not meanings([name]) and text.count(" ") > 2]
            where = mentions.unmarked(fields.get("file", ""))
            place = mentions.place_in(fields.get("file", ""), None if where else file)
            line = mentions.unmarked(fields.get("line", "")).strip("-—– ")
            if line and (joined := mentions.places_in(line)):
                place, line = joined[0], ""
            first, last = (line, fields.get("end_line")) if line else (place.line, place.last)
            verdicts = (
                text for name, text in cells if plain(name) in ("status", "verdict", "result", "severity")
            )
            if any(map(_PASSED.fullmatch, verdicts)):
                self._output.skip(at, "it is marked as no bug")
            else:
                text = "\n\n".join(filter(None, words))
                self._keep(at, text, role, place.file or where, first, last, fields.get("fix"), is_row=True)

    def _add(self, at: Place, text: str, file: str | None, role: Role) -> None:
        words = (mentions.after_place(text) or text).removesuffix("---")
        self._keep(at, words, role, *mentions.place_in(text, file))

    def _keep(
        self,
        at: Place,
        text: str,
        role: Role,
        file: str | None,
        first: object,
        last: object,
        fix: str | None = None,
        *,
        is_row: bool = False,
    ) -> None:
        if role is Role.ASIDE or statements.is_clean(text) or _PASSED.fullmatch(text):
            self._output.skip(at, f"{quoted(text)} is not given as a finding")
            return
        if role is Role.DOUBTFUL or (role is not Role.FINDINGS and statements.is_praise(text)):
            raise AmbiguousError(at, text, "may be a finding or a remark")
        self._output.add(at, text, file, first, last, fix)
        if self._output.findings:
            self._found.append((at, self._output.findings.pop(), role, is_row))

    def _without_repeats(self) -> list[Finding]:
        """Tables and summaries go over the other findings again, so they are taken last."""
        told: dict[str, list[Finding]] = defaultdict(list)
        kept: list[Finding] = []
        for in_recap, in_table in ((False, False), (False, True), (True, False), (True, True)):
            new = []
            for at, finding, role, is_row in self._found:
                if (role is Role.RECAP, is_row) != (in_recap, in_table):
                    continue
                if any(_repeats(finding, other) for other in told[_base_name(finding)]):
                    continue
                if role is Role.RECAP and kept and not finding.line:
                    self._output.skip(at, f"{quoted(finding.description)} is not a finding with a place")
                    continue
                if (role is Role.RECAP and kept) or (role is Role.OTHER and self._has_findings_section):
                    raise AmbiguousError(
                        at, finding.description, "stands apart from the findings, and may be one"
                    )
                if finding.file is None:
                    self._output.skip(at, "it names no file", "the finding is kept without one")
                new.append(finding)
            kept += new
            for finding in new:
                told[_base_name(finding)].append(finding)
        return kept

    def result(self) -> ToolOutput | None:
        output = self._output
        output.findings = self._without_repeats()
        if not any(finding.file or finding.line for finding in output.findings):
            return output if not output.findings and self._is_clean() else None
        lines = {finding.line for finding in output.findings}
        for block, role in self._left:
            if block.node.type in ("fence", "code_block", "hr"):
                continue
            named = [*mentions.places_in(block.text), mentions.place_in(block.text)]
            if any(place.line and place.line not in lines for place in named):
                raise AmbiguousError(block.at, block.text, "names a line outside the findings")
            if role in (Role.NEUTRAL, Role.RECAP) and statements.denies_bugs(block.text):
                raise AmbiguousError(block.at, block.text, "denies bugs, in an answer that lists places")
            is_preamble = block.at.line == 1 and len(block.text) <= _LONGEST_PREAMBLE
            if not (block.node.type == "paragraph" and (is_preamble or block.text.endswith(":"))):
                output.skip(block.at, f"{quoted(block.text)} is not a finding with a place")
        return output

    def _is_clean(self) -> bool:
        """Whether it says that there are no findings, and has only asides besides."""
        said = []
        for block, _ in self._left:
            if block.node.type == "hr":
                continue
            is_label = introduces(block) and block.role is Role.ASIDE and not statements.is_clean(block.text)
            sentences = statements.sentences(block.text)
            said += sentences[:-1] if is_label else sentences
        if any(statements.has_reservation(block.text) for block in self._asides):
            return False
        return statements.is_clean("\n".join(said)) if said else self._has_table


def _base_name(finding: Finding) -> str:
    return (finding.file or "").rpartition("/")[2]


def _repeats(finding: Finding, other: Finding) -> bool:
    short, long = sorted((f"/{finding.file}", f"/{other.file}"), key=len)
    if not (finding.line and other.line):
        return long.endswith(short) and not finding.line
    overlap = max(finding.line, other.line) <= min(
        finding.end_line or finding.line, other.end_line or other.line
    )
    return long.endswith(short) and overlap
