"""`needleboard serve`."""

import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

import typer

from needleboard.cli.options import HERE, Held, OpenOnly, Root
from needleboard.formats.problems import DataError, Problem
from needleboard.public.log import say


def command(
    root: Root = HERE,
    held: Held = None,
    open_only: OpenOnly = False,
    port: Annotated[int, typer.Option(min=0, max=65535, help="The port. 0 picks a free one.")] = 8000,
) -> None:
    """Show the site on this computer, and rebuild it when its files change."""
    from needleboard.public.view import site_inputs
    from needleboard.site.addresses import base_path
    from needleboard.site.material import serve

    benchmark, folders = site_inputs(root, held)
    with TemporaryDirectory(prefix="needleboard-") as scratch:
        out = Path(scratch, "site")
        build = [sys.executable, "-m", "needleboard", "build", f"--root={root}", f"--out={out}"]
        build += [f"--held={held}"] * bool(held) + ["--open-only"] * open_only

        def rebuild() -> None:
            # In a process of its own: a build forks, which a server's threads would make unsafe.
            if subprocess.run(build, check=False).returncode:
                if not out.exists():
                    raise typer.Exit(1)
                say("Still serving the last good site.")

        rebuild()
        try:
            serve(out, port, base_path(benchmark), folders, rebuild, lambda url: say(f"Serving on {url}"))
        except OSError as error:
            raise DataError(
                Problem(f"port {port}", error.strerror or "", "choose another with --port")
            ) from error
