"""Boards and their entries, as the public may see them."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Literal

import numpy as np

from needleboard.formats.bundle import Bundle
from needleboard.formats.fields import fold
from needleboard.scoring.boards import boards_of
from needleboard.scoring.breakdowns import Cell, cell, groups, language_figures
from needleboard.scoring.dates import mostly_fixed_by, unseen_cells
from needleboard.scoring.figures import figures, rates
from needleboard.scoring.ranking import order, ranked_fraction, robustness
from needleboard.scoring.stats.comparison import Comparison, compare
from needleboard.scoring.table import BoardKey, OutcomeTable
from needleboard.scoring.targets import DATE_FIXED, Grid, dimensions
from needleboard.store.project import Project

from .entry_results import entry_results
from .held import Secrecy, as_held
from .model import Board, Entry, Standing
from .rounding import rounded_standing
from .run_outcomes import run_outcomes

PREVIEW = "The held cases were left out of this build."


def board_view(project: Project, table: OutcomeTable, withheld: str | None) -> Board:
    """A board without breakdowns. Its held cases rank unless there is a reason to withhold them."""
    key = table.board
    held = [case for case in project.cases_of(key.track, key.edition).values() if case.held]
    on_open = _standing(project, table.open, "open", ranks=not table.held.cases)
    by_held = table.held.cases and not withheld
    headline = rounded_standing(_standing(project, table.held, "held", ranks=True)) if by_held else on_open
    rows, waits = _rows(table, headline.order), table.may_rank & ~table.settled
    return Board(
        id=key.id,
        title=_title(project, key),
        track_id=key.track,
        track=table.track,
        edition=key.edition,
        conditions=key.conditions,
        headline=headline,
        open=on_open,
        grid=_grid(table.open, rows),
        held_cases=len(held or table.held.cases),
        withheld=PREVIEW if held and project.open_only else withheld,
        closed=project.closing(key.track, key.edition) is not None,
        retired=bool(table.held.cases and not held),
        public_code=not all(case.private_code for case in held),
        not_scored=[
            name
            for name, (bundle, _) in project.not_scored.items()
            if (entry := bundle and bundle.submission)
            and (entry.track, entry.edition, entry.conditions) == (key.track, key.edition, key.conditions)
        ],
        waiting=tuple(name for name, row in zip(headline.order, rows, strict=True) if waits[row]),
        mostly_fixed_by=None if withheld else mostly_fixed_by(table.held if by_held else table.open),
    )


def _grid(table: OutcomeTable, rows: list[int]) -> Grid:
    hits, possible = table.by_target(table.succeeded), table.by_target(table.possible)
    return Grid(table.targets, hits[rows], possible[rows], table.settled[rows])


def with_details(
    board: Board, project: Project, table: OutcomeTable, secrecy: Secrecy, judges: Sequence[str]
) -> Board:
    """With the breakdowns and the checks of robustness, which a table of scores does without."""
    board.open.robustness.extend(robustness(table.open, project, judges))
    if by_held := board.headline is not board.open:
        checks = robustness(table.held, project, judges)
        board.headline.robustness.extend(replace(check, alternatives=[]) for check in checks)
    corrected = False
    for dimension in dimensions(project.benchmark):
        if cells := _open_cells(project, table.open, dimension):
            board.open.breakdowns[dimension] = cells
        if by_held and secrecy.shows_a_correction(table, dimension):
            corrected = True
        elif by_held and (cells := secrecy.cells(table, dimension)):
            board.headline.breakdowns[dimension] = cells
    for standing in board.standings:
        part = table.open if standing is board.open else table.held
        standing.unseen.extend(unseen_cells(part, standing.breakdowns.get(DATE_FIXED, [])))
    if by_held:
        board.headline.unseen[:] = map(as_held, board.headline.unseen)
    exposed = not secrecy.exposed.isdisjoint(case.id for case in table.held.cases)
    audit = np.array([[match for case in table.cases for match in case.audited]], float)
    (miss_rate,) = rates(audit, np.ones_like(audit))
    return replace(
        board,
        exposed=exposed,
        corrected=corrected,
        audited=audit.size,
        miss_rate=miss_rate,
        entry_results=entry_results(table.open),
        run_outcomes=partial(run_outcomes, table.open),
    )


def _open_cells(project: Project, table: OutcomeTable, dimension: str) -> list[Cell]:
    cells = [
        cell(table, label, chosen) for label, chosen in groups(table, dimension, project.benchmark).items()
    ]
    if dimension != "language":
        return cells
    return [replace(plain, figures=language_figures(table, plain.label, project.cases)) for plain in cells]


def _title(project: Project, key: BoardKey) -> str:
    details = [f"edition {key.edition}"] if len(project.editions(key.track)) > 1 else []
    details += [f"{name.replace('_', ' ')}: {value}" for name, value in key.conditions.items()]
    title = project.benchmark.tracks[key.track].title or key.track
    return f"{title} ({', '.join(details)})" if details else title


def _standing(
    project: Project, table: OutcomeTable, basis: Literal["held", "open"], *, ranks: bool
) -> Standing:
    names = order(table)
    comparison = _compare(table, names, int(table.ranked.sum()))
    ranges = comparison.rank_ranges.tolist() if ranks and table.cases else []
    return Standing(
        basis=basis,
        cases=len(table.cases),
        targets=len(table.targets),
        repositories=len({project.cases[case.id].repo for case in table.cases}),
        order=names,
        figures=figures(table, held=basis == "held"),
        rank_ranges={name: (best, worst) for name, (best, worst) in zip(names, ranges, strict=False)},
        comparison=comparison,
    )


def _rows(table: OutcomeTable, names: list[str]) -> list[int]:
    position = {bundle.id: number for number, bundle in enumerate(table.entries)}
    return [position[name] for name in names]


def _compare(table: OutcomeTable, names: list[str], ranked: int) -> Comparison:
    """Differences between all entries, with ranks and joint claims for the first `ranked` alone."""
    top, bottom = (part[_rows(table, names)] for part in ranked_fraction(table))
    among_ranked = compare(top[:ranked], bottom[:ranked])
    if ranked == len(names):
        return among_ranked
    ahead = np.zeros((len(names), len(names)), np.bool_)
    ahead[:ranked, :ranked] = among_ranked.ahead
    of_all = compare(top, bottom)
    return replace(among_ranked, difference=of_all.difference, low=of_all.low, high=of_all.high, ahead=ahead)


def entry_views(project: Project) -> dict[str, Entry]:
    """As far as they are known before scoring: none is settled or barred."""
    entries, boards = {}, boards_of(project)
    on_track = Counter(key.track for key, _ in boards)
    for key, bundles in boards:
        names = _names(bundles)
        variants = Counter(fold(bundle.submission.organization) for bundle in bundles)
        for bundle in bundles:
            record = project.record(bundle.id)
            count = 1 if record.run_by == "source" else variants[fold(bundle.submission.organization)]
            entries[bundle.id] = Entry(
                id=bundle.id,
                name=names[bundle.id],
                board=key.id,
                submission=bundle.submission,
                record=record,
                settled=False,
                barred=None,
                was_public=bundle.was_public,
                variants=count,
                logs=_open_logs(project, bundle),
                among=_title(project, key) if on_track[key.track] > 1 else None,
            )
    return dict(sorted(entries.items()))


def scored_entries(
    entries: dict[str, Entry], tables: list[OutcomeTable], boards: list[Board]
) -> dict[str, Entry]:
    scored = dict(entries)
    for table, board in zip(tables, boards, strict=True):
        month = board.mostly_fixed_by
        for bundle, settled, barred in zip(table.entries, table.settled.tolist(), table.barred, strict=True):
            cutoff = bundle.submission.knowledge_cutoff
            knows = bool(month and cutoff and cutoff >= month)
            scored[bundle.id] = replace(
                scored[bundle.id], settled=settled, barred=barred, may_know_fixes=knows
            )
    return scored


def _open_logs(project: Project, bundle: Bundle) -> dict[str, bytes]:
    rows = (row for row in bundle.rows if row.log and not project.cases[row.case].held) if bundle.logs else ()
    return bundle.with_rows(list(rows)).logs


def _names(bundles: list[Bundle]) -> dict[str, str]:
    """The shortest of each entry's possible names that no other entry of the board shares."""
    options = {}
    for bundle in bundles:
        submission = bundle.submission
        details = (
            submission.version,
            submission.model,
            submission.version and submission.model and f"{submission.version}, {submission.model}",
            submission.effort and ", ".join(filter(None, (submission.model, submission.effort))),
        )
        options[bundle.id] = [
            submission.tool,
            *(f"{submission.tool} ({detail})" for detail in (*details, bundle.id) if detail),
        ]
    uses = Counter(name for names in options.values() for name in {fold(name) for name in names})
    return {
        entry: next((name for name in names if uses[fold(name)] == 1), names[-1])
        for entry, names in options.items()
    }
