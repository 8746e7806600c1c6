"""Real Podman, with a base image that needs no registry."""

import io
import subprocess
import tarfile
import tempfile
from functools import cache
from pathlib import Path

from filelock import FileLock

from support.programs import require

# A change to its contents needs a new tag.
BASE = "localhost/needleboard-test-base:1"


def use_podman(monkeypatch):
    """Make commands use Podman. Returns the name of an image with BusyBox and bash."""
    monkeypatch.setenv("NEEDLEBOARD_ENGINE", require("podman"))
    monkeypatch.setenv("CONTAINERS_CONF", str(Path(__file__).with_name("containers.conf")))
    return _base_image()


def podman(*arguments, given=None):
    done = subprocess.run([require("podman"), *arguments], input=given, capture_output=True, check=False)
    assert done.returncode == 0, done.stderr.decode()
    return done.stdout.decode()


@cache
def _base_image():
    with FileLock(Path(tempfile.gettempdir(), "needleboard-test-base.lock")):
        if not podman("images", "--quiet", BASE):
            podman("import", "--change", "ENV PATH=/usr/local/bin:/usr/bin:/bin", "-", BASE, given=_files())
    return BASE


def _files():
    busybox = require("busybox")
    applets = subprocess.run([busybox, "--list"], capture_output=True, text=True, check=True).stdout.split()
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w", dereference=True) as archive:

        def add(name, content=b"", **fields):
            member = tarfile.TarInfo(name).replace(mode=fields.pop("mode", 0o755))
            member.size, member.type = len(content), fields.pop("type", tarfile.REGTYPE)
            archive.addfile(member.replace(**fields), io.BytesIO(content))

        for folder in ("bin", "etc", "root", "usr", "usr/bin", "usr/local", "usr/local/bin"):
            add(folder, type=tarfile.DIRTYPE)
        add("tmp", type=tarfile.DIRTYPE, mode=0o1777)
        add("etc/passwd", b"root:x:0:0::/root:/bin/sh\n")
        add("etc/group", b"root:x:0:\n")
        archive.add(busybox, "bin/busybox")
        archive.add(require("bash-static"), "bin/bash")
        for name in (*(f"bin/{applet}" for applet in applets if applet != "busybox"), "usr/bin/env"):
            add(name, type=tarfile.SYMTYPE, linkname="/bin/busybox")
    return packed.getvalue()
