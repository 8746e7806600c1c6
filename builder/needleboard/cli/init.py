"""`needleboard init` and `schema`, which write files that every benchmark has."""

import re
import sys
from pathlib import Path
from typing import Annotated

import typer

from needleboard.formats.schemas import FOLDER, schema_files
from needleboard.maintain.starting import github_address, is_started, remote_of, start
from needleboard.public.log import say
from needleboard.store.writing.transaction import transaction

from .options import HERE, Root


def _web_address(text: str) -> str:
    if not re.fullmatch(r'https?://[^\s<>"@]+', text) or not text.isprintable():
        raise typer.BadParameter("give an address that starts with https://, and has no password")
    return text


def _repository(text: str) -> str:
    return github_address(text) or _web_address(text)


def init(
    folder: Annotated[
        Path, typer.Argument(metavar="DIR", help="A new or empty folder, or a benchmark to complete.")
    ],
    name: Annotated[str | None, typer.Option(help="The benchmark's name. Default: the folder's.")] = None,
    repository: Annotated[
        str | None,
        typer.Option(
            metavar="OWNER/NAME", parser=_repository, help="Its repository. Default: the folder's `origin`."
        ),
    ] = None,
    url: Annotated[
        str | None,
        typer.Option(
            metavar="ADDRESS", parser=_web_address, help="Its site. Default: the repository's GitHub Pages."
        ),
    ] = None,
    held: Annotated[
        Path | None, typer.Option("--held", metavar="DIR", help="The held folder. Default: DIR-held.")
    ] = None,
) -> None:
    """Start a benchmark, with its workflows, a first case and a held folder beside it."""
    root = folder.resolve()
    is_new = not is_started(root)
    if is_new and not (repository or remote_of(root)) and sys.stdin.isatty() and sys.stdout.isatty():
        question = "Its repository on GitHub, as OWNER/NAME (Enter for none yet)"
        repository = typer.prompt(
            question, "", show_default=False, value_proc=lambda text: text.strip() and _repository(text)
        )
    given = {"name": (name or "").strip()[:200], "repository": repository, "url": url}
    with transaction(root, "init", once_with=(given, held)) as change:
        project = start(change, root, held, {field: text for field, text in given.items() if text})
    benchmark = project.benchmark
    if not is_new:
        say(f"Completed the benchmark in {folder}, and left its cases as they were.")
    elif project.held_folder:
        private = project.held_folder
        say(f"Wrote a benchmark to {folder}, and its private held folder, with its key, to {private}.")
    else:
        say(f"Wrote a benchmark to {folder}.")
    if not benchmark.recipients:
        say("It has no held folder, as one beside it would lie in a git repository. To hold cases, repeat")
        say("this command with --held and a folder outside that repository.")
    if benchmark.repository:
        say(f"Submissions and disputes go to {benchmark.repository}.")
        say(
            f"The site's address is {benchmark.url}."
            if benchmark.url
            else "Give the site's address with --url."
        )
    else:
        say("The site cannot link to submissions or disputes until you publish it, or give --repository.")
    say(f"Next: needleboard serve --root {folder}")


def schema(root: Root = HERE) -> None:
    """Write the JSON Schemas of the file formats."""
    files = schema_files()
    with transaction(root, "schema") as change:
        for name, text in files.items():
            change.write(root / name, text)
    say(f"Wrote {len(files)} schemas to {root / FOLDER}.")
