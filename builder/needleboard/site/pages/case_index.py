"""The list of cases: pages for reading, and the data for filtering them all in the browser."""

from typing import NamedTuple

from needleboard.formats.fields import lowered
from needleboard.public.model import Board, CaseView
from needleboard.site import addresses
from needleboard.site.parts import search
from needleboard.site.parts.inline_code import shorten_code
from needleboard.site.writer import Site, paged
from needleboard.system.parallel import chunks

CASES_PER_PAGE = 100
# The most options in a filter's menu.
_CHOICES = 200


class CaseRow(NamedTuple):
    """A case's row in the list."""

    id: str
    address: str
    text: str
    repo: str
    language: str
    categories: list[str]
    # Of `open`, `held`, `clean`, `disputed` and `excluded`.
    marks: list[str]
    # On the board that the page starts with: entries that succeeded here, and entries that count.
    solved: int | None
    entries: int | None


class Solved(NamedTuple):
    """How one board's entries did on its open cases."""

    entries: int
    by_case: dict[str, int]
    # The cases on which none of them did or still may succeed.
    unsolved: set[str]


def write_search(site: Site) -> None:
    cases = _in_order(site)
    search.write_cases(site, cases, list(map(_text, cases)))


def _in_order(site: Site) -> list[CaseView]:
    """Open cases first, as their pages have more to read."""
    return sorted(site.view.cases.values(), key=lambda case: case.open is None)


def _text(case: CaseView) -> str:
    bugs = case.open.bugs if case.open else []
    return shorten_code(case.case.title or " ".join(bug.description or bug.issue or "" for bug in bugs), 140)


def write(site: Site) -> None:
    cases = _in_order(site)
    counted = {board.id: _solved(site, board) for board in site.view.boards}
    counted = {name: solved for name, solved in counted.items() if solved.entries and solved.by_case}
    boards = sorted((site.boards[name] for name in counted), key=lambda board: board is not site.home)
    rows = [_row(case, counted[boards[0].id] if boards else None) for case in cases]
    # `assets/cases.js` reads these by position.
    site.json(
        "/data/cases.json", [(row.id, row.repo, row.language, row.categories, row.marks) for row in rows]
    )
    for name, solved in counted.items():
        by_row = [solved.by_case.get(row.id) for row in rows]
        unsolved = [number for number, row in enumerate(rows) if row.id in solved.unsolved]
        site.json(
            f"/data/solved/{name}.json", {"entries": solved.entries, "solved": by_row, "unsolved": unsolved}
        )
    choices = {
        "language": sorted({row.language for row in rows})[:_CHOICES],
        "category": sorted({label for row in rows for label in row.categories})[:_CHOICES],
        "mark": {mark for row in rows for mark in row.marks}
        | {"unsolved" for solved in counted.values() if solved.unsolved},
    }
    context = {"choices": choices, "boards": boards, "held": sum(case.open is None for case in cases)}
    for pager, some in paged("/cases/", chunks(rows, CASES_PER_PAGE)):
        summary = "Filter all cases by words, language and category."
        site.page(pager, "case_index.html", "Cases", search=summary, rows=some, **context)


def _solved(site: Site, board: Board) -> Solved:
    """Leaves out patches written with the answers in view, which do not show that a case can be solved."""
    patches = board.track.task.takes_patches
    submissions = (site.view.entries[name].submission for name in board.headline.order)
    counts = [
        row for row, made in enumerate(submissions) if not (made.withdrawn or (patches and made.truth_access))
    ]
    columns: dict[str, list[int]] = {}
    for column, target in enumerate(board.grid.targets):
        columns.setdefault(target.case, []).append(column)
    hits, possible = board.grid.hits[counts].T > 0, board.grid.possible[counts].sum(axis=0).tolist()
    return Solved(
        len(counts),
        {case: int(hits[of_case].any(axis=0).sum()) for case, of_case in columns.items()},
        {case for case, of_case in columns.items() if not any(possible[column] for column in of_case)},
    )


def _row(case: CaseView, solved: Solved | None) -> CaseRow:
    task, truth = case.case, case.open
    bugs = truth.bugs if truth else []
    marks = {
        "held": not truth,
        "open": truth,
        "clean": truth and not any(bug.counts for bug in bugs),
        "disputed": truth and truth.disputed,
        "excluded": truth and truth.excluded,
    }
    return CaseRow(
        id=case.id,
        address=addresses.case(case.id),
        text=_text(case),
        repo=task.repo,
        language=task.language.casefold(),
        categories=sorted({lowered(bug.category) for bug in bugs if bug.category}),
        marks=[mark for mark, holds in marks.items() if holds],
        solved=solved.by_case.get(case.id) if solved else None,
        entries=solved.entries if solved and case.id in solved.by_case else None,
    )
