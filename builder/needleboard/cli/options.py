"""Options that several commands take, and how a wrong value is refused."""

import inspect
import re
import sys
from collections.abc import Callable, Collection
from dataclasses import is_dataclass
from pathlib import Path
from typing import Annotated, Any, NoReturn

import typer

from needleboard.formats.problems import quoted, refusal, suggest
from needleboard.formats.text import printable

HERE = Path()

Root = Annotated[Path, typer.Option("--root", metavar="DIR", help="The benchmark's repository.")]
Held = Annotated[
    Path | None,
    typer.Option(
        "--held", metavar="DIR", help="The held folder. Default: NEEDLEBOARD_HELD, then benchmark.yaml."
    ),
]
OpenOnly = Annotated[
    bool, typer.Option("--open-only", help="Use the open cases alone; no held folder is needed.")
]


def _reason(text: str) -> str:
    if not text.strip():
        raise typer.BadParameter("give the reason that readers will see")
    return text.strip()


Reason = Annotated[
    str | None,
    typer.Option("--accept", metavar="REASON", parser=_reason, help="Record a correction, for this reason."),
]


def misuse(option: str, message: str) -> NoReturn:
    raise typer.BadParameter(printable(message), param_hint=f"--{option}")


def parse_shard(text: str) -> tuple[int, int]:
    found = re.fullmatch(r"(\d{1,4})/(\d{1,4})", text.strip())
    if not found or not 1 <= int(found[1]) <= int(found[2]):
        raise typer.BadParameter("write it as 2/4, counting from 1", param_hint="--shard")
    return int(found[1]), int(found[2])


def require_posix(command: str, otherwise: str) -> None:
    """Stop at once on Windows, which has no process groups and no `/bin/sh`."""
    if sys.platform == "win32":
        raise refusal(f"needleboard {command}", "it does not work on Windows", f"use WSL, or {otherwise}")


def confirm(question: str, done: str) -> None:
    """Ask before changing something on GitHub. `done` is the verb for that, such as "created"."""
    if not sys.stdin.isatty():
        raise refusal("--yes", f"there is no terminal to ask in, so nothing was {done}", "add it to go ahead")
    typer.confirm(question, abort=True)


def known_name(option: str, given: str, known: Collection[str]) -> str:
    """The known name that `given` is, in any letter case."""
    # Every command imports this module, and `build` starts a worker before it imports pydantic.
    from needleboard.store.parsing.files import spelled_as

    return spelled_as(given, known) or misuse(
        option, f"unknown value {quoted(given)}; {suggest(given, known)}"
    )


def known_names(option: str, given: list[str] | None, known: Collection[str]) -> frozenset[str]:
    return frozenset(known_name(option, value, known) for value in given or ())


def panel_option(panel: str, text: str, metavar: str | None = None, *names: str, **settings: Any) -> Any:
    """An option that the help shows in a panel with this title."""
    return typer.Option(*names, help=text, metavar=metavar, rich_help_panel=panel, **settings)


def with_option_groups(command: Callable[..., None]) -> Callable[..., None]:
    """A command's parameter can be a dataclass of options. It then has those options, after its own."""
    own = dict(inspect.signature(command).parameters)
    groups = {name: own.pop(name).annotation for name in list(own) if is_dataclass(own[name].annotation)}
    shared = {name: inspect.signature(group).parameters for name, group in groups.items()}

    def wrapper(**values: Any) -> None:
        for name, group in groups.items():
            values[name] = group(**{option: values.pop(option) for option in shared[name]})
        command(**values)

    options = [option for declared in (own, *shared.values()) for option in declared.values()]
    wrapper.__doc__ = command.__doc__
    wrapper.__annotations__ = {option.name: option.annotation for option in options}
    keywords = [option.replace(kind=option.KEYWORD_ONLY) for option in options]
    vars(wrapper)["__signature__"] = inspect.Signature(keywords)
    return wrapper


def bundle_folder(root: Path, given: Path) -> Path:
    """The folder of a bundle that is named by its folder, a file in it, its path from the root, or its id."""
    path = next(
        (path for path in (given, root / given, root / "submissions" / given) if path.exists()), given
    )
    return path.parent if path.is_file() else path
