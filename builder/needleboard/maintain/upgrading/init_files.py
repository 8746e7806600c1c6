"""Replace the files that `init` wrote, and carry the maintainers' own edits over to the new ones."""

import json
import re
from collections.abc import Iterator
from pathlib import Path

from needleboard.formats.limits import YAML_BYTES
from needleboard.formats.problems import DataError, Problem, refusal
from needleboard.maintain import scaffold
from needleboard.store.parsing.files import read_text
from needleboard.store.parsing.yaml_file import parse_yaml
from needleboard.store.writing.transaction import Transaction

from .merging import edited_lines, merged, nearest

# By path, what the releases wrote that kept no `scaffold.WRITTEN`. No later release adds to it.
_EARLIER = Path(__file__).with_name("earlier_files.json")
_PIN = re.compile(r"(?im)^(needleboard\s*@|\./\.github/needleboard-)[^\r\n]*")
_NO_OWNER = re.compile(r"(?m)^\*\s+@OWNER/maintainers\s*$\n?")


def update_shared_files(change: Transaction, root: Path) -> Iterator[str]:
    earlier: dict[str, list[str]] = json.loads(_EARLIER.read_text("utf-8"))
    written, current = scaffold.as_written(root), scaffold.shared_files()
    for name in sorted({*earlier, *written, *current}):
        path, new = root / name, current.get(name, "")
        if path.exists():
            own = _text(path).replace("\r\n", "\n")
            old = written[name] if name in written else nearest(own, [new, *earlier.get(name, ())])
            if old != new and own != new:
                yield from _update(change, root, name, own, old, new)
        # A file that `init` wrote and that is gone was deleted on purpose.
        elif new and name not in written:
            change.write(path, new)
            yield f"Add {name}."
    if not (root / "pages").exists() and "mkdocs.yml" not in written:
        change.write(root / "pages/.gitkeep", "")
        yield "Add pages/, for your own Markdown pages."
    if written != current:
        scaffold.note_written(change, root, current)
        yield f"Note in {scaffold.WRITTEN} what this release writes, to tell your edits from it next time."


def _update(change: Transaction, root: Path, name: str, own: str, old: str, new: str) -> Iterator[str]:
    path, edits = root / name, edited_lines(old, own)
    text, all_fit = merged(old, own, new)
    if not new:
        change.remove(path)
        all_fit = not edits
    else:
        # Both may have added the same key, for example.
        if path.suffix == ".yml" and _has_errors(text, path):
            text, all_fit = new, False
        change.write(path, text.replace("\n", "\r\n") if "\r\n" in _text(path) else text)
    done = f"Update {name}" if new else f"Remove {name}, which is no longer used"
    if all_fit:
        yield f"{done}, and keep your edits:" if edits else f"{done}."
    elif (copy := root / f"{name}.yours").exists():
        raise refusal(copy, f"your version of {name} has to go here", "move it away")
    else:
        change.write(copy, path.read_bytes())
        yield f"{done}. Not all of your edits fit, so keep your version as {name}.yours. They were:"
    yield from (f"  {line}" for line in edits)


def _has_errors(text: str, path: Path) -> bool:
    problems: list[Problem] = []
    try:
        parse_yaml(text, path, problems)
    except DataError:
        return True
    return bool(problems)


def update_requirements(change: Transaction, root: Path) -> Iterator[str]:
    """The new workflows call commands that only this release has, so they must install it."""
    path, (wheel, content) = root / "requirements.txt", scaffold.pinned_release()
    stored = _text(path) if path.exists() else ""
    text = _PIN.sub(wheel, stored) or f"{wheel}\n"
    is_there = (root / wheel).is_file() and (root / wheel).read_bytes() == content
    if wheel in text and not (is_there and wheel in stored):
        for earlier in set(root.glob(".github/needleboard-*.whl")) - {root / wheel}:
            change.remove(earlier)
        change.write(root / wheel, content)
        yield f"Have the workflows and vendors install this release, from {wheel}."
    if "constraints.txt" not in text:
        text = f"{scaffold.CONSTRAINT}\n{text}"
        yield "Hold the workflows' packages to the versions in constraints.txt."
    if text != stored:
        change.write(path, text)


def remove_example_owner(change: Transaction, root: Path) -> Iterator[str]:
    """With it, `publish` would think that the repository has code owners."""
    if (path := root / ".github/CODEOWNERS").exists() and _NO_OWNER.search(text := _text(path)):
        change.write(path, _NO_OWNER.sub("", text))
        yield "Remove @OWNER/maintainers, who is nobody, from .github/CODEOWNERS. `publish` names you there."


def _text(path: Path) -> str:
    return read_text(path, YAML_BYTES)
