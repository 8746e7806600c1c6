"""Build images and run programs in them, with Podman or Docker."""

import os
import secrets
import shutil
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

from needleboard.formats.limits import MIB
from needleboard.formats.problems import quoted, refusal

from .git import user_environment
from .process import Finished, as_text, execute, if_abandoned

ENGINE_VARIABLE = "NEEDLEBOARD_ENGINE"
PROCESSES = 512
HOSTS = "127.0.0.1 localhost sandbox\n::1 localhost\n"

_BUILD_SECONDS, _OUTPUT_BYTES = 3600, 256 * MIB
# Enough for a package manager's error, and the advice and notices that follow it.
_BUILD_LINES = 40
_BYTES_PER_LINE = 300
# The exit code of a container that ran out of memory.
_KILLED = 137
# Both engines pass these on unasked, and they can hold a password.
_PROXIES = [
    spelling
    for kind in ("http", "https", "ftp", "all", "no")
    for spelling in (f"{kind}_proxy", f"{kind}_proxy".upper())
]
_STARTED = b"needleboard: started\n"
_ENTER = 'ulimit -c 0; echo "needleboard: started" >&2; "$@"; exit'


class BrokenEnvironmentError(Exception):
    """The machine, not the code under test, is at fault. The message may be published, and `output` not."""

    def __init__(self, message: str, output: str = "") -> None:
        super().__init__(message)
        self.output = output


class BuildError(BrokenEnvironmentError):
    """An image cannot be built or pulled. `log` is all that the engine said."""

    def __init__(self, message: str, output: str, log: str) -> None:
        super().__init__(message, output)
        self.log = log


class Engine:
    """Podman if it is installed, or else Docker. Raises DataError if neither answers."""

    def __init__(self) -> None:
        names = [named] if (named := os.environ.get(ENGINE_VARIABLE)) else ["podman", "docker"]
        if not (program := next(filter(None, map(shutil.which, names)), None)):
            remedy = "install Podman (`sudo apt install podman`) or Docker"
            raise refusal(names[0], "an environment needs a container engine, and there is none", remedy)
        self.program = str(Path(program).absolute())
        if (done := self._call("info")).code:
            remedy = f"start it, or name another engine in {ENGINE_VARIABLE}"
            raise refusal(program, f"it does not answer ({last_lines(done.err, 1)})", remedy)
        # `docker` may be Podman under another name.
        self.is_podman = b"buildahVersion" in done.out
        self._is_rootless = b"rootless: true" in done.out or b" rootless\n" in done.out

    @property
    def own_user(self) -> str:
        """The user in a container whose files belong to us."""
        return "0:0" if self._is_rootless else f"{os.getuid()}:{os.getgid()}"

    def has(self, image: str) -> bool:
        return self._call("image", "inspect", "--format={{.Id}}", image).code == 0

    def pull(self, image: str) -> None:
        self._make(f"the image {quoted(image)} cannot be pulled", "pull", image)

    def build(self, image: str, dockerfile: Path) -> None:
        """The build can read the Dockerfile's folder, and use the network."""
        arguments = ("--force-rm", f"--tag={image}", f"--file={dockerfile}", str(dockerfile.parent))
        self._make("its image does not build", "build", *arguments)

    def _make(self, failure: str, *arguments: str) -> None:
        # One stream keeps each step's errors in their place.
        command = ["/bin/sh", "-c", 'exec "$@" 2>&1', "sh", self.program, *arguments]
        done = execute(command, seconds=_BUILD_SECONDS, output_bytes=_OUTPUT_BYTES)
        if done.code or done.exceeded:
            # Podman starts each step with "STEP". Docker ends by repeating the step that failed.
            last_step = done.out[done.out.rfind(b"\nSTEP ") + 1 :]
            raise BuildError(failure, last_lines(last_step, _BUILD_LINES), as_text(done.out))

    def _call(self, *arguments: str) -> Finished:
        return execute([self.program, *arguments], seconds=120, output_bytes=_OUTPUT_BYTES)


@dataclass(frozen=True, slots=True)
class Mount:
    """A file or folder of this machine, shown at `inside`."""

    path: Path
    inside: str
    writable: bool = False

    @property
    def option(self) -> str:
        # The engines read this option as CSV, so a path with a comma needs quotes.
        source = f"source={self.path.absolute()}".replace('"', '""')
        return f'--mount=type=bind,"{source}",target={self.inside}{"" if self.writable else ",readonly"}'


@dataclass(frozen=True, slots=True)
class Image:
    """An image that is on this machine. It needs `/bin/sh`."""

    engine: Engine
    name: str

    def run(
        self,
        arguments: Sequence[str],
        *,
        mounts: Sequence[Mount],
        cwd: str,
        seconds: float,
        output_bytes: int,
        memory: int,
        env: Mapping[str, str] | None = None,
        network: bool = False,
        in_memory: Sequence[str] = (),
    ) -> Finished:
        """Run a program without privileges, in a container that outlives neither it nor us.

        It sees the image, `mounts` and `env`. It can write to `/tmp`, `in_memory` and writable mounts.
        """
        engine, name = self.engine, f"needleboard-{secrets.token_hex(8)}"
        user = engine.own_user if any(mount.writable for mount in mounts) else "1000:1000"
        # A folder in memory must be empty and writable, even where the image has one of that name.
        fresh = "notmpcopyup,U" if engine.is_podman else "uid={},gid={}".format(*user.split(":"))
        options = [
            *("--rm", f"--name={name}", "--pull=never", "--log-driver=none", "--no-healthcheck"),
            *("--read-only", "--cap-drop=ALL", "--security-opt=no-new-privileges", f"--user={user}"),
            *(f"--memory={memory}", f"--memory-swap={memory}", f"--shm-size={memory}"),
            *(f"--pids-limit={PROCESSES}", f"--workdir={cwd}", "--entrypoint=/bin/sh"),
            *(() if network else ("--network=none", "--hostname=sandbox")),
            *(("--env-host=false", "--image-volume=ignore") if engine.is_podman else ()),
            *(f"--tmpfs={place}:rw,exec,mode=1777,size={memory},{fresh}" for place in ("/tmp", *in_memory)),
            # Podman makes these writable, and `--read-only-tmpfs=false` would also lock /dev/shm.
            *(f"--tmpfs={place}:ro" for place in ("/run", "/var/tmp") if engine.is_podman),
            *(mount.option for mount in mounts),
        ]
        variables = dict.fromkeys(_PROXIES, "") | {"HOME": "/tmp"} | dict(env or {})
        ours = user_environment()
        # Our own variables are passed by name, so that no key shows in a list of processes.
        options += [
            f"--env={key}" if ours.get(key) == value else f"--env={key}={value}"
            for key, value in variables.items()
        ]
        at_once = ["--time=0"] if engine.is_podman else []
        # Killing the engine's client leaves the container running.
        remove = [engine.program, "rm", "--force", "--volumes", *at_once, name]
        # Podman leaves a file in its own folder when memory runs out.
        with TemporaryDirectory() as folder, if_abandoned(remove) as finished:
            if not network:
                # Podman would copy this machine's /etc/hosts.
                (hosts := Path(folder, "hosts")).write_text(HOSTS)
                hosts.chmod(0o644)
                options.append(Mount(hosts, "/etc/hosts").option)
            command = [engine.program, "run", *options, self.name, "-c", _ENTER, "sh", *arguments]
            done = execute(command, seconds=seconds, output_bytes=output_bytes, cwd=Path(folder), env=ours)
            if not done.exceeded and done.code >= 0:
                finished()
        _, started, err = done.err.partition(_STARTED)
        if not started or (done.code < 0 and not done.exceeded):
            raise BrokenEnvironmentError("the container did not run", last_lines(done.err))
        return replace(done, err=err, exceeded=done.exceeded or ("memory" if done.code == _KILLED else None))


def last_lines(output: bytes, count: int = 15) -> str:
    return "\n".join(as_text(output[-count * _BYTES_PER_LINE :]).strip().splitlines()[-count:])
