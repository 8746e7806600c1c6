"""The command line. Each command is a module with a `command` function or an `app` of subcommands."""

import atexit
import gc
import sys
from collections.abc import Iterable
from importlib import import_module
from io import TextIOWrapper

import typer

from needleboard.formats.problems import DataError, Problem
from needleboard.public.log import report

COMMANDS = {
    "For vendors": ("run", "bundle", "validate"),
    "For everyone": ("score", "build", "serve"),
    "For maintainers": (
        *("init", "import", "mine", "accept", "hold", "seal", "retire"),
        *("review", "record", "promote", "judge", "verify", "rescore", "schema"),
    ),
    "For workflows": ("check-pr",),
}
_PANELS = {name: panel for panel, names in COMMANDS.items() for name in names}


def make_app(names: Iterable[str] = _PANELS) -> typer.Typer:
    # Rich tracebacks can print local variables, and those can hold held truth.
    app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
    app.callback(help="Leaderboards for tools that find and fix bugs.")(lambda: None)
    for name in names:
        module = import_module(f"{__name__}.{'import_' if name == 'import' else name.replace('-', '_')}")
        if hasattr(module, "app"):
            app.add_typer(module.app, name=name, rich_help_panel=_PANELS[name])
        else:
            app.command(name, rich_help_panel=_PANELS[name])(module.command)
    return app


def main(arguments: list[str] | None = None) -> None:
    """Run one command, importing only its module."""
    arguments = sys.argv[1:] if arguments is None else arguments
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    # Loading makes millions of objects and no garbage. Collecting, at exit too, would double the time.
    gc.set_threshold(2_000_000, 50, 100)
    atexit.register(gc.freeze)
    try:
        make_app(arguments[:1] if arguments and arguments[0] in _PANELS else _PANELS)(
            arguments, "needleboard"
        )
    except DataError as error:
        report(error.problems)
        sys.exit(1)
    except OSError as error:
        remedy = "check the path, its permissions and the free space, then run the command again"
        report([Problem(error.filename or "needleboard", error.strerror or repr(error), remedy)])
        sys.exit(1)
