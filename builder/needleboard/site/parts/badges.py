"""An entry's badge, and the text that puts it in a README."""

import re
from typing import NamedTuple
from urllib.parse import quote

from markupsafe import Markup

from needleboard.public import wording
from needleboard.public.model import METRICS, Board, Entry
from needleboard.public.wording import shorten
from needleboard.site import addresses
from needleboard.site.writer import Site

_MARKDOWN_SIGNS = re.compile(r"[\\`*_\[\]<>&!~|$]")


class Snippets(NamedTuple):
    """The badge as a link to its entry. Its description has no figure, which would go stale."""

    description: str
    markdown: str
    html: str


def snippets(site: Site, entry: Entry) -> Snippets:
    """Where the benchmark states no address, `SITE` stands for it."""
    benchmark = site.view.benchmark
    base = quote(addresses.published(benchmark, "") or "SITE", safe="%/:@[]")
    image, page = base + addresses.badge(entry.id), base + addresses.entry(entry.id)
    description = f"{shorten(entry.name, 100)} on {shorten(benchmark.name, 100)}"
    escaped = _MARKDOWN_SIGNS.sub(r"\\\g<0>", description)
    html = Markup('<a href="{}"><img src="{}" alt="{}"></a>').format(page, image, description)
    return Snippets(description, f"[![{escaped}]({image})]({page})", str(html))


def badge(site: Site, board: Board, entry: Entry) -> bytes:
    """It travels without its page, so it carries every caveat itself."""
    standing, view = board.headline, site.view
    figures, rank = standing.figures[entry.id], standing.rank_ranges.get(entry.id)
    metric, score = METRICS[board.track.metric], wording.percent(figures.value(board.track.metric))
    parts = {
        f"{metric.short_title or metric.title} {score}": entry.settled,
        f"rank {wording.rank(rank)} of {len(standing.rank_ranges)}": rank and not board.withheld,
        f"{len(board.waiting)} still being judged": rank and board.waiting,
        f"provisional: {wording.progress(figures)}": not entry.settled,
        f"{entry.barred}, not ranked": entry.barred,
        "matched automatically": board.track.accepts_auto,
        "tests only": board.track.judging == "tests",
        "open cases only": board.withheld,
        "demonstration": view.benchmark.demonstration,
    }
    message = " · ".join(part for part, holds in parts.items() if holds)
    label = shorten(view.benchmark.name, 40) + (
        f" · {shorten(board.title, 50)}" if len(view.boards) > 1 else ""
    )
    return site.render(
        "badge.svg",
        label=label,
        message=f"{shorten(entry.name, 60)}: {'withdrawn' if entry.submission.withdrawn else message}",
        ranked=bool(rank) and not board.withheld,
    )
