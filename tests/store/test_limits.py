"""Input past a limit is refused under a cap on memory and time; no input gives a traceback."""

import resource

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from needleboard.formats import limits
from needleboard.formats.problems import DataError
from needleboard.store.parsing.table_file import read_table
from support.bench import HIT, needleboard_process, write

ALIAS_BOMB = "a0: &a0 [x]\n" + "".join(f"a{n}: &a{n} [{f'*a{n - 1}, ' * 9}x]\n" for n in range(1, 30))
TEXT_BOMB = f"a: &a {'x' * 100_000}\nb: [{'*a, ' * 5000}]"
OVERSIZED = {
    "aliases": ("submission.yaml", lambda: ALIAS_BOMB, "with aliases expanded"),
    "aliased text": ("submission.yaml", lambda: TEXT_BOMB, "with aliases expanded"),
    "yaml nesting": (
        "submission.yaml",
        lambda: "a: " + "[" * 1_000_000,
        "nested deeper than the limit of 32",
    ),
    "yaml size": (
        "submission.yaml",
        lambda: "#" * (limits.YAML_BYTES + 1),
        "larger than the limit of 16 MiB",
    ),
    "json nesting": ("results.jsonl", lambda: "[" * 1_000_000, "nested deeper"),
    "line": ("results.jsonl", lambda: "1" * (limits.LINE_BYTES + 1), "longer than the limit of 16 MiB"),
    "bad lines": ("results.jsonl", lambda: "x\n" * 5_000_000, "too many problems"),
    "findings": (
        "results.jsonl",
        lambda: '{"case":"c1","findings":[' + "{}," * 2_000_000 + "{}]}",
        "100,000 values",
    ),
    "fields": (
        "results.jsonl",
        lambda: "{" + "".join(f'"k{n}":1,' for n in range(900_000)) + '"case":"c1"}',
        "100,000 values",
    ),
}


def capped():
    resource.setrlimit(resource.RLIMIT_AS, (1 << 30, 1 << 30))
    resource.setrlimit(resource.RLIMIT_CPU, (10, 10))


@pytest.mark.parametrize("kind", OVERSIZED)
def test_oversized_input_is_refused(bench, kind):
    file, content, message = OVERSIZED[kind]
    bench.case("c1")
    write(bench.bundle("a", {"c1": []}) / file, content())
    result = needleboard_process("validate", "--root", bench.root, preexec_fn=capped)
    assert (result.code, result.err) == (1, "")
    assert message in result.out


def test_a_huge_file_is_refused_unread(bench):
    bench.case("c1")
    with (bench.bundle("a", {"c1": []}) / "results.jsonl").open("wb") as file:
        file.truncate(5 << 30)
    result = needleboard_process("validate", "--root", bench.root, preexec_fn=capped)
    assert "larger than the limit of 100 MiB" in result.out


PIECES = [
    *"{}[]:,\"'&*!|>-#?\n\t\0 \\",
    "<<: ",
    "null",
    "1e999",
    "-1",
    "---\n",
    "\ufeff",
    "\\ud800",
    "[]",
    "é",
]
FILES = [
    "benchmark/benchmark.yaml",
    "benchmark/cases/c1.yaml",
    "benchmark/truth/c1.yaml",
    "benchmark/verdicts/c1.jsonl",
    "submissions/a/submission.yaml",
    "submissions/a/results.jsonl",
]
EDITS = st.lists(
    st.tuples(st.floats(0, 1), st.integers(0, 12), st.sampled_from(PIECES)), min_size=1, max_size=3
)
FUZZ = settings(max_examples=80, suppress_health_check=[HealthCheck.function_scoped_fixture])


@pytest.mark.parametrize("file", FILES)
@FUZZ
@given(edits=EDITS)
def test_damaged_files_give_a_result_or_a_clear_error(bench, file, edits):
    (bench.root / FILES[3]).unlink(missing_ok=True)
    bench.settings(scan={"conditions": {"context": ["diff"]}})
    bench.case("c1")
    bench.bundle("a", {"c1": [HIT]}, conditions={"context": "diff"})
    bench.match("c1", HIT, ["b1"])
    text = (bench.root / file).read_text()
    for position, length, piece in edits:
        start = int(position * len(text))
        text = text[:start] + piece + text[start + length :]
    write(bench.root / file, text)
    result = bench.run("validate")
    assert (result.code, ": error: " in result.out) in [(0, False), (1, True)]


@FUZZ
@given(st.text('ab,;\t"\r\n\0 ', max_size=40))
def test_any_table_gives_rows_or_a_clear_error(tmp_path, text):
    path = write(tmp_path / "table.csv", text)
    try:
        rows = read_table(path, lambda names: "a" in names, "`a`")
    except DataError as error:
        assert error.problems[0].remedy
    else:
        assert all("a" in cells for _, cells in rows)
