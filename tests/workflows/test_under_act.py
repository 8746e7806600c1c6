"""From `init` to two ranked entries and a correction, through the real workflow files under `act`."""

import json
import re
import socket
import subprocess
import sys

import pytest
import yaml

from needleboard.system.git import NEUTRAL
from support.act import Actions
from support.bench import BUG, HIT, needleboard, write
from support.history import History, plant
from support.hosting import ADMINS_TOKEN, BOT, Hosting
from support.judging import ModelServer, completion
from support.programs import require
from support.repositories import commit, every_object, git
from support.shop import BUGGY, FIX, TESTS, checks

KEY = "a-key-for-the-model"
# In held truth, in hidden tests, and in what vendors send on held cases.
SECRETS = re.compile(
    rf"XYZZY|test_plover|PLUGH|{KEY}|BEGIN OPENSSH PRIVATE KEY|AGE-SECRET-KEY-1\w{{58}}".encode()
)
STATED = ("--no-network", "--no-truth-access")


@pytest.fixture
def is_offline(request, tmp_path):
    """False once the test has passed in a network namespace of its own, which has only the loopback."""
    require("act"), require("ssh-keygen")
    if [name for _, name in socket.if_nameindex()] == ["lo"]:
        return True
    again = [sys.executable, "-m", "pytest", request.node.nodeid, "--basetemp", tmp_path / "offline"]
    isolated = [require("bwrap"), "--unshare-net", "--dev-bind", "/", "/", *again]
    done = subprocess.run(isolated, cwd=request.config.rootpath, capture_output=True, text=True)
    assert "1 passed" in done.stdout, done.stdout + done.stderr
    return False


def start_a_benchmark(folder):
    """Five held cases and an open one, each on a find track and a fix track."""
    needleboard("init", root := folder / "board").ok()
    settings = root / "benchmark/benchmark.yaml"
    write(settings, settings.read_text().replace("tracks:\n", "tracks:\n  repair:\n    task: fix\n"))
    for example in root.glob("benchmark/*/first-case.yaml"):
        example.unlink()
    for number in range(6):
        code, fix = (text.replace("total", f"total{number}") for text in (BUGGY, FIX))
        write(root / f"benchmark/sources/c{number}/shop.py", code)
        case = {"repo": f"acme/shop{number}", "language": "python", "source": f"sources/c{number}"}
        write(root / f"benchmark/cases/c{number}.yaml", case)
        bug = BUG | {"fix": fix, "locations": [{"file": "shop.py", "line": 2}]}
        truth = json.dumps({"bugs": [bug], "checks": checks(files={"test_shop.py": TESTS})})
        secret = truth.replace("The last", "XYZZY, the last").replace("test_full_last_page", "test_plover")
        write(root / f"benchmark/truth/c{number}.yaml", secret if number else truth)
    needleboard("hold", "--root", root, *(f"c{number}" for number in range(1, 6))).ok()
    return root


def publish(root, hosting, model, monkeypatch):
    with monkeypatch.context() as laptop:
        variables = {
            "GITHUB_API_URL": hosting.url,
            "GITHUB_TOKEN": ADMINS_TOKEN,
            "NEEDLEBOARD_MODEL": "m",
        }
        variables |= {"NEEDLEBOARD_ENDPOINT": model.url, "NEEDLEBOARD_MODEL_KEY": KEY}
        for name, value in (NEUTRAL | variables).items():
            laptop.setenv(name, value)
        needleboard("publish", "team/board", "--yes", "--root", root).ok()
    return Actions(hosting, "team/board")


def enter(hosting, vendor, track, script):
    """A vendor's fork, with a bundle that its own tool made. The tool marks what it says of held cases."""
    fork = hosting.folder.with_name(vendor)
    git(hosting.folder, "clone", "--quiet", hosting.repositories["team/board"].folder, fork)
    tool = ("sh", "-c", f'case "$0" in h-*) mark=PLUGH;; esac; {script}', "{case}")
    entry = ("--id", vendor, "--tool", vendor.title(), "--organization", vendor, "--track", track)
    needleboard("run", "--root", fork, *entry, *STATED, "--", *tool).ok()
    commit(fork)
    return fork


def passed(run):
    assert run[0], run[1]
    return run[1]


def ranked(actions):
    scores = json.loads((actions.site / "downloads/scores.json").read_text())
    entries = {entry["submission"]: (entry["basis"], entry["rank_range"]) for entry in scores["entries"]}
    return scores["revision"], entries


def assert_nothing_held_is_public(hosting, actions):
    public = actions.hosted
    files = [path for folder in (actions.runs, actions.site) for path in folder.rglob("*") if path.is_file()]
    shown = {path: path.read_bytes() for path in files}
    shown |= {"git": every_object(public.folder), "posts": str((public.issues, public.comments)).encode()}
    assert {where: found for where, text in shown.items() if (found := SECRETS.findall(text))} == {}
    held = every_object(hosting.repositories["team/board-held"].folder)
    assert {b"XYZZY", b"test_plover", b"PLUGH"} <= set(SECRETS.findall(held))


def test_a_maintainer_only_merges_and_corrects(is_offline, tmp_path, monkeypatch):
    if not is_offline:
        return
    with Hosting(tmp_path / "github") as hosting, ModelServer() as model:
        # Its reasons quote what it read, as a real model's do.
        model.behave = lambda call: call.answer("yes", reason=str(call.data["submitted"])[-250:])
        root = start_a_benchmark(tmp_path)
        actions = publish(root, hosting, model, monkeypatch)
        public = actions.hosted

        finder = enter(hosting, "finder", "scan", f'echo "shop.py:2: {HIT["description"]} $mark"')
        fixer = enter(
            hosting, "fixer", "repair", r'sed -Ei "s|(total.) // size . 1|-(-\1 // size)  # $mark|" shop.py'
        )
        passed(actions.check(finder))
        # Two merges close together: the run that the first would start is replaced by the second's.
        pulls = [hosting.merge("team/board", fork, fork.name) for fork in (finder, fixer)]
        log = passed(actions.publish())
        both = {"finder": ("held", [1, 1]), "fixer": ("held", [1, 1])}
        assert ranked(actions) == (1, both), log
        assert {call.headers["Authorization"] for call in model.calls} == {f"Bearer {KEY}"}
        for number, name in zip(pulls, both, strict=True):
            [comment] = public.comments[number]
            assert re.search(r" 100\.0% \(\d+–100\), rank 1 of 1", comment["body"])
            assert f"(https://team.github.io/board/entries/{name}/)" in comment["body"]
            assert comment["user"]["login"] == BOT
        assert not public.issues
        arrivals = yaml.safe_load(git(public.folder, "show", "main:benchmark/arrivals.yaml"))["arrivals"]
        assert [arrival["account"] for arrival in arrivals] == ["finder", "fixer"]

        # A correction is made in the held repository, and waits for its reason.
        held = hosting.repositories["team/board-held"].folder
        git(tmp_path, "clone", "--quiet", held, edited := tmp_path / "edited")
        truth = min((edited / "truth").glob("*.yaml"))
        write(truth, truth.read_text().replace("XYZZY, the last", "XYZZY, a whole"))
        commit(edited)
        git(edited, "push", "--quiet")
        assert not actions.publish("")[0]
        [issue] = public.issues.values()
        assert "Start Publish with a reason" in issue["body"] and ranked(actions) == (1, both)

        paid = len(model.calls)
        passed(actions.publish('One bug was "badly" worded; $(true)'))
        assert ranked(actions) == (2, both) and len(model.calls) == paid
        assert "worded; $(true)" in (actions.site / "revisions/2/index.html").read_text()
        assert issue["state"] == "closed" and [len(public.comments[number]) for number in pulls] == [1, 1]
        assert_nothing_held_is_public(hosting, actions)


def test_the_next_edition_is_drafted_in_private(is_offline, tmp_path, monkeypatch):
    if not is_offline:
        return
    history = History(tmp_path)
    fixes = plant(history, ["tax", "cost"])
    needleboard("init", history.root).ok()
    addresses = [history.path.as_uri(), (tmp_path / "gone").as_uri()]
    write(history.root / "benchmark/repositories.yaml", {"repositories": addresses})
    with Hosting(tmp_path / "github") as hosting, ModelServer() as model:
        label = {"description": "XYZZY", "is_bug": "yes", "category": "logic", "severity": "low"}
        model.behave = lambda _call: completion(label)
        actions = publish(history.root, hosting, model, monkeypatch)
        before = every_object(actions.hosted.folder)
        assert "needleboard mine" not in passed(actions.mine())
        actions.hosted.variables["NEEDLEBOARD_MINE"] = "on"
        has_passed, log = actions.mine()
    assert not has_passed and "gone failed" in log and "New drafts wait" in log, log
    assert every_object(actions.hosted.folder) == before
    held = re.compile("|".join(["XYZZY", KEY, "last page", "tax", *(fix[:7] for fix in fixes)]))
    [artifact] = actions.runs.rglob("*.age")
    assert artifact.read_bytes().startswith(b"age-encryption") and not held.findall(log)

    git(history.held, "pull", "--quiet", hosting.repositories["team/board-held"].folder)
    history.path.rename(tmp_path / "moved")
    history.run("mine", "--hold", "--shard", "1/2").ok()
    drafted = [bug["mined"]["fix_commit"] for case in history.held_cases() for bug in case["bugs"]]
    assert sorted(drafted) == sorted(fixes)
