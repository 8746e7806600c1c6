"""`needleboard validate`."""

import json
from pathlib import Path
from typing import Annotated, Literal

import typer

from needleboard.formats.problems import DataError
from needleboard.formats.text import counted
from needleboard.public.log import say, shown
from needleboard.store.loading import find_problems

from .options import HERE, Root, bundle_folder


def validate(
    bundles: Annotated[
        list[Path] | None, typer.Argument(help="Bundle folders or ids. Default: everything.")
    ] = None,
    root: Root = HERE,
    held: Annotated[Path | None, typer.Option(metavar="DIR", help="Check this held folder too.")] = None,
    output: Annotated[
        Literal["text", "json"], typer.Option("--format", help="How to print problems.")
    ] = "text",
) -> None:
    """Report every problem in the bundles and the benchmark's files. Needs no truth."""
    checked = 0
    try:
        project, problems = find_problems(root, [bundle_folder(root, given) for given in bundles or ()], held)
        checked = len(project.bundles)
    except DataError as error:
        problems = list(error.problems)
    problems = shown(problems)
    errors = sum(problem.severity == "error" for problem in problems)
    if output == "json":
        fields = ("file", "line", "field", "severity", "cause", "remedy")
        listed = [{field: getattr(problem, field) for field in fields} for problem in problems]
        print(json.dumps({"valid": not errors, "problems": listed}, indent=2, default=str))
    else:
        for problem in problems:
            print(problem)
        state = counted(errors, "error") if errors else f"{counted(checked, 'bundle')} valid"
        say(f"{state}, {counted(len(problems) - errors, 'warning')}.")
    raise typer.Exit(1 if errors else 0)
