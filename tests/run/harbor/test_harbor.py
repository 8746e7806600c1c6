"""`run --agent` and `bundle`, with the real Harbor on Podman and a scripted agent."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import tarfile
import time
from pathlib import Path

import pytest
import yaml

from support.bench import BUG, REPOSITORY, write
from support.containers import podman, use_podman
from support.programs import require
from support.repositories import commit, every_object, git

KEY = "not-a-real-key-0123456789"
AGENT = ("--agent", "scripted:Agent")
# Harbor takes seconds to look a model up, so not every test names one.
MODEL = ("--model", "acme/m1")
FINDING = {"file": "/code/shop/paging.py", "line": 41, "description": "Drops the last page"}
ANSWER = shlex.quote(json.dumps({"findings": [FINDING]}))


@pytest.fixture
def image(bench, tmp_path, monkeypatch):
    """Puts Harbor on PATH, with no network where we may take that away."""
    harbor, programs = Path(require("harbor")), tmp_path / "bin"
    offline = "unshare -n" if os.geteuid() == 0 else ""
    write(programs / "harbor", f'#!/bin/sh\nexec {offline} {shlex.quote(str(harbor))} "$@"\n').chmod(0o755)
    (programs / "podman-compose").symlink_to(harbor.with_name("podman-compose"))
    monkeypatch.setenv("PATH", str(programs), prepend=os.pathsep)
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parent), prepend=os.pathsep)
    monkeypatch.setenv("SCRIPT", str(tmp_path / "script.sh"))
    monkeypatch.setenv("SCRIPTED_API_KEY", KEY)
    monkeypatch.setenv("HARBOR_TELEMETRY", "1")
    return use_podman(monkeypatch)


def add_case(bench, name, **fields):
    write(bench.root / f"benchmark/sources/{name}/shop/paging.py", f"# {name}\npages = total // size\n")
    bench.case(name, source=f"sources/{name}", **fields)


def arguments(bench, image, script, *options, track="scan"):
    write(bench.root.parent / "script.sh", script)
    return [
        "--track",
        track,
        "--id",
        "e",
        *AGENT,
        "--backend",
        "scripted:Offline",
        "--image",
        image,
        *options,
    ]


def rows(bench):
    return list(map(json.loads, (bench.root / "submissions/e/results.jsonl").read_text().splitlines()))


def submission(bench):
    return yaml.safe_load((bench.root / "submissions/e/submission.yaml").read_text())


def test_a_find_track_with_trials_a_kill_and_a_retry(bench, image, tmp_path):
    for name in ("a", "b"):
        add_case(bench, name)
    # The first trial ends, and the second hangs until the run is killed.
    script = f"grep -q '# a' shop/paging.py || sleep 600; echo {ANSWER}"
    given = arguments(bench, image, script, "--jobs", "1", "--model-host", "models.example")
    with subprocess.Popen(
        [sys.executable, "-m", "needleboard", "run", "--root", bench.root, *given]
    ) as first:
        while not list(bench.root.rglob("b__*/agent/trajectory.json")):
            assert first.poll() is None
            time.sleep(0.1)
        first.kill()
    hanging = next(bench.root.rglob("b__*/agent/trajectory.json")).parents[1]
    deadline = time.monotonic() + 120
    while not (hanging / "result.json").exists():
        assert time.monotonic() < deadline, "Harbor went on after the run was killed"
        time.sleep(0.1)
    assert hanging.name.lower() not in podman("ps", "--all")

    write(tmp_path / "script.sh", "exit 3")
    assert "exited with 3" in bench.run("run", *given).ok().err
    assert [(row.get("status", "ok"), row["cost_usd"]) for row in rows(bench)] == [
        ("ok", 0.05),
        ("error", 0.05),
    ]

    write(tmp_path / "script.sh", f"echo {ANSWER} >/logs/artifacts/findings.json; echo Done.")
    bench.run("run", *given, "--retry-errors", "--trials", "2", "--jobs", "3").ok()
    assert [(row["case"], row.get("trial", 1), row["cost_usd"]) for row in rows(bench)] == [
        ("a", 1, 0.05),
        ("a", 2, 0.05),
        ("b", 1, 0.1),
        ("b", 2, 0.05),
    ]
    assert all(row["findings"] == [FINDING | {"file": "shop/paging.py"}] for row in rows(bench))
    row, entry = rows(bench)[0], submission(bench)
    assert (row["input_tokens"], row["output_tokens"]) == (1200, 34) and row["seconds"] > 0
    assert (entry["network"], entry["version"]) == ("model", "1.2")
    log = (bench.root / "submissions/e" / row["log"]).read_text()
    assert "telemetry=0" in log and "The code is in /code" in log and KEY not in log
    assert set((tmp_path / "policies.txt").read_text().splitlines()) == {"allowlist models.example", "public"}

    # Answers are read again, but one whose files are gone is kept as it was.
    shutil.rmtree(next(bench.root.rglob("a__*")))
    for answer in bench.root.rglob("b__*/artifacts/**/findings.json"):
        answer.write_text(answer.read_text().replace("41", "42"))
    bench.run("run", *given).ok()
    assert [row["findings"][0]["line"] for row in rows(bench)] == [41, 41, 42, 42]
    assert [row["cost_usd"] for row in rows(bench)] == [0.05, 0.05, 0.1, 0.05]


EDITS = """\
set -e
test "$(cat /made-by-the-environment)" = here
sed -i 's|total // size|-(-total // size)|' shop/paging.py
mv "old name.txt" kept.txt
rm -r folder && echo now a file >folder
chmod +x tool.sh
ln -s shop/paging.py link
mkdir -p node_modules/x && echo junk >node_modules/x/index.js
mkdir .agent && echo private >.agent/history
rm -rf .git
echo I fixed it.
"""


def test_a_fix_in_the_cases_environment_run_elsewhere(bench, image, tmp_path):
    write(bench.root / "benchmark/environments/e/mark", "here")
    write(bench.root / "benchmark/environments/e/.dockerignore", "*\n!mark")
    dockerfile = f'FROM {image}\nCOPY mark /made-by-the-environment\nUSER 1000\nENTRYPOINT ["false"]'
    write(bench.root / "benchmark/environments/e/Dockerfile", dockerfile)
    bench.settings(environments={"e": {"dockerfile": "environments/e/Dockerfile"}})
    add_case(bench, "a", environment="e")
    code = bench.root / "benchmark/sources/a"
    for name in ("old name.txt", "kept.txt", "folder/inner/file", "tool.sh"):
        write(code / name, f"{name}\n")
    tasks, jobs = tmp_path / "tasks", tmp_path / "jobs"

    given = arguments(bench, image, EDITS, *MODEL, "--write-tasks", tasks, track="repair")
    said = bench.run("run", *given).ok().out
    command = f"{said.partition('Run them with: ')[2].strip()} --env scripted:Offline"
    command += f" --job-name j --jobs-dir {jobs}"
    subprocess.run(command, shell=True, check=True, cwd=tmp_path, capture_output=True)
    assert "written for another board" in bench.run("bundle", jobs / "j", "--track", "scan").err
    said = bench.run("bundle", jobs / "j", "--track", "repair", "--id", "e").ok().err
    assert "will be published: `folder`, `link`" in said and "not in its patch: `.agent/`" in said

    (row,), entry = rows(bench), submission(bench)
    assert (row.get("status", "ok"), row["input_tokens"]) == ("ok", 1200)
    assert "I fixed it." in (bench.root / "submissions/e" / row["log"]).read_text()
    assert [entry[name] for name in ("tool", "model", "network")] == ["scripted", "acme/m1", "model"]
    expected = shutil.copytree(code, tmp_path / "expected")
    subprocess.run(["sh", "-c", EDITS.split("\n", 2)[2]], cwd=expected, check=True, capture_output=True)
    shutil.rmtree(expected / "node_modules")
    shutil.rmtree(expected / ".agent")
    commit(code)
    git(code, "apply", bench.root / "submissions/e" / row["patch"])
    assert git(code, "rev-parse", f"{commit(code)}^{{tree}}") == git(
        expected, "rev-parse", f"{commit(expected)}^{{tree}}"
    )


def test_an_agent_that_runs_out_of_time_keeps_its_cost_and_its_edits(bench, image):
    add_case(bench, "a")
    script = "echo half >>shop/paging.py; sleep 600"
    bench.run(
        "run", *arguments(bench, image, script, *MODEL, "--timeout", "8", "--network", track="repair")
    ).ok()
    (row,) = rows(bench)
    assert (row["status"], row["cost_usd"], submission(bench)["network"]) == ("timeout", 0.05, True)
    assert submission(bench)["model"] == "acme/m1"
    assert "+half" in (bench.root / "submissions/e" / row["patch"]).read_text()
    assert not (bench.root.parent / "policies.txt").exists()


def test_harbors_own_refusal_is_shown(bench, image):
    add_case(bench, "a")
    result = bench.run("run", "--track", "scan", "--agent", "no-such-agent")
    assert (
        result.code == 1
        and "Harbor stopped with 1 trial not run" in result.err
        and "no-such-agent" in result.err
    )


def test_a_back_end_that_cannot_limit_the_network_runs_nothing(bench, image):
    """Podman has none of the images for Harbor's proxy here, and may not pull them."""
    add_case(bench, "a")
    result = bench.run("run", "--track", "scan", *AGENT, "--image", image)
    assert result.code == 1 and "cannot limit the network" in result.err
    assert not list(bench.root.rglob("trajectory.json"))


def test_without_harbor(bench, tmp_path, monkeypatch):
    add_case(bench, "a")
    (tmp_path / "git").symlink_to(shutil.which("git"))
    monkeypatch.setenv("PATH", str(tmp_path))
    (tested,) = re.findall(r"harbor==[\d.]+", (REPOSITORY / ".ci/install").read_text())
    command = f"uv tool install --python 3.12 {tested}"
    assert command in bench.run("run", "--track", "scan", *AGENT).err
    assert command in (REPOSITORY / "docs/agents.md").read_text()


def test_tasks_hold_no_truth_and_no_history(bench, tmp_path):
    clone = tmp_path / "shop"
    write(clone / "a.py", "the bug\n")
    buggy = commit(clone, "A telling message")
    write(clone / "a.py", "the fix\n")
    commit(clone)
    bench.case("a", clone=str(clone), commit=buggy)
    bench.make_key()
    add_case(bench, "h", held=True)
    tasks = tmp_path / "tasks"
    bench.run("run", "--track", "scan", *AGENT, "--write-tasks", tasks).ok()

    with tarfile.open(tasks / "a/environment/needleboard/code.tar") as archive:
        archive.extractall(tmp_path / "given", filter="data")
    given = every_object(tmp_path / "given/code") + b"".join(
        p.read_bytes() for p in tasks.rglob("*") if p.is_file()
    )
    assert b"the bug" in given and b"# h" in given
    for secret in ("the fix", "telling", buggy, str(clone), BUG["description"], BUG["category"]):
        assert secret.encode() not in given
    assert "exists already" in bench.run("run", "--track", "scan", *AGENT, "--write-tasks", tasks).err


@pytest.mark.parametrize(
    "options",
    [
        ("--no-network",),
        ("--harbor", "-m other"),
        ("--harbor", "'"),
        ("--model-host", "*"),
        ("--bot", "qodo"),
    ],
)
def test_misuse(bench, options):
    add_case(bench, "a")
    assert bench.run("run", "--track", "scan", *AGENT, *options).code == 2
