"""No public file may give a held case away."""

import tarfile

import pytest

from support.bench import BUG, write
from support.repositories import commit, git
from support.shop import diff

BUGGY = """def page_count(total, size):
    \"\"\"How many pages the items fill.\"\"\"
    pages = total // size
    return pages


def first(items):
    return items[0]
"""
FIXED = BUGGY.replace("total // size", "(total + size - 1) // size")
FIX = diff(BUGGY, FIXED)
COMMIT = "0123456789abcdef0123456789abcdef01234567"
PAGING = BUG | {
    "locations": [{"file": "shop.py", "line": 3}],
    "fix": FIX,
    "fix_url": f"https://example.org/commit/{COMMIT}",
}


@pytest.fixture(autouse=True)
def _own_terminal(monkeypatch):
    monkeypatch.setenv("NEEDLEBOARD_SHOW_HELD", "1")


def case(bench, name, code=BUGGY, bugs=(PAGING,), path="shop.py", **fields):
    write(bench.root / f"benchmark/sources/{name}/{path}", code)
    bench.case(name, bugs, source=f"sources/{name}", **fields)


def review_of(bench, change):
    write(bench.root / "benchmark/change.diff", change)
    bench.case("other", [], diff="change.diff")


WAYS = {
    "another snapshot": (lambda bench: case(bench, "other", FIXED, []), "has the fix"),
    "another repository's, reindented, with CRLF": (
        lambda bench: case(
            bench, "other", FIXED.replace("    ", "\t").replace("\n", "\r\n"), [], "lib/copy.py", repo="x/y"
        ),
        "has the fix",
    ),
    "a later snapshot, in which the lines around it changed": (
        lambda bench: case(
            bench, "other", "def pages(total, size):\n    pages = (total + size - 1) // size\n", []
        ),
        "has the fix",
    ),
    "a snapshot with another fix": (
        lambda bench: case(bench, "other", BUGGY.replace("total // size", "ceil(total / size)"), []),
        "differs on the lines of a bug",
    ),
    "a diff": (lambda bench: review_of(bench, FIX), "has the fix"),
    "a diff that undoes it": (lambda bench: review_of(bench, diff(FIXED, BUGGY)), "has the fix"),
    "an open truth's fix": (lambda bench: bench.case("other", [BUG | {"fix": FIX}]), "has the fix"),
    "an open truth's excerpt": (
        lambda bench: bench.case("other", [BUG | {"excerpt": {"file": "shop.py", "code": FIXED}}]),
        "has the fix",
    ),
    "an open truth with the same commit": (
        lambda bench: bench.case("other", [BUG | {"origin": f"Fixed in {COMMIT[:10]}."}]),
        "names the commit",
    ),
    "an open case with the same bug, in other words and further down": (
        lambda bench: case(
            bench, "other", f"import os\n{BUGGY}", [BUG | {"locations": [{"file": "shop.py", "line": 4}]}]
        ),
        "on the lines of a",
    ),
    "a stray file": (lambda bench: write(bench.root / "benchmark/notes/fix.txt", FIX), "has the fix"),
    "a file in its own snapshot": (
        lambda bench: write(bench.root / "benchmark/sources/c1/shop.py.new", FIXED),
        "has the fix",
    ),
    "its prompt": (
        lambda bench: case(bench, "c1", prompt=f"See {COMMIT[:7].upper()}.", held="c1" in bench.held_ids),
        "names the commit",
    ),
    "the track's prompt": (
        lambda bench: bench.settings(scan={"prompt": f"See {COMMIT}"}),
        "names the commit",
    ),
}


@pytest.mark.parametrize("way", WAYS)
def test_hold_refuses(bench, way):
    case(bench, "c1")
    WAYS[way][0](bench)
    result = bench.run("hold", "c1")
    assert result.code == 1 and WAYS[way][1] in result.err
    assert bench.truth_file("c1").exists() and not list(bench.held.rglob("*.yaml"))


@pytest.mark.parametrize("way", WAYS)
def test_a_stored_benchmark_fails_validation_but_builds_and_says_so(bench, way, monkeypatch):
    case(bench, "c1", held=True)
    bench.run("build").ok()
    assert "exposed" not in (bench.root / "site/index.html").read_text()
    WAYS[way][0](bench)
    monkeypatch.delenv("NEEDLEBOARD_SHOW_HELD")
    result = bench.run("validate", "--held", bench.held)
    assert result.code == 1 and WAYS[way][1] in result.out and "c1" not in result.out
    bench.run("score").ok()
    bench.run("build").ok()
    assert "Held cases were exposed" in (bench.root / "site/index.html").read_text()


def test_two_cases_held_together_must_not_expose_each_other(bench):
    case(bench, "c1")
    later = BUG | {"locations": [{"file": "shop.py", "line": 8}]}
    case(bench, "c2", FIXED, [later])
    assert "`shop.py` has the fix for a bug of held case `c1`" in bench.run("hold", "c1", "c2").err
    assert "Held 2 cases" in bench.run("hold", "c1", "c2", "--private-code").ok().out


def test_a_case_is_not_retired_before_another_with_the_same_fix(bench):
    for name in ("c1", "c2"):
        case(bench, name, held=True)
    assert "a bug of held case `c2`" in bench.run("retire", "c1").err
    bench.run("retire", "c1", "c2").ok()


def test_code_that_an_open_case_uses_cannot_be_private(bench):
    case(bench, "c1")
    bench.case("c2", [], source="sources/c1")
    assert "would stay in the public tree" in bench.run("hold", "c1", "--private-code").err


def test_what_tells_nothing_is_not_refused(bench):
    case(
        bench,
        "c1",
        diff="change.diff",
        commit=COMMIT[::-1],
        commits={"scan": f"{COMMIT}^"},
        title=f"Before {COMMIT}",
    )
    write(bench.root / "benchmark/change.diff", f"commit {COMMIT}\n\n{diff(FIXED, BUGGY)}")
    case(bench, "same-code", bugs=[])
    case(bench, "unrelated", "def other():\n    pages = (total + size - 1) // size\n", [], repo="x/y")
    bench.run("hold", "c1").ok()
    bench.run("validate", "--held", bench.held).ok()


def test_an_old_exposure_does_not_stop_other_cases_being_held(bench):
    case(bench, "c1", held=True)
    review_of(bench, FIX)
    case(bench, "c2", "x = 1\n", [BUG], "other.py")
    bench.run("hold", "c2").ok()


@pytest.mark.parametrize(
    ("field", "buggy", "clean"),
    [
        ("tracks", {"tracks": ["scan", "repair"]}, {"tracks": ["scan"]}),
        ("scope", {"scope": ["a", "b", "c", "d"]}, {"scope": ["a"]}),
        ("public_test", {"public_test": "make test"}, {}),
        ("prompt", {"prompt": "Find the bug."}, {"prompt": "Look around."}),
        ("repo", {"repo": "acme/shop"}, {"repo": "acme/controls"}),
        (None, {"scope": ["a", "b"]}, {"scope": ["c", "d"]}),
    ],
)
def test_public_fields_must_not_set_clean_cases_apart(bench, field, buggy, clean):
    for number in range(5):
        case(bench, f"c{number}", bugs=[BUG], **buggy)
    case(bench, "c5", bugs=[], **clean)
    result = bench.run("hold", *(f"c{number}" for number in range(6)))
    assert result.code == bool(field)
    assert (f"{field}: on track `scan`, this field sets clean held cases apart" in result.err) == bool(field)


def test_staged_truth_is_refused(bench):
    commit(bench.root)
    case(bench, "c1")
    git(bench.root, "add", "--all")
    assert "c1.yaml: error: it is staged in git" in bench.run("hold", "c1").err
    git(bench.root, "reset", "--", "benchmark")
    bench.run("hold", "c1").ok()


def test_private_code_stays_in_the_held_folder_until_its_case_is_retired(bench, tmp_path):
    bench.settings(scan={"judges": ["auto"]})
    for number in range(6):
        case(bench, f"c{number}", BUGGY + f"# XYZZY {number}\n", [BUG], tracks=["scan"])
    bench.run("hold", "--private-code", *(f"c{number}" for number in range(6))).ok()
    assert [path.name for path in bench.root.glob("benchmark/sources/*")] == []
    away = bench.held.rename(tmp_path / "away")
    bench.run("validate").ok()
    command = ("--tool", "Grep", "--id", "grep", "--track", "scan")
    tool = ("--", "sh", "-c", """grep -q XYZZY shop.py && echo '[{"description": "Seen"}]'""")
    assert (
        "its code is private, so only the maintainers can run tools on it"
        in bench.run("run", *command, *tool).err
    )
    bench.run("run", *command, "--held", away, *tool).ok()
    away.rename(bench.held)
    assert bench.scores()["grep"]["reports_per_case"] == 1
    bench.run("build").ok()
    assert "Their code is private too" in (bench.root / "site/index.html").read_text()
    name = next(bench.root.glob("benchmark/cases/*")).stem
    bench.run("retire", name).ok()
    with tarfile.open(bench.root / f"benchmark/sources/{name}.tar.gz") as snapshot:
        assert b"XYZZY" in snapshot.extractfile("shop.py").read()
    assert len(list(bench.held.glob("sources/*"))) == 5
    bench.run("validate", "--held", bench.held).ok()


def test_shared_private_code_is_not_published_with_one_of_its_cases(bench):
    for name in ("c1", "c2"):
        case(bench, name)
    bench.run("hold", "--private-code", "c1", "c2").ok()
    first, second = (path.stem for path in bench.root.glob("benchmark/cases/*"))
    assert "retire both, or neither" in bench.run("retire", first).err
    bench.run("retire", first, second).ok()
    bench.run("validate").ok()


def test_the_board_says_that_public_code_can_be_looked_up(bench):
    for number in range(5):
        case(bench, f"c{number}", held=True)
    bench.bundle("entry", {f"c{number}": [] for number in range(5)})
    bench.run("build").ok()
    page = (bench.root / "site/index.html").read_text()
    assert "their code is public, so a tool could look it up" in page and "nobody can tune" not in page
