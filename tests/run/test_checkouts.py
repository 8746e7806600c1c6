"""The repository that a tool works in, and what of its files goes into a patch."""

import pytest

from needleboard.store.held.exposure import anonymous_diff
from support.bench import write
from support.repositories import commit, git
from support.shop import BUGGY, FIXED, diff, shop_case
from support.tools import rows, run_tool, said

LOOK = """report(*(f"[{subprocess.getoutput(command)}]" for command in (
    "git log --all --format='%s|%D'",
    "git status --porcelain",
    "git diff --name-status --no-renames main...change",
    "git show main:shop.py",
    "cat shop.py",
)))"""
HISTORY = "[Count pages|HEAD -> change\nStart|main]"


@pytest.fixture(autouse=True)
def _review_track(bench):
    bench.settings(scan={"shows_diff": True})


@pytest.mark.parametrize("saved", [bytes, lambda text: b"\xef\xbb\xbf" + text.replace(b"\n", b"\r\n")])
@pytest.mark.parametrize("code", [BUGGY, FIXED, None], ids=["after", "before", "only-a-diff"])
def test_the_change_is_one_commit_on_top_of_main(bench, code, saved):
    write(bench.root / "benchmark/c1.diff", saved(diff(FIXED, BUGGY).encode()))
    if code:
        write(bench.root / "benchmark/code/shop.py", code)
    bench.case("c1", title="Count pages", diff="c1.diff", source=code and "code")
    run_tool(bench, LOOK).ok()
    # The diff does not show the last line.
    sides = [text.removesuffix("" if code else "    return items[0]\n").strip() for text in (FIXED, BUGGY)]
    assert said(bench) == [HISTORY, "[]", "[M\tshop.py]", *(f"[{side}]" for side in sides)]


@pytest.mark.parametrize("way", ["commit", "archive"])
def test_a_change_of_every_kind_of_file(bench, tmp_path, way):
    origin = tmp_path / "origin"
    for name, content in {"shop.py": FIXED, "gone.py": "1\n", "old name": "2\n", "a.bin": b"\0a"}.items():
        write(origin / name, content)
    (origin / "link").symlink_to("gone.py")
    git(origin, "update-index", "--add", "--cacheinfo", f"160000,{commit(origin, 'An earlier message')},sub")
    for name, content in {"shop.py": BUGGY, "é/new.py": "3\n", "a.bin": b"\0b", "empty": ""}.items():
        write(origin / name, content)
    (origin / "gone.py").unlink()
    (origin / "sub").mkdir()
    (origin / "old name").rename(origin / "new name")
    (origin / "other link").symlink_to("shop.py")
    change = commit(origin)
    if way == "commit":
        bench.case("c1", title="Count pages", clone=str(origin), commit=change)
    else:
        write(
            bench.root / "benchmark/c1.diff", anonymous_diff(f"{git(origin, 'show', '--binary')}\n".encode())
        )
        git(origin, "archive", "-o", bench.root / "benchmark/code.tar.gz", "HEAD")
        bench.case("c1", title="Count pages", source="code.tar.gz", diff="c1.diff")
    run_tool(bench, LOOK).ok()
    changed = 'A\tempty\nD\tgone.py\nA\tnew name\nD\told name\nM\tshop.py\nA\t"\\303\\251/new.py"'
    assert said(bench)[:4] == [HISTORY, "[]", f"[{changed}]", f"[{FIXED.strip()}]"]


def test_a_diff_writes_nothing_outside_the_code(bench):
    added = "--- /dev/null\n+++ b/{}\n@@ -0,0 +1 @@\n+text\n"
    write(bench.root / "benchmark/c1.diff", "".join(map(added.format, ("a", "../b", ".git/c", ".GIT/d"))))
    bench.case("c1", diff="c1.diff")
    run_tool(bench, 'report([p for p in ("a", "../b", ".git/c", ".GIT/d") if Path(p).exists()])').ok()
    assert said(bench) == ["['a']"]


@pytest.mark.parametrize(("source", "cause"), [("code", "does not fit its code"), (None, "is not a unified")])
def test_no_review_is_asked_for_without_a_change(bench, source, cause):
    write(bench.root / "benchmark/code/shop.py", "other code\n")
    write(bench.root / "benchmark/c1.diff", diff(FIXED, BUGGY) if source else "the change")
    bench.case("c1", diff="c1.diff", source=source)
    result = run_tool(bench, "report()")
    assert result.code == 1 and f"c1.yaml: error: its `diff` {cause}" in result.err


def test_an_agents_hidden_files_stay_out_of_the_patch_and_other_new_files_are_named(bench):
    shop_case(bench, files={"shop.py": BUGGY, ".settings/old": "1\n", ".gitignore": "*.tmp\n"})
    script = """
for name in (".chat.md", ".cache/db", "src/.notes", ".settings/session", "a.tmp", "__pycache__/a.pyc"):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_text("private")
for name in ("shop.py", ".settings/old", "src/new file.py"):
    Path(name).write_text("public")
"""
    shown = run_tool(bench, script, track="repair").ok().err
    patch = (bench.root / "submissions/finder" / rows(bench)[0]["patch"]).read_text()
    assert patch.count("+public") == 3 and "private" not in patch
    assert "they will be published: `src/new file.py`\n" in shown
    assert "not in its patch: `.cache/`, `.chat.md`, `.settings/session`, `a.tmp`, `src/.notes`\n" in shown
