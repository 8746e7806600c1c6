"""What compilers and linters print: `file:line: message`, and its usual variations."""

import re
from dataclasses import dataclass
from pathlib import Path

from needleboard.formats.problems import quoted

from . import annotations
from .output import Place, ToolOutput

_WORD = r"[^\s:*`|\"<>]"
# A path may hold spaces once it has begun with a folder.
_IN_FOLDER = rf"{_WORD}{{0,200}}[/\\](?:{_WORD}| (?=[\w\[(])){{1,200}}?"
_PATH = rf"(?P<file>(?:[A-Za-z]:(?=[/\\]))?(?:{_IN_FOLDER}|{_WORD}{{1,200}}?))"
_LINE = r"(?P<line>\d{1,9})"
_COLUMN_AND_END = r"(?::\d+(?:-\d+)?)?(?::(?!\d+:)| [-–—](?= )| (?=[A-Z]+\d))"
_FORMS = [
    re.compile(rf"\s{{0,8}}{_PATH}{place}\s*(?P<text>\S.*)")
    for place in (
        rf":{_LINE}(?:-(?P<last>\d{{1,9}}))?{_COLUMN_AND_END}",
        rf":{_LINE}:\d+:(?P<last>\d{{1,9}}):\d+:",
        rf"\({_LINE}(?:,\d+)*\) ?:",
        rf": line {_LINE}, col \d+,",
    )
]
# Words before a column, a rule or a severity can only be a file's name, even with spaces or no suffix.
_ANY_NAME = r"(?P<file>(?:[A-Za-z]:)?[^\s:*`|\"<>#-][^:*`|\"<>]{0,300})"
_SURE_FORM = re.compile(
    r"(?P<file>(?!(?:In|At|See) )[\w()-]+(?: [\w()-]+){1,3}(?:/[\w /-]{1,200})?\.\w+"
    r"|\.?[A-Za-z_][\w./-]{0,200})"
    rf":{_LINE}(?::\d+: |: (?=\[?[A-Z]+\d+\b|(?:error|warning|note): ))(?P<text>\S.*)"
)
_FILE_NAME = re.compile(r".*(?:\.[A-Za-z]\w*|[/\\][A-Za-z][\w-]*|file)")
_FILE_HEADING = re.compile(rf"{_ANY_NAME}:?")
_UNDER_HEADING = re.compile(rf"\s+{_LINE}:\d+\s+(?P<text>\S.*)")
_ARROW = re.compile(rf"\s*--> {_ANY_NAME}:{_LINE}:\d+")
_EXCERPT = re.compile(r"\s*(?:\d+\s*)?\||\s*[\^~][\^~\s]*$")
_CARET = re.compile(r"\s*\^[\^~]*\s*")
# A compiler's notes, and Python's warnings about the tool's own code.
_NOTE = re.compile(r"note: (?!.*\[[A-Z]+\d+\]$)|(?:Deprecation|Future|User|Resource)Warning: ")
# A compiler's missing header, and a shell's missing program.
_FATAL = re.compile(r"fatal error: |command not found: ")
_SEVERITY = re.compile(r"(error|warning|information|style|performance|portability)[: \[]", re.IGNORECASE)
# An address with its port, as in a network error.
_HOST = re.compile(r"[\w.-]+\.(?:com|net|org|io|dev|ai)")
_CLEAN = re.compile(
    r"All checks passed!|Success: no issues found in .*|0 errors, 0 warnings, 0 \w+|0 issues\."
    r"|Your code has been rated at 10\.00/10.*|Found 0 warnings and 0 errors\.|Finished `\w+` profile .*"
)
_CHATTER = re.compile(
    "|".join(
        (
            # Pylint
            r"\*{5,} Module .*|-{5,}|Your code has been rated at .*",
            # Totals
            r"Found \d+ (?:errors?|diagnostics?|warnings?)(?: and \d+ errors?| in \d+ files?)?"
            r"(?: \((?:checked \d|\d+ fixed).*\))?\.?|\[\*\] \d+ fixable .*|No fixes available.*",
            r"(?:✖ )?\d+ (?:problems?|errors?|issues?|warnings?)"
            r"(?:[:.]?| generated\.|(?:,| and| \() ?\d.{0,120})",
            r"\* [\w-]+: \d+",
            r"\d+|\d+ {2,}[A-Z]+\d+ .*|Finished in \d.*",
            # Go's packages
            r"# \[?[\w-]+[./][\w./-]+(?: \[.*)?\]?|# command-line-arguments",
            # gcc and clang
            r"(?:In file included |inlined )?from \S.{0,300}:\d+(?::\d+)?[:,]",
            r"In function .*,|inlined from .*",
            r"cc1\w*: \w+ warnings being treated as errors",
            # Cargo
            r"(?:Checking|Compiling) [\w-]+ v\d.*|warning: `\S+` .{0,99}generated \d+ warning.*",
            r"error: (?:could not compile|aborting due to) .*|warning: build failed, waiting .*",
            r"For more information .*",
            # Headings
            r"\S+: (?:note: )?(?:In|At) (?:function|member|class|top level).*:",
            r"::(?:group|endgroup|debug)::.*",
        )
    )
)
_ANNOTATED_FILE = re.compile(r"::(?:error|warning|notice) (?:[^\n]{0,1000},)?file=")
_WRAPPED_LINES = 6
# The file that cppcheck names in a message about no file.
_NO_FILE = "nofile"


def is_chatter(line: str) -> bool:
    """Whether a line is blank, or one of the headings and totals that analysers print."""
    line = line.strip()
    return not line or bool(_CHATTER.fullmatch(line) or _CLEAN.fullmatch(line))


@dataclass(slots=True)
class _Found:
    at: Place
    file: str
    line: str
    last: str | None
    text: list[str]


def read_lines(text: str, origin: Path, *, skip_others: bool) -> ToolOutput | None:
    """Read an analyser's lines.

    Unless `skip_others` is set, a line of no known form gives None, since it may change what the others mean.
    """
    lines = [line.rstrip() for line in text.split("\n")]
    reader = _Reader(annotates_files=bool(_ANNOTATED_FILE.search(text)))
    output = reader.output
    for index, line in enumerate(lines):
        at, following = Place(origin, index + 1), lines[index + 1 : index + 1 + _WRAPPED_LINES]
        if not (reader.take_report(line, following, at) or reader.take_other(line, following)):
            if not skip_others:
                return None
            output.skip(at, f"{quoted(line.strip())} is not a finding")
    for one in reader.found:
        words, line_number = "\n".join(one.text), None if one.line == "0" else one.line
        level = _SEVERITY.match(words)
        output.add_diagnostic(one.at, words, one.file, line_number, one.last, severity=level and level[1])
    # Totals alone are a clean run only where they say so.
    is_read = output.findings or output.skipped or any(_CLEAN.fullmatch(line.strip()) for line in lines)
    return output if is_read or skip_others else None


class _Reader:
    def __init__(self, *, annotates_files: bool) -> None:
        self.output, self.found = ToolOutput(), list[_Found]()
        self._annotates_files = annotates_files
        # The file that is named above its findings, and the finding that further lines belong to.
        self._heading: str | None = None
        self._current: _Found | None = None
        self._in_excerpt = False

    def take_report(self, line: str, following: list[str], at: Place) -> bool:
        """Whether the line is blank, starts a finding or is in the excerpt under one."""
        arrow = _ARROW.fullmatch(following[0]) if following else None
        if not line.strip():
            self._current, self._in_excerpt = None, False
        elif self._in_excerpt:
            pass
        elif arrow:
            self.found.append(_Found(at, arrow["file"], arrow["line"], None, [line.strip()]))
            self._in_excerpt = True
        elif command := annotations.COMMAND.match(line):
            annotations.read_command(command, at, self.output, alone=not self._annotates_files)
        elif new := _finding_in(line, at, self._heading):
            self._current = _keep(new, self.found, self.output)
        else:
            return False
        return True

    def take_other(self, line: str, following: list[str]) -> bool:
        """Whether the line goes on with a finding, or is a heading or a total."""
        current = self._current
        if current and (_EXCERPT.match(line) or (following and _CARET.fullmatch(following[0]))):
            pass
        elif is_chatter(line):
            self._current = None
        elif _heads_findings(line, following):
            self._heading, self._current = line.strip().removesuffix(":"), None
        elif current and (line[0].isspace() or any(map(_CARET.fullmatch, following))):
            current.text.append(line.strip())
        else:
            return False
        return True


def _finding_in(line: str, at: Place, heading: str | None) -> _Found | None:
    if heading and (found := _UNDER_HEADING.fullmatch(line)):
        return _Found(at, heading, found["line"], None, [" ".join(found["text"].split())])
    for form in _FORMS:
        found = form.fullmatch(line)
        if found and _FILE_NAME.fullmatch(found["file"]) and not _HOST.fullmatch(found["file"]):
            return _Found(at, found["file"], found["line"], found.groupdict().get("last"), [found["text"]])
    found = _SURE_FORM.fullmatch(line)
    return _Found(at, found["file"], found["line"], None, [found["text"]]) if found else None


def _keep(new: _Found, found: list[_Found], output: ToolOutput) -> _Found:
    """Keep a line as a finding, a note or a failure. Returns the finding that further lines belong to."""
    text = new.text[0]
    if _FATAL.match(text):
        output.fail(new.at, f"the tool stopped: {quoted(text)}")
    elif not (_NOTE.match(text) or new.file == _NO_FILE):
        found.append(new)
    elif found and (found[-1].file, found[-1].line) == (new.file, new.line):
        found[-1].text.append(text)
        return found[-1]
    else:
        output.skip(new.at, "it is a note")
    return new


def _heads_findings(line: str, following: list[str]) -> bool:
    named = _FILE_HEADING.fullmatch(line.rstrip())
    if not (named and following and _FILE_NAME.fullmatch(named["file"])):
        return False
    return bool(_UNDER_HEADING.fullmatch(following[0])) or following[0].lstrip().startswith(named["file"])
