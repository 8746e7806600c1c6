"""What real analysers and agents print, and the ways in which models lay out an answer."""

import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from needleboard.submit.readers.reading import read_output

OUTPUTS = Path(__file__).parent / "outputs"
CART = "shop/cart.py"


def read(text):
    return read_output(text, Path("out"), checkout=Path("/checkout"))


def saved(name):
    return read((OUTPUTS / name).read_text())


def places(output):
    assert (output.status, output.unread) == ("ok", [])
    return [(finding.file, finding.line) for finding in output.findings]


@pytest.mark.parametrize(
    ("names", "file", "lines"),
    [
        ("ruff.full ruff.grouped ruff.github ruff.gitlab ruff.rdjson", CART, [1, 5, 7, 11]),
        ("pylint.colorized pylint.github pylint.msvs", CART, [1, 5, 5, 7, 10, 11, 16, 1]),
        ("flake8.txt", CART, [1, 7, 11]),
        ("mypy.txt mypy.pretty", CART, [7, 12, 18]),
        ("pyright.txt pyright.json", CART, [7, 11, 12, 18, 18, 18]),
        ("eslint.stylish eslint.compact eslint.checkstyle", "shop/price list.js", [2, 2, 3]),
        ("tsc.txt", "shop/t.ts", [1, 2]),
        ("shellcheck.gcc", "shop/s.sh", [2, 3, 3]),
        ("gcc.txt", "shop/m.c", [4, 5, 3]),
        ("clippy.json clippy.human", "src/lib.rs", [2, 3, 4]),
        ("govet.json", "g/a.go", [7, 6]),
        ("golangci.txt golangci.json golangci.checkstyle golangci.code-climate", "g/a.go", [6, 7, 5]),
        ("codex.review-stream", CART, [7]),
    ],
)
def test_real_tools(names, file, lines):
    for name in names.split():
        text = (OUTPUTS / name).read_text()
        assert places(read(text)) == [(file, line) for line in lines], name
        assert read("\ufeff" + text.replace("\n", "\r\n")).findings == read(text).findings


@pytest.mark.parametrize("path", sorted(OUTPUTS.glob("[cf][la]*-*.*")), ids=lambda path: path.name)
def test_clean_runs_and_failures_are_told_apart(path):
    output = saved(path.name)
    expected = "ok" if path.name.startswith("clean") else "error"
    assert (output.status, output.findings, output.unread) == (expected, [], [])


def test_messages_ranges_and_fixes():
    assert saved("ruff.github").findings[2].description == "F821 Undefined name `totl`"
    wrapped = saved("mypy.pretty").findings[1]
    assert wrapped.description.endswith('expected "int")  [return-value]')
    assert wrapped.end_line == saved("pyright.json").findings[2].end_line == 13
    assert "Possible overload variants" in saved("mypy.txt").findings[2].description
    assert saved("clippy.json").findings[0].suggested_fix == "_z"
    changes = [{"replacements": [{"insertedContent": {"text": "x = 1"}}]}]
    result = {
        "message": {"text": "Bad"},
        "fixes": [{"description": {"text": "Do"}, "artifactChanges": changes}],
    }
    sarif = {"version": "2.1.0", "runs": [{"results": [result]}]}
    assert read(json.dumps(sarif)).findings[0].suggested_fix == "x = 1"
    span = {"start": {"line": 2}, "end": {"line": 4, "column": 1}}
    rdjson = {"message": "Bad", "location": {"path": "a.py", "range": span}, "suggestions": [{"text": "x"}]}
    [finding] = read(json.dumps(rdjson)).findings
    assert (finding.line, finding.end_line, finding.suggested_fix) == (2, 3, "x")
    [finding] = read("::warning file=a%2Cb.py,line=2,title=Off by one::100%25%0Asure").findings
    assert (finding.file, finding.description) == ("a,b.py", "Off by one\n\n100%\nsure")


def test_a_line_under_an_unknown_name_is_not_lost():
    assert "labels[0].span.line" in saved("oxlint.json").unread[0].problem.field


@pytest.mark.parametrize(
    "name",
    ["claude.json", "claude.stream", "claude.structured", "codex.stream", "gemini.json", "gemini.stream"],
)
def test_agents(name):
    text = (OUTPUTS / name).read_text()
    for variant in (text, f"Loaded cached credentials.\n{text}"):
        output = read(variant)
        assert places(output) == [(CART, 7)]
        assert (output.input_tokens, output.output_tokens, output.log) == (1200, 50, variant)
        assert output.cost_usd == (0.00129 if "claude" in name else None)


@pytest.mark.parametrize("name", ["claude.stream", "codex.stream", "gemini.stream"])
def test_a_stream_that_is_cut_anywhere_is_never_a_finished_run(name):
    text = (OUTPUTS / name).read_text().rstrip()
    for end in range(1, len(text), 23):
        output = read(text[:end])
        assert output.status == "error" or output.unread, text[:end]
    assert "several of the agent's runs" in read(f"{text}\n{text.replace('-', '0')}").unread[0].problem.cause


ANSWERS = [
    "1. **a.py:3** - Drops a page.\n2. **src/b.js:9** - Leaks a file.",
    "1.\xa0a.py:3\xa0Drops a page.\n2.\xa0src/b.js,\xa0line\xa09: Leaks a file.",
    "Found:\na.py:3 Drops a page.\n**src/b.js:9** Leaks a file.",
    "In `a.py`:\n\n1. **Line 3**: Drops a page.\n\nIn src/b.js:\n\n- Line 9: Leaks a file.",
    '[{"file": "a.py", "location": "f, line 3", "bug": "Drops a page"}, '
    '{"location": {"file": "src/b.js", "lines": "9-12"}, "bug": "Leaks a file"}]',
    "I found two bugs:\n\n- `a.py:3`: Drops a page.\n  It matters.\n- Leaks a file (src/b.js, line 9).",
    "* [a.py:3](/checkout/a.py:3) — Drops a page.\n* [b.js](/checkout/src/b.js#L9): Leaks a file.",
    "1. Drops a page, on line 3 of `a.py`.\n\n   ```python\n   x = 1\n   ```\n\n2. Leaks a "
    "file at src/b.js:9-12.",
    "### 1. Drops a page (a.py:3)\n\nWhy:\n- it rounds down\n\n### 2. Leaks a "
    "file\n\n`src/b.js:9`\n\nNo close.",
    "# Review\n## Bug 1: Drops a page\n**File:** `a.py`\n**Line:** 3\n\n---\n"
    "## Bug 2: Leaks a file\n- **File**: src/b.js\n- **Lines**: 9-12\n- **Fix**: close it",
    "## Drops a page\n\n**Location:** a.py:3\n\n## Leaks a file\n\n**Location:** "
    "src/b.js:9\n\n## Summary\n\nTwo.",
    "**1. Drops a page** — `a.py:3`\n\nIt rounds down, unlike c.py:50.\n\n**2. Leaks a file** — `src/b.js:9`",
    "1. **Drops a page**\n   - File: a.py\n   - Line: 3\n2. **Leaks a file**\n   - File: "
    "src/b.js\n   - Line: 9",
    "### a.py\n- Line 3: Drops a page.\n\n### `src/b.js`\n- **Line 9**: Leaks a file.",
    "- `a.py`\n  - L3: Drops a page.\n- **High**\n  - src/b.js:9 Leaks a file.",
    "## Bugs\n- a.py:3 Drops a page.\n- src/b.js:9 Leaks a file.\n\n## Not bugs\n- c.py:5 only looks odd.",
    "| # | Location | Issue |\n|--|:-:|--|\n| 1 | `a.py:3` | Drops a page \\| two |\n| 2 | "
    "src/b.js:9 | Leaks a file |",
    "File | Line(s) | Bug\n--- | --- | ---\n`a.py` | 3 | Drops a page\nsrc/b.js | 9–12 | Leaks a file",
    "| File | Line | Title |\n|---|---|---|\n| a.py | 3 | Paging |\n\n### Drops a page "
    "(a.py:3)\n### Leaks a file (src/b.js:9)",
    "File: a.py\nLine: 3\nDrops a page.\n\nFile: src/b.js\nLine: 9\nLeaks a file.",
    "## Bugs\n\nFile: a.py\nLine: 3\nDrops a page.\n\nLeaks a file.\nLocation: src/b.js:9",
    "Two bugs:\n\n```\na.py:3: Drops a page.\nsrc/b.js:9: Leaks a file.\n```",
    '- a.py:3 Drops a page, and gives:\n  ```json\n  {"issues": []}\n  ```\n- src/b.js:9 Leaks a file.',
    'Done: [{"file": "a.py", "line": 3, "bug": "Drops a page"}, {"where": "src/b.js:9", "bug": '
    '"Leaks a file"}] Bye.',
    'With {"page": 0}:\n```json\n{"file": "a.py", "line": 3, "title": "Drops a page"}\n```\nAlso\n'
    '```json\n{"file": "src/b.js", "line": 9, "title": "Bad", "rationale": "Leaks a file on error"}\n```',
    '["a.py:3 Drops a page", "Leaks a file in src/b.js, line 9"]',
]


@pytest.mark.parametrize("answer", ANSWERS)
def test_answers(answer):
    for text in (answer, json.dumps({"type": "result", "subtype": "success", "result": answer})):
        output = read(text)
        assert places(output) == [("a.py", 3), ("src/b.js", 9)]
        first, second = (finding.description for finding in output.findings)
        assert "Drops a page" in first and "Leaks a file" in second and "Leaks" not in first


@pytest.mark.parametrize(
    "answer",
    [
        "The loop in a.py:3 drops a page, and src/b.js:9 leaks a file.",
        "- a.py:3 Drops a page.\n\nAlso, src/b.js:9 leaks a file.",
        "No bugs found, except that the last page is dropped.",
        "No issues in a.py. The other file drops the last page.",
        "No bugs found.\n\n- a.py:3 rounds up",
        "- Read the code\n- Ran the tests",
        "The handler ignores it when the rate limit is reached, and then retries for ever.",
        "api.example.com:443: connection refused",
        "12:30:01: started",
        'First {"findings": ["a"]}, or rather {"findings": ["b"]}',
    ],
)
def test_what_cannot_be_accounted_for_is_left_unread(answer):
    output = read(json.dumps({"type": "result", "subtype": "success", "result": answer, "total_cost_usd": 2}))
    assert (output.findings, output.prose, output.cost_usd) == ([], answer, 2)


LINES = [line for text in ANSWERS for line in text.split("\n")] + ["", "{", " --> a.py:1:1", "::error::"]


@given(st.lists(st.sampled_from(LINES) | st.text(max_size=8), max_size=8))
def test_no_text_with_a_place_is_a_silent_clean_run(lines):
    output = read(text := "\n".join(lines))
    assert output.findings or output.unread or output.skipped or "a.py:3" not in text


def test_every_shared_sample(bench, shared_data):
    bench.case("c1")
    folder = shared_data / "tool-output"
    for number, (name, expected) in enumerate(json.loads((folder / "expected.json").read_text()).items()):
        options = ("--case", "c1", "--checkout", "/ci/checkout", "--tool", "T", "--track", "scan")
        done = bench.run("bundle", folder / name, *options, "--id", number)
        if done.code:
            assert expected == "read or refused", done.err
            continue
        row = json.loads((bench.root / f"submissions/{number}/results.jsonl").read_text())
        found = sorted(f"{finding['file']}:{finding['line']}" for finding in row.get("findings", []))
        if expected == "read or refused":
            assert "shop/a.py:7" in found
        else:
            assert ("failed" if "status" in row else found) == expected, name
