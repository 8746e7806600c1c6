"""`--extract-with`."""

import pytest
import yaml

from support.bench import write
from support.judging import ModelServer, completion
from support.shop import shop_case
from support.tools import rows, run_tool

PROSE = (
    "Thanks for the code. The count in shop.py is one too high on line 2. It shows at 20 items. A file leaks."
)
REPLY = {
    "outcome": "bugs",
    "findings": [
        {"passages": [3, 2], "file": "shop.py", "line": 2},
        {"passages": [4], "file": "invented.py", "line": 77},
    ],
}
FINDINGS = [
    {
        "description": "The count in shop.py is one too high on line 2.\nIt shows at 20 items.",
        "file": "shop.py",
        "line": 2,
    },
    {"description": "A file leaks."},
]


@pytest.fixture
def server():
    with ModelServer() as running:
        running.behave = lambda _call: completion(REPLY)
        yield running


def bundle(bench, server, text=PROSE):
    bench.case("c1")
    path = write(bench.root.parent / "c1.md", text)
    named = ("--tool=T", "--track=scan", "--id=finder")
    return bench.run("bundle", path, *named, "--extract-with=m1", "--endpoint", server.url)


def extracted_with(bench):
    return yaml.safe_load((bench.root / "submissions/finder/submission.yaml").read_text()).get(
        "extracted_with"
    )


def test_findings_are_the_tool_s_own_words_and_places(bench, server):
    bundle(bench, server).ok()
    assert (rows(bench)[0]["findings"], extracted_with(bench)) == (FINDINGS, "m1")
    assert (bench.root / "submissions/finder/logs/c1.txt").read_text() == PROSE


def test_readable_output_goes_to_no_model(bench, server):
    bundle(bench, server, "- shop.py:2 One too high").ok()
    assert (server.calls, extracted_with(bench)) == ([], None)


@pytest.mark.parametrize(("outcome", "status"), [("clean", None), ("failed", "error"), ("bugs", "error")])
def test_no_findings_is_clean_only_if_the_prose_says_so(bench, server, outcome, status):
    server.behave = lambda _call: completion({"findings": [], "outcome": outcome})
    bundle(bench, server).ok()
    assert rows(bench)[0].get("status") == status


@pytest.mark.parametrize(
    "reply",
    [
        (401, {}, {}),
        completion("Sure!"),
        completion(REPLY, "length"),
        completion(REPLY | {"findings": [{"passages": [9]}]}),
    ],
)
def test_the_model_s_failure_is_not_the_tool_s(bench, server, reply):
    server.behave = lambda _call: reply
    refused = bundle(bench, server)
    assert refused.code == 1 and "a call to `m1` failed" in refused.err
    assert not list(bench.root.glob("submissions/*"))


def test_a_finished_run_is_split_later_and_once(bench, server, tmp_path):
    shop_case(bench)
    script = f"open({str(tmp_path / 'calls')!r}, 'a').write('x'); print({PROSE!r})"
    assert "--extract-with" in run_tool(bench, script).ok().err
    assert rows(bench)[0]["status"] == "error"
    for _ in range(2):
        run_tool(bench, script, "--extract-with=m1", "--endpoint", server.url, "--retry-errors").ok()
    assert (rows(bench)[0]["findings"], extracted_with(bench)) == (FINDINGS, "m1")
    assert ((tmp_path / "calls").read_text(), len(server.calls)) == ("x", 1)
