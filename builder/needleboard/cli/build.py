"""`needleboard build`."""

import gc
import os
from pathlib import Path
from typing import Annotated

import typer

from needleboard.cli.options import HERE, Held, OpenOnly, Root
from needleboard.formats.text import counted
from needleboard.public.log import report, say


def command(
    root: Root = HERE,
    out: Annotated[
        Path | None,
        typer.Option("--out", metavar="DIR", help="Where the site goes. Default: site/ in the root."),
    ] = None,
    held: Held = None,
    open_only: OpenOnly = False,
    check_links: Annotated[
        bool, typer.Option("--check-links", help="Fail if a link within the site leads nowhere.")
    ] = False,
) -> None:
    """Validate, score and write the static site."""
    # A build keeps all that it loads until it ends, so collecting would find nothing.
    gc.set_threshold(0)
    # numpy's idle threads would spin on the cores that the page workers need.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    from needleboard.public.view import published_view
    from needleboard.site.build import build_site, size_warning

    out = out or root / "site"
    written = build_site(published_view(root, held, open_only=open_only), root, out, check_links=check_links)
    report(size_warning(written, out))
    say(f"Built {counted(written.pages, 'page')} ({written.size / 1e6:,.1f} MB) in {out}")
