"""Group entries into boards, one per track, edition and set of conditions, and make each board's table."""

from dataclasses import replace
from operator import attrgetter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from needleboard.formats.bundle import Bundle
from needleboard.formats.fields import to_id
from needleboard.formats.revision import Bar
from needleboard.formats.tasks import Task
from needleboard.store.entries.arrivals import is_late
from needleboard.store.project import Project

from .cases import ScoredCase, ScoredCases
from .judges import NO_OPINION, Opinions
from .outcomes import WHOLE_RUN, blank_row
from .table import NO_TARGET, BoardKey, OutcomeTable
from .targets import Labeller
from .true_positives import sample_columns

_ON_ANOTHER_BOARD = -1


def boards_of(project: Project) -> list[tuple[BoardKey, list[Bundle]]]:
    """By track, newest edition first. Where no open edition has entries, the newest has an empty board."""
    boards: list[tuple[BoardKey, list[Bundle]]] = []
    for name in project.benchmark.tracks:
        groups: dict[tuple[int, tuple[str, ...]], list[Bundle]] = {}
        # An entry that is not scored still needs a board to be listed on.
        for bundle in (*project.bundles.values(), *(bundle for bundle, _ in project.not_scored.values())):
            if bundle and (submission := bundle.submission).track == name:
                key = submission.edition, tuple(submission.conditions.values())
                scored = groups.setdefault(key, [])
                if bundle.id in project.bundles:
                    scored.append(bundle)
        declared = {edition: project.track(name, edition).conditions for edition in project.editions(name)}
        order = sorted(
            groups, key=lambda key: (-key[0], [*map(list.index, declared[key[0]].values(), key[1])])
        )
        newest = max(declared)
        if all(edition < newest and project.closing(name, edition) for edition, _ in order):
            order.insert(0, (newest, ()))
        for edition, values in order:
            conditions = dict(zip(declared[edition], values, strict=False))
            board_id = _board_id(name, edition, conditions, {board.id for board, _ in boards})
            boards.append((BoardKey(board_id, name, edition, conditions), groups.get((edition, values), [])))
    return boards


def _board_id(track: str, edition: int, conditions: dict[str, str], taken: set[str]) -> str:
    parts = [track, *([f"edition-{edition}"] if edition > 1 else []), *map("-".join, conditions.items())]
    wanted = to_id("-".join(parts))
    candidates = (wanted if number == 1 else f"{wanted}-{number}" for number in range(1, len(taken) + 2))
    return next(candidate for candidate in candidates if candidate not in taken)


def board_tables(project: Project, scored: ScoredCases, preview: bool = False) -> list[OutcomeTable]:
    labeller = Labeller(project)
    return [_table(project, scored, labeller, key, entries, preview) for key, entries in boards_of(project)]


def held_editions(project: Project, scored: ScoredCases) -> list[OutcomeTable]:
    """The held cases of every track and edition, without entries. Oldest first, then in the tracks' order."""
    if not (held := {name: scored[name] for name in project.held_cases() if name in scored}):
        return []
    labeller, tracks = Labeller(project), project.benchmark.tracks
    keys = [BoardKey("", track, edition, {}) for track in tracks for edition in project.editions(track)]
    return [
        _table(project, held, labeller, key, [], False) for key in sorted(keys, key=attrgetter("edition"))
    ]


def _table(
    project: Project,
    scored: ScoredCases,
    labeller: Labeller,
    board: BoardKey,
    entries: list[Bundle],
    preview: bool,
) -> OutcomeTable:
    track = project.track(board.track, board.edition)
    held = {name for name, case in project.cases_of(board.track, board.edition).items() if case.held}
    # A held case that counts for nobody stays, so that nobody can tell which it is.
    cases = [
        case
        for name, on_tracks in scored.items()
        for case in on_tracks
        if case.track == board.track and project.cases[name].edition <= board.edition
        if name in held or not case.set_aside
    ]
    targets = [
        target
        for case in cases
        if not case.set_aside
        for target in labeller.targets(board.track, case.id, project.truth[case.id].bugs)
    ]
    columns, opinions = _joined(cases, entries, track.task)
    first = columns["attempt"] == 1
    if preview:
        successes = track.task.success_verb
        columns[successes] = columns[successes] | (columns[f"{track.task}_expected"] & first)
    # Once every held case is retired, those cases still rank the board: entries could copy the others' truth.
    closed = project.closing(board.track, board.edition)
    deciding = held or set(closed.cases if closed else ())
    table = OutcomeTable(
        board=board,
        track=track,
        columns=columns,
        opinions=opinions,
        entries=entries,
        cases=cases,
        targets=targets,
        settled=np.bincount(columns["entry"], columns["open_questions"] * first, len(entries)) == 0,
        outcomes_only=np.array([project.record(entry.id).outcomes_only for entry in entries], bool),
        barred=[_bar(project, entry, bool(deciding)) for entry in entries],
        held_ids=held,
        deciding_ids=deciding,
        preview=preview,
    )
    # A case's targets are consecutive: its bugs in order or, on a fix track, the case alone.
    is_target = columns[track.task.targets_field]
    first_target = table.case_of.searchsorted(columns["case"])
    within_case = np.where(columns["bug"] == WHOLE_RUN, 0, columns["bug"])
    columns["target_number"] = np.where(is_target, first_target + within_case, NO_TARGET)
    return replace(table, columns=columns | sample_columns(table))


def _joined(
    cases: list[ScoredCase], entries: list[Bundle], task: Task
) -> tuple[dict[str, NDArray[Any]], dict[str, Opinions]]:
    """These entries' rows on all the cases, as columns, and each judge's opinions of the same rows."""
    places = []
    for case in cases:
        place_of = np.full(len(case.entry_numbers), _ON_ANOTHER_BOARD, np.int32)
        place_of[[case.entry_numbers[entry.id] for entry in entries]] = range(len(entries))
        places.append(place_of[case.rows["entry"]])
    entry = np.concatenate([np.zeros(0, np.int32), *places])
    kept = entry != _ON_ANOTHER_BOARD
    # `concatenate` would compare the column types of all the cases, which takes far longer.
    rows = np.frombuffer(b"".join([case.rows.tobytes() for case in cases]), blank_row(task).dtype)
    columns = {name: rows[name] for name in rows.dtype.names or ()}
    columns |= {"entry": entry, "case": np.arange(len(cases)).repeat([len(case.rows) for case in cases])}
    opinions = {
        judge: np.concatenate(
            [case.opinions.get(judge, np.full(len(case.rows), NO_OPINION, np.int8)) for case in cases]
        )[kept]
        for judge in sorted({judge for case in cases for judge in case.opinions})
    }
    return {name: column[kept] for name, column in columns.items()}, opinions


def _bar(project: Project, entry: Bundle, ranks_by_held: bool) -> Bar | None:
    if is_late(project, entry):
        return "entered late"
    return "saw the truth" if ranks_by_held and entry.submission.truth_access else None
