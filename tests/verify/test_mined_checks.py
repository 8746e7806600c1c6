"""Checks that come from running a fix's tests, and the environments proposed for them."""

import json
import re
import tomllib

import pytest

from needleboard.formats.repositories import MiningOptions
from needleboard.mining.checks.check_maker import open_check_maker
from needleboard.mining.checks.fix_tests import NoChecks
from needleboard.mining.checks.fix_tests import tests_on_parent as new_tests_of
from needleboard.mining.history.fixes import read_fix
from needleboard.mining.history.repository import open_repository
from needleboard.mining.proposals.project_files import ProjectFiles
from needleboard.mining.proposals.proposing import from_files
from needleboard.store.cases import load_valid_cases
from needleboard.system.testing.restoring import add_tests
from support.bench import BUG, write
from support.history import FIXED, PAGING, History
from support.programs import require
from support.shop import verify

PYTEST = (
    'python -m pytest --disable-plugin-autoload -p no:cacheprovider --junitxml="$NEEDLEBOARD_JUNIT" {files}'
)
OLD = """\
import random
import pytest
from shop.paging import page_count

def test_full(): assert page_count(10, 5) == 2
def test_never(): assert False
@pytest.mark.parametrize("number", [random.random()])
def test_any(number): pass
"""
NEW = "@pytest.mark.parametrize('total', [11, 15])\ndef test_part(total): assert page_count(total, 5) == 3\n"


@pytest.fixture
def history(tmp_path):
    return History(tmp_path)


def fix_at(repository, sha):
    return read_fix(repository, repository.log(sha)[sha], None)


def measured(bench, history, tests, fixed=FIXED, command=PYTEST):
    require("bwrap")
    history.commit(
        "Add paging", {"src/shop/paging.py": PAGING, "src/shop/__init__.py": "", "tests/test_a.py": OLD}
    )
    sha = history.commit("Fix it", {"src/shop/paging.py": fixed, "tests/test_a.py": tests})
    options = MiningOptions(test_command=command)
    with (
        open_repository(history.path) as repository,
        open_check_maker(repository, load_valid_cases(bench.root), "shop", options, None, print) as maker,
    ):
        checks, name = maker.for_fix(fix := fix_at(repository, sha))
        bench.settings(
            environments={name: maker.environments.recipe(name).environment.model_dump(exclude_none=True)}
        )
        bugs, truth = [BUG | {"fix": fix.repair[0].patch.decode()}], {"checks": checks.model_dump()}
    bench.case("c1", bugs, truth, clone=str(history.path), commit=fix.parent, environment=name)
    assert "1 of 1 case reproduced" in verify(bench).ok().out
    return checks


def test_the_target_fails_before_the_fix_and_the_rest_passes_both_times(bench, history):
    checks = measured(bench, history, OLD + NEW)
    assert checks.target.tests == ["tests.test_a::test_part[11]"]
    assert checks.preservation.tests == ["tests.test_a::test_full", "tests.test_a::test_part[15]"]
    assert (checks.target.command, checks.demands) == (None, [])


def test_tests_that_need_a_new_name_are_flagged_and_leave_the_old_ones_to_preserve(bench, history):
    fixed = f"{FIXED}\ndef last_page(total, size):\n    return page_count(total, size)\n"
    checks = measured(
        bench, history, OLD.replace("import page_count", "import page_count, last_page") + NEW, fixed
    )
    assert (checks.preservation.tests, checks.preservation.own_tests) == (["tests.test_a::test_full"], True)
    assert checks.demands == ["last_page"]


@pytest.mark.parametrize(
    ("tests", "why", "blames_environment"),
    [
        (OLD, "came with no test", False),
        (OLD + "def test_more(): pass\n", "no test fails before", False),
        ("import absent_library\n" + OLD + NEW, "no test passes with the fix", True),
        (OLD + "def test_more(): import absent_library\n", "lack a library", True),
    ],
)
def test_a_fix_without_a_telling_test_gets_no_checks(bench, history, tests, why, blames_environment):
    with pytest.raises(NoChecks, match=why) as error:
        measured(bench, history, tests)
    assert bool(error.value.environment) is blames_environment


def test_a_test_that_kills_the_runner_is_the_only_target(bench, history):
    kills = "def test_kills():\n    import os\n    if page_count(11, 5) == 2: os.kill(os.getpid(), 9)\n"
    checks = measured(bench, history, OLD + kills)
    assert checks.target.tests == ["tests.test_a::test_kills"]
    assert (checks.preservation.tests, checks.preservation.own_tests) == (["tests.test_a::test_full"], True)


def test_a_rust_file_s_own_tests_are_replaced(history, tmp_path):
    code, tests = (
        "pub fn pages() -> u8 { %d }\n",
        "#[cfg(test)]\nmod tests {\n    #[test]\n    fn %s() {}\n}\n",
    )
    history.commit("Add", {"src/lib.rs": code % 3 + tests % "old"})
    sha = history.commit("Fix", {"src/lib.rs": code % 2 + tests % "new"})
    with open_repository(history.path) as repository:
        new = new_tests_of(fix_at(repository, sha))
    path = write(tmp_path / "code/src/lib.rs", code % 3 + tests % "old")
    add_tests(tmp_path / "code", new.files, new.inline)
    assert (
        path.read_text() == f"{code % 3}{(tests % 'old').replace('cfg(test)', 'cfg(any())')}\n{tests % 'new'}"
    )


def proposal(history, files, language="python"):
    sha = history.commit("Change", files)
    with open_repository(history.path) as repository:
        return from_files("acme/shop", ProjectFiles(repository, sha), language)


@pytest.mark.parametrize(
    "files",
    [
        {
            "pyproject.toml": '[project]\nname="Shop"\ndependencies=["a>=1"]\n[dependency-groups]\n'
            'tests=["b", "shop", "ruff"]\n',
            "uv.lock": '[[package]]\nname="b"\nversion="2"\n',
        },
        {
            "setup.py": "NEEDS = ['a>=1']\nsetup(name='shop', version=find(), install_requires=NEEDS)\n",
            "requirements/tests.txt": "\ufeff-r base.txt\r\n-e .\r\n--index-url x\r\n",
            "requirements/base.txt": "b==2 \\\n  --hash=sha256:00\n  # via c\n",
        },
        {
            "setup.cfg": "[metadata]\nname = shop\n[options]\ninstall_requires =\n  a>=1\n",
            "tox.ini": "[testenv]\ndeps =\n  b==2\n  lowest: a==1\n",
        },
        {
            "setup.py": "X = {'tests_too': ['b==2']}\n"
            "setup(name='shop', install_requires=['a>=1'], extras_require=f(X))"
        },
    ],
    ids=["pyproject", "setup.py", "setup.cfg", "computed"],
)
def test_python_s_dependencies_are_read_wherever_they_stand(history, files):
    built = proposal(history, files).recipe.files
    assert set(built) == {"Dockerfile", "requirements.txt"}
    assert built["requirements.txt"].split() == [b"a>=1", b"b==2", b"pytest"]
    assert b"uninstall --system shop" in built["Dockerfile"]


def test_a_proposal_changes_with_the_dependencies_that_tests_need(history):
    def package(version, needs):
        script = "eslint . && NODE_ENV=test nyc mocha -r test/env --bail --reporter dot test/"
        fields = {
            "name": "shop",
            "version": version,
            "scripts": {"test": script},
            "dependencies": {"a": needs},
        }
        return {"package.json": json.dumps(fields | {"devDependencies": {"mocha": "^10", "eslint": version}})}

    steps = (("1.0.0", "1"), ("1.0.1", "1"), ("1.0.1", "2"))
    first, released, upgraded = (proposal(history, package(*step), "javascript") for step in steps)
    assert first.id == released.id != upgraded.id
    assert "NODE_ENV=test mocha -r test/env --timeout 10000 --exit --no-bail --reporter xunit" in (
        first.environment.test_command
    )
    assert first.environment.dockerfile in first.files


@pytest.mark.parametrize(
    ("main", "said"), [("index.js", "ln -s /code"), ("dist/index.js", "--before 2024-01-01 'shop@*'")]
)
def test_an_image_has_no_release_that_could_hold_the_fix(history, main, said):
    files = {
        "package.json": json.dumps({"name": "shop", "main": main}),
        "index.js": "",
        "yarn.lock": "shop@^1:",
    }
    dockerfile = proposal(history, files, "javascript").recipe.files["Dockerfile"].decode()
    assert said in dockerfile
    assert "-path '*/node_modules/shop' -prune -exec rm" in dockerfile


@pytest.mark.parametrize("language", ["python", "javascript", "go", "rust"])
def test_a_proposal_tells_no_more_of_the_date_than_the_year(history, language):
    files = {"package.json": json.dumps({"name": "shop", "main": "dist/a.js"}), "yarn.lock": "shop@^1:"}
    files |= {"go.mod": "module shop\n", "Cargo.toml": "", "setup.py": ""}
    first, later = (proposal(history, files | {"notes": text}, language) for text in "ab")
    assert first == later
    assert set(re.findall(rb"\d{4}-(\d\d-\d\d)", b"".join(first.files.values()))) <= {b"01-01"}


def test_go_gets_the_version_that_it_asks_for(history):
    built = proposal(history, {"go.mod": "module shop\n\ngo 1.26.1\n"}, "go").recipe.files
    assert b"golang:1.26\n" in built["Dockerfile"]
    assert set(built) == {"Dockerfile", "go.mod", "go.sum"}


def test_a_cargo_workspace_s_crates_are_fetched_without_its_code(history):
    files = {
        "Cargo.toml": '[dependencies]\ntill = { path = "till", version = "1" }\na = "1"\n'
        '[features]\nx = ["a/y"]',
        "till/Cargo.toml": "[target.'cfg(unix)'.dev-dependencies]\nc = { package = 'b', version = '2' }",
        "fuzz/Cargo.toml": "[dependencies]\nfuzzer = '1'",
        "Cargo.lock": 'version = 3\n[[package]]\nname = "a"\nsource = "r"\n[[package]]\nname = "till"\n',
    }
    built = proposal(history, files, "rust").recipe.files
    assert list(tomllib.loads(built["Cargo.toml"].decode())["dependencies"].values()) == [
        {"package": "a", "version": "1", "features": ["y"]},
        {"package": "b", "version": "2", "features": []},
    ]
    assert built["Cargo.lock"].decode() == files["Cargo.lock"]


@pytest.mark.parametrize(
    "content", [b"\xff\x00[", b"[1]", b'{"scripts": {"test": "mocha \'"}, "name": 1}', b"project = 1"]
)
@pytest.mark.parametrize("language", ["python", "javascript", "rust"])
def test_a_damaged_manifest_still_gives_a_proposal(history, language, content):
    names = ("pyproject.toml", "setup.py", "setup.cfg", "tox.ini", "uv.lock", "package.json", "Cargo.toml")
    assert proposal(history, dict.fromkeys(names, content), language).environment.test_command
