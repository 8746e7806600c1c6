"""Prompts that differ by condition, and cases' environments."""

import pytest

from needleboard.store.loading import load_project
from support.bench import BUG, write
from support.containers import use_podman
from support.shop import shop_case
from support.tools import rows, run_tool, said

TELL = 'report(told["task"])'
CONDITIONS = {"conditions": {"bug_described": ["no", "yes"]}, "prompt": "Fix it."}


def case(bench, name, *bugs, **fields):
    shop_case(bench, name, **fields)
    write(bench.truth_file(name), {"bugs": [BUG | {"id": f"b{n}"} | bug for n, bug in enumerate(bugs)]})


def described(bench, *options, value="yes"):
    return run_tool(bench, TELL, "--condition", f"bug_described={value}", *options, track="repair")


@pytest.mark.parametrize(
    ("prompts", "value", "added"),
    [
        ({}, "no", ""),
        ({}, "yes", "\n\nThis is what has been reported:\n\n1. It says {case} {bugs}\n\n2. Leaks"),
        ({"yes": "Reports: {bugs}"}, "YES", "\n\nReports: 1. It says {case} {bugs}\n\n2. Leaks"),
        ({"yes": "{bugs}", "no": "Look hard."}, "no", "\n\nLook hard."),
    ],
)
def test_a_condition_adds_to_the_prompt(bench, prompts, value, added):
    bench.settings(repair=CONDITIONS | {"condition_prompts": {"bug_described": prompts} if prompts else {}})
    other = {"description": "Another case's", "counts": False}
    case(bench, "c1", {"issue": "It says {case} {bugs}"}, {"description": "Leaks"}, other)
    described(bench, value=value).ok()
    assert said(bench) == [f"Fix it.{added}\n\nThere is no time limit."]


def test_a_bug_without_words_stops_the_run(bench):
    bench.settings(repair=CONDITIONS)
    case(bench, "c1", {"description": None})
    assert "a bug has no words to describe it" in described(bench).err
    assert not (bench.root / "submissions").exists()


def test_only_maintainers_describe_held_bugs_and_none_reaches_the_repository(bench):
    bench.settings(repair=CONDITIONS)
    case(bench, "h-1", {"description": "The zebra is dropped"}, held=True)
    bench.make_key()
    away = bench.held.rename(bench.held.with_name("away"))
    output = write(bench.root.parent / "h-1.json", "[]")
    bundled = bench.run("bundle", output, "--tool=T", "--track=repair", "--condition=bug_described=yes")
    for refused in (described(bench), bundled):
        assert refused.code == 1 and "which only the maintainers have" in refused.err
    assert "zebra" not in described(bench, "--held", away).ok().text
    assert not any(b"zebra" in path.read_bytes() for path in bench.root.rglob("*") if path.is_file())
    assert (
        "zebra" in next(iter(load_project(bench.root, away).bundles["finder"].rows)).findings[0].description
    )


def test_held_bugs_are_described_only_when_that_is_asked_for(bench):
    bench.settings(repair={"conditions": {"bug_described": ["yes", "no"]}})
    case(bench, "h-1", {"description": "The zebra is dropped"}, held=True)
    refused = run_tool(bench, TELL, track="repair")
    assert refused.code == 2 and "bug_described=yes|no" in refused.err


@pytest.fixture
def in_container(bench, monkeypatch, tmp_path):
    """Runs a shell script as the tool, on a case whose environment has the file /mark."""
    write(
        bench.root / "benchmark/environments/e/Dockerfile",
        f"FROM {use_podman(monkeypatch)}\nRUN echo boxed >/mark\n",
    )
    bench.settings(environments={"e": {"dockerfile": "environments/e/Dockerfile"}})
    shop_case(bench, environment="e", public_test="cat /mark; grep -q again shop.py")

    def run(script, *options, track="scan", program=None):
        path = write(tmp_path / "tool.sh", f"#!/bin/sh\n{script}\n")
        path.chmod(0o755)
        return bench.run("run", "--tool=F", "--id=finder", "--track", track, *options, "--", program or path)

    return run


def test_the_tool_runs_in_the_environment_with_only_the_named_variables(bench, in_container, monkeypatch):
    monkeypatch.setenv("GIVEN", "yes")
    monkeypatch.setenv("OTHER", "no")
    script = f"""echo "$PWD/shop.py:2: $(cat /mark) $GIVEN$OTHER $(ls /sys/class/net)" \\
        $(ls {bench.root} 2>/dev/null) $(head -c4 $NEEDLEBOARD_PROMPT_FILE) >$NEEDLEBOARD_OUTPUT"""
    in_container(script, "--env", "GIVEN", "--no-network").ok()
    assert rows(bench)[0]["findings"] == [{"file": "shop.py", "line": 2, "description": "boxed yes lo Find"}]


@pytest.mark.parametrize("options", [["--no-network"], ["--on-host"]])
def test_public_tests_run_in_the_environment(bench, in_container, options):
    script = 'echo "# $(cat $NEEDLEBOARD_FEEDBACK | sed s/boxed/again/)" >>shop.py'
    in_container(script, "--attempts", 3, *options, track="repair").ok()
    assert [row.get("attempt") for row in rows(bench)] == [None, 2]


def test_a_link_as_the_output_is_not_followed(bench, in_container, tmp_path):
    outside = write(tmp_path / "outside.json", '["ours"]')
    assert "it is a link" in in_container(f"ln -s {outside} $NEEDLEBOARD_OUTPUT", "--no-network").ok().err
    assert said(bench) == []


def test_a_program_that_the_environment_lacks_is_explained(in_container):
    assert "use --on-host" in in_container("", "--no-network", program="git").err


def test_a_broken_environment_is_no_miss(bench, in_container):
    with (bench.root / "benchmark/environments/e/Dockerfile").open("a") as file:
        file.write("RUN false\n")
    stopped = in_container("true", "--no-network")
    assert stopped.code == 1 and "does not build" in stopped.err
    assert not (bench.root / "submissions").exists()
