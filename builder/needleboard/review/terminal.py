"""The queue in a terminal: how a question looks, and what each key does."""

import gc
from collections.abc import Sequence
from dataclasses import dataclass

from rich.console import Console, ConsoleOptions, Group, RenderableType, RenderResult
from rich.table import Table
from rich.text import Text

from needleboard.formats.text import printable, printable_lines
from needleboard.system.pager import SCROLLING, Keys, Page, Pager, by_key, columns

from .code import Snippet
from .evidence import Evidence, EvidenceReader, Passage
from .questions import Answer, Question, by_message
from .session import Group as Questions
from .session import Session
from .subjects import ASK_OF_SEVERAL, GENUINE, PATCH, Subject

# From this width on, the code stands between the bug and the finding rather than below them.
THREE_COLUMNS = 150
_MARKS = {"B": "red", "F": "cyan", "BF": "magenta"}
CONTROLS = {
    "s": ("skip", "leave it for another time"),
    "u": ("undo", "take back the last answer or skip"),
    "c": ("comment", "give a reason, saved with the next answer"),
    "?": ("help", f"show this, with the rubric; {SCROLLING}"),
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
        yield from (Text(printable(doubt), "yellow") for doubt in question.doubts)
        bug_title = "Known bugs" if question.bug is None else f"Bug {question.bug}"
        findings_title = "Finding" if len(evidence.work) == 1 else "Findings"
        work_title = "Patch" if question.subject in (GENUINE, PATCH) else findings_title
        bugs = Text(bug_title, "bold red"), _passages(evidence.bugs, "None: it is a clean case.")
        listed = zip(self.keys, (_passages([finding]) for finding in evidence.work), strict=False)
        said = by_key(listed) if self.keys else _passages(evidence.work, _nothing_to_read(question))
        work = Text(work_title, "bold cyan"), said
        code = Text("Code (B: the bug's lines, F: the finding's)", "bold"), _code(evidence.code)
        if (
            evidence.code
            and question.subject is not GENUINE
            and not self.keys
            and options.max_width >= THREE_COLUMNS
        ):
            yield columns((*bugs, 1), (*code, 2), (*work, 1))
            return
        yield columns((*bugs, 1), (*work, 1))
        if evidence.code:
            yield from (Text(), columns((*code, 1)))


def repeat_list(evidence: Evidence) -> RenderableType:
    others = [(str(number), _passages([other])) for number, other in enumerate(evidence.others.values(), 1)]
    return by_key([("", _passages(evidence.work, style="cyan")), *others], gap=1)


def help_list(subject: Subject) -> RenderableType:
    meanings = {choice.key: (choice.word, choice.meaning) for choice in subject.choices} | CONTROLS
    keys = by_key((key, Text(f"{word}: {meaning}")) for key, (word, meaning) in meanings.items())
    return Group(keys, Text(), Text(subject.rubric))


def _nothing_to_read(question: Question) -> str:
    if question.subject.form == "grade":
        return "The tool reported nothing."
    # With no findings to read, the source that published the outcome is the only evidence.
    return (
        f"Only outcomes are known for {question.runs[0].bundle.id}. Either its judges disagree, or it was "
        "credited with a bug of this case that has since changed. Check what its source says."
    )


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


_CONTROL_KEYS = [(key, word) for key, (word, _) in CONTROLS.items()]


class Terminal(Pager):
    """Shows a session's questions full screen until the person quits."""

    def __init__(self, session: Session, notice: str = "") -> None:
        super().__init__(notice)
        self.session = session
        self.evidence_for = EvidenceReader(session.queue.project)
        self._reason = ""

    def run(self) -> None:
        # Collecting garbage over the whole benchmark would delay a key, so what survives a step is frozen.
        gc.freeze()
        with self.full_screen():
            while self._step(self.session.current()):
                gc.collect()
                gc.freeze()

    def _step(self, group: Questions | None) -> bool:
        """Act on one key. False ends the session."""
        if group is None:
            done = Text("Those were all the questions. Every answer is saved.")
            key = self.key(self._page("Done", done, [[("u", "undo"), ("q", "quit")]]))
        elif len(by_message(group)) > 1:
            key = self._choose_among(group)
        else:
            question, evidence = group[0], self.evidence_for(*group)
            offered = [c for c in question.subject.choices if c.value != "repeat" or evidence.others]
            body = SideBySide(question, evidence)
            keys = [[(choice.key, choice.word) for choice in offered], _CONTROL_KEYS]
            patch = SideBySide(question, evidence._replace(bugs=[], code=[]))
            to_read = len(self.console.render_lines(patch)) if question.subject is GENUINE else 0
            page = self._page(question.subject.ask, body, keys, question.case.id)
            key = self.key(page, to_read=to_read, waits="y")
            self._act(key, group, evidence)
        if key == "u":
            self._reason = ""
            self.notice = "Taken back." if self.session.undo() else "Nothing to undo."
        return key != "q"

    def _choose_among(self, group: Questions) -> str:
        """Act on one key for a bug and several findings. `y` is yes to the first, and `n` no to all."""
        evidence, messages = self.evidence_for(*group), by_message(group)
        width = len(str(len(messages)))
        by_number = {f"{number:0{width}}": repeats for number, repeats in enumerate(messages, 1)}
        numbers = [*by_number]
        answers = [(f"{numbers[0]}–{numbers[-1]}", "this one"), ("y", "the first"), ("n", "none of these")]
        findings = SideBySide(group[0], evidence._replace(bugs=[], code=[]), numbers)
        body, keys = SideBySide(group[0], evidence, numbers), [answers, _CONTROL_KEYS]
        to_read = len(self.console.render_lines(findings))
        key = self.key(self._page(ASK_OF_SEVERAL, body, keys, group[0].case.id), numbers, to_read)
        if chosen := (by_number | {"y": messages[0]}).get(key):
            self.session.answer(group, Answer(True, self._reason), only=chosen)
            self.notice, self._reason = "Saved: yes.", ""
        else:
            self._act(key, group, evidence)
        return key

    def _act(self, key: str, group: Questions, evidence: Evidence) -> None:
        question = group[0]
        if key == "?":
            self.key(self._page(question.subject.ask, help_list(question.subject), [[("q", "back")]]))
        elif key == "c":
            self._reason = self.line("Reason")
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
        return by_digit.get(
            self.key(self._page("Which finding does it repeat?", repeat_list(evidence), keys))
        )

    def _page(self, title: str, body: RenderableType, keys: Keys, case: str = "") -> Page:
        progress = f"{self.session.answered:,} done, {self.session.left:,} left"
        return Page(title, body, keys, case, progress, f"Reason: {self._reason}" if self._reason else "")
