"""Boards, as the public may see them."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from needleboard.public.held import cells_subtract, held_cells, why_withheld
from needleboard.public.model import Board, Grid, OpenTarget, Standing
from needleboard.scoring.breakdowns import Cell, cell, dimensions, groups, label_of, language_figures
from needleboard.scoring.figures import figures
from needleboard.scoring.judges import Opinions
from needleboard.scoring.ranking import order, ranked_fraction
from needleboard.scoring.robustness import robustness
from needleboard.scoring.stats.comparison import Comparison, compare
from needleboard.scoring.tally import BoardTally, Tally, Target
from needleboard.store.project import Project

PREVIEW = "The held cases were left out of this build."


@dataclass(frozen=True)
class BoardViewer:
    """Makes the view of each of a project's boards."""

    project: Project
    tallies: list[BoardTally]
    opinions: Opinions
    # Breakdowns and robustness are for the site; a table of scores does without.
    details: bool
    # For a maintainer's own screen: rank by held cases however few they are.
    private: bool

    def board(self, tallied: BoardTally) -> Board:
        held_cases = sum(case.held for case in self.project.cases_of(tallied.track, tallied.edition).values())
        withheld = None if self.private else why_withheld(tallied, self.tallies)
        by_held = bool(tallied.held.cases) and not withheld
        on_open = self._standing(tallied, tallied.open, held=False, ranks=not tallied.held.cases)
        headline = self._standing(tallied, tallied.held, held=True, ranks=True) if by_held else on_open
        return Board(
            tallied.id,
            self._title(tallied),
            tallied.track,
            tallied.open.track,
            tallied.edition,
            tallied.conditions,
            headline,
            on_open,
            self._grid(tallied.open, headline.order),
            held_cases,
            PREVIEW if held_cases and self.project.open_only else withheld,
        )

    def _title(self, board: BoardTally) -> str:
        editions = {case.edition for case in self.project.cases_of(board.track).values()}
        details = [f"edition {board.edition}"] if len(editions) > 1 else []
        details += [f"{name.replace('_', ' ')}: {value}" for name, value in board.conditions.items()]
        title = board.open.track.title or board.track
        return f"{title} ({', '.join(details)})" if details else title

    def _standing(self, board: BoardTally, tally: Tally, *, held: bool, ranks: bool) -> Standing:
        ranked = board.ranked
        names = order(tally, ranked)
        comparison = _compare(tally, names, int(ranked.sum()))
        ranges = comparison.rank_ranges.tolist() if ranks and tally.cases else []
        checks = robustness(tally, ranked, self.project, board.track, self.opinions) if self.details else []
        return Standing(
            "held" if held else "open",
            len(tally.cases),
            len(tally.targets),
            len({self.project.cases[case.id].repo for case in tally.cases}),
            names,
            figures(tally, held=held),
            {name: (best, worst) for name, (best, worst) in zip(names, ranges, strict=False)},
            comparison,
            self._breakdowns(board, tally, held=held) if self.details else {},
            [replace(check, alternatives=[]) for check in checks] if held else checks,
        )

    def _label(self, dimension: str, target: Target) -> str:
        return label_of(target, dimension, self.project.cases[target.case])

    def _breakdowns(self, board: BoardTally, tally: Tally, *, held: bool) -> dict[str, list[Cell]]:
        benchmark, cases, ranked = self.project.benchmark, self.project.cases, board.ranked
        breakdowns = {}
        for dimension in dimensions(benchmark):
            labelled = groups(tally, dimension, benchmark, cases)
            if not held:
                cells = [cell(tally, label, chosen, ranked) for label, chosen in labelled.items()]
                if dimension == "language":
                    cells = [replace(one, figures=language_figures(tally, one.label, cases)) for one in cells]
            elif not cells_subtract(board, self.tallies, partial(self._label, dimension)):
                cells = held_cells(tally, labelled, ranked)
            else:
                cells = []
            if cells:
                breakdowns[dimension] = cells
        return breakdowns

    def _grid(self, tally: Tally, names: list[str]) -> Grid:
        named = dimensions(self.project.benchmark) if self.details else []
        targets = [
            OpenTarget(*target, {dimension: self._label(dimension, target) for dimension in named})
            for target in tally.targets
        ]
        rows = _rows(tally, names)
        return Grid(targets, tally.hits[rows], tally.possible[rows])


def _rows(tally: Tally, names: list[str]) -> list[int]:
    position = {bundle.id: number for number, bundle in enumerate(tally.entries)}
    return [position[name] for name in names]


def _compare(tally: Tally, names: list[str], ranked: int) -> Comparison:
    """Differences between all entries, with ranks and joint claims for the first `ranked` alone."""
    top, bottom = (part[_rows(tally, names)] for part in ranked_fraction(tally))
    among_ranked = compare(top[:ranked], bottom[:ranked])
    if ranked == len(names):
        return among_ranked
    ahead = np.zeros((len(names), len(names)), np.bool_)
    ahead[:ranked, :ranked] = among_ranked.ahead
    return replace(compare(top, bottom), ahead=ahead, rank_ranges=among_ranked.rank_ranges)
