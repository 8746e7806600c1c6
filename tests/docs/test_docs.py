import re
import runpy
import shutil
import sys
from pathlib import Path

import pytest
from typer.main import get_command

from needleboard.cli import make_app
from support.bench import REPOSITORY, needleboard, write
from support.programs import require
from support.tutorial import blocks, follow, steps

PROGRAMS = Path(sys.executable).parent
PAGES = [REPOSITORY / "README.md", *sorted((REPOSITORY / "docs").glob("*.md"))]
REFERENCE = runpy.run_path(str(REPOSITORY / "docs/write_reference.py"))


@pytest.fixture
def fork(tmp_path):
    for name in ("benchmark", "submissions"):
        shutil.copytree(REPOSITORY / name, tmp_path / name)
    return tmp_path


def test_the_vendors_guide(fork):
    assert "1 bundle valid, 0 warnings." in follow(steps("vendors.md"), fork, PROGRAMS)


def test_the_vendors_example_files_lack_only_the_other_cases(fork):
    write(fork / "submissions/acme-1/submission.yaml", blocks("vendors.md", "yaml")[0])
    write(fork / "submissions/acme-1/results.jsonl", blocks("vendors.md", "json")[0])
    *problems, _ = needleboard("validate", "--root", fork, "acme-1").out.splitlines()
    assert [": no row for " in problem for problem in problems] == [True, True]


def test_the_example_of_a_fix_track(tmp_path):
    require("bwrap")
    needleboard("init", root := tmp_path / "bench").ok()
    track, truth, _ = blocks("verifying.md", "yaml")
    write(settings := root / "benchmark/benchmark.yaml", settings.read_text() + track)
    write(root / "benchmark/truth/first-case.yaml", truth)
    assert "1 of 1 case reproduced." in follow(steps("verifying.md"), root, PROGRAMS)


def test_the_example_of_saved_output(tmp_path):
    needleboard("init", root := tmp_path / "bench").ok()
    assert "1 finding. It is valid." in follow(steps("bundling.md"), root, PROGRAMS)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_commands_and_their_options_exist(page):
    commands = dict(REFERENCE["commands_of"](get_command(make_app()), "needleboard"))
    for line in re.findall(
        r"(?m)(?:^|`)(needleboard (?:import \w+|(?!import)[a-z])[^`\n]*)", page.read_text()
    ):
        words = line.split(" -- ")[0].split()
        command = commands[" ".join(words[: 3 if words[1] == "import" else 2])]
        known = {name for option in command.params for name in (*option.opts, *option.secondary_opts)}
        assert {word for word in words if word.startswith("--")} <= known, line


def test_the_reference_pages_have_not_drifted():
    for name, text in REFERENCE["pages"]().items():
        assert (REPOSITORY / "docs" / name).read_text() == text, "run `make reference`"


@pytest.mark.parametrize("page", [*PAGES, REPOSITORY / "CHANGELOG.md"], ids=lambda page: page.name)
def test_links_lead_somewhere_and_the_readme_lists_the_page(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", linked.read_text())
            assert anchor in [
                re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings
            ]
    assert page == PAGES[0] or f"({page.relative_to(REPOSITORY)})" in PAGES[0].read_text()
