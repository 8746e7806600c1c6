"""What is made of a tool's work."""

import pytest

from support.shop import BUGGY, FIX, FIXED, diff, shop_case, verify
from support.tools import rows, run_tool, said

IDEA = diff(BUGGY, BUGGY + "# a first idea\n")
EDIT = f"Path('shop.py').write_text({FIXED!r})\n"


@pytest.mark.parametrize(
    ("script", "status", "note"),
    [
        ("report()", "ok", "0 findings"),
        ("pass", "ok", "0 findings"),
        ("report('a bug'); sys.exit(1)", "ok", "1 finding"),
        ("print('working'); Path(told['output']).write_text('a.py:1: a bug')", "ok", "1 finding"),
        ("report(); sys.exit(1)", "error", "it exited with 1"),
        ("report('a bug'); sys.exit(2)", "error", "it exited with 2"),
        ("report('a bug'); 1 / 0", "error", "ZeroDivisionError"),
        ("None.page", "error", "it exited with 1: AttributeError"),
        ("os.kill(os.getpid(), 9)", "error", "killed by signal 9"),
        ("print('shop.py:2:1: warning: off by one', file=sys.stderr)", "ok", "1 finding"),
        ("print('/usr/lib/x.py:2: DeprecationWarning: old', file=sys.stderr)", "ok", "0 findings"),
        (
            "json.dump({'m/g': {'printf': {'error': 'skipped'}}}, sys.stderr)",
            "error",
            "the tool failed: `skipped`",
        ),
        ("print('Checking shop'); print('shop.py:2:1: error: leak', file=sys.stderr)", "ok", "1 finding"),
        ("print('It might drop a page.'); sys.exit(1)", "error", "add --ok-exit 1"),
        ("report(status='failed')", "error", "did not finish"),
    ],
)
def test_status(bench, script, status, note):
    shop_case(bench)
    assert note in run_tool(bench, script).ok().err
    assert rows(bench)[0].get("status", "ok") == status
    bench.run("validate").ok()


@pytest.mark.parametrize(
    "script",
    [
        "print('Rate limit reached')",
        "print('Rate limit reached', file=sys.stderr)",
        "print('[{\"description\": ')",
        "Path(told['output']).touch(); print('Error: out of credit')",
    ],
)
def test_prose_is_neither_clean_nor_a_miss(bench, script):
    shop_case(bench)
    result = run_tool(bench, script)
    assert result.code == 1 and "NEEDLEBOARD_MODEL" in result.err.splitlines()[-1]
    assert not list(bench.root.glob("submissions/*"))
    run_tool(bench, script, "--unreadable-is-error").ok()
    assert rows(bench)[0]["status"] == "error"


def test_other_exit_codes_can_mean_success(bench):
    shop_case(bench)
    assert "(1 ok)" in run_tool(bench, "report('a bug'); sys.exit(4)", "--ok-exit", 4).ok().out


def test_a_promised_output_file_must_be_written(bench):
    shop_case(bench)
    assert "it wrote nothing to {output}" in run_tool(bench, "pass", words=["{output}"]).ok().err
    assert rows(bench)[0]["status"] == "error"


def test_cost_time_and_paths(bench):
    shop_case(bench)
    finding = "{'file': os.path.abspath('shop.py'), 'line': 2, 'message': 'One page too many'}"
    run_tool(bench, f"time.sleep(0.1); report(findings=[{finding}], cost_usd=0.25)").ok()
    (row,) = rows(bench)
    assert row["findings"] == [{"description": "One page too many", "file": "shop.py", "line": 2}]
    assert row["cost_usd"] == 0.25
    assert row["seconds"] >= 0.1


@pytest.mark.parametrize(
    ("text", "status", "descriptions"),
    [
        ("Traceback (most recent call last):", "error", []),
        ("Rate limit exceeded", "error", []),
        ("shop.py:1: One page too many", "ok", ["One page too many"]),
    ],
)
def test_a_cost_on_the_last_line_is_kept_after_any_text(bench, text, status, descriptions):
    shop_case(bench)
    run_tool(bench, f"print({text!r}); print(json.dumps({{'cost_usd': 2}}))", "--unreadable-is-error").ok()
    (row,) = rows(bench)
    assert (row["cost_usd"], row.get("status", "ok"), said(bench)) == (2, status, descriptions)


def test_a_key_of_letters_alone_is_removed_from_findings(bench, monkeypatch):
    shop_case(bench)
    monkeypatch.setenv("FINDER_API_KEY", "qwertyuiopasdfghjkl")
    run_tool(bench, "report('with ' + os.environ['FINDER_API_KEY'])").ok()
    assert said(bench) == ["with [removed]"]


def test_findings_elsewhere_in_a_file_with_stretches_do_not_use_up_the_cap(bench):
    bench.settings(scan={"limits": {"findings_per_case": 1}, "line_tolerance": 0})
    shop_case(bench, lines=[{"file": "shop.py", "line": 2}])
    script = "print('shop.py:1: a long line'); print('shop.py:2: off by one')"
    assert "it has 1 finding outside the lines to look at; left out" in run_tool(bench, script).ok().err
    assert said(bench) == ["off by one"]
    # A repeat reads the saved output again.
    run_tool(bench, script).ok()
    assert said(bench) == ["off by one"]


def test_track_limits_are_met_and_each_cut_is_reported(bench):
    bench.settings(scan={"limits": {"findings_per_case": 2, "finding_length": 5, "cost_usd": 1}})
    shop_case(bench)
    script = "report('a', 'a', 'too long', 'c')"
    result = run_tool(bench, script)
    assert result.code == 1
    assert "it has 3 distinct findings, and the cap is 2; the first 2 are kept" in result.err
    assert "it has 1 finding over the cap of 5 characters; the text is shortened" in result.err
    assert "repeat the command with --cost-usd" in result.err
    assert "[1/1]" not in run_tool(bench, script, "--cost-usd", 0).ok().err
    assert said(bench) == ["a", "too …"]
    assert "too long" in next(bench.root.glob(".needleboard/**/*.stdout")).read_text()
    bench.run("validate").ok()


@pytest.mark.parametrize(
    "script",
    [
        EDIT + "print('I fixed it.'); subprocess.run([sys.executable, '-m', 'compileall', '-q', '.'])",
        EDIT + "os.system('git -c user.name=a -c user.email=a@example.invalid commit -qam Fix')",
        EDIT + "os.system('rm -rf .git')",
        f"print({FIX!r}, end='')",
        f"report(patch={FIX!r})",
        f"Path('agent.log').write_text('Done'); print({FIX!r}, end='')",
        EDIT + f"print({IDEA!r})",
    ],
    ids=["edits", "commits", "removes-git", "prints-a-diff", "json", "leaves-a-log", "edits-and-prints"],
)
def test_a_patch_is_collected_and_verifies(bench, script):
    shop_case(bench)
    run_tool(bench, script, track="repair").ok()
    patch = (bench.root / "submissions/finder" / rows(bench)[0]["patch"]).read_text()
    assert patch.count("+++ ") == 1
    assert "1 passed" in verify(bench).ok().out


def test_a_diff_in_the_output_file_leaves_standard_output_for_the_cost(bench):
    shop_case(bench)
    run_tool(
        bench, f"Path(told['output']).write_text({FIX!r}); report('why', cost_usd=3)", track="repair"
    ).ok()
    assert (rows(bench)[0]["cost_usd"], rows(bench)[0]["patch"], said(bench)) == (
        3,
        "patches/c1.diff",
        ["why"],
    )


@pytest.mark.parametrize(
    "script",
    [
        EDIT + "print(json.dumps({'result': 'I have fixed the page count.', 'total_cost_usd': 3}, indent=1))",
        EDIT + "print('Thinking'); report(cost_usd=3)",
        f"print({FIX!r}); report(cost_usd=3)",
    ],
    ids=["beside-prose", "after-chatter", "after-a-diff"],
)
def test_a_fix_s_cost_is_kept_whatever_else_is_printed(bench, script):
    shop_case(bench)
    run_tool(bench, script, track="repair").ok()
    assert rows(bench)[0]["cost_usd"] == 3
    assert "1 passed" in verify(bench).ok().out


def test_line_ends_new_files_and_binary_files_survive(bench):
    crlf = BUGGY.replace("\n", "\r\n")
    fix = diff(crlf, crlf.replace("total // size + 1", "-(-total // size)"))
    shop_case(bench, fix=fix, files={"shop.py": crlf, ".gitattributes": "* text=auto\n"})
    script = """
shop = Path("shop.py")
shop.write_bytes(shop.read_bytes().replace(b"total // size + 1", b"__import__('up').up(total, size)"))
Path("up.py").write_text("up = lambda a, b: -(-a // b) + open('zero.bin', 'rb').read()[0]")
Path("zero.bin").write_bytes(bytes(3))
"""
    run_tool(bench, script, track="repair").ok()
    assert "1 passed" in verify(bench).ok().out


def test_attempts_get_only_the_public_tests_output(bench):
    test = "echo public says $(grep -c mark shop.py); grep -q -- '-(-total' shop.py"
    shop_case(bench, public_test=test)
    shop_case(bench, "c2")
    script = f"""
feedback = Path(told["feedback"]).read_text()
report(repr(feedback))
code = Path("shop.py").read_text() + "# mark\\n"
Path("shop.py").write_text({FIXED!r} if "says 2" in feedback else code)
"""
    run_tool(bench, script, "--attempts", 5, track="repair").ok()
    seen = [(row["case"], row.get("attempt", 1), row["findings"][0]["description"]) for row in rows(bench)]
    assert seen == [
        ("c1", 1, "''"),
        ("c1", 2, r"'public says 1\n'"),
        ("c1", 3, r"'public says 2\n'"),
        ("c2", 1, "''"),
    ]
    assert "3 failed, 1 passed" in verify(bench).ok().out
    assert run_tool(bench, script, "--attempts", 2).code == 2


def test_a_tool_that_prints_diffs_starts_each_attempt_from_the_case_s_code(bench):
    shop_case(bench, public_test="grep -q -- '-(-total' shop.py")
    wrong = diff(BUGGY, BUGGY.replace("+ 1", "+ 2"))
    script = f"print({wrong!r} if told['attempt'] == '1' else {FIX!r}, end='')"
    run_tool(bench, script, "--attempts", 3, track="repair").ok()
    assert "1 failed, 1 passed" in verify(bench).ok().out
