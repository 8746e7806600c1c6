"""Which of this machine's files the sandbox shows, and which it covers."""

import shutil
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path

_SYSTEM = ("usr", "bin", "sbin", "lib", "lib32", "lib64", "libx32")
# The rest of /etc can hold passwords and registry tokens.
_SETTINGS = ("alternatives", "ld.so.*", "fonts", "mime.types", "ssl/openssl.cnf", "java*", "chromium*")


def program_paths(exposed: Sequence[Path]) -> tuple[list[Path], list[Path]]:
    """The paths to show, and the folders for PATH: this Python, node, the system and what the user adds."""
    python = Path(sys.executable)
    shown = [path for pattern in _SETTINGS for path in sorted(Path("/etc").glob(pattern))]
    search = [folder / "bin" if (folder / "bin").is_dir() else folder for folder in exposed]
    search.append(python.parent)
    # Python's prefix may be a home folder, so only these parts of it are shown.
    linked = (str(link.parent.parent) for link in _links_from(python))
    for prefix in (sys.prefix, sys.base_prefix, *linked):
        shown += [Path(prefix, part) for part in ("bin", "lib", "lib64", "pyvenv.cfg")]
    if found := shutil.which("node"):
        node = Path(found).resolve()
        modules = node.parent.parent / "lib/node_modules"
        shown += [node.parent, modules] if modules.is_dir() else [node]
        search.append(node.parent)
    search += map(Path, ("/usr/local/bin", "/usr/bin", "/bin"))
    return [path for path in (*shown, *exposed) if path.exists()], list(dict.fromkeys(search))


def mount_options(shown: Iterable[Path], private: Iterable[Path]) -> list[str]:
    """bubblewrap's options to show the system and `shown`, with an empty folder over each private one."""
    system = [path for name in _SYSTEM if (path := Path("/", name)).exists()]
    options = [
        word
        for path in system
        if path.is_symlink()
        for word in ("--symlink", str(path.readlink()), str(path))
    ]
    secrets = {path.resolve() for path in private if path.is_dir()} - {Path("/")}
    wanted = {*system, *shown}
    wanted |= {path.resolve() for path in wanted}
    # Each place, outermost first, and whether it is shown or covered.
    places = {path: True for path in wanted if not (path in system and path.is_symlink())}
    for path in list(places):
        inside = (secret for secret in secrets if secret.is_relative_to(path.resolve()))
        places |= {path / secret.relative_to(path.resolve()): False for secret in inside}
    mounted = {path: True for path in system if path.is_symlink()}
    for path in sorted(places, key=lambda path: (len(path.parts), path)):
        visible = next((mounted[parent] for parent in path.parents if parent in mounted), False)
        if places[path] != visible:
            mounted[path] = places[path]
            options += ["--ro-bind", str(path), str(path)] if places[path] else ["--tmpfs", str(path)]
    return options + [word for path in mounted if not mounted[path] for word in ("--remount-ro", str(path))]


def _links_from(path: Path) -> list[Path]:
    """Each place that a chain of links passes through."""
    chain = []
    while path.is_symlink():
        target = path.readlink()
        path = target if target.is_absolute() else path.parent.resolve() / target
        chain.append(path)
    return chain
