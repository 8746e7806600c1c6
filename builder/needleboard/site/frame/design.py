"""All of a site that does not depend on its results: the frame, the maintainers' pages and the templates."""

from typing import NamedTuple

from .authored import Authored, Frame
from .settings import Settings
from .templates import Compiled, blaming_templates, environment, loader, template_folders

# Every site has these, so they are compiled once, while a core is free.
_PAGES = ("frame", "page", "case", "board", "board_page", "entry", "method", "label", "heatmap")
_PARTS = ("notices", "ui", "code", "bugs", "runs", "entry_label", "lead", "ranking", "entry_lists")


class Design(NamedTuple):
    frame: Frame
    authored: Authored
    compiled: Compiled


def read_design(settings: Settings, compiled: Compiled) -> Design:
    # A build asks this of a worker, and need not import MkDocs itself.
    from .docs_dir import read_docs
    from .material import render_frame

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
        templates = environment(settings.root, frame.source, compiled)
        for name in (*_PAGES, *(f"parts/{part}" for part in _PARTS)):
            templates.get_template(f"{name}.html")
    return Design(frame, authored, compiled)
