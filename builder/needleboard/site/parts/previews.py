"""The images that chat and social sites show for a shared link. They need the site's full address."""

from textwrap import wrap

import vl_convert

from needleboard.public.model import METRICS, Board
from needleboard.public.wording import figure
from needleboard.site.charts.text import fitted, width
from needleboard.site.writer import Site

from .lead import ranked_rates

_ROWS = 5


def write(site: Site) -> None:
    if not site.view.benchmark.url:
        return
    _draw(site, None, lines=wrap(site.description[:1000], 62, max_lines=4, placeholder="…"))
    for board in site.view.boards:
        standing, metric = board.headline, board.track.metric
        rates = ranked_rates(board, standing)
        ranked = [name for name in standing.order if name in standing.rank_ranges and name in rates]
        rows = [
            (
                standing.rank_ranges[name],
                site.view.entries[name].name,
                figure(standing.figures[name], metric),
                rates[name],
            )
            for name in ranked
        ]
        _draw(site, board, rows=rows[:_ROWS], ranked=len(rows), metric=METRICS[metric])


def _draw(site: Site, board: Board | None, **context: object) -> None:
    svg = site.render("preview.svg", board=board, fitted=fitted, width=width, **context).decode()
    site.file(site.preview(board), vl_convert.svg_to_png(svg))
