"""Every call of git."""

import os
import secrets
import shutil
import signal
import subprocess
import tempfile
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from needleboard.formats.problems import DataError, refusal

from .process import as_text

# With these, a snapshot and its patches are the same bytes on every machine.
NEUTRAL = {
    "GIT_CONFIG_GLOBAL": os.devnull,
    "GIT_CONFIG_NOSYSTEM": "1",
    "XDG_CONFIG_HOME": os.devnull,
    **{f"GIT_{who}_NAME": "Needleboard" for who in ("AUTHOR", "COMMITTER")},
    **{f"GIT_{who}_EMAIL": "needleboard@example.invalid" for who in ("AUTHOR", "COMMITTER")},
    **{f"GIT_{who}_DATE": "2000-01-01T00:00:00Z" for who in ("AUTHOR", "COMMITTER")},
}
_OTHER_REPOSITORY = {"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY"}


def user_environment() -> dict[str, str]:
    """The user's environment, without what would point git at another repository."""
    return {name: value for name, value in os.environ.items() if name not in _OTHER_REPOSITORY}


def is_address(text: str) -> bool:
    """As git tells an address from a path: it has a colon before any slash."""
    return ":" in text.partition("/")[0]


def git(folder: Path, *arguments: str | Path, env: dict[str, str] = NEUTRAL, stdin: bytes = b"") -> bytes:
    """Run git in a folder, with `env` over the user's environment."""
    remedy = "check the folder and the free space"
    return call_git(["-C", folder, *arguments], user_environment() | env, folder, remedy, stdin)


def git_if_any(folder: Path, *arguments: str) -> str:
    """What git prints, or nothing if it fails, as it does for a benchmark that is in no repository yet."""
    try:
        return git(folder, *arguments).decode(errors="replace")
    except DataError:
        return ""


def call_git(
    arguments: Sequence[str | Path], env: dict[str, str], subject: Path | str, remedy: str, stdin: bytes = b""
) -> bytes:
    """Run git with exactly `env`. A failure is a problem with `subject`."""
    if not shutil.which("git"):
        raise refusal("git", "it is not installed", "install git")
    done = subprocess.run(["git", *arguments], env=env, input=stdin, capture_output=True, check=False)
    if done.returncode:
        raise _failure(subject, done.returncode, done.stderr, remedy)
    return done.stdout


@contextmanager
def running_git(
    arguments: Sequence[str | Path], env: dict[str, str], subject: Path, remedy: str
) -> Iterator[Callable[[str], bytes]]:
    """One git for many questions, each a line of its input. Threads may share it.

    The command must echo a line that names no object, as `cat-file --batch` and `diff-tree --stdin` do.
    """
    end, turn, pipe = f"end-{secrets.token_hex(16)}".encode(), threading.Lock(), subprocess.PIPE
    with (
        tempfile.TemporaryFile() as errors,
        subprocess.Popen(["git", *arguments], 0, env=env, stdin=pipe, stdout=pipe, stderr=errors) as process,
    ):

        def ask(question: str) -> bytes:
            assert process.stdin and process.stdout
            with turn, suppress(BrokenPipeError):
                process.stdin.write(b"%b\n%b\n" % (question.encode(), end))
                answer = bytearray()
                while chunk := process.stdout.read(1 << 16):
                    answer += chunk
                    if answer.endswith(b"\n") and end in answer[-2 * len(end) :]:
                        return bytes(answer[: answer.rfind(end)])
            code = process.wait()
            errors.seek(0)
            raise _failure(subject, code, errors.read(), remedy)

        try:
            yield ask
        finally:
            # A forked worker may hold its input open.
            process.kill()


def _failure(subject: Path | str, code: int, errors: bytes, remedy: str) -> DataError:
    if code < 0:
        cause = f"the system stopped git ({signal.strsignal(-code)})"
        return refusal(subject, cause, "check the free space and memory, and run the command again")
    return refusal(subject, f"git failed ({' '.join(as_text(errors).split())[:400]})", remedy)
