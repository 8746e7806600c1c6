"""`needleboard build` and `serve`."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

import typer

from needleboard.formats.problems import Problem, refusal
from needleboard.formats.text import counted
from needleboard.public.log import report, say
from needleboard.public.view import publication
from needleboard.site.build import Built, build_site
from needleboard.site.frame.settings import read_settings, settings_file
from needleboard.site.live import LiveSite
from needleboard.site.serving import serve_site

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
    settings = read_settings(root)
    out = out or settings.site_dir
    built = build_site(settings, publication(root, held, open_only=open_only), out, check_links=check_links)
    report(built.warnings)
    say(f"Built {_size(built)} in {out}")


def _size(built: Built) -> str:
    return f"{counted(built.pages, 'page')} ({built.size / 1e6:,.1f} MB)"


def serve(
    root: Root = HERE,
    held: Held = None,
    open_only: OpenOnly = False,
    port: Annotated[int, typer.Option(min=0, max=65535, help="The port. 0 picks a free one.")] = 8000,
) -> None:
    """Show the site on this computer, and rebuild it when its files change."""

    def built(site: Built) -> None:
        report(site.warnings)
        say(f"Built {_size(site)}")

    def failed(problems: list[Problem]) -> None:
        report(problems)
        say("Still serving the last good site.")

    file = settings_file(root)
    with TemporaryDirectory(prefix="needleboard-", ignore_cleanup_errors=True) as scratch:
        site = LiveSite(
            Path(scratch, "site"), file, held, open_only=open_only, on_built=built, on_failed=failed
        )
        try:
            serve_site(site, Path(scratch), port, lambda url: say(f"Serving on {url}"))
        except OSError as error:
            raise refusal(f"port {port}", error.strerror or "", "choose another with --port") from error
