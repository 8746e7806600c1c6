"""Which parts of an output are findings, and whether one with none is clean, failed or unclear."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from needleboard.submit.readers.reading import read_output

ONE = {"file": "a.py", "line": 3, "description": "Skips a row"}
COMMENT = {"path": "a.py", "line": 3, "side": "RIGHT", "body": "Skips a row"}
EMPTY = '{"findings": []}'
FIRST = "1. `a.py:3` skips a row.\n\n"


def outcome(value):
    """The places, or a word for a run without any. The same with a BOM and CRLF."""
    text = value if isinstance(value, str) else json.dumps(value)
    outcomes = set()
    for variant in (text, "\ufeff" + text.replace("\n", "\r\n")):
        output = read_output(variant, Path("out"), checkout=Path("/checkout"))
        places = " ".join(f"{finding.file}:{finding.line}" for finding in output.findings)
        outcomes.add("failed" if output.status != "ok" else "refused" if output.unread else places or "clean")
    (only,) = outcomes
    return only


ANSWERS = {
    "clean": [
        "I went through the diff and found no bugs or regressions. The new branch looks correct.",
        "No problems found. What I checked:\n\n- `a.py:3` rounds up.",
        f"I could not run the tests, but the code reads well.\n\n{EMPTY}",
        f"No bugs found: {EMPTY}",
        "LGTM! No blocking issues. Checked for bugs and typos.",
        f"There is a bug tracker link, which works.\n\n{EMPTY}",
        f"At first I doubted the branch for the case of rate limit exceeded. It holds.\n\n{EMPTY}",
    ],
    "failed": [
        f"Unable to review: the patch is blank.\n\n{EMPTY}",
        f"Each command was blocked, so nothing was reviewed.\n\n{EMPTY}",
        "I found no bugs because I could not read the files.",
        f"I wasn't able to open the repository.\n\n```json\n{EMPTY}\n```",
    ],
    "refused": [
        "### Skips a row (a.py:3)\n\nI saw this too:\n\n- b.py:9: leaks a file.",
        "**1. Skips a row** (`a.py:3`)\n\n**In production:** `b.py:9` hits it.",
        "The parser gives no error for a cut file.",
        "There is no error check after the write.",
        "I read the patch and found one bug: a row is skipped. No issues in the docs.",
        "I read the patch and a row gets skipped. No bugs in the tests.",
        "For the last row the query returns\n\n```json\n[]\n```\n\nand the caller stops.",
        'On a timeout the client yields `{"issues": []}`, which hides it.',
        f"At `a.py:9` the column is lost. It prints:\n\n```json\n{json.dumps(ONE)}\n```",
        f"I found two bugs.\n\n{EMPTY}",
        f"## Bugs\n{FIRST}## Recommendations\n- Close the file at `b.py:9`.",
        f"## Bugs\n{FIRST}## Threads\n- `b.py:9` takes the lock.",
        f"{FIRST}These paths behave well under load:\n- `b.py:9` takes the lock.",
        "**Skips a row** (`a.py:3`)\n\nAt the end.\n\n- `b.py:9` leaks a file.",
        "a.py:3: Skips a row\na.py:4: Skips two\nold cart.py:9: leaks a file",
        "| File | Description |\n|---|---|\n| a.py | Adds paging |",
    ],
    "a.py:3": [
        "**1. Skips a row** (`a.py:3`)\n\n**What happens:** `b.py:9` gets too few.",
        "### Skips a row (a.py:3)\n\nIt is called from:\n\n- b.py:9",
        f"No major issues.\n\n{FIRST}",
        "### a.py\n- Line 3: skips a row.\n\n### b.py\n\nNo issues.",
        f"## Bugs\n{FIRST}## Test coverage\n- `b.py:9` covers it.",
        f"My findings\n\n{json.dumps({'findings': [ONE]})}\n\nask me for more.",
        'As {"findings": [{"file": "PATH", "line": NUMBER}]}:\n\n' + json.dumps({"findings": [ONE]}),
        "| File | Line | Bug |\n|---|---|---|\n| a.py | 3 | No error is shown for a bad row |",
        "I reviewed the diff and here is what I found:\n\n- `a.py:3` skips a row.",
        f"## Changes made\n- `b.py:1-9` adds paging.\n\n## Issues\n{FIRST}",
        f"{FIRST}## What works well\n- `b.py:9` closes the file.",
        f"{FIRST}Next steps:\n- Round up at `a.py:3`.\n- Add a test.",
        "|File|Line|Verdict|Comment|\n|-|-|-|-|\n| a.py | 3 | Bug | Skips |\n| b.py | 9 | OK | Closes |",
        "### Bug 1: Skips a row\n\nUnlike `b.py:9`, it rounds down.\n\n**Location:** `a.py:3`",
        "**1. Skips a row** (`a.py:3`)\n\n**Fix:** round up, as `b.py:9` does.",
        json.dumps({"comments": [COMMENT]}),
        "- \ue000a.py:3 skips a row, after an icon of a terminal's font.",
        f"I found one bug:\n\n```json\n{json.dumps({'findings': [COMMENT]})}\n```",
    ],
    "a.py:3 b.py:9": [
        "**Bug:** `a.py:3` skips a row.\n\n**Bug:** `b.py:9` leaks a file.",
        "### Rows are not checked\n\n`a.py:3` takes any.\n\n### Size isn't verified\n\n`b.py:9` trusts it.",
        "- a.py:3: No error is logged when it fails.\n- b.py:9: No errors reach the caller.",
        f"1. `a.py:3` always sends `{EMPTY}`.\n2. `b.py:9` leaks a file.",
        "The bugs that I verified:\n\n- `a.py:3` skips a row.\n- `b.py:9` leaks a file.",
        "## Bugs\n### Skips a row\n`a.py:3`\n\n### Length is never checked\nAt `b.py:9` any is taken.",
        "**1. Skips a row** (`a.py:3`)\n\nAt the end.\n\n**Smaller issues:**\n\n- `b.py:9` leaks a file.",
        "### Skips a row (`a.py:3`)\n\n**Leaks a file** (`b.py:9`)\n\nOn errors.",
        "### Skips a row (`a.py:3`)\n\n#### And `b.py:9` leaks a file",
    ],
    "src/a.py:3": [
        "- Low: [a.py:3](/checkout/src/a.py:3) skips a row.",
        "- `src/a.py:3-5` skips a row.\n\n| File | Line | Issue |\n|-|-|-|\n| a.py | 4 | Skips |",
    ],
    "app/[id]/a.tsx:3 app/(cart)/[...all].tsx:4 routes/$id.tsx:5 src/old cart.py:6": [
        "- Skips a row in `app/[id]/a.tsx:3`.\n- Leaks (app/(cart)/[...all].tsx:4).\n"
        "- routes/$id.tsx:5 hangs.\n- `src/old cart.py:6` rounds down."
    ],
}


@pytest.mark.parametrize(("expected", "answer"), [(key, one) for key in ANSWERS for one in ANSWERS[key]])
def test_answers(expected, answer):
    assert outcome(answer) == expected
    assert outcome({"type": "result", "subtype": "success", "result": answer}) == expected


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        (
            "In file included from a.c:2,\n                 from b.c:1:\nh.h:1:5: warning: unused\n"
            "cc1: all warnings being treated as errors",
            "h.h:1",
        ),
        ("a.py:1: [F401] unused\nold cart.py:2: [F401] unused", "a.py:1 old cart.py:2"),
        (
            "Dockerfile.dev:3:1: Pin it\nsetup.local:4: Quote it\nrun:5:1: Quote it",
            "Dockerfile.dev:3 setup.local:4 run:5",
        ),
        (
            "/checkout/a.js\n  1:7  error  Unused\n\n/checkout/(x)/my [id].js\n  3:1  error  Unused",
            "a.js:1 (x)/my [id].js:3",
        ),
        ('{"Issues": [], "Report": {}}\nlevel=error msg="Timeout exceeded"', "failed"),
        ("0 issues.\n2027-01-02 10:00:00 ERROR lost the server", "failed"),
        ({"findings": [], "summary": "I could not access the checkout."}, "failed"),
        ({"findings": [], "warnings": ["Rate limit exceeded"]}, "failed"),
        ({"findings": [], "summary": "The scan could not be completed."}, "failed"),
        ({"findings": [], "summary": "No bugs in the rate limited client."}, "clean"),
        ({"findings": [], "error_message": "The model gave up"}, "failed"),
        ({"findings": [], "errors": [ONE]}, "failed"),
        ({"results": [], "errors": [{"level": "warn", "message": "Parsed in part"}]}, "clean"),
        ({"errors": [ONE], "warnings": []}, "a.py:3"),
        ({"errors": [ONE], "warnings": [ONE | {"line": 4}]}, "a.py:3 a.py:4"),
        ({"findings": [], "warnings": ["No settings file"]}, "clean"),
        ({"findings": [ONE], "messages": [{"level": "info", "message": "Read 3 files"}]}, "a.py:3"),
        ({"warnings": ["No settings file"]}, "refused"),
        ({"findings": ["No issues found."]}, "clean"),
        ([{"file": "a.py", "description": "Too long", "max_lines": 80}], "a.py:None"),
        ({"findings": [ONE], "log": ["Began to read the files"]}, "a.py:3"),
        ({"findings": [], "metadata": {"steps": ["Began to read the files"]}}, "clean"),
        ({"findings": [], "log": ["A row is skipped at a.py:3"]}, "refused"),
        ([{"description": "Gives the wrong page", "code": 404}], "None:None"),
        ({"findings": [], "summary": "Checked the path that sends Too Many Requests"}, "clean"),
        ([ONE | {"severity": "fatal", "rule": "NPE"}], "a.py:3"),
        ([{"file": "a.py", "line": 3, "body": "Skips a row", "side": "RIGHT"}], "a.py:3"),
        ({"response": json.dumps([COMMENT])}, "a.py:3"),
        ({"comments": [COMMENT], "errors": ["One file was too long"]}, "a.py:3"),
    ],
    ids=lambda value: str(value)[:40],
)
def test_reports(value, expected):
    assert outcome(value) == expected


def test_columns_of_one_name_are_all_kept():
    table = "| File | Line | Issue | Issue |\n|-|-|-|-|\n| a.py | 3 | Skips a row | The last |"
    assert [one.description for one in read_output(table, Path("out")).findings] == [
        "Skips a row\n\nThe last"
    ]


@pytest.mark.parametrize("form", ["full", "concise", "json", "github", "gitlab", "rdjson", "sarif", "pylint"])
def test_a_file_that_ruff_cannot_read_is_a_failure(tmp_path, form):
    command = [sys.executable, "-m", "ruff", "check", "--isolated", "--no-cache", "--output-format", form]
    done = subprocess.run([*command, "gone.py"], cwd=tmp_path, capture_output=True, text=True, check=False)
    assert outcome(done.stdout) == "failed"
