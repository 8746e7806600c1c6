"""What a tool is given."""

import shutil

import pytest

from needleboard.run.answer_format import INSTRUCTION
from needleboard.store.loading import load_project
from support.bench import write
from support.repositories import commit, git
from support.shop import BUGGY, FIXED, diff, shop_case
from support.tools import run_tool, said

LOOK = """report(
    sorted(str(path) for path in Path().rglob("*") if path.is_file() and path.parts[0] != ".git"),
    subprocess.getoutput("git rev-list --all --count"),
    repr(Path("shop.py").read_text()),
)"""


def test_the_brief_arrives_as_plain_arguments_with_no_truth(bench, monkeypatch):
    prompt = "Find $(echo it); `now` {case}"
    shop_case(bench, prompt=prompt, scope=["a b.py", "-x.py"], held=True)
    bench.make_key()
    key = bench.held.rename(bench.held.with_name("away"))
    monkeypatch.setenv("NEEDLEBOARD_HELD", str(bench.held))
    script = 'report(*sys.argv[1:], Path(told["prompt_file"]).read_text(), "held" in told)'
    run_tool(bench, script, words=["{task}", "{scope}", "id={case}", "{other}"]).ok()
    key.rename(bench.held)
    [row] = load_project(bench.root).bundles["finder"].rows
    task = row.findings[0].description
    assert task.startswith(f"{prompt}\n\n") and task.endswith("Look at:\n- a b.py\n- -x.py")
    assert [finding.description for finding in row.findings[1:]] == [
        "a b.py",
        "./-x.py",
        "id=c1",
        "{other}",
        f"{task}\n\n{INSTRUCTION}",
        "False",
    ]


@pytest.mark.parametrize(
    ("track", "setting", "given"),
    [
        ("review", {}, False),
        ("scan", {"shows_diff": True}, True),
        ("review", {"shows_diff": False}, False),
        ("repair", {"task": "fix", "shows_diff": True}, True),
    ],
)
def test_only_a_track_that_says_so_gets_the_diff(bench, track, setting, given):
    bench.settings(tracks={track: {"task": "find"} | setting})
    write(bench.root / "benchmark/c1.diff", change := diff(FIXED, BUGGY))
    shop_case(bench, diff="c1.diff")
    script = """report(
        repr(Path(told["diff"]).read_text()),
        f"named: {told['diff'] in told['prompt']}",
        f"in git: {'-(-total' in subprocess.getoutput('git log --all --patch')}",
    )"""
    run_tool(bench, script, track=track).ok()
    assert said(bench) == [repr(change * given), f"named: {given}", f"in git: {track == 'scan'}"]


@pytest.mark.parametrize(
    ("limits", "options", "told"),
    [
        ({}, [], "There is no time limit."),
        ({}, ["--timeout", 90], "The time limit is 90 seconds."),
        ({"seconds": 600}, ["--timeout", 9000], "The time limit is 10 minutes."),
        ({"seconds": 60, "cost_usd": 0.5}, [], "The time limit is 1 minute. The cost limit is $0.5."),
    ],
)
def test_the_prompt_states_the_limits(bench, limits, options, told):
    bench.settings(scan={"prompt": "Look.", "limits": {"findings_per_case": 3} | limits})
    shop_case(bench, scope=[])
    run_tool(bench, 'report(told["task"], cost_usd=0)', *options).ok()
    assert said(bench) == [
        "Look.\n\nReport at most 3 findings, the most important first. If you give more, only the first "
        f"ones, in your own order, count. Keep each within 4,000 characters. {told}"
    ]


@pytest.mark.parametrize("way", ["path", "address", "short hash", "zip", "gztar"])
def test_a_checkout_has_no_later_history(bench, tmp_path, way):
    origin = tmp_path / "origin"
    write(origin / "shop.py", BUGGY)
    write(origin / ".gitattributes", "shop.py export-ignore\n")
    sha = commit(origin)
    if way in ("zip", "gztar"):
        archive = shutil.make_archive(bench.root / "benchmark/code", way, origin)
        bench.case("c1", source=archive.rpartition("/")[2])
    else:
        clone = "../origin" if way == "path" else origin.as_uri()
        bench.case("c1", clone=clone, commit=sha[:12] if way == "short hash" else sha)
    write(origin / "shop.py", FIXED)
    commit(origin)
    run_tool(bench, LOOK).ok()
    assert said(bench) == ["['.gitattributes', 'shop.py']", "1", repr(BUGGY)]
    assert git(origin, "status", "--porcelain") == ""


def test_a_benchmark_inside_its_subject_is_left_out(bench):
    write(bench.root / "shop.py", BUGGY)
    bench.case("c1", clone=".", commit="HEAD")
    commit(bench.root)
    run_tool(bench, LOOK).ok()
    assert said(bench)[0] == "['shop.py']"


@pytest.mark.parametrize(
    ("case", "cause"),
    [
        ({}, "the case has no code"),
        ({"source": "."}, "its `source` holds the truth"),
        ({"clone": "nowhere", "commit": "abc"}, "cannot take `abc` from `nowhere`"),
    ],
)
def test_a_case_that_cannot_be_handed_out_stops_the_run(bench, case, cause):
    bench.case("c1", **case)
    result = run_tool(bench, "report()")
    assert result.code == 1
    assert cause in result.err
    assert not (bench.root / "submissions").exists()


def test_a_script_is_found_from_where_the_user_stands(bench, monkeypatch):
    shop_case(bench)
    monkeypatch.chdir(bench.root)
    write(bench.root / "tools/find.sh", 'echo "a.py:1: $(head -c 9 $1)"\n')
    write(bench.root / "shop.py", "not the case's")
    named = ("--tool", "Finder", "--id", "finder", "--track", "scan", "--")
    assert "there is no such program" in bench.run("run", *named, "no-such-tool").err
    bench.run("run", *named, "sh", "tools/find.sh", "shop.py").ok()
    assert said(bench) == ["def pages"]


def test_the_tool_inherits_none_of_our_own_settings(bench, monkeypatch):
    names = ("OPENBLAS_NUM_THREADS", "PYDANTIC_DISABLE_PLUGINS")
    shop_case(bench)
    for name in names:
        monkeypatch.delenv(name, raising=False)
    run_tool(bench, f"report([name for name in {names} if name in os.environ])").ok()
    assert said(bench) == ["[]"]
