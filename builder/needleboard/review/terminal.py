"""The queue in a terminal: how a question looks, and what each key does."""

import signal
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass

import typer
from rich import box
from rich.console import Console, ConsoleOptions, Group, RenderableType, RenderResult
from rich.segment import SegmentLines
from rich.table import Table
from rich.text import Text

from needleboard.formats.text import printable, printable_lines

from .code import Snippet
from .evidence import Evidence, EvidenceReader, Passage
from .questions import Answer, Question
from .session import Group as Questions
from .session import Session
from .subjects import ASK_OF_SEVERAL, PATCH, Subject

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
    # The key of each finding, where there are several to choose from.
    keys: Sequence[str] = ()

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        question, evidence = self.question, self.evidence
        bug_title = "Known bugs" if question.bug is None else f"Bug {question.bug}"
        work_title = "Patch" if question.subject is PATCH else "Finding" + "s" * (len(evidence.work) != 1)
        bugs = Text(bug_title, "bold red"), _passages(evidence.bugs, "None: it is a clean case.")
        listed = zip(self.keys, (_passages([finding]) for finding in evidence.work), strict=False)
        said = _listing(listed) if self.keys else _passages(evidence.work, _nothing_to_read(question))
        work = Text(work_title, "bold cyan"), said
        code = Text("Code (B: the bug's lines, F: the finding's)", "bold"), _code(evidence.code)
        if evidence.code and not self.keys and options.max_width >= THREE_COLUMNS:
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


_PAGE = 10
_SCROLL = {
    **dict.fromkeys(("j", "\x1b[B", "\x1bOB"), 1),
    **dict.fromkeys(("k", "\x1b[A", "\x1bOA"), -1),
    **dict.fromkeys((" ", "\x1b[6~"), _PAGE),
    "\x1b[5~": -_PAGE,
}
_CONTROL_KEYS = [(key, word) for key, (word, _) in CONTROLS.items()]


class Terminal:
    """Shows a session's questions full screen until the person quits."""

    def __init__(self, session: Session, notice: str = "") -> None:
        self.session = session
        self.evidence_for = EvidenceReader(session.queue.project)
        self.console = Console(highlight=False, markup=False, emoji=False)
        self.notice = notice
        self._reason = ""

    def run(self) -> None:
        with suppress(KeyboardInterrupt, EOFError), self.console.screen() as self._screen:
            while self._step(self.session.current()):
                pass

    def _step(self, group: Questions | None) -> bool:
        """Act on one key. False ends the session."""
        if group is None:
            done = Text("Nothing is left to ask. Every answer is saved.")
            key = self._key("Done", done, [[("u", "undo"), ("q", "quit")]])
        elif len(group) > 1:
            key = self._choose_among(group)
        else:
            question, evidence = group[0], self.evidence_for(group[0])
            offered = [c for c in question.subject.choices if c.value != "repeat" or evidence.others]
            body = SideBySide(question, evidence)
            keys = [[(choice.key, choice.word) for choice in offered], _CONTROL_KEYS]
            key = self._key(question.subject.ask, body, keys, question.case.id)
            self._act(key, group, evidence)
        if key == "u":
            self._reason = ""
            self.notice = "Taken back." if self.session.undo() else "Nothing to undo."
        return key != "q"

    def _choose_among(self, group: Questions) -> str:
        """Act on one key for a bug and several findings. `y` is yes to the first, and `n` no to all."""
        evidence, width = self.evidence_for.of_group(group), len(str(len(group)))
        by_key = {f"{number:0{width}}": question for number, question in enumerate(group, 1)}
        numbers = [*by_key]
        answers = [(f"{numbers[0]}–{numbers[-1]}", "this one"), ("y", "the first"), ("n", "none of these")]
        findings = SideBySide(group[0], evidence._replace(bugs=[], code=[]), numbers)
        body, keys = SideBySide(group[0], evidence, numbers), [answers, _CONTROL_KEYS]
        to_read = len(self.console.render_lines(findings))
        key = self._key(ASK_OF_SEVERAL, body, keys, group[0].case.id, numbers, to_read)
        if chosen := (by_key | {"y": group[0]}).get(key):
            self.session.answer(group, Answer(True, self._reason), only=[chosen])
            self.notice, self._reason = "Saved: yes.", ""
        else:
            self._act(key, group, evidence)
        return key

    def _act(self, key: str, group: Questions, evidence: Evidence) -> None:
        question = group[0]
        if key == "?":
            self._key(question.subject.ask, help_list(question.subject), [[("q", "back")]])
        elif key == "c":
            self.console.show_cursor(True)
            self._reason = input("\r\x1b[KReason: ").encode(errors="replace").decode().strip()
            self.console.show_cursor(False)
        elif key == "s":
            self.session.skip(group)
            self.notice, self._reason = "Skipped.", ""
        elif choice := next((choice for choice in question.subject.choices if choice.key == key), None):
            repeats = self._which_repeated(evidence) if choice.value == "repeat" else None
            if repeats or choice.value != "repeat":
                self.session.answer(group, Answer(choice.value, self._reason, repeats))
                self.notice, self._reason = f"Saved: {choice.word}.", ""

    def _which_repeated(self, evidence: Evidence) -> str | None:
        by_digit = {str(number): key for number, key in enumerate(evidence.others, 1)}
        keys = [[(digit, "") for digit in by_digit], [("q", "back")]]
        return by_digit.get(self._key("Which finding does it repeat?", repeat_list(evidence), keys))

    def _key(
        self,
        title: str,
        body: RenderableType,
        keys: list[list[tuple[str, str]]],
        case: str = "",
        numbers: Sequence[str] = (),
        to_read: int = 0,
    ) -> str:
        """Show a page, scrolling it until one of `keys` or `numbers` is pressed.

        `n` turns the page until its first `to_read` lines have been shown, so that nothing is denied unseen.
        """
        top, read, typed = 0, 0, ""
        offered = {key for line in keys for key, _ in line}.union(numbers)
        while True:
            top, end = self._draw(title, case, body, keys, top)
            read = max(read, end) if top <= read else read
            pressed = _next_key()
            typed = typed + pressed if pressed.isdigit() and len(typed) == 1 else pressed
            if pressed == "n" and read < to_read:
                top, self.notice = read, "More findings: answer again."
            elif typed in offered:
                self.notice = ""
                return typed
            typed = typed if typed.isdigit() and len(numbers) > 9 else ""
            top += _SCROLL.get(pressed, 0)

    def _draw(
        self, title: str, case: str, body: RenderableType, keys: list[list[tuple[str, str]]], top: int
    ) -> tuple[int, int]:
        """Draw the page from line `top`, or as near as it goes, and return the lines' start and end."""
        console = self.console
        counts = f"{self.session.answered:,} done, {self.session.left:,} left"
        header = Group(_ends(Text(title, "bold"), Text(counts)), Text(case, "dim", no_wrap=True))
        footer = Group(*map(key_line, keys))
        above, lines, below = (console.render_lines(part, pad=False) for part in (header, body, footer))
        room = max(console.height - len(above) - len(below) - 1, 1)
        top = max(min(top, len(lines) - room), 0)
        unseen = len(lines) - top - room
        more = Text(f" ↓ {unseen} more (space) ", "bold reverse yellow") if unseen > 0 else Text()
        note = Text(printable(f"Reason: {self._reason}" if self._reason else self.notice), "yellow")
        status = console.render_lines(_ends(note, more), pad=False)[:1]
        shown = lines[top : top + room] + [[]] * -min(unseen, 0)
        self._screen.update(SegmentLines([*above, *shown, *status, *below], new_lines=True))
        return top, top + room


def _ends(left: Text, right: Text) -> Table:
    table = Table.grid(expand=True, padding=(0, 1))
    table.add_column(ratio=1, overflow="fold")
    table.add_column(justify="right", no_wrap=True)
    table.add_row(left, right)
    return table


def _next_key() -> str:
    """The next key, or nothing if the window changes size first."""

    def resized(*_: object) -> None:
        raise InterruptedError

    resize = getattr(signal, "SIGWINCH", None)
    try:
        if resize:
            signal.signal(resize, resized)
        pressed = typer.getchar()
    except InterruptedError:
        return ""
    finally:
        if resize:
            signal.signal(resize, signal.SIG_DFL)
    if not pressed:
        raise EOFError
    return pressed.lower() if len(pressed) == 1 else pressed
