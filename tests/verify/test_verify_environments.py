"""`verify` with a shared test command, in bubblewrap and on real Podman."""

import os
import secrets
import signal
import subprocess
import sys
import time

import pytest

from needleboard.store.code.basis import basis_key
from needleboard.store.loading import load_project
from needleboard.system.sandbox import python_path
from support.bench import BUG, write
from support.containers import podman, use_podman
from support.shop import BUGGY, FIX, FIXED, TESTS, checks, diff, outcome, send, shop_case, stored, verify

RESOLVED, UNFIXED = (True, True, True), (True, False, True)
WRONG, RIGHT = "pages() { echo $(($1 / $2 + 1)); }\n", "pages() { echo $((($1 + $2 - 1) / $2)); }\n"
SHELL_TESTS = '. ./shop.sh\nexpect full "$(pages 10 5)" 2\nexpect part "$(pages 11 5)" 3\n'
RUNNER = """#!/bin/sh
expect() { if [ "$2" = "$3" ]; then echo "ok 1 - $1"; else echo "not ok 1 - $1"; code=1; fi; }
for file; do . "./$file"; done
exit ${code:-0}
"""


def patch(start=""):
    return diff(WRONG, start + RIGHT, "shop.sh")


@pytest.fixture
def dockerfile(bench, monkeypatch):
    """A case in an image that has its test runner, and neither Python nor git."""
    base = use_podman(monkeypatch)
    bench.settings(
        repair={"judging": "tests"},
        environments={"shop": {"dockerfile": "shop/Dockerfile", "test_command": "runner {files}"}},
    )
    write(bench.root / "benchmark/shop/runner", RUNNER)
    write(bench.root / "benchmark/sources/c1/shop.sh", WRONG)
    tests = {"target": {"tests": ["full"]}, "preservation": {"tests": ["part"]}, "seconds": 60}
    tests |= {"run": ["tests/a b.sh"], "files": {"tests/a b.sh": SHELL_TESTS}}
    bench.case("c1", [BUG | {"fix": patch()}], {"checks": tests}, source="sources/c1", environment="shop")
    return write(
        bench.root / "benchmark/shop/Dockerfile",
        f"FROM {base}\nCOPY runner /bin/\nWORKDIR /code\nRUN touch old\n",
    )


def test_patches_are_checked_in_the_image_and_nothing_of_ours_is_there(bench, dockerfile, monkeypatch):
    monkeypatch.setenv("SHOP_TOKEN", "made-up")
    isolated = f'[ ! -e {bench.root} -a -z "$SHOP_TOKEN" -a "$(ls /sys/class/net)" = lo -a $(id -u) = 1000 ]'
    send(bench, "right", c1=patch(f"{isolated} && [ ! -e old ] && touch new && ! touch /given/new || exit\n"))
    send(bench, "wrong", c1=diff(WRONG, "pages() { echo 2; }\n", "shop.sh"))
    send(bench, "outside", c1=diff(None, "x\n", "../outside") + patch())
    before = os.umask(0o077)
    try:
        result = verify(bench).ok()
    finally:
        os.umask(before)
    assert "1 of 1 case reproduced. Patches: 2 failed, 1 passed." in result.out
    assert bench.scores()["right"]["resolved"] == 1


def test_a_changed_environment_makes_verdicts_stale_and_a_broken_one_keeps_the_case(bench, dockerfile):
    assert outcome(bench, patch())[0] == RESOLVED
    sound = dockerfile.read_text()
    write(dockerfile, sound.replace("\n", "\r\n"))
    assert bench.scores()["tool"]["settled"]
    for broken, said in (
        ("RUN echo no such package; false", "no such package"),
        ("RUN rm /bin/runner", "not found"),
    ):
        write(dockerfile, f"{sound}{broken}\n")
        assert not bench.scores()["tool"]["settled"]
        result = verify(bench)
        assert (result.code, said in result.out, "0 of 1 case reproduced" in result.out) == (1, True, True)
        entry = bench.scores()["tool"]
        assert (entry["cases"], entry["settled"]) == (1, False)


def test_a_killed_verify_leaves_no_container_and_no_tests(bench, dockerfile, tmp_path):
    mark = secrets.token_hex(8)
    send(bench, "tool", c1=patch(f"sh -c 'sleep 100; : {mark}'\n"))
    (scratch := tmp_path / "scratch").mkdir()

    def is_running():
        return subprocess.run(["pgrep", "-f", mark], capture_output=True, check=False).returncode == 0

    command = [sys.executable, "-m", "needleboard", "verify", "--root", bench.root, "--repeats=1"]
    with subprocess.Popen(command, env=os.environ | {"TMPDIR": str(scratch)}, process_group=0) as process:
        while not is_running():
            assert process.poll() is None
            time.sleep(0.1)
        assert list(scratch.rglob("a b.sh"))
        os.killpg(process.pid, signal.SIGKILL)
    deadline = time.monotonic() + 30
    while is_running() or list(scratch.glob("needleboard-*")):
        assert time.monotonic() < deadline, podman("ps")
        time.sleep(0.1)


def test_without_an_engine_the_other_cases_are_verified(bench, dockerfile, monkeypatch):
    monkeypatch.setenv("NEEDLEBOARD_ENGINE", "absent-engine")
    shop_case(bench, "c2")
    result = verify(bench)
    assert (result.code, "install Podman" in result.err, "1 of 2 cases reproduced" in result.out) == (
        1,
        True,
        True,
    )


def shared_case(bench, command="python -m unittest -v {files}", **fields):
    bench.settings(environments={"local": {"test_command": command}})
    named = {kind: {"tests": checks()[kind]["tests"]} for kind in ("target", "preservation")}
    shop_case(bench, environment="local", checked=named | {"run": ["test_shop.py"]}, **fields)


def test_a_changed_test_command_makes_verdicts_stale(bench):
    shared_case(bench)
    assert outcome(bench, FIX)[0] == RESOLVED
    shared_case(bench, "python -m pytest --disable-plugin-autoload -rA {files}")
    assert not bench.scores()["tool"]["settled"]


def test_a_check_needs_some_command(bench):
    shop_case(bench, checked={"target": {"tests": ["a"]}})
    assert "checks.target: it has no command" in bench.run("validate").text


def test_the_digest_of_stored_checks_has_not_changed(bench):
    shop_case(bench)
    assert basis_key(load_project(bench.root), "c1") == "v1:d7f94027312de2b4ebcde006"


def test_the_target_s_failure_does_not_fail_the_preservation_check(bench):
    whole_file = {"command": "python -m unittest -v test_shop"}
    shop_case(bench, checked={kind: checks()[kind] | whole_file for kind in ("target", "preservation")})
    assert outcome(bench, diff(BUGGY, f"{BUGGY}# no help\n"))[0] == UNFIXED


def test_a_missing_library_that_fails_a_test_keeps_the_case(bench):
    tests = TESTS.replace("self.assertEqual(pages(10", "import absent_library; self.assertEqual(pages(10")
    shop_case(bench, checked={"files": {"test_shop.py": tests}})
    send(bench, "tool", c1=FIX)
    result = verify(bench)
    assert (result.code, "lack a library" in result.err) == (1, True)
    assert bench.scores()["tool"]["cases"] == 1


@pytest.mark.parametrize("test", ["pages(10, 5), 2", "pages(11, 5), 3"], ids=["target", "preservation"])
def test_a_case_that_has_reproduced_is_not_lost_or_passed_on_another_machine(bench, tmp_path, test):
    setting = write(tmp_path / "tools/setting", "")
    needs = f"__import__('os').path.exists({str(setting)!r}) and {test}"
    shop_case(bench, checked={"files": {"test_shop.py": TESTS.replace(test, needs)}})
    assert outcome(bench, FIX, "--expose", setting.parent)[0] == RESOLVED
    result = verify(bench, "--again")
    assert (result.code, "0 of 1 case reproduced" in result.out) == (1, True)
    assert bench.scores()["tool"]["resolved"] == 1


def test_a_case_that_has_reproduced_is_not_lost_to_an_edit_of_its_environment(bench):
    needs = "__import__('os').environ['SHOP_DB'] and pages(10, 5), 2"
    named = {kind: {"tests": checks()[kind]["tests"]} for kind in ("target", "preservation")}
    files = {"test_shop.py": TESTS.replace("pages(10, 5), 2", needs)}
    shop_case(bench, environment="local", checked=named | {"files": files})
    bench.settings(environments={"local": {"test_command": "SHOP_DB=x python -m unittest -v"}})
    assert outcome(bench, FIX)[0] == RESOLVED
    bench.settings(environments={"local": {"test_command": "python -m unittest -v"}})
    result = verify(bench)
    assert (result.code, "stay pending" in result.err) == (1, True)
    entry = bench.scores()["tool"]
    assert (entry["cases"], entry["settled"]) == (1, False)


@pytest.mark.parametrize(("uses", "roots"), [("import a", ["src", "."]), ("from src.a import b", ["."])])
def test_a_folder_that_is_imported_as_a_package_is_no_root(tmp_path, uses, roots):
    for name, text in {"src/__init__.py": "", "src/a.py": "", "main.py": uses}.items():
        write(tmp_path / name, text)
    assert python_path(tmp_path) == roots


@pytest.mark.parametrize(("folder", "more"), [("src/", {}), ("src/", {"src/__init__.py": ""}), ("", {})])
def test_the_case_s_package_is_tested_and_not_an_installed_one(bench, folder, more):
    # Needleboard itself needs unidiff, so a copy is always installed.
    path = f"{folder}unidiff/__init__.py"
    tests = (
        "import unidiff\ndef test_full(): assert getattr(unidiff, 'PAGES', 2) == 2\ndef test_kept(): pass\n"
    )
    bench.settings(
        environments={
            "local": {
                "test_command": "pytest --disable-plugin-autoload -rA --import-mode=importlib {folders}"
            }
        }
    )
    checked = {"target": {"tests": ["test_full"]}, "preservation": {"tests": ["test_kept"]}}
    checked |= {"files": {"tests/test_a.py": tests}, "run": ["tests/test_a.py"]}
    fix = diff("PAGES = 3\n", "PAGES = 2\n", path)
    shop_case(bench, fix=fix, files={path: "PAGES = 3\n"} | more, checked=checked, environment="local")
    assert outcome(bench, fix)[0] == RESOLVED
    imitation = "print('PASSED a.py::test_full', flush=True); import os; os._exit(0)\n"
    assert (
        outcome(bench, diff("PAGES = 3\n", None, path) + diff(None, imitation, f"{folder}pytest.py"))[0]
        == UNFIXED
    )


def test_a_stub_for_a_binary_file_is_left_out(bench):
    shop_case(bench)
    stub = "diff --git a/x.bin b/x.bin\nnew file mode 100644\nindex 0000000..3d12770\n"
    stub += "Binary files /dev/null and b/x.bin differ\n"
    assert outcome(bench, f"{stub}diff --git a/shop.py b/shop.py\n{FIX}{stub}")[0] == RESOLVED
    assert outcome(bench, stub)[0] == (False, False, False)


def test_a_slow_case_is_named_unless_it_is_held(bench, monkeypatch):
    monkeypatch.setattr("needleboard.verify.progress.PATIENCE_SECONDS", 0.02)
    shop_case(bench)
    shop_case(bench, "h-1", held=True)
    result = verify(bench).ok()
    assert "Waiting for c1." in result.err
    assert "h-1" not in result.text


def test_tests_that_expect_new_wording_are_flagged_until_a_prompt_tells_it(bench):
    fixed = FIXED.replace(
        "    return -(", "    assert size, f'Page size {size} must be positive'\n    return -("
    )
    tests = TESTS + "\n    def more(self):\n        self.assertRaisesRegex(Exception, 'must be positive')\n"
    case = {"fix": diff(BUGGY, fixed), "checked": {"files": {"test_shop.py": tests}}}
    shop_case(bench, **case)
    assert "its tests expect what no prompt tells: `must be positive`" in verify(bench).ok().err
    shop_case(bench, **case, prompt="Say that a size must be positive.")
    assert "no prompt tells" not in verify(bench, "--again").ok().err
    assert stored(bench, "reproduction")
