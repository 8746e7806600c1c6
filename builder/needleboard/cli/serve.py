"""`needleboard serve`."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

import typer

from needleboard.formats.problems import Problem, refusal
from needleboard.public.log import report, say
from needleboard.site.build import Built
from needleboard.site.frame.settings import settings_file
from needleboard.site.live import LiveSite
from needleboard.site.serving import serve_site

from .options import HERE, Held, OpenOnly, Root


def serve(
    root: Root = HERE,
    held: Held = None,
    open_only: OpenOnly = False,
    port: Annotated[int, typer.Option(min=0, max=65535, help="The port. 0 picks a free one.")] = 8000,
) -> None:
    """Show the site on this computer, and rebuild it when its files change."""

    def built(site: Built) -> None:
        report(site.warnings)
        say(f"Built {site.extent}")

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
