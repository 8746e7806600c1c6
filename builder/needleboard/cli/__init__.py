"""The command line.

Each command is a function with its name, in the module with that name unless `_MODULES` gives another.
"""

import atexit
import gc
import os
import sys
from collections.abc import Iterable
from importlib import import_module
from io import TextIOWrapper
from typing import Annotated

import typer

from needleboard.formats.problems import DataError, ResumedError, system_problem
from needleboard.public.log import report, say
from needleboard.system.model_variables import withholding_key
from needleboard.system.parallel import forking

from .options import with_option_groups

COMMANDS = {
    "For vendors": ("run", "bundle", "encrypt", "validate"),
    "For everyone": ("score", "build", "serve"),
    "For maintainers": (
        *("init", "import", "mine", "accept", "hold", "publish", "settle", "seal", "retire"),
        *("review", "record", "promote", "judge", "verify", "rescore", "upgrade", "schema"),
    ),
}
_PANELS = {name: panel for panel, names in COMMANDS.items() for name in names}
# Only workflows call these, so the main help leaves them out.
_ALL = (*_PANELS, "check-pr", "report")
_MODULES = dict.fromkeys(("hold", "seal", "retire", "encrypt"), "held")
_MODULES |= {"promote": "record", "schema": "init", "import": "import_", "report": "reporting"}


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        say(f"needleboard {version('needleboard')}")
        raise typer.Exit


_VERSION = typer.Option(
    "--version", callback=_print_version, is_eager=True, help="Show the version and exit."
)


def _main_options(version: Annotated[bool, _VERSION] = False) -> None:
    """Leaderboards for tools that find and fix bugs."""


def make_app(names: Iterable[str] = _ALL) -> typer.Typer:
    # Rich tracebacks can print local variables, and those can hold held truth.
    app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
    app.callback()(_main_options)
    for name in names:
        function = name.replace("-", "_")
        module = import_module(f"{__name__}.{_MODULES.get(name, function)}")
        if hasattr(module, "app"):
            app.add_typer(module.app, name=name, rich_help_panel=_PANELS[name])
        else:
            command = with_option_groups(getattr(module, function))
            app.command(name, rich_help_panel=_PANELS.get(name), hidden=name not in _PANELS)(command)
    return app


def main(arguments: list[str] | None = None) -> None:
    """Run one command. Only its module is imported: importing all would double a short command's time."""
    arguments = sys.argv[1:] if arguments is None else arguments
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    # A build makes millions of objects and little garbage. At the usual threshold it takes a quarter longer.
    gc.set_threshold(2_000_000, 50, 100)
    # Collecting at exit would be a quarter of a short command's time.
    atexit.register(gc.freeze)
    # A tool under test inherits the environment, and these variables would change how it runs.
    if arguments[:1] != ["run"]:
        # Workers already use every core, so numpy gets no threads of its own.
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
        # Looking for plugins takes time, and one would be shown all held truth.
        os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "__all__")
    try:
        with forking(), withholding_key():
            make_app(arguments[:1] if arguments and arguments[0] in _ALL else _ALL)(arguments, "needleboard")
    except ResumedError as resumed:
        say(str(resumed))
    except DataError as error:
        report(error.problems)
        for note in getattr(error, "__notes__", ()):
            print(note, file=sys.stderr)
        sys.exit(1)
    except OSError as error:
        report([system_problem(error)])
        sys.exit(1)
