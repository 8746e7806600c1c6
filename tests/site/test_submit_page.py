"""A vendor who has only the Submit page."""

import json
import os
import re
import shutil
from html import unescape

import pytest

from support.bench import write
from support.quick_commands import run_script

CASES = ["c1", *(f"h{number}" for number in range(5))]
PATCH = "--- a/a.py\n+++ b/a.py\n@@ -1 +1 @@\n-x = 1\n+x = 2\n"


def page(bench):
    bench.run("build", "--check-links").ok()
    return (bench.root / "site/submit/index.html").read_text()


def examples(html):
    return [
        unescape(re.sub("<[^>]+>", "", text))
        for text in re.findall(r'<div class="copy">.*?</pre>', html, re.S)
    ]


# It does its work only if it is told all that it needs.
TOOLS = {
    "scan": 'case $1 in *"at most 7 findings"*) echo "$FOUND";; *) exit 3;; esac',
    "review": 'grep -q "^+x = 1" "$2" && git diff main | grep -q "^+x = 1" && echo "$FOUND"',
    "repair": "echo 'x = 2' > a.py",
    "retry": 'case $1 in *"x is not 2"*) echo "x = 2";; *) echo "x = 3";; esac > a.py',
}


@pytest.mark.parametrize("budget", [{}, {"cost_usd": 0.5, "seconds": 600}], ids=["free", "budget"])
@pytest.mark.parametrize("track", TOOLS)
def test_each_way_on_the_page_gives_a_valid_entry(bench, tmp_path, track, budget):
    fixing = track in ("repair", "retry")
    settings = {
        "task": "fix" if fixing else "find",
        "shows_diff": track == "review",
        "conditions": {"mode": ["it's fast", "slow"]},
        "limits": {"findings_per_case": 7} | budget | ({"attempts": 3} if track == "retry" else {}),
    }
    bench.settings(tracks={track: settings})
    write(bench.root / "benchmark/code/a.py", "x = 1\n")
    write(bench.root / "benchmark/a.diff", PATCH.replace("1\n", "0\n").replace("2\n", "1\n"))
    given = {"source": "code", "diff": "a.diff", "public_test": "grep -q 2 a.py || ! echo x is not 2"}
    for name in CASES:
        bench.case(name, held=name != "c1", edition=1 if name == "c1" else 2, **given)
    bench.make_key()
    html = page(bench)
    shutil.rmtree(bench.held)
    offer = html.split(f'id="_enter-{track}"')[1].split("</details>")[0]
    assert ("The time limit is 10 minutes." if budget else "There is no time limit.") in offer
    assert fixing or (
        "at most 7 findings" in offer and "only the first ones, in your own order, count" in offer
    )
    *printed, run = examples(offer.split("If you have its output")[0])
    *saved, bundle, description, row, encrypt = examples(offer.split("If you have its output")[1])
    script = f"#!/bin/sh\nFOUND='{''.join(printed)}'\n{TOOLS[track]}\n"
    write(tmp_path / "bin/my-tool", script).chmod(0o755)
    path = f"{tmp_path / 'bin'}{os.pathsep}{os.environ['PATH']}"
    folder = bench.root / f"submissions/my-tool-{track}"

    def follow(command):
        run_script(f"{command}\n{examples(html)[-1]}", bench.root, os.environ | {"PATH": path}).ok()
        (entry,) = bench.scores("--open-only").values()
        stated = [
            entry[field] for field in ("organization", "edition", "truth_access", "answered", "possible")
        ]
        assert stated == ["My Company", 2, False, 1, 1]
        rows = list(map(json.loads, (folder / "results.jsonl").read_text().splitlines()))
        assert all(row.get("status", "ok") == "ok" for row in rows)
        assert "+x = 2" in (folder / rows[-1]["patch"]).read_text() if fixing else rows[-1]["findings"]
        shutil.rmtree(folder)

    follow(run)
    for name in CASES:
        output = saved[0].replace('"…"', json.dumps(PATCH)) if saved else PATCH
        write(tmp_path / f"output/{name}.{'json' if saved else 'diff'}", output)
    if not fixing:
        too_many = [{"description": f"Bug {number}"} for number in range(8)]
        write(tmp_path / "output/c1.json", json.dumps(json.loads(saved[0]) | {"findings": too_many}))
    follow(bundle)
    write(folder / "submission.yaml", description)
    write(folder / "results.jsonl", "\n".join(row.replace("c1", name) for name in CASES))
    if fixing:
        write(folder / "patches/first.diff", PATCH)
    follow(encrypt)


def test_a_tool_that_is_not_in_the_cases_image_is_run_on_the_host(bench):
    bench.settings(environments={"e": {"image": "python:3.12"}})
    write(bench.root / "benchmark/code/a.py", "x = 1\n")
    bench.case("c1", source="code", environment="e", tracks=["scan"])
    assert "--on-host \\\n  -- my-tool" in "".join(examples(page(bench)))


def test_run_is_offered_only_where_the_cases_have_code(bench):
    write(bench.root / "benchmark/code/a.py", "x = 1\n")
    bench.case("c1", source="code")
    bench.case("c2", tracks=["scan"])
    runs = [example for example in examples(page(bench)) if example.startswith("needleboard run")]
    assert ["--track repair" in example for example in runs] == [True]


def test_the_examples_avoid_a_condition_that_only_maintainers_can_run(bench):
    bench.settings(scan={"conditions": {"bug_described": ["yes", "no"]}})
    bench.case("h1", held=True, tracks=["scan"])
    html = page(bench)
    assert "<code>bug_described=yes</code> the prompt describes held bugs" in html
    assert "--condition bug_described=no" in "".join(examples(html))
