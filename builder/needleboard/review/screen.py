"""How a question looks in a terminal."""

from collections.abc import Iterable
from dataclasses import dataclass

from rich import box
from rich.console import Console, ConsoleOptions, Group, RenderableType, RenderResult
from rich.table import Table
from rich.text import Text

from needleboard.formats.text import printable, printable_lines
from needleboard.review.code import Snippet
from needleboard.review.evidence import Evidence, Passage
from needleboard.review.questions import Question
from needleboard.review.subjects import PATCH, Subject

# From this width on, the code stands between the bug and the finding rather than below them.
THREE_COLUMNS = 150
_MARKS = {"B": "red", "F": "cyan", "BF": "magenta"}
CONTROLS = {
    "s": ("skip", "leave it for another time"),
    "u": ("undo", "take back the last answer or skip"),
    "c": ("comment", "give a reason, saved with the next answer"),
    "?": ("help", "show this; scroll with the arrows, j, k, space, Page Up and Page Down"),
    "q": ("quit", "every answer is saved already"),
}


@dataclass
class SideBySide:
    """The bug, the code and the finding, side by side."""

    question: Question
    evidence: Evidence

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        question, evidence = self.question, self.evidence
        bug_title = "Known bugs" if question.bug is None else f"Bug {question.bug}"
        work_title = "Patch" if question.subject is PATCH else "Finding" + "s" * (len(evidence.work) != 1)
        bugs = Text(bug_title, "bold red"), _passages(evidence.bugs, "None: it is a clean case.")
        work = Text(work_title, "bold cyan"), _passages(evidence.work, _nothing_to_read(question))
        code = Text("Code (B: the bug's lines, F: the finding's)", "bold"), _code(evidence.code)
        if evidence.code and options.max_width >= THREE_COLUMNS:
            yield _columns((*bugs, 1), (*code, 2), (*work, 1))
            return
        yield _columns((*bugs, 1), (*work, 1))
        if evidence.code:
            yield from (Text(), _columns((*code, 1)))


def repeat_list(evidence: Evidence) -> RenderableType:
    others = [(str(number), _passages([other])) for number, other in enumerate(evidence.others.values(), 1)]
    return _listing([("", _passages(evidence.work, style="cyan")), *others], gap=1)


def help_list(subject: Subject) -> RenderableType:
    meanings = {choice.key: (choice.word, choice.meaning) for choice in subject.choices} | CONTROLS
    return _listing((key, Text(f"{word}: {meaning}")) for key, (word, meaning) in meanings.items())


def key_line(keys: Iterable[tuple[str, str]]) -> Text:
    return Text("  ").join(Text.assemble((f" {key} ", "reverse"), f" {word}") for key, word in keys)


def _nothing_to_read(question: Question) -> str:
    if question.subject.form == "grade":
        return "The tool reported nothing."
    # With no findings to read, the source that published the outcome is the only evidence.
    return (
        f"Only outcomes are known for {question.runs[0].bundle.id}. Either its judges disagree, or it was "
        "credited with a bug of this case that has since changed. Check what its source says."
    )


def _columns(*columns: tuple[Text, RenderableType, int]) -> Table:
    table = Table(box=box.MINIMAL, expand=True, show_edge=False, pad_edge=False, border_style="dim")
    for title, _, ratio in columns:
        table.add_column(title, ratio=ratio, overflow="fold")
    table.add_row(*(content for _, content, _ in columns))
    return table


def _listing(rows: Iterable[tuple[str, Text]], gap: int = 0) -> Table:
    table = Table.grid(padding=(gap, 1, 0, 0))
    table.add_column(no_wrap=True)
    table.add_column(overflow="fold")
    for key, text in rows:
        table.add_row(Text(f" {key} ", "reverse") if key else "", text)
    return table


def _passages(passages: list[Passage], otherwise: str = "", style: str = "") -> Text:
    texts = [
        Text.assemble((printable(place) + "\n" if place else "", "bold"), (printable_lines(text), style))
        for place, text in passages
    ]
    return Text("\n\n").join(texts) if texts else Text(otherwise, "italic")


def _code(snippets: list[Snippet]) -> RenderableType:
    parts: list[RenderableType] = []
    for snippet in snippets:
        table = Table.grid(padding=(0, 1))
        table.add_column(no_wrap=True, width=2)
        table.add_column(no_wrap=True, justify="right", style="dim")
        table.add_column(overflow="fold")
        expected = snippet.lines[0][1]
        for marks, number, line in snippet.lines:
            if number != expected:
                table.add_row("", "…", "")
            style = _MARKS.get(marks, "")
            table.add_row(Text(marks, style), str(number), Text(printable(line.expandtabs(4)), style))
            expected = number + 1
        parts += [Text(printable(snippet.file), "bold"), table]
    return Group(*parts)
