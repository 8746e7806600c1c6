"""Split a comment into findings, by the shapes that bots give them and not by who wrote it."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import groupby
from pathlib import Path
from textwrap import indent

from needleboard.submit.readers import statements
from needleboard.submit.readers.markdown import read_markdown

from .markup import CODE, Block, Markup, shown, without_addresses
from .notices import is_approval, is_remark, may_find_fault, says_all_clean
from .places import FILE_FIELD, PERMALINK, Spot, find_spot, links_into_change, starts_with_spot

_NUMBERED = re.compile(
    r"(?:[^\w\n]{0,8}(?:bug|issue|finding|problem) #?\d+\b|[^\w\n]{0,8}\d{1,3}[.)]\W)", re.I
)
_HEADING = re.compile(r"(#{1,6}) +(.*)|\*\*([^*]+)\*\*:? *")
_NUMBER, _BULLET = re.compile(r"\d{1,3}[.)] +"), re.compile(r"(?:[-*+]|\d{1,3}[.)]) +")
_COUNTED = re.compile(r"(.*) \(\d+\)\W*")
# Under a file's name, a finding starts with its lines.
_RANGE = re.compile(r"^(?:Line range hint )?`?(\d{1,9})(?:-(\d{1,9}))?`?:(?: +|$)", re.MULTILINE)
_SUMMARY = re.compile(
    r"\W*(?:[\w ]{0,30}\b(?:summary|overview)(?: (?:by|of) [\w ]{1,30})?|reviewed changes|confidence score.*"
    r"|approvability|(?:overall(?: assessment)?|verdict|conclusion)(?:\W*:.*)?)\W*",
    re.IGNORECASE,
)
# Praise, and accounts of what the change does.
_NO_FINDINGS = re.compile(
    r"\W*(?:strengths|positives?(?: \w+)?|what(?:'s| is| looks| works| was done) (?:good|well)|highlights"
    r"|(?:key |file )?changes|walkthroughs?|important files changed|flowchart|\w+ diagram|poem"
    r"|context|[\w -]{0,20} logs)\W*",
    re.IGNORECASE,
)
_GROUP = re.compile(
    r"\b(?:review\w*|issues|bugs|problems|findings|suggestions|concerns|comments|recommendations|nits|notes)\b",
    re.IGNORECASE,
)
# A title that says that findings follow, or that one does.
_OF_FINDINGS = re.compile(
    r"\W*(?:(?!known )(?:\w+ ){0,2}(?:issues|bugs|problems|findings|concerns|suggestions|nits)"
    r"(?: found)?[^\w?]*[\d)]*$"
    r"|(?:bug|issue|finding|problem)(?: #?\d+\b|:))",
    re.IGNORECASE,
)
# A side of the change that a review goes through, whether or not anything is wrong with it.
_TOPIC = re.compile(
    r"[\W\d]*(?:(?:code|test|error) )?(?:security|performance|tests?|testing|coverage|quality|style"
    r"|design|documentation|correctness|architecture|maintainability|readability|compatibility|handling"
    r"|best practices)(?: (?:and |& )?\w+)?\W*",
    re.IGNORECASE,
)
_GOES_ON = re.compile(r"\s|\W*(?:this|that|it|so|as a result|see|(?:to |suggested )?fix)\b", re.IGNORECASE)
_TASK = re.compile(r"\[ \] +")
_PART_OF_FINDING = re.compile(
    r"\b(?:fix|suggest\w+|propos\w+|why|reason\w*|evidence|description|code|example|locations?)\b", re.I
)
_FIX = re.compile(r"\b(?:fix|suggest\w+|propos\w+)\b", re.IGNORECASE)
_DESCRIBES_CHANGE = re.compile(r"\W*(?:this|the) (?:pr|pull request|change|commit)\b", re.IGNORECASE)
_BOLD = 7
_TABLE_RULE = re.compile(r"^(?=.*\|)(?=.*-)[ |:-]+$", re.MULTILINE)


@dataclass(frozen=True, slots=True)
class Item:
    """A finding as a comment states it."""

    text: str
    spot: Spot | None = None
    fix: str = ""
    # From a summary, which mostly retells the other findings.
    in_summary: bool = False
    # From a table, which may retell them too.
    in_table: bool = False
    # The comment itself calls it a finding.
    is_listed: bool = False


class Splitter:
    """`paths` are the files that a link into the change can mean. The comment counts `announced` findings."""

    def __init__(self, markup: Markup, paths: Collection[str] = (), announced: int = 0) -> None:
        self._markup = markup
        self._paths = paths
        self._announced = announced
        clean = [says_all_clean(paragraph) for paragraph in _general_paragraphs(markup.top.text())]
        self._clean = not announced and any(clean)
        self._opens_clean = self._clean and clean[0]
        # Known once the items are.
        self.has_summary = self._numbers_blocks = False

    def whole(self) -> Item:
        """A comment on a line is one finding."""
        return self._finished(Item(self._flat(self._markup.top)))

    def items(self) -> list[Item]:
        items = [item for item in self._block(self._markup.top, summary=False) if self._is_finding(item)]
        if self._numbers_blocks:
            # Where each finding has a numbered block, the other blocks are tips and sources.
            items = [item for item in items if item.spot or item.is_listed]
        return list(map(self._finished, items))

    def _is_finding(self, item: Item) -> bool:
        if item.spot or item.is_listed:
            return True
        # Not a step of the bot's own work, nor the reasons for a clean verdict.
        return not _TASK.match(item.text) and not (self._opens_clean and not may_find_fault(item.text))

    def _finished(self, item: Item) -> Item:
        """Its code put back, but for what it proposes, which becomes the fix."""
        blocks = {mark[0]: self._markup.code[int(mark[1])] for mark in CODE.finditer(item.text)}
        fixes: dict[str, str] = {}
        for kind in ("proposed", "suggestion"):
            fixes = {mark: code for mark, (language, code) in blocks.items() if language == kind} or fixes
        words = CODE.sub(
            lambda mark: "" if blocks[mark[0]][0] in ("proposed", "suggestion") else mark[0], item.text
        )
        words = PERMALINK.sub(
            lambda link: link["file"] + link[0][link[0].rindex("#") :], without_addresses(words)
        )
        words = words.removeprefix("[ ] ")
        text = self._markup.readable(words) or self._markup.readable(item.text)
        return replace(item, text=text, fix="\n".join(fixes.values()) or item.fix)

    def _flat(self, block: Block) -> str:
        """A block as text. An inner one that only proposes code leaves just the code."""
        parts = [block.title]
        for part in block.parts:
            if isinstance(part, Block):
                inner = self._flat(replace(part, title=""))
                marks = [int(mark) for mark in CODE.findall(inner)]
                languages = {self._markup.code[mark][0] for mark in marks}
                only_code = marks and not CODE.sub("", inner).strip() and part.title.lower() != "code"
                if "suggestion" in languages and "committable" in part.title.lower():
                    part = "\n".join(mark[0] for mark in CODE.finditer(inner))
                elif only_code and (_FIX.search(part.title) or languages == {"diff"}):
                    for mark in marks if "suggestion" not in languages else ():
                        self._markup.code[mark] = ("proposed", self._markup.code[mark][1])
                    part = inner
                else:
                    part = f"{part.title}\n\n{inner}"
            parts.append(part)
        return "\n\n".join(filter(None, map(str.strip, parts)))

    def _block(self, block: Block, *, summary: bool) -> Iterator[Item]:
        text = heading = ""
        for part in block.parts:
            if isinstance(part, str):
                text += part
                titles = [found[1] for line in part.split("\n") if (found := _heading(line))]
                heading = titles[-1][:200] if titles else heading
            elif _NO_FINDINGS.fullmatch(heading) and not _stands_alone(part):
                continue
            elif _is_part_of_finding(part) and text.strip():
                # Indented, so that nothing in it starts another finding.
                text += f"\n{indent(self._flat(Block(parts=[part])), '    ')}\n"
            else:
                yield from self._sections(text, summary=summary)
                yield from self._inner_block(part)
                text = ""
        yield from self._sections(text, summary=summary)

    def _inner_block(self, block: Block) -> Iterator[Item]:
        counted, numbered = _COUNTED.fullmatch(block.title[:1000]), bool(_NUMBERED.match(block.title))
        if counted and any(isinstance(part, str) and _RANGE.search(part) for part in block.parts):
            _, *pieces = _RANGE.split(self._flat(replace(block, title="")))
            for line, end, words in zip(pieces[::3], pieces[1::3], pieces[2::3], strict=True):
                yield Item(words, Spot(shown(counted[1]), int(line), int(end) if end else None))
        elif numbered or links_into_change(block.title) or find_spot(block.title):
            self._numbers_blocks |= numbered
            yield replace(self._item(self._flat(block)), is_listed=numbered or links_into_change(block.title))
        elif not _NO_FINDINGS.fullmatch(block.title[:200]):
            items = self._block(block, summary=bool(_SUMMARY.fullmatch(block.title[:200])))
            # What is folded away under a clean verdict explains it.
            explains = self._opens_clean and not _GROUP.search(block.title)
            yield from _under(block.title, (item for item in items if item.spot or not explains))

    def _sections(self, text: str, *, summary: bool, title: str = "") -> Iterator[Item]:
        self.has_summary |= summary
        lines = text.split("\n")
        headings = {index: heading for index, line in enumerate(lines) if (heading := _heading(line))}
        top = min((level for level, _ in headings.values()), default=0)
        starts = [index for index, (level, _) in headings.items() if level == top]
        # In a list, a bold line is the title of an item or of a part of one.
        if top == _BOLD and any(starts_with_spot(line) or _NUMBER.match(line) for line in lines[: starts[0]]):
            starts = []
        yield from self._list(lines[: starts[0]] if starts else lines, summary=summary, title=title)
        for start, end in zip(starts, [*starts[1:], len(lines)], strict=False):
            name, body = headings[start][1], "\n".join(lines[start + 1 : end])
            if _NO_FINDINGS.fullmatch(name[:200].lstrip("0123456789")):
                continue
            if _NUMBERED.match(name) or find_spot(name):
                if find_spot(f"{name}\n{body}") or not (_TOPIC.fullmatch(name[:200]) and is_approval(body)):
                    yield from _under(name, [self._item(f"{name}\n{body}")])
            elif _SUMMARY.fullmatch(name[:200]):
                yield from self._sections(body, summary=True)
            elif _TOPIC.fullmatch(name[:200]):
                items = self._sections(body, summary=summary and top == _BOLD)
                yield from (item for item in items if item.spot or not is_approval(item.text))
            elif _GROUP.search(name) or _lists_findings(body):
                yield from _under(name, self._sections(body, summary=summary and not _GROUP.search(name)))
            else:
                yield from _under(name, self._prose(body, summary=summary and top == _BOLD, title=name))

    def _list(self, lines: list[str], *, summary: bool, title: str) -> Iterator[Item]:
        if _TABLE_RULE.search("\n".join(lines)):
            for is_table, rows in groupby(lines, lambda line: line.startswith("|")):
                yield from self._table(list(rows), summary) if is_table else ()
            lines = [line for line in lines if not line.startswith("|")]
        introduction, *entries = _entries(lines)
        if entries:
            entries[-1] = _without_closing_remarks(entries[-1])
        items = [
            self._item(_BULLET.sub("", entry, count=1) if _BULLET.match(entry) else entry, summary)
            for entry in entries
        ]
        prose = list(self._prose(introduction, summary=summary, title=title))
        if prose and entries and not _NUMBER.match(entries[0]) and not any(item.spot for item in items):
            # The points explain the paragraph above them.
            yield from self._prose("\n".join(lines), summary=summary, title=title)
            return
        yield from (item for item in prose if item.spot or not entries)
        for item in items:
            if self._announced and not summary and _NUMBER.match(entries[0]):
                yield replace(item, is_listed=True)
            elif item.spot or not (summary or is_remark(item.text)):
                yield item

    def _table(self, lines: list[str], summary: bool) -> Iterator[Item]:
        rows = [self._item(line.strip("| "), summary) for line in lines[2:]]
        if not any(PERMALINK.search(row.text) or links_into_change(row.text) for row in rows):
            # A table of files with no lines and no word for a fault only describes the change.
            of_faults = re.search(r"(?i)\b(?:issue|bug|problem|finding|severity)\b", lines[0])
            read = read_markdown(shown("\n".join(lines)), Path())
            by_column = [
                Item(
                    row.description, Spot(row.file, row.line, row.end_line), row.suggested_fix or "", summary
                )
                for row in (read.findings if read else ())
                if row.file and (row.line or of_faults)
            ]
            describes = not of_faults and "line" not in lines[0].casefold()
            rows = by_column if by_column and not describes else rows
            rows = [replace(row, in_summary=summary or describes) for row in rows]
        yield from (replace(row, in_table=True) for row in rows if row.spot)

    def _prose(self, text: str, *, summary: bool, title: str) -> Iterator[Item]:
        paragraphs = [
            paragraph
            for paragraph in re.split(r"\n\s*\n", text)
            if paragraph.strip() and (find_spot(paragraph) or not is_remark(paragraph))
        ]
        is_one = bool(title) or self._announced == 1
        for part in ["\n\n".join(paragraphs)] if is_one else _by_place(paragraphs):
            if not re.search(r"\w", CODE.sub("", part)):
                continue
            describes = bool(not title and _DESCRIBES_CHANGE.match(part))
            self.has_summary |= describes
            item = self._item(f"{title}\n\n{part}", summary or describes)
            if item.spot or not (summary or (self._clean and not title and not may_find_fault(part))):
                yield item

    def _item(self, text: str, summary: bool = False) -> Item:
        return Item(text.strip(), find_spot(text.strip(), self._paths, apart=not summary), in_summary=summary)


def _heading(line: str) -> tuple[int, str] | None:
    """A heading's level and words. A bold line is the lowest."""
    if not (found := _HEADING.fullmatch(line.rstrip())) or starts_with_spot(line):
        return None
    return (len(found[1]), found[2].strip("* ")) if found[1] else (_BOLD, found[3].strip())


def _is_part_of_finding(block: Block) -> bool:
    is_own = _NUMBERED.match(block.title) or links_into_change(block.title) or _GROUP.search(block.title)
    return not is_own and _PART_OF_FINDING.search(block.title) is not None


def _lists_findings(body: str) -> bool:
    """Whether a section starts with a list or a heading, as one about a single finding does not."""
    first = body.strip().partition("\n")[0]
    is_list = _BULLET.match(first) and not FILE_FIELD.search(body)
    return bool(is_list or first.startswith("#") or _NUMBERED.match(first))


def _without_closing_remarks(entry: str) -> str:
    paragraphs = entry.strip().split("\n\n")
    while paragraphs[1:] and is_remark(last := paragraphs[-1]) and not (last[0] == " " or find_spot(last)):
        paragraphs.pop()
    return "\n\n".join(paragraphs)


def _by_place(paragraphs: list[str]) -> list[str]:
    """A paragraph starts another finding where its first sentence cites another place."""
    parts: list[list[str]] = [[]]
    current = None
    for paragraph in paragraphs:
        spot = find_spot(re.split(r"(?<=[.!?]) ", paragraph, maxsplit=1)[0])
        goes_on = _GOES_ON.match(paragraph) or PERMALINK.fullmatch(paragraph.strip())
        if spot and current and spot != current and not goes_on:
            parts.append([])
            current = None
        current = current or find_spot(paragraph)
        parts[-1].append(paragraph)
    return list(map("\n\n".join, parts))


def _stands_alone(block: Block) -> bool:
    """Whether a block holds findings, whatever heading came before it."""
    return bool(find_spot(block.title) or (_GROUP.search(block.title) and not _NUMBERED.match(block.title)))


def _under(title: str, items: Iterable[Item]) -> Iterator[Item]:
    """What stands under a title such as "Bugs" is findings, unless it says that there are none."""
    listed = bool(_OF_FINDINGS.match(title[:200])) and not says_all_clean(title)
    for item in items:
        if item.spot or not listed:
            yield item
        elif not statements.is_clean(item.text) and not (len(item.text) < 60 and is_approval(item.text)):
            yield replace(item, is_listed=True)


def _general_paragraphs(text: str) -> Iterator[str]:
    """Those that are not about one side of the change, without their titles."""
    in_topic = False
    for paragraph in re.split(r"\n\s*\n|\n(?=#)", text.strip()):
        title, _, rest = paragraph.strip().partition("\n")
        if (heading := _heading(title)) and not says_all_clean(title):
            in_topic, paragraph = bool(_TOPIC.fullmatch(heading[1][:200])), rest
        if paragraph and not in_topic:
            yield paragraph


def _entries(lines: list[str]) -> list[str]:
    """The text before a list, and each entry. The first entry shows what kind of line starts one."""
    kinds: tuple[Callable[[str], object], ...]
    kinds = (_NUMBER.match, _BULLET.match, lambda line: not line[:1].isspace() and starts_with_spot(line))
    if any(_BULLET.match(line) and FILE_FIELD.match(line) for line in lines):
        # These points are a finding's fields.
        kinds = (_NUMBER.match,)
    starts = next((kind for line in lines for kind in kinds if kind(line)), None)
    entries: list[list[str]] = [[]]
    for line in lines:
        if starts and starts(line):
            entries.append([])
        entries[-1].append(line)
    texts = ["\n".join(entries[0])]
    for entry in map("\n".join, entries[1:]):
        # A place with nothing under it belongs to the words above it.
        if "\n" not in entry.strip() and PERMALINK.fullmatch(entry.strip()):
            texts[-1] += f"\n{entry}"
        else:
            texts.append(entry)
    return texts
