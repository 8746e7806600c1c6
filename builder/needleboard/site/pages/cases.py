"""A page per case: the task and, for an open case, the bugs and what each entry made of them."""

from collections import Counter
from collections.abc import Sequence
from itertools import groupby
from operator import attrgetter
from typing import Any

from needleboard.public.model import CaseView, OpenCase, PublicRun, PublicView
from needleboard.site import addresses
from needleboard.site.parts import code
from needleboard.site.writer import Site, paged

from .case_runs import ListedRun, in_pages, listed_runs

# Runs that weigh less than this in all are shown unfolded.
_OPEN_BELOW = 12_000


def write(site: Site, cases: Sequence[CaseView]) -> None:
    macros: Any = site.templates.get_template("parts/entry_label.html").module
    labels = {name: (macros.label(entry), macros.link(entry)) for name, entry in site.view.entries.items()}
    for case in cases:
        task, address = case.case, addresses.case(case.id)
        title = f"{case.id}: {task.title}" if task.title else case.id
        if case.open is None:
            site.page(address, "case.html", title, search="", case=case)
            continue
        parts, of_runs = _results(site.view, case.open)
        context = {"case": case, "labels": labels, "diff": code.diff}
        context |= {"change": case.open.diff(), **_source(case.open), **of_runs}
        for pager, part in paged(address, parts):
            tracks = [(track, list(some)) for track, some in groupby(part, attrgetter("track"))]
            site.page(pager, "case.html", title, search="", tracks=tracks, **context)


def _source(case: OpenCase) -> dict[str, Any]:
    """The code around each bug or, if no bug has a place, the start of a few files."""
    files = case.code()
    unlocated = {} if any(bug.locations for bug in case.bugs) else files
    return {
        "snippets": {bug.id: code.bug_snippets(bug, files) for bug in case.bugs},
        "files": [code.file_start(name, text) for name, text in unlocated.items()],
    }


def _results(view: PublicView, case: OpenCase) -> tuple[list[list[ListedRun]], dict[str, Any]]:
    """A case's runs, split into pages, and the values that all of those pages share."""
    runs = case.runs()
    results = listed_runs(view, case, runs)
    parts = in_pages(results)
    later = ((number, listed) for number, part in enumerate(parts[1:], 2) for listed in part)
    return parts, {
        "finders": _finders(runs),
        "has_trials": any(listed.run.trial > 1 for listed in results),
        "unfolded": sum(result.weight for result in results) < _OPEN_BELOW,
        "elsewhere": [(listed.run.entry, trial, page) for page, listed in later for trial in listed.trials],
    }


def _finders(runs: dict[str, list[PublicRun]]) -> dict[str, tuple[Counter[str], int]]:
    """By track: how many entries found each bug on a first attempt, and how many entries there are."""
    finders = {}
    for track, of_track in runs.items():
        found = {
            (bug, run.entry)
            for run in of_track
            if run.attempt == 1
            for bug, result in run.bugs.items()
            if result.state == "found"
        }
        if of_track:
            finders[track] = Counter(bug for bug, _ in found), len({run.entry for run in of_track})
    return finders
