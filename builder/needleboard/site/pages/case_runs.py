"""The runs that a case's pages list: their order, their share of the site, and their pages."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from operator import attrgetter
from typing import NamedTuple

from needleboard.formats.bundle import TEXT_FIELDS
from needleboard.formats.tasks import Task
from needleboard.public.model import OpenCase, PublicFinding, PublicRun, PublicView
from needleboard.site.parts import code

# Weights are in characters, with an estimate for the markup. Escaping can make text five times as long.
_PAGE_WEIGHT = 400_000
_FINDING_WEIGHT = 150
_RUN_WEIGHT = 500
_DIFF_LINE_WEIGHT = 30
# An entry's share of all case pages, and the least of that on one case.
_ENTRY_WEIGHT = 10_000_000
_LEAST_SHARE = 10_000
_ORDER = ("found", "partly", "pending", "quiet", "alarm", "missed")
_texts = attrgetter(*TEXT_FIELDS)


class ListedRun(NamedTuple):
    """A run as its page lists it."""

    track: str
    run: PublicRun
    # `found`, `partly`, `pending` or `missed`; on a clean case `quiet`, `alarm` or `missed`.
    state: str
    # Such as "trial 2, attempt 1". Empty if it is the entry's only run.
    numbered: str
    # The trials whose links lead here: its own if it is a first attempt, and any that are cut after it.
    trials: Sequence[int]
    weight: int
    # Whether the entry said more of this case than its share of the site holds.
    cut: bool = False


def listed_runs(view: PublicView, case: OpenCase, runs: dict[str, list[PublicRun]]) -> list[ListedRun]:
    """By track, with the entries that did best on their first run first."""
    share = max(_ENTRY_WEIGHT // len(view.cases), _LEAST_SHARE)
    listed = []
    for track, of_track in runs.items():
        task = view.benchmark.tracks[track].task
        # Each patch stands beside the human fix.
        beside = sum(_diff_weight(bug.fix) for bug in case.bugs) if task.takes_patches else 0
        entries = [
            list(_within(share + beside, track, task, list(own), beside + len(view.entries[entry].name)))
            for entry, own in groupby(of_track, lambda run: run.entry)
        ]
        entries.sort(key=lambda own: _ORDER.index(own[0].state))
        listed += [run for own in entries for run in own]
    return listed


def _within(share: int, track: str, task: Task, runs: list[PublicRun], extra: int) -> Iterator[ListedRun]:
    """One entry's runs, up to the one that uses up its share. `extra` is added to each run's weight."""
    for position, run in enumerate(runs):
        state, numbered = _state(run, task), _numbered(run, runs) if len(runs) > 1 else ""
        weight = _RUN_WEIGHT + extra + _FINDING_WEIGHT * len(run.bugs)
        whole = weight + _diff_weight(run.patch) + sum(map(finding_weight, run.said))
        if whole > share:
            trials = [later.trial for later in runs[position:] if later.attempt == 1]
            shortened = _shortened(run, share - weight)
            yield ListedRun(track, shortened, state, numbered, trials, max(share, weight), cut=True)
            return
        yield ListedRun(track, run, state, numbered, [run.trial] if run.attempt == 1 else [], whole)
        share -= whole


def _numbered(run: PublicRun, runs: list[PublicRun]) -> str:
    numbers = [f"trial {run.trial}"] if runs[-1].trial > 1 else []
    if any(other.attempt > 1 for other in runs):
        numbers.append(f"attempt {run.attempt}")
    return ", ".join(numbers)


def _shortened(run: PublicRun, room: int) -> PublicRun:
    """Matches are first in `said`, so they are the last to be cut."""
    patch = run.patch if _diff_weight(run.patch) <= room else None
    room -= _diff_weight(patch)
    said = [said for said in run.said if (room := room - finding_weight(said)) >= 0]
    return run._replace(patch=patch, said=said)


def finding_weight(said: PublicFinding) -> int:
    return _FINDING_WEIGHT + len("".join(filter(None, _texts(said.finding))))


def _diff_weight(diff: str | None) -> int:
    if not diff:
        return 0
    lines = min(diff.count("\n") + diff.count("\r") + 1, code.DIFF_LINES)
    return lines * _DIFF_LINE_WEIGHT + min(len(diff), lines * code.LINE_LENGTH)


def _state(run: PublicRun, task: Task) -> str:
    if not run.bugs:
        return "missed" if run.status != "ok" else "alarm" if run.any_false else "quiet"
    if task.takes_patches:
        return "pending" if run.fixed is None else "found" if run.fixed else "missed"
    states = {result.state for result in run.bugs.values()}
    return states.pop() if len(states) == 1 else "partly" if "found" in states else "pending"


def in_pages(runs: list[ListedRun]) -> list[list[ListedRun]]:
    pages: list[list[ListedRun]] = [[]]
    weight = 0
    for run in runs:
        if pages[-1] and weight + run.weight > _PAGE_WEIGHT:
            pages.append([])
            weight = 0
        pages[-1].append(run)
        weight += run.weight
    return pages
