"""Every way of installing gives the same Needleboard, which works far from the checkout and pins itself."""

import shutil
import subprocess
import sys
import sysconfig
import tarfile
import tomllib
import venv
from pathlib import Path
from types import SimpleNamespace
from zipfile import ZipFile

import pytest

from needleboard.maintain.scaffold import SHARED
from support.bench import REPOSITORY, needleboard, write
from support.repositories import commit, git
from support.tutorial import follow_tutorial

VERSION = tomllib.loads((REPOSITORY / "pyproject.toml").read_text())["project"]["version"]


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, check=False, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def install(folder, *requirements, **options):
    """Returns the programs of a new environment. It borrows this one's dependencies, but not the checkout."""
    venv.create(folder, symlinks=True)
    write(Path(sysconfig.get_path("purelib", vars={"base": folder}), "a.pth"), sysconfig.get_path("purelib"))
    offline = ("--no-deps", "--no-build-isolation", "--ignore-installed", "--no-compile")
    run(folder / "bin/python", "-m", "pip", "install", *offline, *requirements, **options)
    return folder / "bin"


def pinned(root):
    return root / (root / "requirements.txt").read_text().split()[-1]


def package_in(wheel):
    with ZipFile(wheel) as archive:
        return {name: archive.read(name) for name in archive.namelist() if name.startswith("needleboard/")}


@pytest.fixture(scope="module")
def release(tmp_path_factory):
    folder = tmp_path_factory.mktemp("release")
    source = folder / "source"
    for name in git(REPOSITORY, "ls-files", "--cached", "--others", "--exclude-standard").splitlines():
        if (REPOSITORY / name).is_file():
            write(source / name, (REPOSITORY / name).read_bytes())
    commit(source)
    run(sys.executable, "-m", "build", "--no-isolation", "--outdir", folder, source)
    (wheel,), (archive,) = folder.glob("*.whl"), folder.glob("*.tar.gz")
    ways = {
        "wheel": [wheel],
        "source package": [archive],
        "git": [f"git+{source.as_uri()}"],
    }
    programs = {way: install(folder / way.replace(" ", "-"), *given) for way, given in ways.items()}
    shutil.rmtree(source)
    return SimpleNamespace(wheel=wheel, archive=archive, programs=programs)


def test_every_way_of_installing_pins_the_same_release(release, tmp_path):
    # This process runs the checkout itself.
    needleboard("init", tmp_path / "editable").ok()
    assert package_in(pinned(tmp_path / "editable")) == package_in(release.wheel)
    wheels = set()
    for way, programs in release.programs.items():
        assert run(programs / "needleboard", "--version") == f"needleboard {VERSION}\n"
        run(programs / "needleboard", "init", tmp_path / way, cwd=tmp_path)
        assert package_in(pinned(tmp_path / way)) == package_in(release.wheel)
        wheels.add(pinned(tmp_path / way).read_bytes())
    assert len(wheels) == 1


def test_the_tutorial_works_with_the_release_that_a_benchmark_pins(release, tmp_path):
    run(release.programs["wheel"] / "needleboard", "init", root := tmp_path / "board")
    assert all((root / name).read_text() == (REPOSITORY / name).read_text() for name in SHARED)
    assert not (root / ".github/workflows/ci.yml").exists()
    programs = install(tmp_path / "venv", "--requirement", "requirements.txt", cwd=root)
    assert run(programs / "needleboard", "upgrade", cwd=root) == "Nothing needs to change.\n"
    (tmp_path / "tutorial").mkdir()
    follow_tutorial(tmp_path / "tutorial", programs)


def test_the_source_package_has_no_key_and_no_test_data(release):
    with tarfile.open(release.archive) as archive:
        paths = [Path(name) for name in archive.getnames()]
    assert not {path.parts[1] for path in paths} & {"tests", "example-held", "submissions", "benchmark"}
    assert not [path for path in paths if path.name == "key.txt"]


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
