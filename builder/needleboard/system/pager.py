"""A full-screen page that scrolls, and waits for one of the keys that it offers."""

import signal
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import NamedTuple

import typer
from rich import box
from rich.console import Console, Group, RenderableType
from rich.segment import SegmentLines
from rich.table import Table
from rich.text import Text

from needleboard.formats.text import printable

SCROLLING = "scroll with the arrows, j, k, space, Page Up and Page Down"
_PAGE = 10
_SCROLL = {
    **dict.fromkeys(("j", "\x1b[B", "\x1bOB"), 1),
    **dict.fromkeys(("k", "\x1b[A", "\x1bOA"), -1),
    **dict.fromkeys((" ", "\x1b[6~"), _PAGE),
    "\x1b[5~": -_PAGE,
}

# Lines of keys, each with its word.
Keys = list[list[tuple[str, str]]]


class Page(NamedTuple):
    title: str
    body: RenderableType
    keys: Keys
    subtitle: str = ""
    progress: str = ""
    # A note is shown in place of the pager's notice.
    note: str = ""


class Pager:
    """Shows pages and reads keys. `notice` is shown until the next offered key is pressed."""

    def __init__(self, notice: str = "") -> None:
        self.console = Console(highlight=False, markup=False, emoji=False)
        self.notice = notice

    @contextmanager
    def full_screen(self) -> Iterator[None]:
        """Take over the screen. Ctrl-C and the end of the input leave it quietly."""
        with suppress(KeyboardInterrupt, EOFError), self.console.screen() as self._screen:
            yield

    def key(self, page: Page, numbers: Sequence[str] = (), to_read: int = 0, waits: str = "n") -> str:
        """Show a page, scrolling it until one of its keys or of `numbers` is pressed.

        The key `waits` turns the page until `to_read` lines have been shown, so nothing is decided unseen.
        """
        top, read, typed = 0, 0, ""
        offered = {key for line in page.keys for key, _ in line}.union(numbers)
        while True:
            top, end = self._draw(page, top)
            read = max(read, end) if top <= read else read
            pressed = _next_key()
            typed = typed + pressed if pressed.isdigit() and len(typed) == 1 else pressed
            if pressed == waits and read < to_read:
                top, self.notice = read, "More to read: answer again."
            elif typed in offered:
                self.notice = ""
                return typed
            typed = typed if typed.isdigit() and len(numbers) > 9 else ""
            top += _SCROLL.get(pressed, 0)

    def line(self, label: str, start: str = "") -> str:
        """A line that the person types at the foot of the screen, beginning with `start`."""
        if sys.platform != "win32":
            import readline

            readline.set_startup_hook(lambda: readline.insert_text(start))
        self.console.show_cursor(True)
        self.console.file.write("\r\x1b[K")
        typed = input(f"{label}: ")
        self.console.show_cursor(False)
        return typed.encode(errors="replace").decode().strip()

    def _draw(self, page: Page, top: int) -> tuple[int, int]:
        """Draw the page from line `top`, or as near as it goes, and return the lines' start and end."""
        console = self.console
        subtitle = Text(page.subtitle, "dim", no_wrap=True)
        header = Group(_left_and_right(Text(page.title, "bold"), Text(page.progress)), subtitle)
        footer = Group(*map(_key_line, page.keys))
        above, lines, below = (console.render_lines(part, pad=False) for part in (header, page.body, footer))
        room = max(console.height - len(above) - len(below) - 1, 1)
        top = max(min(top, len(lines) - room), 0)
        unseen = len(lines) - top - room
        more = Text(f" ↓ {unseen} more (space) ", "bold reverse yellow") if unseen > 0 else Text()
        note = Text(printable(page.note or self.notice), "yellow")
        status = console.render_lines(_left_and_right(note, more), pad=False)[:1]
        shown = lines[top : top + room]
        shown += [[] for _ in range(room - len(shown))]
        self._screen.update(SegmentLines([*above, *shown, *status, *below], new_lines=True))
        return top, top + room


def columns(*parts: tuple[Text, RenderableType, int]) -> Table:
    """A table of side-by-side columns. Each part is a title, a content and a share of the width."""
    table = Table(box=box.MINIMAL, expand=True, show_edge=False, pad_edge=False, border_style="dim")
    for title, _, ratio in parts:
        table.add_column(title, ratio=ratio, overflow="fold")
    table.add_row(*(content for _, content, _ in parts))
    return table


def by_key(rows: Iterable[tuple[str, Text]], gap: int = 0) -> Table:
    """Texts, each after the key that stands for it."""
    table = Table.grid(padding=(gap, 1, 0, 0))
    table.add_column(no_wrap=True)
    table.add_column(overflow="fold")
    for key, text in rows:
        table.add_row(Text(f" {key} ", "reverse") if key else "", text)
    return table


def _key_line(keys: Iterable[tuple[str, str]]) -> Text:
    return Text("  ").join(Text.assemble((f" {key} ", "reverse"), f" {word}") for key, word in keys)


def _left_and_right(left: Text, right: Text) -> Table:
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
