"""`init` and `build` from an installed Needleboard, far from the checkout."""

import os
import shutil
import subprocess
import sys
import sysconfig

import pytest

from needleboard.maintain.scaffold import SHARED
from support.bench import REPOSITORY, needleboard, write
from support.repositories import commit, git


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, check=False, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.mark.parametrize("origin", ["wheel", "git"])
def test_an_installed_copy_starts_and_builds_a_benchmark(tmp_path, origin):
    source = tmp_path / "source"
    for name in git(REPOSITORY, "ls-files", "--cached", "--others", "--exclude-standard").splitlines():
        if (REPOSITORY / name).is_file():
            write(source / name, (REPOSITORY / name).read_bytes())
    head = commit(source)
    requirement = f"git+{source.as_uri()}"
    if origin == "wheel":
        run(sys.executable, "-m", "build", "--no-isolation", "--outdir", tmp_path / "dist", source)
        (requirement,) = (tmp_path / "dist").glob("*.whl")
    installed = tmp_path / "installed"
    run(
        sys.executable,
        "-m",
        "pip",
        "install",
        "--no-deps",
        "--no-build-isolation",
        "--target",
        installed,
        requirement,
    )
    shutil.rmtree(source)

    # -S leaves out the checkout, which the environment reaches through a .pth file.
    paths = os.pathsep.join([str(installed), sysconfig.get_path("purelib")])
    for arguments in (
        ["init", "mine"],
        ["validate", "--root", "mine"],
        ["build", "--root", "mine", "--check-links"],
    ):
        run(
            sys.executable,
            "-S",
            "-m",
            "needleboard",
            *arguments,
            cwd=tmp_path,
            env=os.environ | {"PYTHONPATH": paths},
        )
    assert "No entries yet" in (tmp_path / "mine/site/index.html").read_text()
    assert all((tmp_path / "mine" / name).read_text() == (REPOSITORY / name).read_text() for name in SHARED)
    pinned = f"{requirement}@{head}" if origin == "git" else requirement.as_uri()
    assert (
        tmp_path / "mine/requirements.txt"
    ).read_text() == f"--constraint constraints.txt\nneedleboard @ {pinned}\n"


def test_init_keeps_the_held_folder_outside_and_overwrites_nothing(tmp_path):
    needleboard("init", tmp_path / "mine").ok()
    assert (tmp_path / "mine-held/truth").is_dir()
    assert needleboard("validate", "--root", tmp_path / "mine").ok().out == "0 bundles valid, 0 warnings.\n"
    write(tmp_path / "other-held/notes.txt", "mine")
    before = {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}
    assert "left its cases as they were" in needleboard("init", tmp_path / "mine").ok().out
    assert before == {path: path.read_bytes() for path in before}
    for name in ("other", "other-held"):
        assert "already exists and is not empty" in needleboard("init", tmp_path / name).err
    assert sorted(path.name for path in tmp_path.iterdir()) == ["mine", "mine-held", "other-held"]
