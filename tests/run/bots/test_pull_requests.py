"""`run --bot`, against the stand-in for GitHub. The bots are scripted."""

import json
import subprocess
import sys
import tarfile
import time
from functools import partial

import pytest

from support.bench import write
from support.github import TOKEN, USER, GitHub, reply
from support.judging import ModelServer, completion
from support.repositories import commit, every_object, git
from support.tools import run_tool, said

RABBIT = "coderabbitai[bot]"
BEFORE = "".join(f"line {number}\n" for number in range(1, 13))
AFTER = BEFORE.replace("line 9\n", "pages = total // size\n")
DIFF = """\
diff --git a/shop/a.py b/shop/a.py
--- a/shop/a.py
+++ b/shop/a.py
@@ -8,3 +8,3 @@
 line 8
-line 9
+pages = total // size
 line 10
"""


@pytest.fixture
def github(tmp_path, monkeypatch):
    stand_in = GitHub(tmp_path / "github")
    monkeypatch.setenv("GITHUB_API_URL", stand_in.address)
    monkeypatch.setenv("GITHUB_TOKEN", TOKEN)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    stand_in.bot = lambda repository, _call: [
        partial(repository.line_comment, RABBIT, "Floors.", "shop/a.py", 9)
    ]
    yield stand_in
    stand_in.close()


@pytest.fixture
def model():
    """Gives the options for a model that replies with these findings."""
    with ModelServer() as server:

        def replying(*findings, outcome="bugs"):
            server.behave = lambda _call: completion({"findings": findings, "outcome": outcome})
            return "--extract-with=m1", "--endpoint", server.url

        yield replying


@pytest.fixture(autouse=True)
def _one_case(bench, github):
    bench.settings(scan={"shows_diff": True})
    add_case(bench, "c1")


def add_case(bench, name, code=AFTER, **fields):
    write(bench.root / f"benchmark/sources/{name}/shop/a.py", code)
    write(bench.root / f"benchmark/sources/{name}/README", f"About {name}\n")
    write(bench.root / f"benchmark/diffs/{name}.diff", DIFF)
    bench.case(name, **{"source": f"sources/{name}", "diff": f"diffs/{name}.diff"} | fields)


def arguments(*options, bot="coderabbit", owner="acme"):
    return ["--track", "scan", "--id", "bot", "--bot", bot, "--github", owner, "--poll", "0.01", *options]


def run(bench, *options, **named):
    return bench.run("run", *arguments("--yes", *options, **named))


def enable(bench, bot):
    assert "enable the repositories above" in run(bench, bot=bot).err


def rows(bench):
    return list(map(json.loads, (bench.root / "submissions/bot/results.jsonl").read_text().splitlines()))


def places(row):
    return [(finding.get("file"), finding.get("line")) for finding in row.get("findings", [])]


def writes(github):
    return [(method, path) for method, path, _ in github.requests if method != "GET"]


def test_a_review_from_start_to_end(bench, github, model):
    def bot(repository, call):
        assert call == "@coderabbitai review"
        lines = [partial(repository.line_comment, RABBIT, f"Bug {n}", "shop/a.py", n) for n in (8, 9, 10)]
        return [
            partial(repository.comment, RABBIT, "Currently processing new changes in this PR."),
            *[lambda: None] * 5,
            partial(repository.review, RABBIT, "**Actionable comments posted: 3**\nREADME:1 is stale."),
            partial(repository.line_comment, "bob", "A person's remark", "shop/a.py", 9),
            *lines,
        ]

    github.bot = bot
    theirs = github.add("acme", "needleboard-000000000000")
    assert "NEEDLEBOARD_MODEL" in run(bench).err
    run(bench, *model({"passages": [2], "file": "README", "line": 1})).ok()

    (row,) = rows(bench)
    assert places(row) == [("shop/a.py", 8), ("shop/a.py", 9), ("shop/a.py", 10), ("README", 1)]
    assert row["seconds"] >= 0
    submission = (bench.root / "submissions/bot/submission.yaml").read_text()
    assert "tool: CodeRabbit" in submission and "network: true" in submission
    (made,) = github.created
    assert made.private and "c1" not in made.pull["title"] + made.description.split("run")[0]
    assert git(made.folder, "rev-list", "--all", "--count") == "2"
    assert git(made.folder, "show", "main:shop/a.py") == BEFORE.strip()
    assert git(made.folder, "diff", "--name-only", "main", "change") == "shop/a.py"
    assert list(github.repositories.values()) == [theirs]
    assert any(status == 304 for _, _, status in github.requests)


def test_nothing_is_created_before_the_plan_is_accepted(bench, github):
    result = bench.run("run", *arguments())
    assert result.code == 1 and "a private repository for c1, changing 1 file" in result.out
    assert not writes(github)


def test_held_cases_stay_private_and_alone(bench, github):
    bench.make_key()
    add_case(bench, "h1", held=True)
    result = run(bench, "--public", owner=USER).ok()
    assert "a PUBLIC repository for c1" in result.out and "Floors" not in result.text
    assert [made.private for made in github.created] == [False, True]
    assert b"About h1" not in every_object(github.created[0].folder)
    assert [row["case"] for row in rows(bench)] == ["c1"]


def test_no_code_goes_to_a_repository_that_turned_out_public(bench, github):
    add = github.add
    github.add = lambda owner, name, description, _private: add(owner, name, description, private=False)
    assert "is not private, so no code was sent" in run(bench).err
    assert not every_object(github.created[0].folder)


def test_a_commit_is_sent_without_its_history(bench, github):
    clone = bench.root.parent / "shop"
    write(clone / "shop/a.py", "an earlier version\n")
    commit(clone)
    write(clone / "shop/a.py", AFTER)
    buggy = commit(clone, "A telling message")
    write(clone / "shop/a.py", "the fix\n")
    commit(clone)
    bench.case("c1", clone=str(clone), commit=buggy, diff="diffs/c1.diff")
    run(bench).ok()
    sent = every_object(github.created[0].folder)
    assert AFTER.encode() in sent and not any(text in sent for text in (b"earlier", b"telling", b"the fix"))


@pytest.mark.parametrize(
    ("fields", "code", "changed"),
    [
        ({"source": None}, AFTER, "1\t1\tshop/a.py"),
        ({}, BEFORE, "1\t1\tshop/a.py"),
        ({"diff": None, "scope": ["shop"]}, AFTER, "12\t0\tshop/a.py"),
        ({"diff": None}, AFTER, "1\t0\tREADME\n12\t0\tshop/a.py"),
    ],
)
def test_each_kind_of_case_becomes_a_change_with_the_same_line_numbers(bench, github, fields, code, changed):
    add_case(bench, "c1", code, **fields)
    run(bench).ok()
    folder = github.created[0].folder
    assert git(folder, "diff", "--numstat", "main", "change") == changed
    assert git(folder, "grep", "-n", "pages", "change") == "change:shop/a.py:9:pages = total // size"


def test_a_diff_that_does_not_fit_stops_the_run_before_anything_is_made(bench, github):
    add_case(bench, "c2", "other code\n")
    assert "c2.yaml: error: its `diff` does not fit its code" in run(bench).err
    assert not writes(github)


def test_a_prompt_calls_nobody(bench, github):
    add_case(bench, "c1", prompt="```\n@everyone")
    run(bench).ok()
    assert github.created[0].pull["body"].startswith("````text\n```\n@everyone\n")
    assert github.created[0].pull["body"].endswith("\n````")


def test_a_requested_reviewer_with_two_logins(bench, github, model):
    def bot(repository, call):
        hidden = (
            "<details><summary>Comments suppressed (1)</summary>\n\n**shop/a.py:2**\n* Unused.\n</details>"
        )
        return [
            partial(repository.line_comment, "Copilot", "Floors.", "shop/a.py", 9),
            partial(repository.review, call, hidden),
        ]

    github.bot = bot
    run(bench, *model({"passages": [3], "file": "shop/a.py", "line": 2}), bot="Copilot").ok()
    assert places(rows(bench)[0]) == [("shop/a.py", 9), ("shop/a.py", 2)]


@pytest.mark.parametrize(
    ("conclusion", "summary", "outcome", "status"),
    [
        ("success", "", None, "ok"),
        ("neutral", "Done - no issues found!", "clean", "ok"),
        ("neutral", "Error", "failed", "error"),
        ("neutral", "Bugbot couldn't run", None, "error"),
        ("timed_out", "No issues found", None, "error"),
    ],
)
def test_a_bot_that_answers_only_in_its_check(bench, github, model, conclusion, summary, outcome, status):
    github.bot = lambda repository, _call: [
        *[partial(repository.check, "Cursor Bugbot", None)] * 6,
        partial(repository.check, "Cursor Bugbot", conclusion, summary),
    ]
    enable(bench, "bugbot")
    run(bench, *model(outcome=outcome) if outcome else (), bot="bugbot").ok()
    assert rows(bench)[0].get("status", "ok") == status


def test_a_bot_from_a_file_that_writes_in_the_description(bench, github, model):
    def bot(repository, call):
        assert call == "/look"
        return [lambda: repository.pull.update(body=repository.pull["body"] + "\n\n1. `shop/a.py:9` floors")]

    github.bot = bot
    row = {"tool": "Acme", "logins": ["acme[bot]"], "comment": "/look", "edits_description": True}
    own = write(bench.root.parent / "acme.yaml", row | {"finished": ["1. "]})
    run(bench, *model({"passages": [1], "file": "shop/a.py", "line": 9}), bot=str(own)).ok()
    assert places(rows(bench)[0]) == [("shop/a.py", 9)]


def test_a_rate_limited_bot_gets_its_pause_and_is_tried_again(bench, github):
    add_case(bench, "c2")
    works, called = github.bot, []

    def bot(repository, call):
        called.append(time.monotonic())
        limited = partial(
            repository.comment, RABBIT, "You are rate limited by coderabbit.ai. Please wait 2 seconds."
        )
        return works(repository, call) if called[1:] else [limited]

    github.bot = bot
    assert "rate limited" in run(bench, "--jobs", "1").ok().err
    assert [row.get("status", "ok") for row in rows(bench)] == ["error", "ok"]
    assert called[1] - called[0] > 2
    run(bench, "--retry-errors").ok()
    assert list(map(places, rows(bench))) == [[("shop/a.py", 9)]] * 2
    assert len(github.created) == 3 and not github.repositories


@pytest.mark.parametrize(
    ("posted", "why"),
    [
        (None, "error"),
        ("Currently processing new changes in this PR.", "timeout"),
        ("<!-- walkthrough_start -->It pages.<!-- walkthrough_end -->", "timeout"),
    ],
)
def test_no_verdict_in_time_is_never_a_clean_run(bench, github, posted, why):
    github.bot = lambda repository, _call: [partial(repository.comment, RABBIT, posted)] if posted else []
    assert f"c1: {why}" in run(bench, "--timeout", "0.2").err
    assert not github.repositories


ON_REQUEST = "## Acme\n\nReviews are on request here. Write `@acme review` to get one."


@pytest.mark.parametrize("first", [ON_REQUEST, "Hang tight!"])
def test_a_review_is_waited_for_after_a_notice(bench, github, model, first):
    works = github.bot
    github.bot = lambda repository, call: [
        partial(repository.review if "@" in first else repository.comment, RABBIT, first),
        partial(repository.comment, RABBIT, "## Summary\n\n- Edits `shop/a.py:9`"),
        *[lambda: None] * 8,
        *works(repository, call),
    ]
    run(bench, *model(outcome="summary")).ok()
    assert [finding["description"] for finding in rows(bench)[0]["findings"]] == ["Floors."]


@pytest.mark.parametrize(("outcome", "status"), [("summary", "ok"), ("failed", "error")])
def test_a_check_that_succeeds_does_not_outweigh_a_refusal(bench, github, model, outcome, status):
    github.bot = lambda repository, _call: [
        partial(repository.review, "claude[bot]", ON_REQUEST),
        partial(repository.check, "Claude Code Review", "success"),
    ]
    enable(bench, "claude")
    run(bench, *model(outcome=outcome), bot="claude").ok()
    assert (rows(bench)[0].get("status", "ok"), places(rows(bench)[0])) == (status, [])


def test_a_saved_answer_is_read_again(bench, github):
    works = github.bot
    github.bot = lambda repository, _call: [partial(repository.comment, RABBIT, "No `coins()` are left.")]
    row = {"tool": "Acme", "logins": [RABBIT], "comment": "/look"}
    row["finished"] = ["coins"]
    assert "is prose" in run(bench, bot=str(write(bench.root.parent / "acme.yaml", row))).err
    github.bot = works
    row["failures"] = ["are left"]
    run(bench, "--retry-errors", bot=str(write(bench.root.parent / "acme.yaml", row))).ok()
    assert places(rows(bench)[0]) == [("shop/a.py", 9)] and len(github.created) == 2


@pytest.mark.parametrize("status", [401, 429, 503])
def test_a_push_that_fails_stops_the_run_and_is_not_the_bots_error(bench, github, status):
    github.before = lambda _method, path: ".git/" in path and (status, b"", {})
    result = run(bench)
    assert result.code == 1 and "git push: error" in result.err and "repeat the command" in result.err
    github.before = lambda _method, _path: None
    run(bench).ok()
    assert places(rows(bench)[0]) == [("shop/a.py", 9)] and len(github.created) == 1


def test_code_that_github_will_never_take_does_not_hold_up_the_other_cases(bench, github):
    add_case(bench, "c2")
    github.before = lambda _method, path: (
        f"{github.created[0].name}.git/" in path and (413, b"", {}) if github.created else None
    )
    assert "GitHub refuses its code" in run(bench).ok().err
    assert [row.get("status", "ok") for row in rows(bench)] == ["error", "ok"]


def test_githubs_rate_limits_are_waited_out(bench, github):
    refused = reply("BasicError", message="API rate limit exceeded")
    limits = {
        "POST": (403, refused, {"Retry-After": 0}),
        "GET": (403, refused, {"X-RateLimit-Remaining": 0, "X-RateLimit-Reset": int(time.time())}),
    }
    github.before = lambda method, _path: limits.pop(method, None)
    assert run(bench).ok().out.count("rate limit is reached") == 2
    assert len(github.created) == 1


@pytest.mark.parametrize("step", ["/repos", "receive-pack", "/pulls", "/comments", "/reviews", "DELETE"])
def test_a_killed_run_goes_on_where_it_was(bench, github, step):
    def kill(method, path):
        if method == step or (path.endswith(step) and (method == "POST" or github.created[0].line_comments)):
            process.kill()

    github.after = kill
    command = [sys.executable, "-m", "needleboard", "run", "--root", bench.root, *arguments("--yes")]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        assert process.wait(120) == -9
    github.after = lambda _method, _path: None
    run(bench).ok()
    (made,) = github.created
    assert len(made.comments) == 1 and places(rows(bench)[0]) == [("shop/a.py", 9)]
    assert not github.repositories


def stop_at(bench, github, method):
    github.before = lambda used, _path: used == method and (403, reply("BasicError", message="No rights"), {})
    result = run(bench)
    assert result.code == 1 and "got 403 (No rights)" in result.err and "Left on GitHub: 1" in result.out
    github.before = lambda _method, _path: None


def test_a_review_is_kept_when_its_repository_cannot_be_deleted(bench, github):
    stop_at(bench, github, "DELETE")
    run(bench).ok()
    assert len(github.created) == 1 and not github.repositories and places(rows(bench)[0])


def test_a_discarded_runs_repositories_are_deleted(bench, github):
    stop_at(bench, github, "DELETE")
    assert f"To delete, from a discarded run: {github.created[0].name}" in run(bench, "--restart").ok().out
    assert len(github.created) == 2 and not github.repositories


@pytest.mark.parametrize(("description", "deleted"), [(None, 1), ("Now someone else's", 0)])
def test_cleaning_up_touches_only_what_was_made(bench, github, description, deleted):
    stop_at(bench, github, "PUT")
    github.created[0].description = description or github.created[0].description
    assert f"Deleted {deleted} repositor" in run(bench, "--clean-up").ok().out
    assert len(github.repositories) == 1 - deleted


def test_a_token_that_cannot_finish_the_job_is_refused_first(bench, github, monkeypatch):
    github.scopes = "repo, workflow"
    assert "it lacks delete_repo" in run(bench).err
    monkeypatch.setenv("GITHUB_TOKEN", "wrong")
    assert "got 401 (Bad credentials); put a valid token" in run(bench).err
    monkeypatch.delenv("GITHUB_TOKEN")
    monkeypatch.delenv("GH_TOKEN", raising=False)
    assert "GITHUB_TOKEN: error: it is not set" in run(bench).err
    assert not writes(github)


def test_misuse(bench, github):
    assert "coderabbit" in run(bench, bot="coderabit").err
    assert run(bench, "--track", "repair").code == run(bench, owner="acme/shop").code == 2
    assert not github.requests


def test_a_bot_an_agent_and_a_command_get_the_same_task_and_the_same_commits(bench, github, tmp_path):
    bench.settings(scan={"shows_diff": True, "limits": {"seconds": 600, "findings_per_case": 4}})
    add_case(bench, "c1", scope=["shop"], title="Count pages")
    run_tool(bench, 'report(told["task"], subprocess.getoutput("git rev-parse main change"))').ok()
    task, commits = said(bench)
    assert all(part in task for part in ("main...change", "4 findings", "10 minutes", "- shop"))

    run(bench).ok()
    (made,) = github.created
    assert (made.pull["title"], made.pull["body"]) == ("Count pages", f"```text\n{task}\n```")
    assert git(made.folder, "rev-parse", "main", "change") == commits

    bench.run("run", "--track", "scan", "--agent", "any", "--write-tasks", tmp_path / "tasks").ok()
    assert task in (tmp_path / "tasks/c1/instruction.md").read_text()
    with tarfile.open(tmp_path / "tasks/c1/environment/needleboard/code.tar") as archive:
        archive.extractall(tmp_path / "given", filter="data")
    assert git(tmp_path / "given/code", "rev-parse", "main", "change") == commits


@pytest.mark.parametrize(
    ("bot", "login", "actions", "folder"),
    [("copilot", "Copilot", True, "workflows-not-run"), ("coderabbit", RABBIT, False, "workflows")],
)
def test_a_cases_workflows_never_run_and_can_be_reviewed(bench, github, bot, login, actions, folder):
    add_case(bench, "c1", diff=None, scope=[".github/workflows/new.yml"])
    for name in ("old.yml", "new.yml"):
        write(bench.root / "benchmark/sources/c1/.github/workflows" / name, "on: push\n")
    github.bot = lambda repository, _call: [
        partial(repository.line_comment, login, "Runs too often.", f".github/{folder}/new.yml", 1)
    ]
    run(bench, bot=bot).ok()
    (made,) = github.created
    assert made.actions == actions
    assert git(made.folder, "diff", "--name-only", "main", "change") == f".github/{folder}/new.yml"
    assert git(made.folder, "show", f"main:.github/{folder}/old.yml") == "on: push"
    assert places(rows(bench)[0]) == [(".github/workflows/new.yml", 1)]


def claude_reviews(repository):
    return [
        partial(repository.check, "Claude Code Review", None),
        partial(repository.line_comment, "claude[bot]", "Floors.", "shop/a.py", 9),
        partial(repository.check, "Claude Code Review", "neutral"),
    ]


def test_repositories_are_enabled_once_and_each_holds_one_case(bench, github):
    add_case(bench, "c2")
    asked = run(bench, bot="claude")
    first, second = github.created
    assert asked.code == 1 and "in Claude's admin settings; then repeat the command" in asked.err
    for made in (first, second):
        assert f"acme/{made.name}\n" in asked.out and not made.pull
        assert git(made.folder, "for-each-ref", "--format=%(refname)") == "refs/heads/main"

    # The second case's review fails, and is tried again where it was enabled.
    def bot(repository, _call):
        if repository is second and repository.pull["number"] == 1:
            return [partial(repository.check, "Claude Code Review", "failure")]
        return [lambda: None] * 6 + claude_reviews(repository)

    github.bot = bot
    assert "Left on GitHub: 2" in bench.run("run", *arguments(bot="claude")).ok().out
    assert [row.get("status", "ok") for row in rows(bench)] == ["ok", "error"]
    run(bench, "--retry-errors", bot="claude").ok()
    assert list(map(places, rows(bench))) == [[("shop/a.py", 9)]] * 2
    assert [(made.pull["number"], made.pull["state"]) for made in github.created] == [
        (1, "closed"),
        (2, "closed"),
    ]
    assert b"About c2" not in every_object(first.folder) and b"About c1" not in every_object(second.folder)
    assert "Deleted 2 repositories" in run(bench, "--clean-up", bot="claude").ok().out


def test_a_bots_own_retry_is_waited_for(bench, github):
    summary = "The session was interrupted. A new review of this commit has been queued automatically."
    github.bot = lambda repository, _call: [
        partial(repository.check, "Claude Code Review", "failure", summary),
        *[lambda: None] * 8,
        *claude_reviews(repository),
    ]
    enable(bench, "claude")
    run(bench, bot="claude").ok()
    assert (rows(bench)[0].get("status", "ok"), places(rows(bench)[0])) == ("ok", [("shop/a.py", 9)])


def test_with_no_limit_a_long_silence_ends_the_wait_and_a_timeout_tries_again(bench, github, monkeypatch):
    monkeypatch.setattr("needleboard.run.bots.runner._SILENT_SECONDS", 0.5)
    github.bot = lambda repository, _call: claude_reviews(repository)[:1]
    enable(bench, "claude")
    assert "c1: timeout" in run(bench, bot="claude").ok().err
    github.bot = lambda repository, _call: claude_reviews(repository)
    assert "(1 ok)" in run(bench, "--timeout", "3600", bot="claude").ok().out
    assert "The time limit is 60 minutes." in github.created[0].pull["body"]
