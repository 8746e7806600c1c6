"""What real analysers and agents print."""

import json
from pathlib import Path

import pytest

from needleboard.submit.readers.reading import read_output

OUTPUTS = Path(__file__).parent / "outputs"
CART = "shop/cart.py"
COSTS = {"claude": 0.00129, "codex": None, "gemini": None, "opencode": 0.0005}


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
    if path.name == "failed-govet.txt":
        assert output.is_unread
        return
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
    assert "labels.span.line" in saved("oxlint.json").unread[0].problem.field


@pytest.mark.parametrize(
    "name",
    sorted(path.name for path in OUTPUTS.glob("[cgo]*") if path.stem in COSTS and "review" not in path.name),
)
def test_agents(name):
    text = (OUTPUTS / name).read_text()
    for variant in (text, f"Loaded cached credentials.\n{text}"):
        output = read(variant)
        assert places(output) == [(CART, 7)]
        assert (output.input_tokens, output.output_tokens, output.log) == (1200, 50, variant)
        assert output.cost_usd == COSTS[name.partition(".")[0]]


@pytest.mark.parametrize("name", ["claude.stream", "codex.stream", "gemini.stream", "opencode.stream"])
def test_a_stream_that_is_cut_anywhere_is_never_a_finished_run(name):
    text = (OUTPUTS / name).read_text().rstrip()
    # opencode may leave out its last event, which comes after its answer.
    for end in range(1, text.rindex("\n") if "opencode" in name else len(text), 23):
        output = read(text[:end])
        assert output.status == "error" or output.unread, text[:end]
    other = text.replace("ses_", "ses_0") if "opencode" in name else text.replace("-", "0")
    assert "several of the tool's runs" in read(f"{text}\n{other}").unread[0].problem.cause


def test_every_shared_sample(bench, shared_samples):
    bench.case("c1")
    folder, unread = shared_samples / "tool-output", []
    for number, (name, expected) in enumerate(json.loads((folder / "expected.json").read_text()).items()):
        options = ("--case", "c1", "--checkout", "/ci/checkout", "--tool", "T", "--track", "scan")
        done = bench.run("bundle", folder / name, *options, "--id", number)
        if done.code:
            assert name.startswith("made-") and "NEEDLEBOARD_MODEL" in done.err, done.err
            unread.append(name.removeprefix("made-").removesuffix(".txt"))
            continue
        row = json.loads((bench.root / f"submissions/{number}/results.jsonl").read_text())
        found = sorted(f"{finding['file']}:{finding['line']}" for finding in row.get("findings", []))
        if expected == "read or refused":
            assert "shop/a.py:7" in found
        else:
            assert ("failed" if "status" in row else found) == expected, name
    assert (
        " ".join(unread) == "claude-md gh-noissues gh-ratelimit md-table ratelimit-json status-findings-nits"
    )
