"""`upgrade` replaces the files that `init` wrote, and loses none of the maintainers' edits."""

import json
import shutil

import pytest

from needleboard.maintain import scaffold
from support.bench import REPOSITORY, needleboard, write
from support.snapshots import contents

WORKFLOW = ".github/workflows/submission.yml"


@pytest.fixture
def old(tmp_path):
    """A benchmark of release 0.1.0, which kept no copy of what it wrote."""
    return shutil.copytree(REPOSITORY / "tests/fixtures/release-0.1.0/board", tmp_path / "board")


def edit(path, before, after):
    assert before in path.read_text()
    return write(path, path.read_text().replace(before, after))


def upgrade(root):
    return needleboard("upgrade", "--root", root).ok().out


def new(name):
    return (REPOSITORY / name).read_text()


@pytest.mark.parametrize(("start", "newline"), [("", "\n"), ("\ufeff", "\r\n")])
def test_edits_beside_the_changed_lines_are_shown_and_kept(old, start, newline):
    settings = edit(old / "mkdocs.yml", "site_name: Needleboard", "site_name: Shops")
    edit(settings, "docs_dir: benchmark", "docs_dir: benchmark  ")
    write(settings, start + settings.read_text().replace("\n", newline))
    write(old / ".gitattributes", (old / ".gitattributes").read_text() + "*.png binary")
    said = upgrade(old)
    assert "mkdocs.yml, and keep your edits:\n    - site_name: Needleboard\n    + site_name: Shops\n" in said
    expected = new("mkdocs.yml").replace("site_name: Needleboard", "site_name: Shops")
    assert settings.read_bytes().decode() == expected.replace("\n", newline)
    assert (old / ".gitattributes").read_text() == new(".gitattributes") + "*.png binary\n"
    assert not list(old.rglob("*.yours")) and "init-files" not in upgrade(old)


@pytest.mark.parametrize(
    ("name", "before", "after"),
    [
        ("mkdocs.yml", "docs_dir: benchmark", "docs_dir: docs"),
        ("mkdocs.yml", "  - needleboard\n", "  - needleboard\ntheme: readthedocs\n"),
        (".github/workflows/verify.yml", "name: Verify", "name: Test"),
    ],
    ids=["the same line", "the same key", "a file that is no longer used"],
)
def test_a_file_whose_edits_do_not_fit_is_kept_whole(old, name, before, after):
    own = edit(old / name, before, after).read_bytes()
    in_the_way = write(old / f"{name}.yours", "From last time")
    stored = contents(old)
    assert "move it away" in needleboard("upgrade", "--root", old).err and contents(old) == stored
    in_the_way.unlink()
    assert f"keep your version as {name}.yours" in upgrade(old)
    assert in_the_way.read_bytes() == own
    assert (old / "mkdocs.yml").read_text() == new("mkdocs.yml")


def test_the_next_release_tells_edits_by_what_init_wrote(tmp_path, monkeypatch):
    needleboard("init", root := tmp_path / "board").ok()
    assert upgrade(root) == "Nothing needs to change.\n"
    (root / ".github/pull_request_template.md").unlink()
    write(root / WORKFLOW, "# Ours.\n" + new(WORKFLOW))
    files = scaffold.shared_files() | {WORKFLOW: new(WORKFLOW) + "# Theirs.\n"}
    monkeypatch.setattr(scaffold, "shared_files", lambda: files)
    monkeypatch.setattr(scaffold, "own_wheel", lambda _: ("needleboard-9-py3-none-any.whl", b"Next"))
    upgrade(root)
    assert (root / WORKFLOW).read_text() == f"# Ours.\n{new(WORKFLOW)}# Theirs.\n"
    pin = (root / "requirements.txt").read_text().splitlines()[1]
    assert {path: path.read_bytes() for path in root.rglob("*.whl")} == {root / pin: b"Next"}
    assert not (root / ".github/pull_request_template.md").exists()
    assert json.loads((root / scaffold.WRITTEN).read_text()) == files
