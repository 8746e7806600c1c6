"""Set up and run MkDocs on a benchmark, and compare built sites."""

import shutil
import subprocess
import sys

import yaml

from support.bench import REPOSITORY, Bench, write


def files(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def copy_of(site, folder):
    bench = Bench(folder)
    shutil.copytree(site.parents[1], folder, dirs_exist_ok=True, ignore=shutil.ignore_patterns("site"))
    return bench


def mkdocs_yml(root, **settings):
    """Write a new benchmark's mkdocs.yml, with further settings."""
    (root / "pages").mkdir(exist_ok=True)
    write(root / "mkdocs.yml", yaml.safe_load((REPOSITORY / "mkdocs.yml").read_text()) | settings)


def mkdocs_build(root, *arguments):
    if not (root / "mkdocs.yml").exists():
        mkdocs_yml(root)
    command = [sys.executable, "-m", "mkdocs", "build", "--strict", *arguments]
    return subprocess.run(command, cwd=root, capture_output=True, text=True, check=False)
