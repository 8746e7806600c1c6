"""A vendor who has only the Submit page."""

import os
import re
import shutil
import subprocess
import sys
from html import unescape
from pathlib import Path

import pytest

from support.bench import write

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


@pytest.mark.parametrize("track", ["scan", "repair"])
def test_each_way_on_the_page_gives_a_valid_entry(bench, tmp_path, track):
    conditions = {"conditions": {"mode": ["it's fast", "slow"]}}
    bench.settings(scan=conditions, repair=conditions)
    write(bench.root / "benchmark/code/a.py", "x = 1\n")
    for name in CASES:
        bench.case(name, held=name != "c1", source="code", edition=1 if name == "c1" else 2)
    bench.make_key()
    html = page(bench)
    shutil.rmtree(bench.held)
    *output, run, bundle, description, row, encrypt = examples(
        html.split(f'id="_enter-{track}"')[1].split("</details>")[0]
    )
    script = f"echo '{output[0]}'" if output else "echo 'x = 2' > a.py"
    write(tmp_path / "bin/my-tool", f"#!/bin/sh\n{script}\n").chmod(0o755)
    path = os.pathsep.join(map(str, (tmp_path / "bin", Path(sys.executable).parent, os.environ["PATH"])))
    folder = bench.root / f"submissions/my-tool-{track}"

    def follow(command):
        commands = f"{command}\n{examples(html)[-1]}"
        done = subprocess.run(
            ["bash", "-ec", commands],
            cwd=bench.root,
            env=os.environ | {"PATH": path},
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0, done.stdout + done.stderr
        (entry,) = bench.scores("--open-only").values()
        stated = [
            entry[field] for field in ("organization", "edition", "truth_access", "answered", "possible")
        ]
        assert stated == ["My Company", 2, False, 1, 1]
        shutil.rmtree(folder)

    follow(run)
    for name in CASES:
        write(tmp_path / f"output/{name}.{'json' if output else 'diff'}", output[0] if output else PATCH)
    follow(bundle)
    write(folder / "submission.yaml", description)
    write(folder / "results.jsonl", "\n".join(row.replace("c1", name) for name in CASES))
    if not output:
        write(folder / "patches/first.diff", PATCH)
    follow(encrypt)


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
