"""The list of cases: pages for reading, and one file for filtering them all in the browser."""

from typing import NamedTuple

from needleboard.formats.fields import lowered
from needleboard.public.model import CaseView
from needleboard.public.wording import shorten
from needleboard.site import addresses
from needleboard.site.writer import Site, chunks, paged

CASES_PER_PAGE = 100
_CHOICES = 200


class CaseRow(NamedTuple):
    """One case. `assets/cases.js` reads these fields by position."""

    id: str
    address: str
    text: str
    repo: str
    language: str
    categories: list[str]
    # Of `open`, `held`, `clean`, `unsolved`, `disputed` and `excluded`.
    marks: list[str]
    # Entries that found or fixed something here, and entries that were scored on it.
    solved: int | None
    entries: int | None
    # Further words to filter by.
    words: str


def write(site: Site) -> None:
    solved, entries, possible = _successes(site)
    rows = [
        _row(case, solved.get(name), entries.get(name), name in possible)
        for name, case in site.view.cases.items()
    ]
    # Open cases have more to read, so they come first.
    rows.sort(key=lambda row: "held" in row.marks)
    site.json("/data/cases.json", [row._replace(address=row.address[1:]) for row in rows])
    choices = {
        "language": sorted({row.language for row in rows})[:_CHOICES],
        "category": sorted({label for row in rows for label in row.categories})[:_CHOICES],
        "mark": {mark for row in rows for mark in row.marks},
    }
    held = sum(case.open is None for case in site.view.cases.values())
    for pager, some in paged("/cases/", chunks(rows, CASES_PER_PAGE)):
        summary = "Filter all cases by words, language and category."
        site.page(pager, "case_index.html", "Cases", search=summary, rows=some, choices=choices, held=held)


def _successes(site: Site) -> tuple[dict[str, int], dict[str, int], set[str]]:
    """By open case, over all boards; and the cases on which some entry did or still may succeed."""
    solved: dict[str, int] = {}
    entries: dict[str, int] = {}
    possible = set()
    for board in site.view.boards:
        columns: dict[str, list[int]] = {}
        for column, target in enumerate(board.grid.targets):
            columns.setdefault(target.case, []).append(column)
        hits, may = board.grid.hits.T > 0, board.grid.possible.sum(axis=0).tolist()
        for case, of_case in columns.items():
            solved[case] = solved.get(case, 0) + int(hits[of_case].any(axis=0).sum())
            entries[case] = entries.get(case, 0) + len(board.headline.order)
            if any(may[column] for column in of_case):
                possible.add(case)
    return solved, entries, possible


def _row(case: CaseView, solved: int | None, entries: int | None, possible: bool) -> CaseRow:
    task, truth = case.case, case.open
    bugs = truth.bugs if truth else []
    marks = {
        "held": not truth,
        "open": truth,
        "clean": truth and not any(bug.counts for bug in bugs),
        "unsolved": entries and not possible,
        "disputed": truth and truth.disputed,
        "excluded": truth and truth.excluded,
    }
    descriptions = " ".join(bug.description or "" for bug in bugs)
    files = " ".join(dict.fromkeys(at.file for bug in bugs for at in bug.locations))
    return CaseRow(
        id=case.id,
        address=addresses.case(case.id),
        text=shorten(task.title or descriptions, 140),
        repo=task.repo,
        language=task.language.casefold(),
        categories=sorted({lowered(bug.category) for bug in bugs if bug.category}),
        marks=[mark for mark, holds in marks.items() if holds],
        solved=solved if entries else None,
        entries=entries or None,
        words=shorten(f"{shorten(files, 200)} {descriptions}", 800),
    )
