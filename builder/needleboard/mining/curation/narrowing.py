"""Narrow an open case on fix tracks, so that its own bug is the only known one that a tool is sent to."""

from collections.abc import Iterator
from contextlib import suppress

from needleboard.formats.problems import DataError
from needleboard.formats.tasks import FIX
from needleboard.formats.truth import Location, Truth
from needleboard.mining.history.code import Code
from needleboard.mining.scopes import PART_LINES, stretches
from needleboard.store.code.case_files import CaseFiles, open_case_files
from needleboard.store.project import Project
from needleboard.store.writing.editing import save_changes
from needleboard.store.writing.transaction import Transaction


def narrow_fix_scopes(change: Transaction, project: Project, names: list[str]) -> None:
    """Give mined cases `lines` on their fix tracks. Those of a held case would be a public hint."""
    with open_case_files(project) as files_of:
        for name in names:
            case, truth = project.cases[name], project.truth[name]
            tracks = [track for track in project.benchmark.tracks_for(FIX) if case.is_in(track)]
            if case.held or case.lines or not (tracks and all(bug.mined for bug in truth.counting_bugs)):
                continue
            # Code that cannot be had is reported when bugs are followed into it.
            with suppress(DataError):
                spans = sorted(set(_spans(truth, files_of(name))))
                case.lines = [
                    Location(file=file, line=first, end_line=last, track=track)
                    for track in tracks
                    for file, first, last in spans
                ]
                save_changes(change, project.case_file(name), case)


def _spans(truth: Truth, files: CaseFiles) -> Iterator[tuple[str, int, int]]:
    """Around each place of the case's bugs, the stretch of its file, cut short of the other known bugs."""
    others = [at for bug in truth.bugs if not bug.counts for at in bug.locations]
    for own in (at for bug in truth.counting_bugs for at in bug.locations if files.has(at.file)):
        code = Code(own.file, files.read(own.file))
        start, end = _range(own, code)
        parts = [part.lines or (1, part.size) for part in stretches(code, PART_LINES)]
        beside = [_range(at, code) for at in others if at.file == own.file]
        firsts = [1, *(first for first, _ in parts), *(last + 1 for _, last in beside)]
        lasts = [len(code.lines), *(last for _, last in parts), *(first - 1 for first, _ in beside)]
        first = max(line for line in firsts if line <= start)
        yield own.file, first, min((line for line in lasts if line >= end), default=end)


def _range(at: Location, code: Code) -> tuple[int, int]:
    return at.line or 1, at.end_line or at.line or len(code.lines)
