"""Put the finance dashboard together from its panels."""

import logging
from collections.abc import Callable

log = logging.getLogger(__name__)

Panel = Callable[[str], str]


def render_panel(title: str, panel: Panel, month: str) -> dict[str, str]:
    try:
        return {"title": title, "state": "ready", "text": panel(month)}
    except Exception:
        log.exception("the panel %r failed for %s", title, month)
        return {"title": title, "state": "failed", "text": "These figures are not available."}


def render(panels: dict[str, Panel], month: str) -> list[dict[str, str]]:
    return [render_panel(title, panel, month) for title, panel in panels.items()]
