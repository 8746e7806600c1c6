"""The keyboard-driven queue."""

import signal
from contextlib import suppress

import typer
from rich.console import Console, Group, RenderableType
from rich.segment import SegmentLines
from rich.table import Table
from rich.text import Text

from needleboard.formats.text import printable
from needleboard.review import screen
from needleboard.review.evidence import Evidence, EvidenceReader
from needleboard.review.questions import Answer, Question
from needleboard.review.session import Session

_PAGE = 10
_SCROLL = {
    **dict.fromkeys(("j", "\x1b[B", "\x1bOB"), 1),
    **dict.fromkeys(("k", "\x1b[A", "\x1bOA"), -1),
    **dict.fromkeys((" ", "\x1b[6~"), _PAGE),
    "\x1b[5~": -_PAGE,
}
_CONTROLS = [(key, word) for key, (word, _) in screen.CONTROLS.items()]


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

    def _step(self, question: Question | None) -> bool:
        """Act on one key. False ends the session."""
        if question is None:
            done = Text("Nothing is left to ask. Every answer is saved.")
            key = self._key("Done", done, [[("u", "undo"), ("q", "quit")]])
        else:
            evidence = self.evidence_for(question)
            offered = [c for c in question.subject.choices if c.value != "repeat" or evidence.others]
            body = screen.SideBySide(question, evidence)
            keys = [[(choice.key, choice.word) for choice in offered], _CONTROLS]
            key = self._key(question.subject.ask, body, keys, question.case.id)
            self._act(key, question, evidence)
        if key == "u":
            self._reason = ""
            self.notice = "Taken back." if self.session.undo() else "Nothing to undo."
        return key != "q"

    def _act(self, key: str, question: Question, evidence: Evidence) -> None:
        if key == "?":
            self._key(question.subject.ask, screen.help_list(question.subject), [[("q", "back")]])
        elif key == "c":
            self.console.show_cursor(True)
            self._reason = input("\r\x1b[KReason: ").encode(errors="replace").decode().strip()
            self.console.show_cursor(False)
        elif key == "s":
            self.session.skip(question)
            self.notice, self._reason = "Skipped.", ""
        elif choice := next((choice for choice in question.subject.choices if choice.key == key), None):
            repeats = self._which_repeated(evidence) if choice.value == "repeat" else None
            if repeats or choice.value != "repeat":
                self.session.answer(question, Answer(choice.value, self._reason, repeats))
                self.notice, self._reason = f"Saved: {choice.word}.", ""

    def _which_repeated(self, evidence: Evidence) -> str | None:
        by_digit = {str(number): key for number, key in enumerate(evidence.others, 1)}
        keys = [[(digit, "") for digit in by_digit], [("q", "back")]]
        return by_digit.get(self._key("Which finding does it repeat?", screen.repeat_list(evidence), keys))

    def _key(
        self, title: str, body: RenderableType, keys: list[list[tuple[str, str]]], case: str = ""
    ) -> str:
        """Show a page, scrolling it until one of `keys` is pressed."""
        top = 0
        while True:
            top = self._draw(title, case, body, keys, top)
            pressed = _next_key()
            if any(pressed == key for line in keys for key, _ in line):
                self.notice = ""
                return pressed
            top += _SCROLL.get(pressed, 0)

    def _draw(
        self, title: str, case: str, body: RenderableType, keys: list[list[tuple[str, str]]], top: int
    ) -> int:
        """Draw the page from line `top`, or as near as it goes, and return that line."""
        console = self.console
        counts = f"{self.session.answered:,} done, {self.session.left:,} left"
        header = Group(_ends(Text(title, "bold"), Text(counts)), Text(case, "dim", no_wrap=True))
        footer = Group(*map(screen.key_line, keys))
        above, lines, below = (console.render_lines(part, pad=False) for part in (header, body, footer))
        room = max(console.height - len(above) - len(below) - 1, 1)
        top = max(min(top, len(lines) - room), 0)
        unseen = len(lines) - top - room
        more = Text(f" ↓ {unseen} more (space) ", "bold reverse yellow") if unseen > 0 else Text()
        note = Text(printable(f"Reason: {self._reason}" if self._reason else self.notice), "yellow")
        status = console.render_lines(_ends(note, more), pad=False)[:1]
        shown = lines[top : top + room] + [[]] * -min(unseen, 0)
        self._screen.update(SegmentLines([*above, *shown, *status, *below], new_lines=True))
        return top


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
