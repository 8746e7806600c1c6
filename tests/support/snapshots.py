"""Keep a folder in memory, compare it and put it back. This is several times as fast as copying it."""

import os
import re

# Times, and the halves of a new key.
_VARYING = re.compile(rb'"(at|seconds)":[^,}]+|age1\w{58}|AGE-SECRET-KEY-1\w+')
_UNTRACKED = {".git", ".needleboard"}


def snapshot(folder, without=(), prefix=""):
    """By path, the mode and content of everything, hidden or not. A folder's content is None."""
    found = {}
    for entry in [entry for entry in os.scandir(folder) if entry.name not in without]:
        name, mode = prefix + entry.name, entry.stat().st_mode
        if entry.is_dir():
            found[name] = mode, None
            found |= snapshot(entry, without, f"{name}/")
        else:
            with open(entry, "rb", buffering=0) as file:  # noqa: PTH123 (a Path for each would double the time)
                found[name] = mode, file.read()
    return found


def changes(before, after):
    """What is new or different in the second snapshot."""
    return {name: entry for name, entry in after.items() if entry != before.get(name)}


def restore(folder, wanted, now=None):
    """Make a folder what it was in a snapshot. `now` is its present snapshot, if that is at hand."""
    now = now or snapshot(folder)
    for name, (_, content) in sorted(now.items(), reverse=True):
        if content is None and name not in wanted:
            (folder / name).rmdir()
        elif content is not None and now[name] != wanted.get(name):
            (folder / name).unlink()
    for name, (mode, content) in sorted(changes(now, wanted).items()):
        path = folder / name
        path.mkdir(exist_ok=True) if content is None else path.write_bytes(content)
        path.chmod(mode)


def tracked(taken):
    """A snapshot's files that git would see, without what differs between two runs of a command."""
    files = ((name, content) for name, (_, content) in taken.items() if content is not None)
    return {name: _steady(name, content) for name, content in files if _UNTRACKED.isdisjoint(name.split("/"))}


def contents(folder):
    return tracked(snapshot(folder, without=_UNTRACKED))


def _steady(name, content):
    """Encrypted results, and their salted digests, are new each time."""
    if name.endswith("held.age"):
        return b""
    if name.endswith(".whl"):
        return content
    content = _VARYING.sub(b"", content)
    return re.sub(rb"[0-9a-f]{64}", b"", content) if name.endswith("held.json") else content
