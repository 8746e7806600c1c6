"""No paid run is wasted, and each leaves its evidence."""

import json

import jsonschema
import pytest

from needleboard.formats import limits
from needleboard.store.loading import load_project
from needleboard.submit.secrets import without_secrets
from support.bench import HIT, write
from support.shop import FIX, FIXED, shop_case
from support.tools import rows, run_tool, said

COUNT = 'print(told["case"], file=open(os.environ["CALLS"], "a"), flush=True)\n'
ENVELOPE = """
def answer(text, **more):
    usage = {"input_tokens": 5, "cache_read_input_tokens": 5, "output_tokens": 3}
    result = {"type": "result", "subtype": "success", "result": text, "total_cost_usd": 2, "usage": usage}
    print(json.dumps(result | more))
"""
KEY = "made-up-0123456789abcdef"


@pytest.fixture
def calls(bench, tmp_path, monkeypatch):
    """Five cases, and a function that gives those that the tool was started on."""
    for number in range(1, 6):
        shop_case(bench, f"c{number}")
    monkeypatch.setenv("CALLS", str(write(tmp_path / "calls", "")))
    return lambda: (tmp_path / "calls").read_text().split()


def test_the_prompt_and_the_schema_ask_for_what_is_read(bench):
    shop_case(bench)
    script = 'report(told["prompt"], sys.argv[1], Path(told["schema_file"]).read_text())'
    run_tool(bench, script, words=["{schema}"]).ok()
    prompt, schema, in_file = said(bench)
    assert '{"findings": [{"file"' in prompt and schema == in_file
    answer = {"findings": [HIT | {"end_line": None, "suggested_fix": "Round up."}]}
    jsonschema.validate(answer, json.loads(schema))
    bench.run(
        "bundle", write(bench.root.parent / "c1.json", json.dumps(answer)), "--tool=T", "--track=scan"
    ).ok()
    assert (
        next(iter(load_project(bench.root).bundles["t-scan"].rows)).findings[0].suggested_fix == "Round up."
    )


def test_runs_that_fail_alike_stop_early_and_are_read_again(bench, calls):
    script = COUNT + "report('a bug', cost_usd=1); print(os.getcwd(), os.getpid(), file=sys.stderr); exit(4)"
    stopped = run_tool(bench, script, "--jobs", 1)
    assert (stopped.code, calls()) == (1, ["c1", "c2", "c3"])
    assert "the first 3 runs failed alike" in stopped.err and "--ok-exit 4" in stopped.err
    assert "(5 ok)" in run_tool(bench, script, "--ok-exit", 4).ok().out
    assert "(5 error)" in run_tool(bench, script).ok().out
    assert len(calls()) == 5 and [row["cost_usd"] for row in rows(bench)] == [1] * 5


@pytest.mark.parametrize(
    ("script", "options"),
    [
        ("exit(3)", ["--keep-going"]),
        ("exit('Down' if told['case'] == 'c1' else 'Too large')", []),
        ("exit(told['case'] != 'c5')", []),
    ],
    ids=["asked", "unlike", "another-language"],
)
def test_other_failures_do_not_stop_a_run(bench, calls, script, options):
    shop_case(bench, "c5", language="go")
    run_tool(bench, COUNT + script, "--jobs", 1, *options).ok()
    assert len(calls()) == 5


@pytest.mark.parametrize(
    "script",
    [
        "answer('')",
        "answer('It might drop a page.')",
        "answer('API Error', is_error=True); exit(1)",
        "answer('[]'); sys.stdout.flush(); time.sleep(100)",
        "answer('', is_error=True); Path(told['output']).write_text('[]')",
        "print(json.dumps({'verdict': ['It drops the last page'], 'cost_usd': 2, 'input_tokens': 10}))",
    ],
)
def test_a_failed_run_keeps_its_cost(bench, script):
    shop_case(bench)
    run_tool(
        bench, ENVELOPE + script, "--unreadable-is-error", "--timeout", 3 if "sleep" in script else 100
    ).ok()
    [row] = rows(bench)
    assert (row["status"] != "ok", row["cost_usd"], row["input_tokens"]) == (True, 2, 10)


def test_a_retry_that_reports_no_cost_keeps_the_first_one(bench, monkeypatch):
    shop_case(bench)
    script = ENVELOPE + "os.environ.get('UP') or answer('Down', is_error=True)"
    run_tool(bench, script).ok()
    monkeypatch.setenv("UP", "1")
    run_tool(bench, script, "--retry-errors").ok()
    assert (
        rows(bench)[0].items() >= {"cost_usd": 2, "output_tokens": 3}.items()
        and "status" not in rows(bench)[0]
    )


@pytest.mark.parametrize(
    "script",
    [
        f"Path('shop.py').write_text({FIXED!r}); answer('')",
        f"Path('shop.py').write_text({FIXED!r}); answer('Error: too many pages, is now gone.')",
        f"Path('shop.py').write_text({FIXED!r}); print('Traceback (most recent call last):\\nFixed that.')",
        f"answer('Apply:\\n```diff\\n' + {FIX!r} + '```')",
    ],
)
def test_an_agent_s_fix_counts_whatever_it_says(bench, script):
    shop_case(bench)
    assert "(1 ok), 0 findings, 1 patch" in run_tool(bench, ENVELOPE + script, track="repair").ok().out


def test_logs_have_no_keys_and_held_ones_are_encrypted(bench, monkeypatch):
    shop_case(bench)
    shop_case(bench, "c2")
    shop_case(bench, "h-1", held=True)
    bench.make_key()
    monkeypatch.setenv("SHOP_API_KEY", KEY)
    script = """
print("\\x1b[31mthought of", told["case"], dict(os.environ)["SHOP_API_KEY"], file=sys.stderr)
print("after h-1.json" * (told["case"] == "c2"), file=sys.stderr)
Path("shop.py").write_text("key = " + os.environ["SHOP_API_KEY"])
report("with " + os.environ["SHOP_API_KEY"], output_tokens=7)
"""
    assert "the log of `c2` names a held case" in run_tool(bench, script, track="repair").ok().err
    files = b"".join(path.read_bytes() for path in (bench.root / "submissions").rglob("*") if path.is_file())
    assert b"\nthought of c1 [removed]" in files
    assert not any(text in files for text in (KEY.encode(), b"of h-1", b"after h-1"))
    bundle = load_project(bench.root).bundles["finder"]
    held = next(row for row in bundle.rows if row.case == "h-1")
    assert b"thought of h-1 [removed]" in bundle.logs[held.log] and held.output_tokens == 7
    monkeypatch.delenv("SHOP_API_KEY")
    run_tool(bench, script, "--no-logs", track="repair").ok()
    assert said(bench) == ["with [removed]"]
    assert not list((bench.root / "submissions").rglob("*.txt"))


def test_long_logs_are_shortened_to_fit(bench, calls, monkeypatch):
    monkeypatch.setattr(limits, "BUNDLE_LOG_BYTES", 10_000)
    run_tool(bench, "report(); print('first', 'é' * 9000, 'last', file=sys.stderr)").ok()
    logs = [log.decode() for log in load_project(bench.root).bundles["finder"].logs.values()]
    assert len(logs) == 5 and sum(len(log.encode()) for log in logs) <= 10_000
    assert all("first" in log and "cut to fit" in log and log.endswith("last\n") for log in logs)


def test_bundle_attaches_transcripts_and_log_files(bench, tmp_path):
    for name in ("c1", "c2", "c3", "c4"):
        bench.case(name)
    envelope = {"type": "result", "subtype": "success", "result": "[]", "usage": {"output_tokens": 3}}
    write(tmp_path / "out/c1.json", json.dumps(envelope))
    write(tmp_path / "out/c1.stderr.txt", "Some noise")
    write(tmp_path / "out/c2.txt", "a.py:1: Bad\n")
    write(tmp_path / "out/c2.log", f"Authorization: Bearer {KEY}")
    write(tmp_path / "out/c3.log", "It started.")
    write(tmp_path / "out/c4.md", "It might drop a page.")
    command = ("bundle", tmp_path / "out", "--tool", "T", "--track", "scan", "--id", "finder")
    assert "c4.md: error: it is prose" in bench.run(*command).err
    bench.run(*command, "--unreadable-is-error").ok()
    assert [row.get("status") for row in rows(bench)] == [None, None, "error", "error"]
    assert rows(bench)[0] == {"case": "c1", "output_tokens": 3, "log": "logs/c1.txt"}
    assert (bench.root / "submissions/finder/logs/c2.txt").read_text() == "Authorization: Bearer [removed]"


@pytest.mark.parametrize(
    "text",
    [
        "key sk-ant-{}",
        json.dumps("one\nghp_{}"),
        "AIza{}",
        "https://ada:{}@example.com/a",
        json.dumps(json.dumps({"x-api-key": "a{}"})).replace("{\\", "\\").replace('"}"', '""'),
        "export OTHER_TOKEN={}",
        "run --api-key {}",
        "-----BEGIN RSA PRIVATE KEY-----\n{}\n-----END RSA PRIVATE KEY-----",
    ],
)
def test_keys_are_known_by_their_shape(text):
    secret = "Made0Up1" * 5
    assert "Made0Up1" not in without_secrets(text.format(secret))


def test_code_is_not_taken_for_a_key(monkeypatch):
    monkeypatch.setenv("KEYBOARD_LAYOUT", "read_token_from")
    code = (
        "token = read_token_from_headers(request); task-queue-with-a-long-name-1; https://example.com:80/a@b"
    )
    assert without_secrets(code) == code
