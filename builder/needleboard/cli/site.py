"""`needleboard build` and `serve`."""

import gc
import subprocess
import sys
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated
from urllib.parse import unquote

import typer

from needleboard.formats.problems import refusal
from needleboard.formats.text import counted
from needleboard.public.log import report, say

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
    # A build keeps all that it loads until it ends, so collecting would find nothing.
    gc.set_threshold(0)
    from needleboard.public.view import published_view
    from needleboard.site.build import build_site
    from needleboard.site.settings import read_settings

    settings = read_settings(root)
    out = out or settings.site_dir
    load = partial(published_view, root, held, open_only=open_only)
    built = build_site(settings, load, out, check_links=check_links)
    report(built.warnings)
    say(f"Built {counted(built.pages, 'page')} ({built.size / 1e6:,.1f} MB) in {out}")


def serve(
    root: Root = HERE,
    held: Held = None,
    open_only: OpenOnly = False,
    port: Annotated[int, typer.Option(min=0, max=65535, help="The port. 0 picks a free one.")] = 8000,
) -> None:
    """Show the site on this computer, and rebuild it when its files change."""
    from needleboard.public.view import site_inputs
    from needleboard.site.addresses import base_path
    from needleboard.site.serving import Watcher, serve_folder
    from needleboard.site.settings import read_settings

    benchmark, folders = site_inputs(root, held)
    settings = read_settings(root)
    base = unquote(base_path(settings.applied_to(benchmark)))
    with TemporaryDirectory(prefix="needleboard-") as scratch:
        out = Path(scratch, "site")
        command = [sys.executable, "-m", "needleboard", "build", f"--root={root}", f"--out={out}"]
        command += [f"--held={held}"] * bool(held) + ["--open-only"] * open_only

        watcher = Watcher(Path(scratch), settings.file, folders)

        def rebuild() -> None:
            watcher.before_build()
            # In a process of its own: a build forks, which a server's threads would make unsafe.
            if subprocess.run(command, check=False).returncode:
                if not out.exists():
                    raise typer.Exit(1)
                say("Still serving the last good site.")

        rebuild()
        try:
            serve_folder(out, port, base, watcher, rebuild, lambda url: say(f"Serving on {url}"))
        except OSError as error:
            raise refusal(f"port {port}", error.strerror or "", "choose another with --port") from error
