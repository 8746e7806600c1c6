"""The leaderboards. The first is also the home page."""

import math
from collections import Counter
from collections.abc import Callable
from typing import NamedTuple

from markupsafe import Markup

from needleboard.public.model import METRICS, Board, Cell, Figures, Rate, Standing
from needleboard.public.wording import dollars, duration, percent
from needleboard.site import addresses, charts
from needleboard.site.lead import Lead, board_lead, lead, ranked_rates
from needleboard.site.measures import Measure, measures
from needleboard.site.writer import Site, chunks, paged

ENTRIES_PER_PAGE = 100
_CATEGORIES = 12
_SOURCE_RATES = 3


class Chart(NamedTuple):
    """A chart, with the entries on its frontier and those that it cannot show."""

    title: str
    explanation: str
    svg: Markup
    frontier: list[str]
    missing: list[str]
    # What the missing entries lack.
    needs: str


class _Axis(NamedTuple):
    title: str
    read: Callable[[Figures], float | None]
    words: Callable[[float], str]
    format: str


_PRECISION = _Axis(
    METRICS["precision"].title,
    lambda figures: figures.value("precision"),
    percent,
    ".0%",
)
# Cases that an entry skipped or crashed on must not make it look cheap.
_COST = _Axis(
    "Cost per answered case",
    lambda figures: figures.cost_usd and figures.cost_usd / (figures.answered or figures.cases),
    dollars,
    "$,.3~r",
)
_TIME = _Axis("Seconds per case", lambda figures: figures.seconds, duration, ",.3~r")


def write(site: Site) -> None:
    if site.home is None:
        site.page("/", "no_board.html", "Leaderboard", search="")
    for board in site.view.boards:
        standing = board.headline
        categories = [cell for cell in standing.breakdowns.get("category", ()) if not cell.merged]
        if not categories:
            standing, categories = board.open, board.open.breakdowns.get("category", [])
        largest = sorted(categories, key=lambda cell: (cell.label == "unlabelled", -cell.targets))[
            :_CATEGORIES
        ]
        rates = ranked_rates(board, board.headline)
        context = {
            "board": board,
            "lead": board_lead(board),
            "rates": rates,
            "scale": _scale(rates),
            "any_estimate": not board.track.task.takes_patches
            and any(figures.false_is_estimated for figures in board.headline.figures.values()),
            "ranked_measure": measures(board)[0],
            "columns": _columns(board),
            "source_rates": _source_rates(site, board),
            "charts": _charts(site, board),
            "category_basis": standing.basis,
            "categories": [_card(board, cell) for cell in largest],
        }
        pages = list(paged(addresses.board(board.id), chunks(board.headline.order, ENTRIES_PER_PAGE)))
        summary = f"Leaderboard. {board.track.description or ''}"
        for pager, names in pages:
            site.page(pager, "board.html", board.title, search=summary, names=names, **context)
            if board is site.home and pager.number == 1:
                site.page("/", "board.html", "Leaderboard", search="", names=names, pager=pager, **context)


def _scale(rates: dict[str, Rate]) -> float:
    """Where the bars end: the first quarter that holds every interval."""
    highest = max((rate.high for rate in rates.values()), default=1)
    return max(math.ceil(highest * 4), 1) / 4


def _card(board: Board, cell: Cell) -> tuple[Cell, Lead, float | None]:
    """A category, who leads it, and the top score of a ranked entry."""
    ranked = (rate.value for name, rate in cell.rates.items() if name in board.headline.rank_ranges)
    return cell, lead(cell.rates, cell.rank_ranges, cell.cases), max(ranked, default=None)


def _columns(board: Board) -> list[tuple[Measure, Standing]]:
    """After the ranked figure. What held cases must not tell comes from the open ones."""
    columns = []
    for measure in measures(board)[1:]:
        open_only = measure.key in METRICS and METRICS[measure.key].open_only
        standing = board.open if open_only else board.headline
        shown = [figure for figure in map(measure.read, standing.figures.values()) if figure]
        # A column that says that every entry is free takes room and tells none apart.
        free = measure.key == "cost" and not any(figure.value for figure in shown)
        if measure.on_board and shown and not free:
            columns.append((measure, standing))
    return columns


def _source_rates(site: Site, board: Board) -> list[str]:
    """The commonest rates that an imported source published only as totals."""
    names = (rate for name in board.headline.order for rate in site.view.entries[name].record.source_rates)
    return [name for name, _ in Counter(names).most_common(_SOURCE_RATES)]


def _charts(site: Site, board: Board) -> list[Chart]:
    metric = board.track.metric
    wanted = [
        ("Precision and recall", "Up and to the right is better.", _PRECISION, "recall", "precision"),
        ("What a better score costs", "Up and to the left is better.", _COST, metric, "cost"),
        ("How long a better score takes", "Up and to the left is better.", _TIME, metric, "time"),
    ]
    entries = [site.view.entries[name] for name in board.headline.order]
    drawn = []
    for title, explanation, axis, y_metric, needs in wanted:
        points, missing, y_title = [], [], METRICS[y_metric].title
        for entry in (entry for entry in entries if entry.settled and not entry.submission.withdrawn):
            figures = board.headline.figures[entry.id]
            x, rate = axis.read(figures), figures.rates.get(y_metric)
            if x is None or rate is None:
                missing.append(entry.name)
            else:
                tooltip = f"{entry.name}. {y_title}: {percent(rate.value)}. {axis.title}: {axis.words(x)}."
                points.append(charts.Point(entry.name, x, rate, tooltip, not entry.unranked))
        # One point, or points in one vertical line, show no trade-off.
        if len({point.x for point in points}) > 1:
            best = charts.frontier(points, more_x_is_better=axis is _PRECISION)
            svg = charts.scatter(points, best, axis.title, y_title, axis.format)
            drawn.append(Chart(title, explanation, svg, [point.name for point in best[::-1]], missing, needs))
    return drawn
