"""Scatter charts as inline SVG, whose colours come from the page."""

import json
import math
import re
from datetime import date
from itertools import pairwise
from typing import Literal, NamedTuple

from markupsafe import Markup

from needleboard.public.model import Rate
from needleboard.public.wording import shorten

from .labels import FONT, Box, Spot, place_labels
from .renderer import SPEC, render
from .text import fitted

WIDTH, HEIGHT = 400, 290
# Names can reach a little way into the padding.
_ROOM = Box(2, -10, WIDTH + 14, HEIGHT + 8)
_LABEL_WIDTH = 190
# More names than this would hide the points. The frontier and the top of the board come first.
_MOST_LABELS = 20
# Beyond this many points, their intervals would hide them.
_INTERVALS = 30
# Amounts that differ by more than this factor get a logarithmic axis.
_LOG_SPREAD = 30


class Axis(NamedTuple):
    """What runs across a chart: a rate, an amount, or a day as its ordinal."""

    title: str
    kind: Literal["rate", "amount", "day"]
    # A d3 format. Days need none.
    format: str = ""


class Point(NamedTuple):
    """An entry on a chart."""

    name: str
    x: float
    rate: Rate
    tooltip: str
    # Entries without a rank are drawn hollow, and are never on the frontier.
    ranked: bool

    @property
    def y(self) -> float:
        return self.rate.value


def frontier(points: list[Point], *, more_x_is_better: bool) -> list[Point]:
    """The ranked points that no other beats on one axis and at least equals on the other."""
    best: list[Point] = []
    for point in sorted(points, key=lambda point: (-point.x if more_x_is_better else point.x, -point.y)):
        if point.ranked and (
            not best or point.y > best[-1].y or (point.x, point.y) == (best[-1].x, best[-1].y)
        ):
            best.append(point)
    return best


def scatter(points: list[Point], best: list[Point], axis: Axis, y_title: str) -> tuple[Markup, int]:
    """The chart, and how many of its points it has no room to name."""
    least, most = min(point.x for point in points), max(point.x for point in points)
    logarithmic = axis.kind == "amount" and least > 0 and most > _LOG_SPREAD * least
    if axis.kind == "day":
        margin = max((most - least) * 0.06, 3)
        x_domain = [least - margin, most + margin]
    elif logarithmic:
        x_domain = [least / 1.6, most * 1.6]
    else:
        x_domain = [0, _top(most) if axis.kind == "rate" else most * 1.12 or 1]
    top = _top(max(point.rate.high if len(points) <= _INTERVALS else point.y for point in points))
    along = math.log if logarithmic else float
    start, end = map(along, x_domain)

    def spot(point: Point) -> Spot:
        return (along(point.x) - start) / (end - start) * WIDTH, (1 - point.y / top) * HEIGHT

    x_scale = {"type": "log" if logarithmic else "linear", "domain": x_domain, "nice": False, "zero": False}
    x_axis: dict[str, object] = {"title": axis.title + (" (log scale)" if logarithmic else "")}
    x_axis |= _day_ticks(*x_domain) if axis.kind == "day" else {"format": axis.format}
    if logarithmic:
        decades = range(math.floor(math.log10(least)) - 1, math.ceil(math.log10(most)) + 1)
        ticks = [step * 10.0**power for power in decades for step in ((1, 3) if len(decades) < 7 else (1,))]
        x_axis["values"] = [tick for tick in ticks if x_domain[0] <= tick <= x_domain[1]]
    # Over time, the line of the best score runs on to the day of the latest entry.
    still_best = [point._replace(x=most) for point in best[-1:] if axis.kind == "day"]
    line = _steps([spot(point) for point in best + still_best])
    labels, unnamed = _labels({point: spot(point) for point in [*reversed(best), *points]}, line)
    spec = json.loads(SPEC.read_bytes())
    y_axis = {"title": y_title, "format": ".0%", "titleX": -46}
    spec["encoding"]["x"] |= {"scale": x_scale, "axis": x_axis}
    spec["encoding"]["y"] |= {"scale": {"domain": [0, top]}, "axis": y_axis}
    spec["params"] = [{"name": "step", "value": "step-before" if axis.kind == "rate" else "step-after"}]
    spec["datasets"] = {
        "intervals": [_row(point) for point in points if len(points) <= _INTERVALS],
        "frontier": [_row(point) for point in best + still_best],
        "points": [_row(point) | {"best": point in best} for point in points],
        "labels": labels,
        "pointers": [label for label in labels if label["joined"]],
    }
    return _inline(render(spec)), unnamed


def _day_ticks(start: float, end: float) -> dict[str, object]:
    """At most four: on the first of a month, or on any day where the axis is too short for that."""
    # A date is centred on its tick, so the ends of the axis are left free.
    start, end = start + 0.07 * (end - start), end - 0.07 * (end - start)
    days = range(max(math.ceil(start), 1), min(math.floor(end), date.max.toordinal()) + 1)
    firsts = [day for day in days if date.fromordinal(day).day == 1]
    ticks, words = (firsts, "%b %Y") if len(firsts) > 2 else (list(days), "%-d %b %Y")
    milliseconds = f"(datum.value - {date(1970, 1, 1).toordinal()}) * 86400000"
    return {
        "values": ticks[:: math.ceil(len(ticks) / 4)],
        "labelFlush": False,
        "labelExpr": f"utcFormat({milliseconds}, '{words}')",
    }


def _top(rate: float) -> float:
    return min(math.ceil(rate * 10 + 0.2) / 10, 1)


def _row(point: Point) -> dict[str, object]:
    return {
        "x": point.x,
        "y": point.y,
        **vars(point.rate),
        "tooltip": _valid(point.tooltip),
        "ranked": point.ranked,
    }


def _valid(text: str) -> str:
    """Text without the characters that XML forbids, on which the renderer would crash."""
    return "".join(sign if sign.isprintable() else " " for sign in shorten(text, 300))


def _steps(spots: list[Spot]) -> list[Spot]:
    """The corners of the frontier's line, which goes sideways from each point and then up to the next."""
    return spots[:1] + [corner for one, two in pairwise(spots) for corner in ((two[0], one[1]), two)]


def _labels(spots: dict[Point, Spot], line: list[Spot]) -> tuple[list[dict[str, object]], int]:
    """Labels for the points, in order, and how many points are left without one."""
    named = list(spots)[:_MOST_LABELS]
    texts = [(fitted(_valid(point.name), FONT, _LABEL_WIDTH), spots[point]) for point in named]
    placed = place_labels(texts, _ROOM, list(spots.values()), line)
    labels = [{"x": named[n].x, "y": named[n].y, **label._asdict()} for n, label in sorted(placed.items())]
    return labels, len(spots) - len(labels)


def _inline(svg: str) -> Markup:
    """Vega escapes the text. Its `aria-label`s become tooltips, as screen readers have the board's table."""
    svg = re.sub(r'<path aria-label="([^"]*)"([^<>]*)/>', _with_tooltip, svg)
    svg = re.sub(r">[^<]+<", lambda text: text[0].replace('"', "&#34;"), svg)
    return Markup(re.sub(r' (?:role|aria-\w+|class|font-family|pointer-events)="(?![\s>]|/>)[^"]*"', "", svg))


def _with_tooltip(point: re.Match[str]) -> str:
    return f"<path{point[2]}><title>{point[1]}</title></path>"
