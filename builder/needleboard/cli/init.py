"""`needleboard init` and `schema`, which write files that every benchmark has."""

from pathlib import Path
from typing import Annotated

import typer

from needleboard.formats.benchmark import Benchmark, Track
from needleboard.formats.fields import FORMAT
from needleboard.formats.schemas import FOLDER, schema_files
from needleboard.formats.tasks import FIND
from needleboard.maintain.keys import set_up_held
from needleboard.maintain.scaffold import requirement, write_first_case, write_scaffold
from needleboard.public.log import say
from needleboard.store.project import Project
from needleboard.store.transaction import refuse_filled, transaction

from .options import HERE, Root


def init(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A new or empty folder.")],
    name: Annotated[str | None, typer.Option(help="The benchmark's name. Default: the folder's.")] = None,
) -> None:
    """Start a benchmark, with its workflows, a first case and a held folder beside it."""
    root = folder.resolve()
    held = root.with_name(f"{root.name}-held")
    prompt = "Find the bugs in this code. For each, give its file, its line and what goes wrong."
    benchmark = Benchmark(
        format=FORMAT,
        name=(name or "").strip()[:200] or root.name[:200],
        held=f"../{held.name}",
        tracks={"scan": Track(task=FIND, title="Find bugs", prompt=prompt)},
    )
    with transaction(root, "init", once_with=name or root.name) as change:
        refuse_filled(root)
        refuse_filled(held)
        project = Project(root, benchmark)
        set_up_held(change, project, held)
        write_scaffold(change, root, project.benchmark)
        write_first_case(change, root)
    say(f"Wrote a benchmark to {folder}, and its private held folder, with its key, to {held}.")
    if "file:" in requirement():
        say("requirements.txt names a local copy of Needleboard. Give it a git address before you push.")
    say(f"Next: needleboard serve --root {folder}")


def schema(root: Root = HERE) -> None:
    """Write the JSON Schemas of the file formats."""
    files = schema_files()
    with transaction(root, "schema") as change:
        for name, text in files.items():
            change.write(root / name, text)
    say(f"Wrote {len(files)} schemas to {root / FOLDER}.")
