"""A patch applies whole, to the files that it names, or not at all."""

import pytest

from needleboard.system.patches import apply_patch, parse_diff
from needleboard.system.process import execute
from support.bench import write

OLD, NEW = "a\nb\nc\nd\ne\nf\n", "a\nB\nc\nd\nE\nf\n"
BEFORE = {"x": OLD, "p/x": OLD, "p/y": OLD, "p/dashes": "a\n-- b\n", "p/gap": "a\n\n"}
X = {"p/x": NEW}


def edit(count=6, old="a/p/x", new="b/p/x"):
    return f"--- {old}\n+++ {new}\n@@ -1,{count} +1,{count} @@\n a\n-b\n+B\n c\n d\n-e\n+E\n f\n"


PATCHES = {
    "a count too low": (edit(3), X),
    "a count too high, in prose": (f"Fix:\n```diff\n{edit(9)}```\nDone.\n", X),
    "a count too high, and a blank line": (edit(9) + "\n", X),
    "wrong counts in two files": (edit(9) + edit(3, "a/p/y", "b/p/y"), X | {"p/y": NEW}),
    "a new file's count too low": ("--- /dev/null\n+++ b/n\n@@ -0,0 +1 @@\n+1\n+2\n", {"n": "1\n2\n"}),
    "no prefix, and a namesake": (edit(6, "p/x", "p/x"), X),
    "no prefix, and wrong counts": (edit(9, "p/x", "p/x"), X),
    "no prefix on a new file": ("--- /dev/null\n+++ p/n\n@@ -0,0 +1 @@\n+1\n", {"p/n": "1\n"}),
    "other prefixes": (edit(6, "old/p/x", "new/p/x"), X),
    "a list after it": (edit() + "\n- changed b\n", X),
    "a mail signature": (edit() + "-- \n2.39\n\n", X),
    "lines like a header": (
        "--- a/p/dashes\n+++ b/p/dashes\n@@ -1,2 +1,2 @@\n a\n--- b\n+++ c\n",
        {"p/dashes": "a\n++ c\n"},
    ),
    "a stripped blank line": ("--- a/p/gap\n+++ b/p/gap\n@@ -1,2 +1,2 @@\n-a\n+A\n\n", {"p/gap": "A\n\n"}),
    "no last line end": (edit() + "+g\n\\ No newline at end of file\n", {"p/x": NEW + "g"}),
    "other code": (edit().replace("-e\n", "-z\n"), {}),
}


@pytest.mark.parametrize(("patch", "changes"), PATCHES.values(), ids=PATCHES)
def test_what_a_patch_changes(tmp_path, patch, changes):
    code, file = tmp_path / "code", tmp_path / "patch"
    for name, text in BEFORE.items():
        write(code / name, text)

    def run(arguments):
        return execute([*arguments, str(file)], cwd=code, seconds=60, output_bytes=10_000)

    assert apply_patch(patch.encode(), file, run) == bool(changes)
    after = {str(path.relative_to(code)): path.read_text() for path in code.rglob("*") if path.is_file()}
    assert after == BEFORE | changes


def test_a_line_number_too_long_for_python_is_no_diff():
    assert parse_diff(edit(count="0" * 5000 + "6")) == []
