"""`needleboard build`."""

from pathlib import Path
from typing import Annotated

import typer

from needleboard.public.log import report, say
from needleboard.site.charts import renderer

from .options import HERE, Held, OpenOnly, Root


def build(
    root: Root = HERE,
    out: Annotated[
        Path | None,
        typer.Option(
            "--out", metavar="DIR", help="Where the site goes. Default: `site_dir` in mkdocs.yml, or site/."
        ),
    ] = None,
    held: Held = None,
    open_only: OpenOnly = False,
    check_links: Annotated[
        bool, typer.Option("--check-links", help="Fail if a link within the site leads nowhere.")
    ] = False,
) -> None:
    """Validate, score and write the static site."""
    with renderer.started_in_a_worker():
        # These imports keep one core busy while the renderer starts on the other.
        from needleboard.public.view import publication
        from needleboard.site.build import build_site
        from needleboard.site.frame.settings import read_settings

        settings = read_settings(root)
        out = out or settings.site_dir
        built = build_site(
            settings, publication(root, held, open_only=open_only), out, check_links=check_links
        )
    report(built.warnings)
    say(f"Built {built.extent} in {out}")
