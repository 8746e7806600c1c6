"""Run strangers' code in bubblewrap or a container: no network, no secrets, nothing of ours writable."""

import os
import re
import shutil
import sys
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path, PurePosixPath

from needleboard.formats.limits import MIB
from needleboard.formats.problems import refusal

from .containers import HOSTS, PROCESSES, BrokenEnvironmentError, Image, Mount, last_lines
from .git import NEUTRAL
from .mounts import mount_options, program_paths
from .process import Finished, Limit, as_text, execute

CODE = "/code"
JUNIT_VARIABLE = "NEEDLEBOARD_JUNIT"
OUTPUT_BYTES = 16 * MIB

_ISOLATION = (
    *("--unshare-all", "--unshare-user", "--disable-userns", "--cap-drop", "ALL"),
    *("--uid", "1000", "--gid", "1000", "--hostname", "sandbox", "--die-with-parent", "--new-session"),
)
_ETC = {
    "passwd": "tester:x:1000:1000::/tmp:/bin/sh\n",
    "group": "tester:x:1000:\n",
    "hosts": HOSTS,
}
_VARIABLES = {"HOME": "/tmp", "LANG": "C.UTF-8", "TZ": "UTC", "CI": "1", "NO_COLOR": "1"}
_VARIABLES |= {"PYTHONHASHSEED": "0", JUNIT_VARIABLE: "/tmp/junit.xml"}
_PYTHON_ROOTS = ("src", "lib", "python", "*/src", "*/*/src")
_MEMORY_LIMIT = "cd /sys/fs/cgroup; cat memory.max memory/memory.limit_in_bytes"
_STARTED = b"started\n"
# The command prints to stdout. Stderr carries only the sign that the sandbox came up, then the JUnit report.
_ENTER = 'ulimit -c 0; echo started >&2; exec "$@" 2>&1'
_ENTER_COPY = (
    "find /given -mindepth 1 -maxdepth 1 -exec sh -c 'cp -a \"$@\" .' sh {} + || exit; "
    "ulimit -c 0; echo started >&2; "
    '[ -z "$2" ] || export PYTHONPATH="$2${PYTHONPATH:+:$PYTHONPATH}"; '
    f'/bin/sh -c "$1" 2>&1; code=$?; cat "${JUNIT_VARIABLE}" >&2 2>/dev/null; exit $code'
)


class Sandbox:
    """Runs commands in bubblewrap. Raises DataError on a machine where that cannot isolate them."""

    def __init__(self, scratch: Path, private: Iterable[Path], exposed: Sequence[Path], memory: int) -> None:
        if not (program := shutil.which("bwrap")):
            remedy = "install bubblewrap (`sudo apt install bubblewrap`); on macOS or Windows, use a Linux VM"
            raise refusal("bwrap", "patches are only run in a sandbox, and there is none", remedy)
        self.memory = memory
        shown, search = program_paths(exposed)
        self._env = {"PATH": ":".join(map(str, search))} | _VARIABLES
        self._options = [program, *_ISOLATION, "--proc", "/proc", "--dev", "/dev"]
        self._options += [*self._in_memory("/dev/shm"), *self._in_memory("/tmp")]
        self._options += mount_options(shown, [Path.home(), scratch, *private])
        for name, text in _ETC.items():
            (scratch / name).write_text(text)
            self._options += ["--ro-bind", str(scratch / name), f"/etc/{name}"]
        self._try_out()

    def check(self, command: str, code: Path, seconds: float, unpatched: Path | None = None) -> Finished:
        """Run a shell command on a copy of `code` in memory. `err` holds the JUnit report, if any."""
        mounts = ["--ro-bind", str(code), "/given", *self._in_memory(CODE)]
        return _if_started(self._execute(mounts, _on_a_copy(command, unpatched or code), seconds))

    def edit(self, arguments: Sequence[str], code: Path, file: Path) -> Finished:
        """Run a program, with `file` as its last argument, that may write to `code`."""
        mounts = ["--bind", str(code), CODE, "--ro-bind", str(file), "/given"]
        return _if_started(self._execute(mounts, [_ENTER, "sh", *arguments, "/given"], seconds=120))

    def _execute(self, mounts: list[str], script: list[str], seconds: float) -> Finished:
        sealed = ["--remount-ro", "/dev", "--remount-ro", "/", "--chdir", CODE]
        arguments = [*self._options, *mounts, *sealed, "/bin/sh", "-c", *script]
        # bubblewrap's own environment can be read from inside, so it gets the bare one too.
        return execute(
            arguments, seconds=seconds, output_bytes=OUTPUT_BYTES, env=self._env, watch=self._watch
        )

    def _try_out(self) -> None:
        done = self._execute(self._in_memory(CODE), [_ENTER, "sh", "git", "--version"], seconds=60)
        if not done.err.startswith(_STARTED):
            remedy = "install bubblewrap 0.8 or later, on a machine that allows unprivileged user namespaces"
            raise refusal("bwrap", f"the sandbox does not start ({as_text(done.err).strip()})", remedy)
        if done.code:
            raise refusal("git", "the sandbox has no git to apply patches", "`sudo apt install git`")

    def _in_memory(self, place: str) -> list[str]:
        return ["--size", str(self.memory), "--tmpfs", place]

    def _watch(self, pid: int) -> Limit | None:
        # An address-space limit would stop node, Go and browsers, which reserve far more than they use.
        family = _family_of(pid)
        if len(family) > PROCESSES:
            return "process"
        return "memory" if sum(map(_private_memory, family)) > self.memory else None


class Container:
    """Runs commands in an image, with the sandbox's limits. Raises if the engine cannot enforce them."""

    def __init__(self, image: Image, memory: int) -> None:
        self._image = image
        self.memory = memory
        if str(memory).encode() not in self._run([_MEMORY_LIMIT], [], seconds=120).out.split():
            raise BrokenEnvironmentError("the engine does not limit memory, which needs cgroups v2 or root")

    def check(self, command: str, code: Path, seconds: float, unpatched: Path | None = None) -> Finished:
        """As `Sandbox.check`."""
        # The container's user must read the code. Other users cannot enter the scratch folder around it.
        execute(["chmod", "-R", "a+rX", str(code)], seconds=120, output_bytes=MIB)
        return _if_started(
            self._run(_on_a_copy(command, unpatched or code), [Mount(code, "/given")], seconds)
        )

    def edit(self, arguments: Sequence[str], code: Path, file: Path) -> Finished:
        """Run our own git, since an image may have none. `git apply` runs nothing and stays in its folder."""
        env = {"PATH": os.environ.get("PATH", os.defpath), "GIT_DIR": os.devnull} | NEUTRAL
        return execute(
            [*arguments, str(file)],
            seconds=120,
            output_bytes=OUTPUT_BYTES,
            cwd=code,
            env=env,
            watch=lambda pid: "memory" if _private_memory(str(pid)) > self.memory else None,
        )

    def _run(self, script: list[str], mounts: list[Mount], seconds: float) -> Finished:
        return self._image.run(
            ["/bin/sh", "-c", *script],
            mounts=mounts,
            cwd=CODE,
            seconds=seconds,
            output_bytes=OUTPUT_BYTES,
            memory=self.memory,
            env=_VARIABLES,
            in_memory=[CODE],
        )


Isolation = Sandbox | Container


def python_path(code: Path) -> list[str]:
    """The folders from which the code's Python is imported, so that no installed copy is tested instead."""
    folders = [folder for pattern in _PYTHON_ROOTS for folder in sorted(code.glob(pattern))]
    return [
        folder.relative_to(code).as_posix()
        for folder in [*(folder for folder in folders if not _is_package(folder, code)), code]
        if (names := python_modules(folder)) and sys.stdlib_module_names.isdisjoint(names)
    ]


def _is_package(folder: Path, code: Path) -> bool:
    """Whether the code imports the folder itself. A stray `__init__.py` does not make it so."""
    if not (folder / "__init__.py").exists():
        return False
    name = re.escape(folder.name).encode()
    by_name = re.compile(rb"(?m)^[ \t]*(?:from|import) +(?:\w+\.)*%b\b" % name)
    relative = re.compile(rb"(?m)^[ \t]*from +\.")
    for path in code.rglob("*.py"):
        text = path.read_bytes() if path.is_file() and not path.is_symlink() else b""
        if by_name.search(text) or (path.parent == folder and relative.search(text)):
            return True
    return False


def python_modules(folder: Path) -> dict[str, Path]:
    """By name, the file of each module and package in a folder."""
    modules = {path.stem: path for path in folder.glob("*.py")}
    return modules | {path.parent.name: path for path in folder.glob("*/__init__.py")}


def _on_a_copy(command: str, unpatched: Path) -> list[str]:
    roots = (str(PurePosixPath(CODE, root)) for root in python_path(unpatched))
    return [_ENTER_COPY, "sh", command, ":".join(roots)]


def _if_started(done: Finished) -> Finished:
    _, started, report = done.err.partition(_STARTED)
    if not started:
        raise BrokenEnvironmentError("the sandbox did not start", last_lines(done.err))
    return replace(done, err=report)


def _family_of(pid: int) -> list[str]:
    children = defaultdict(list)
    for other in filter(str.isdigit, os.listdir("/proc")):  # noqa: PTH208 (polled often)
        if fields := _proc_file(other, "stat").rpartition(b")")[2].split():
            children[fields[1].decode()].append(other)
    family = [str(pid)]
    for member in family:
        family += children.pop(member, [])
    return family


def _private_memory(pid: str) -> int:
    lines = _proc_file(pid, "status").splitlines()
    return sum(int(line.split()[1]) * 1024 for line in lines if line.startswith((b"RssAnon:", b"RssShmem:")))


def _proc_file(pid: str, name: str) -> bytes:
    try:
        return Path(f"/proc/{pid}/{name}").read_bytes()
    except OSError:
        return b""
