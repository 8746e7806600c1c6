import os
import re
import runpy
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from support.bench import REPOSITORY, needleboard, write

PAGES = [REPOSITORY / "README.md", *sorted((REPOSITORY / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (REPOSITORY / "docs" / page).read_text(), re.DOTALL)


def follow(page, folder):
    """Run a guide's commands as written, except those that install what is installed already."""
    lines = "".join(blocks(page, "sh")).splitlines()
    script = "\n".join(line for line in lines if not re.match(r"pip install|.*\.venv", line))
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    done = subprocess.run(
        ["bash", "-ec", script], cwd=folder, env=os.environ | {"PATH": path}, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture
def fork(tmp_path):
    for name in ("benchmark", "submissions"):
        shutil.copytree(REPOSITORY / name, tmp_path / name)
    return tmp_path


def test_the_vendors_guide(fork):
    assert "1 bundle valid, 0 warnings." in follow("vendors.md", fork)


def test_the_vendors_example_files_lack_only_the_other_cases(fork):
    write(fork / "submissions/acme-1/submission.yaml", blocks("vendors.md", "yaml")[0])
    write(fork / "submissions/acme-1/results.jsonl", blocks("vendors.md", "json")[0])
    *problems, _ = needleboard("validate", "--root", fork, "acme-1").out.splitlines()
    assert [": no row for " in problem for problem in problems] == [True, True]


def test_the_maintainers_guide(tmp_path):
    (tmp_path / "clone").mkdir()
    assert "Recorded revision 1." in follow("maintainers.md", tmp_path / "clone")
    assert len(list((tmp_path / "my-benchmark/site/cases").glob("h-*"))) == 5


def test_the_reference_pages_have_not_drifted():
    for name, text in runpy.run_path(str(REPOSITORY / "docs/write_reference.py"))["pages"]().items():
        assert (REPOSITORY / "docs" / name).read_text() == text, "run `make reference`"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere_and_the_readme_lists_the_page(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", linked.read_text())
            assert anchor in [
                re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings
            ]
    assert page == PAGES[0] or f"(docs/{page.name})" in PAGES[0].read_text()
