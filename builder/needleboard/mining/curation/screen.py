"""Drafts in a terminal: how one looks, and what each key does."""

from functools import partial
from string import ascii_lowercase

from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text

from needleboard.formats.text import printable, printable_lines
from needleboard.formats.truth import Bug, ModelLabel
from needleboard.mining.labels import choices, take_label
from needleboard.store.code.demands import untold
from needleboard.store.project import Project
from needleboard.system.pager import SCROLLING, Keys, Page, Pager, by_key

from .decisions import Decision, Decisions
from .items import Item, edit

_MEANINGS = {
    "a": ("accept", "the bug counts, in each draft that has it"),
    "r": ("reject", "it is no bug, or makes no good case"),
    "o": ("wrong origin", "accept the bug, but not as that of the change to review"),
    "e": ("edit", "reword the description, which findings are judged against"),
    "c": ("category", "choose the kind of bug"),
    "v": ("severity", "choose how much it matters"),
    "s": ("skip", "leave it for another time"),
    "u": ("undo", "take back the last decision or skip"),
    "?": ("help", f"show this; {SCROLLING}"),
    "q": ("quit", "carry out the decisions; edits are saved already"),
}
_DECISIONS: dict[str, Decision | None] = {"a": "accept", "r": "reject", "o": "no-review", "s": None}
_FACETS = {"c": "category", "v": "severity"}
_DIFF_STYLES = {"+": "green", "-": "red", "@": "cyan"}
_DIFF_HEADS = ("diff --git", "index ", "--- ")
_LONGEST_LINE, _ISSUE_LINES = 300, 60


class Screen(Pager):
    """Shows the undecided items full screen until the person quits."""

    def __init__(self, project: Project, decisions: Decisions) -> None:
        super().__init__()
        self._project = project
        self._decisions = decisions
        self._left = [item for item in decisions.items if not decisions.of(item)]
        self._done: list[Item] = []

    def run(self) -> None:
        with self.full_screen():
            while (key := self.key(self._page())) != "q":
                self._act(key)

    def _act(self, key: str) -> None:
        if key == "u":
            self._undo()
            return
        item = self._left[0]
        if key in _DECISIONS:
            self._decisions.set(item, _DECISIONS[key])
            self._done.append(self._left.pop(0))
            self.notice = f"Last: {_MEANINGS[key][0]}."
        elif key == "?":
            meanings = ((key, Text(": ".join(meaning))) for key, meaning in _MEANINGS.items())
            self.key(Page("Keys", by_key(meanings), [[("q", "back")]]))
        elif key == "e" and item.bug:
            self._set(item, "description", self.line("Description", printable(item.bug.description or "")))
        elif key in _FACETS:
            self._set(item, _FACETS[key], self._choose(_FACETS[key]))
        else:
            edit(self._project, item, partial(take_label, label=item.labels[int(key) - 1]))

    def _undo(self) -> None:
        self.notice = "Taken back." if self._done else "Nothing to undo."
        if self._done:
            self._left.insert(0, self._done.pop())
            self._decisions.set(self._left[0], None)

    def _set(self, item: Item, field: str, value: str | None) -> None:
        if value:
            edit(self._project, item, lambda bug: setattr(bug, field, value))
            self.notice = f"Saved the {field}."

    def _choose(self, facet: str) -> str | None:
        """A benchmark that declares its values allows no others."""
        benchmark = self._project.benchmark
        letters = (letter for letter in ascii_lowercase + "0123456789" if letter not in "jkq")
        offered = dict(zip(letters, choices(benchmark, facet), strict=False))
        body = by_key((letter, Text(printable(value))) for letter, value in offered.items())
        controls = [("q", "back")] if benchmark.facets.get(facet) else [("+", "another"), ("q", "back")]
        key = self.key(Page(f"Which {facet}?", body, [controls]), list(offered))
        return self.line(facet.capitalize())[:200] if key == "+" else offered.get(key)

    def _page(self) -> Page:
        progress = f"{len(self._done):,} done, {len(self._left):,} left"
        if not self._left:
            done = Text("Nothing is left to decide. Quit, and the decisions are carried out.")
            return Page("Done", done, [_keys("uq")], progress=progress)
        item = self._left[0]
        cases = {name: self._project.cases[name] for name in item.bugs}
        where = "  ".join(f"{name} ({', '.join(case.tracks or ['all'])})" for name, case in cases.items())
        if not item.bug:
            scope = "\n".join(path for case in cases.values() for path in case.scope or [case.diff or ""])
            body = _rows(
                [("Clean", _text("No known bug: any finding counts as false.")), ("Code", _text(scope))]
            )
            return Page("Is this a clean control?", body, [_keys("ar"), _keys("su?q")], where, progress)
        has_origin = len({bool(case.diff) for case in cases.values()}) == 2
        models = [(str(number), "take") for number in range(1, min(len(item.labels), 9) + 1)]
        keys: Keys = [_keys("aroecv" if has_origin else "arecv"), models + _keys("su?q")]
        return Page("Is this a bug?", self._facts(item, item.bug), keys, where, progress)

    def _facts(self, item: Item, bug: Bug) -> RenderableType:
        project = self._project
        message = bug.mined.message if bug.mined else None
        labels = (f"{facet}: {bug.facet(facet) or 'none'}" for facet in _FACETS.values())
        demands = [
            demand
            for name in item.bugs
            for demand in untold(project.benchmark, project.cases[name], project.truth[name])
        ]
        rows = [
            ("Bug", _text(bug.description or "No description.", "bold")),
            ("", _text(", ".join(labels))),
            ("Models", _models(item)),
            ("Message", _text(message if message != bug.description else None)),
            ("Lines", _text(places(bug))),
            ("Tests", _text(", ".join(bug.mined.tests) or "none added") if bug.mined else None),
            (
                "Unfair",
                _text(demands and f"No prompt tells what its tests demand: {', '.join(demands)}", "yellow"),
            ),
            ("Origin", _text(bug.origin)),
            ("Fix", _diff(bug.fix or "")),
            *(
                ("To review", _at_origin(one))
                for name, one in item.bugs.items()
                if one and project.cases[name].diff
            ),
            ("Issue", _text("\n".join((bug.issue or "").splitlines()[:_ISSUE_LINES]))),
        ]
        return _rows(rows)


def places(bug: Bug) -> str:
    spans = (f"{at.line or ''}{f'-{at.end_line}' if at.end_line else ''}" for at in bug.locations)
    return ", ".join(f"{at.file}:{span}" for at, span in zip(bug.locations, spans, strict=True))


def opinion(label: ModelLabel) -> str:
    return f"{label.model}: {'a bug' if label.is_bug else 'no bug'}, {label.category}, {label.severity}"


def _keys(letters: str) -> list[tuple[str, str]]:
    return [(letter, _MEANINGS[letter][0]) for letter in letters]


def _text(text: object, style: str = "") -> Text | None:
    return Text(printable_lines(str(text)), style) if text else None


def _rows(rows: list[tuple[str, RenderableType | None]]) -> Table:
    table = Table.grid(padding=(0, 1))
    table.add_column(no_wrap=True, style="dim")
    table.add_column(overflow="fold")
    for title, content in rows:
        if content:
            table.add_row(title, content)
    return table


def _models(item: Item) -> RenderableType | None:
    said = (f"{opinion(one)}. {one.description}" for one in item.labels)
    listed = by_key((str(number), Text(printable(text))) for number, text in enumerate(said, 1))
    if item.disagreement:
        return Group(Text(f"They disagree on {item.disagreement}.", "yellow"), listed)
    return listed if item.labels else None


def _diff(fix: str) -> Text:
    lines = (
        line[:_LONGEST_LINE] for line in printable_lines(fix).splitlines() if not line.startswith(_DIFF_HEADS)
    )
    return Text("\n").join(
        Text(line.removeprefix("+++ b/"), "bold")
        if line.startswith("+++ b/")
        else Text(line, _DIFF_STYLES.get(line[:1], ""))
        for line in lines
    )


def _at_origin(bug: Bug) -> Text | None:
    """The code as the origin left it, with the bug's lines marked."""
    if not (excerpt := bug.excerpt):
        return None
    spans = [(at.line, at.end_line or at.line) for at in bug.locations if at.line and at.file == excerpt.file]
    lines = [Text(printable(excerpt.file), "bold")]
    for number, line in enumerate(excerpt.code.expandtabs(4).split("\n")[:-1], excerpt.line):
        is_buggy = any(first <= number <= last for first, last in spans)
        lines.append(
            Text(f"{'B' if is_buggy else ' '} {number:>4} {printable(line)}", "red" if is_buggy else "")
        )
    return Text("\n").join(lines)
