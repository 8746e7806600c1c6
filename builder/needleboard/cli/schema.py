"""`needleboard schema`."""

from needleboard.cli.options import HERE, Root
from needleboard.formats.schemas import FOLDER, schema_files
from needleboard.public.log import say
from needleboard.store.changes import changing


def command(root: Root = HERE) -> None:
    """Write the JSON Schemas of the file formats."""
    files = schema_files()
    with changing(root, "schema") as change:
        for name, text in files.items():
            change.write(root / name, text)
    say(f"Wrote {len(files)} schemas to {root / FOLDER}.")
