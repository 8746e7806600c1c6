"""The one lock, and the one way to change a benchmark's files: all of them, or none.

New content is staged where git ignores it. Then a plan of renames is saved, which commits the change, and
carried out. If the command is killed after that, the next one that writes finishes the plan first.
"""

import errno
import os
import shutil
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from pathlib import Path

from pydantic import Field

from needleboard.formats.fields import Model
from needleboard.formats.keys import key_of, key_of_all
from needleboard.formats.problems import DataError, Problem, ResumedError, refusal

from .atomic import flush_to_disk, naming_errors, write_atomic, write_file

# The repository and the held folder each have one, so that held truth is never staged in the public tree.
WORK_FOLDER = ".needleboard"
_FLUSHES_AT_ONCE = 32


class _Step(Model):
    """A rename. Paths are from the root, so that a moved or copied benchmark finishes its own change."""

    path: str
    staged: str
    removes: bool
    # The digest of what was at `path`, so that a later edit is never overwritten.
    before: str | None
    # The digest of the new content, which tells a finished step from one whose staged file was lost.
    after: str | None = None


class _Plan(Model):
    command: str
    arguments: str | None
    staging: list[str] = Field([])
    steps: dict[str, _Step] = Field({})


class Transaction:
    """Writes and removals, which take effect together and in this order when the block ends."""

    def __init__(self, root: Path, plan: _Plan, locks: ExitStack) -> None:
        self._plan = plan
        self._root = root
        self._locks = locks
        self._staging: dict[Path, Path] = {}
        self._written: dict[Path, Path] = {}
        self.include(root)

    def include(self, folder: Path | None) -> None:
        """Allow changes in the held folder, which several checkouts may share."""
        if folder and not any(map(_absolute(folder).is_relative_to, self._staging)):
            self._locks.enter_context(_lock(folder))
            staging = folder.resolve() / WORK_FOLDER / f"staged-{key_of(os.fsencode(self._root))[-8:]}"
            shutil.rmtree(staging, ignore_errors=True)
            self._staging[_absolute(folder)] = staging
            self._plan.staging.append(os.path.relpath(staging, self._root.resolve()))

    def staged(self, path: Path) -> Path:
        """Where the new content of a file or folder can be read until the change is made."""
        home = self._home(path)
        return self._staging[home] / "new" / _absolute(path).relative_to(home)

    def write(self, path: Path, content: str | bytes, mode: int = 0o666) -> None:
        self._written[path] = self.staged(path)
        with naming_errors(path):
            write_file(self._written[path], content, mode)
        # A new folder arrives whole.
        while not path.parent.exists():
            path = path.parent
        self._add(path, self.staged(path), removes=False)

    def remove(self, path: Path) -> None:
        """Remove a file or a folder, if it is there."""
        if os.path.lexists(path):
            self._add(path, self.staged(path), removes=True)

    def removes(self, path: Path) -> bool:
        step = self._plan.steps.get(self._name(path))
        return bool(step and step.removes)

    def flush(self) -> None:
        """Flush the staged files to the disk, in parallel, which takes about as long as one file does."""
        from concurrent.futures import ThreadPoolExecutor

        def flush(path: Path) -> None:
            with naming_errors(path):
                flush_to_disk(self._written[path])

        with ThreadPoolExecutor(_FLUSHES_AT_ONCE) as pool:
            list(pool.map(flush, self._written))

    def _home(self, path: Path) -> Path:
        return next(home for home in self._staging if _absolute(path).is_relative_to(home))

    def _name(self, path: Path) -> str:
        return os.path.relpath(path.parent.resolve() / path.name, self._root.resolve())

    def _add(self, path: Path, staged: Path, *, removes: bool) -> None:
        root, name = self._root.resolve(), self._name(path)
        if name not in self._plan.steps:
            _refuse_unmovable(path, self._staging[self._home(path)])
        if not removes:
            _refuse_other_kind(path, is_folder=staged.is_dir())
        self._plan.steps[name] = _Step(
            path=name, staged=os.path.relpath(staged, root), removes=removes, before=_digest(path)
        )


@contextmanager
def transaction(root: Path, command: str, *, once_with: object = None) -> Iterator[Transaction]:
    """Take the lock, and make the change if the block succeeds. Read inside it whatever it depends on.

    A command that cannot be repeated gives, as `once_with`, every argument and option that changes its
    result. It ends here if it was the one interrupted.
    """
    plan = _Plan(command=command, arguments=None if once_with is None else key_of(ascii(once_with)))
    root, existed = _absolute(root), root.exists()
    if root.is_file():
        raise refusal(root, "already exists, and is a file", "name a folder")
    try:
        with _lock(root), ExitStack() as locks:
            if interrupted := _saved_plan(root):
                _carry_out(root, interrupted, _steps_left(root, interrupted))
                if plan.arguments and (interrupted.command, interrupted.arguments) == (
                    command,
                    plan.arguments,
                ):
                    raise ResumedError(f"Finished the `needleboard {command}` that was interrupted.")
            try:
                yield (change := Transaction(root, plan, locks))
                if steps := _steps_left(root, plan):
                    change.flush()
                    for step in steps:
                        step.after = None if step.removes else _digest(root.resolve() / step.staged)
                    write_atomic(_plan_file(root), plan.model_dump_json())
                    _carry_out(root, plan, steps)
            except DataError as error:
                if not interrupted:
                    raise
                cause = f"an interrupted `needleboard {interrupted.command}` was finished first"
                remedy = "check the result, as it used the arguments that it was given then"
                raise DataError(Problem(root, cause, remedy, severity="warning"), *error.problems) from None
            finally:
                if not _plan_file(root).exists():
                    _clear_staging(root, plan)
    finally:
        if not ((root / "benchmark").exists() or _plan_file(root).exists()):
            _remove_work_folder(root, remove_root=not existed)


def finish_interrupted(root: Path) -> None:
    """Finish an interrupted change, for a command that takes the lock only for each of its writes."""
    if _plan_file(root).exists():
        with transaction(root, ""):
            pass


def refuse_half_changed(root: Path) -> None:
    """Wait for a change that is under way, and stop at one that was interrupted."""
    if _plan_file(root).exists():
        with _lock(root):
            if plan := _saved_plan(root):
                cause = f"`needleboard {plan.command}` was interrupted"
                raise refusal(root, cause, "run it again, which finishes it")


def refuse_filled(folder: Path) -> None:
    if folder.exists() and (folder.is_file() or any(path.name != WORK_FOLDER for path in folder.iterdir())):
        raise refusal(folder, "already exists and is not empty", "name a new or empty folder")


def work_folder(home: Path) -> Path:
    """A folder for unfinished work, which git never picks up."""
    ignore = home / WORK_FOLDER / ".gitignore"
    if not (ignore.exists() and ignore.stat().st_size):
        with naming_errors(ignore):
            write_file(ignore, "*\n")
    return ignore.parent


def _steps_left(root: Path, plan: _Plan) -> list[_Step]:
    """The plan's steps that are not done yet. The files show which, so a plan can be killed and resumed."""
    root = root.resolve()
    for home in ((root / folder).parents[1] for folder in plan.staging):
        if not home.is_dir():
            cause = f"this folder is gone, and `needleboard {plan.command}` has not finished changing it"
            raise refusal(_absolute(home), cause, _put_back_remedy(root))
    left = []
    for step in plan.steps.values():
        if os.path.lexists(root / (step.path if step.removes else step.staged)):
            left.append(step)
        elif step.after and _digest(root / step.path) != step.after:
            cause = f"it was moved, replaced or edited while `needleboard {plan.command}` was unfinished"
            raise refusal(_absolute(root / step.path), cause, _put_back_remedy(root))
    for step in left:
        if _digest(root / step.path) not in (None, step.before):
            cause = f"it was edited while `needleboard {plan.command}` was unfinished"
            remedy = "move it away, run the command again, and then repeat the edit"
            raise refusal(root / step.path, cause, remedy)
    return left


def _put_back_remedy(root: Path) -> str:
    return (
        "put it back as it was, and run the command again. To give up the change instead, save what it has "
        f"staged and removed, in {root / WORK_FOLDER}, delete plan.json there, and restore the rest from git"
    )


def _refuse_other_kind(path: Path, *, is_folder: bool) -> None:
    if is_folder and os.path.lexists(path):
        raise refusal(path, "a folder has to go here, and this is not one", "move it away")
    if path.is_dir() and not path.is_symlink():
        raise refusal(path, "a file has to go here, and this is a folder", "move it away")


def _refuse_unmovable(path: Path, staging: Path) -> None:
    """Refuse a path that cannot be renamed.

    A failure after the plan is saved would stop every later command.
    """
    folder = path.parent.resolve()
    if not folder.is_dir():
        raise refusal(path.parent, "a folder has to go here, and this is not one", "move it away")
    moved = path if path.exists() and not path.is_symlink() else folder
    for changed in (folder, moved):
        if changed.is_dir() and not os.access(changed, os.W_OK | os.X_OK):
            raise refusal(changed, "this folder cannot be written to", "check its permissions")
    staging.mkdir(parents=True, exist_ok=True)
    if folder.stat().st_dev != staging.stat().st_dev or _on_another_mount(moved, staging):
        home = staging.parents[1]
        cause = f"it is on another file system or mount than {home}, so it cannot be changed in one step"
        raise refusal(moved, cause, f"mount {home} as a whole, with no link that leads out of it")


def _on_another_mount(path: Path, staging: Path) -> bool:
    """Whether a rename would cross mounts. Two mounts can share a device, so a hard link is the test."""
    try:
        os.link(path, staging / "probe")
    except OSError as error:
        return error.errno == errno.EXDEV
    (staging / "probe").unlink()
    return False


def _carry_out(root: Path, plan: _Plan, steps: list[_Step]) -> None:
    root = root.resolve()
    for step in steps:
        source, target = (step.path, step.staged) if step.removes else (step.staged, step.path)
        (root / target).parent.mkdir(parents=True, exist_ok=True)
        (root / source).replace(root / target)
    _clear_staging(root, plan)
    _plan_file(root).unlink()


def _clear_staging(root: Path, plan: _Plan) -> None:
    for folder in plan.staging:
        shutil.rmtree(root.resolve() / folder, ignore_errors=True)


def _lock(home: Path) -> AbstractContextManager[object]:
    from filelock import FileLock

    return FileLock(work_folder(home).resolve() / "lock", is_singleton=True)


def _remove_work_folder(root: Path, *, remove_root: bool) -> None:
    with suppress(OSError):
        # On Windows, releasing the lock has removed its file.
        for name in ("lock", ".gitignore"):
            (root / WORK_FOLDER / name).unlink(missing_ok=True)
        (root / WORK_FOLDER).rmdir()
        if remove_root:
            root.rmdir()


def _plan_file(root: Path) -> Path:
    return root / WORK_FOLDER / "plan.json"


def _saved_plan(root: Path) -> _Plan | None:
    path = _plan_file(root)
    return _Plan.model_validate_json(path.read_bytes()) if path.exists() else None


def _digest(path: Path) -> str | None:
    if path.is_dir():
        return key_of_all(
            f"{child.name!a} {child.is_symlink() or _digest(child)}" for child in path.iterdir()
        )
    return key_of(path.read_bytes()) if path.is_file() else None


def _absolute(path: Path) -> Path:
    return Path(os.path.abspath(path))  # noqa: PTH100 (links are not followed)
