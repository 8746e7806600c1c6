"""A board's charts: its trade-offs, and its best score over time."""

import datetime
from collections.abc import Callable, Sequence
from typing import NamedTuple

from markupsafe import Markup

from needleboard.public.model import METRICS, Board, Figures
from needleboard.public.wording import dollars, duration, percent
from needleboard.site.charts import scatter as charts
from needleboard.site.parts.dates import result_dates
from needleboard.site.writer import Site

CHART_NAMES = ("precision", "cost", "time", "history")


class Chart(NamedTuple):
    """A chart's design and, once it is drawn, its frontier and the entries that it cannot show."""

    title: str
    explanation: str
    axis: charts.Axis
    words: Callable[[float], str]
    # What the missing entries lack.
    needs: str
    # What the dashed line shows.
    line: str
    # Without one, the board's ranked metric.
    metric: str | None = None
    svg: Markup = Markup()
    frontier: Sequence[str] = ()
    missing: Sequence[str] = ()
    # How many points have no label.
    unnamed: int = 0


_DESIGNS = {
    "precision": Chart(
        "Precision and recall",
        "Up and to the right is better.",
        charts.Axis(METRICS["precision"].title, "rate", ".0%"),
        percent,
        "precision",
        "the highest recall to be had with at least that precision",
        metric="recall",
    ),
    "cost": Chart(
        "What a better score costs",
        "Up and to the left is better.",
        charts.Axis("Cost per answered case", "amount", "$,.3~r"),
        dollars,
        "cost",
        "the best score to be had for that cost or less",
    ),
    "time": Chart(
        "How long a better score takes",
        "Up and to the left is better.",
        charts.Axis("Seconds per case", "amount", ",.3~r"),
        duration,
        "time",
        "the best score to be had in that time or less",
    ),
    "history": Chart(
        "The best score over time",
        "Every score is today’s, so all are measured against the same known bugs.",
        charts.Axis("Date", "day"),
        lambda day: datetime.date.fromordinal(int(day)).isoformat(),
        "date",
        "the best score up to that day",
    ),
}


def chart(site: Site, board: Board, name: str) -> Chart | None:
    """None if there is too little to draw. Its figures are those of the board's table, and no others."""
    design = _DESIGNS[name]
    axis, metric = design.axis, design.metric or board.track.metric
    entries = [site.view.entries[listed] for listed in board.headline.order]
    plotted = [entry for entry in entries if entry.settled and not entry.submission.withdrawn]
    dates = result_dates(site.view, board) if name == "history" else {}
    days = {entry: date.toordinal() for entry, date in dates.items()}
    points, missing, y_title = [], [], METRICS[metric].title
    for entry in plotted:
        figures = board.headline.figures[entry.id]
        x = days.get(entry.id) if name == "history" else _trade_off(figures, name)
        if x is None or (rate := figures.rates.get(metric)) is None:
            missing.append(entry.name)
        else:
            tooltip = f"{entry.name}. {y_title}: {percent(rate.value)}. {axis.title}: {design.words(x)}."
            points.append(charts.Point(entry.name, x, rate, tooltip, not entry.unranked))
    # One point, or points in one vertical line, show no trade-off and no change.
    if len({point.x for point in points}) < 2:
        return None
    best = charts.frontier(points, more_x_is_better=axis.kind == "rate")
    named = [
        f"{point.name} ({percent(point.y)}, {design.words(point.x)})" if name == "history" else point.name
        for point in reversed(best)
    ]
    svg, unnamed = charts.scatter(points, best, axis, y_title)
    return design._replace(svg=svg, frontier=named, missing=missing, unnamed=unnamed)


def _trade_off(figures: Figures, name: str) -> float | None:
    if name == "cost":
        # Cases that an entry skipped or crashed on must not make it look cheap.
        return figures.cost_usd and figures.cost_usd / (figures.answered or figures.cases)
    return figures.seconds if name == "time" else figures.value(name)
