"""A page per case: the task and, for an open case, the bugs and what each entry made of them."""

from collections import Counter
from collections.abc import Sequence
from itertools import groupby
from operator import attrgetter
from typing import Any, NamedTuple

from needleboard.formats.tasks import Task
from needleboard.formats.verdict import PATCH_GRADES
from needleboard.public.model import CaseView, OpenCase, PublicRun
from needleboard.site import addresses, code
from needleboard.site.writer import Site, paged

# A page's runs weigh about this much in characters, counting each finding's markup.
_PAGE_WEIGHT = 400_000
_FINDING_WEIGHT = 150
_RUN_WEIGHT = 500
_OPEN_BELOW = 12_000


class ListedRun(NamedTuple):
    """A run as its page lists it."""

    track: str
    run: PublicRun
    # `found`, `partly`, `pending` or `missed`; on a clean case `quiet`, `alarm` or `missed`.
    state: str
    # Whether links to the entry on this case lead here.
    first: bool
    weight: int


def write(site: Site, cases: Sequence[CaseView]) -> None:
    macros: Any = site.templates.get_template("parts/entry_label.html").module
    labels = {name: (macros.label(entry), macros.link(entry)) for name, entry in site.view.entries.items()}
    for case in cases:
        task, address = case.case, addresses.case(case.id)
        title = f"{case.id}: {task.title}" if task.title else case.id
        words = [task.repo, task.language]
        if case.open is None:
            site.page(address, "case.html", title, search=" ".join(["Held case.", *words]), case=case)
            continue
        bugs = case.open.bugs
        words = [*(bug.description or "" for bug in bugs), *(bug.category or "" for bug in bugs), *words]
        results = _results(site, case.open)
        parts = _parts(results)
        files, change = case.open.code(), case.open.diff()
        unlocated = {} if any(bug.locations for bug in bugs) else files
        later = ((number, listed) for number, part in enumerate(parts[1:], 2) for listed in part)
        context = {
            "case": case,
            "snippets": {bug.id: code.bug_snippets(bug, files) for bug in bugs},
            "files": [code.file_start(name, text) for name, text in unlocated.items()],
            "change": change,
            "labels": labels,
            "diff": code.diff,
            "finders": _finders(results),
            "unfolded": sum(result.weight for result in results) < _OPEN_BELOW,
            "elsewhere": {listed.run.entry: number for number, listed in later if listed.first},
            "PATCH_GRADES": PATCH_GRADES,
        }
        for pager, part in paged(address, parts):
            tracks = [(track, list(runs)) for track, runs in groupby(part, attrgetter("track"))]
            site.page(pager, "case.html", title, search=" ".join(words), tracks=tracks, **context)


_ORDER = {
    state: place for place, state in enumerate(("found", "partly", "pending", "quiet", "alarm", "missed"))
}


def _results(site: Site, case: OpenCase) -> list[ListedRun]:
    """By track, with the entries that did best on their first run first."""
    results = []
    for track, runs in case.runs().items():
        task = site.view.benchmark.tracks[track].task
        places: dict[str, int] = {}
        of_track = []
        for run in runs:
            state = _state(run, task)
            of_track.append(ListedRun(track, run, state, run.entry not in places, _weight(run)))
            places.setdefault(run.entry, _ORDER[state])
        results += sorted(of_track, key=lambda result: places[result.run.entry])
    return results


def _state(run: PublicRun, task: Task) -> str:
    if not run.bugs:
        # A report of a bug that does not count is no alarm.
        alarm = any(not said.matches for said in run.said)
        return "missed" if run.status != "ok" else "alarm" if alarm else "quiet"
    if task.takes_patches:
        return "pending" if run.fixed is None else "found" if run.fixed else "missed"
    states = {result.state for result in run.bugs.values()}
    return states.pop() if len(states) == 1 else "partly" if "found" in states else "pending"


def _weight(run: PublicRun) -> int:
    weight = _RUN_WEIGHT + _FINDING_WEIGHT * (len(run.bugs) + len(run.said))
    for said in run.said:
        weight += len(said.finding.description) + len(said.finding.suggested_fix or "")
    # A patch stands beside the human fix, which is taken to be as long.
    return weight + 2 * min(len(run.patch or ""), code.DIFF_LINES * 100)


def _parts(results: list[ListedRun]) -> list[list[ListedRun]]:
    parts: list[list[ListedRun]] = [[]]
    weight = 0
    for result in results:
        if parts[-1] and weight + result.weight > _PAGE_WEIGHT:
            parts.append([])
            weight = 0
        parts[-1].append(result)
        weight += result.weight
    return parts


def _finders(results: list[ListedRun]) -> dict[str, tuple[Counter[str], int]]:
    """By track: how many entries found each bug on a first attempt, and how many entries there are."""
    found: dict[str, set[tuple[str, str]]] = {}
    entries = Counter(result.track for result in results if result.first)
    for listed in results:
        if (run := listed.run).attempt == 1:
            found.setdefault(listed.track, set()).update(
                [(bug, run.entry) for bug, result in run.bugs.items() if result.state == "found"]
            )
    return {track: (Counter(bug for bug, _ in pairs), entries[track]) for track, pairs in found.items()}
