"""All of a site that does not depend on its results: the frame and the maintainers' pages."""

from collections.abc import Sequence
from typing import NamedTuple

from .authored import Authored, Frame
from .docs_dir import read_docs
from .embed_marks import MARK
from .material import render_frame
from .navigation import Tab
from .settings import Settings
from .templates import blaming_templates, loader, template_folders

_ON_CASE_PAGES = ("case.html", "page.html", "material.html", "parts/*.html")


class Design(NamedTuple):
    frame: Frame
    authored: Authored
    # The built-in pages of a case show no score, but a benchmark's own templates or tabs could.
    case_pages_need_scores: bool


def read_design(settings: Settings) -> Design:
    authored = read_docs(settings)
    overrides, built_in = template_folders(settings.root)
    extra = [
        authored.files[name] for name in settings.values.get("extra_css") or () if name in authored.files
    ]
    with blaming_templates(overrides):
        frame = render_frame(
            settings,
            loader(overrides, built_in),
            [overrides / "assets/custom.css", *extra],
            has_own_logo=(overrides / "assets/logo.svg").is_file(),
        )
    replaced = any(any(overrides.glob(pattern)) for pattern in _ON_CASE_PAGES)
    return Design(frame, authored, replaced or _has_embed(authored.tabs))


def _has_embed(tabs: Sequence[Tab]) -> bool:
    return any(MARK.search(tab.title) or _has_embed(tab.children) for tab in tabs)
