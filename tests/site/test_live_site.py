"""A site that is kept up to date piece by piece must be the one that a cold build gives."""

import shutil
from functools import partial

import pytest

from needleboard.public.view import publication
from needleboard.scoring.counting import Counting
from needleboard.site.live import LiveSite
from needleboard.store.writing.atomic import MARKER
from support.bench import BUG, FAR, HIT, write
from support.sites import files, mkdocs_yml

HELD = [f"h{number}" for number in range(5)]


@pytest.fixture
def live(bench, tmp_path, monkeypatch):
    """With the problems that it has reported, and the cases that it has scored since it started."""
    # The charts' renderer would make the test process unsafe to fork.
    monkeypatch.setattr("needleboard.site.charts.renderer.start", lambda: None)
    mkdocs_yml(bench.root)
    write(bench.root / "pages/news.md", "# News")
    for name in ("c1", "c2", *HELD):
        bench.case(name, held=name in HELD)
        bench.match(name, HIT, ["b1"])
    bench.make_key()
    bench.encrypted("alpha", {name: [HIT] for name in ("c1", "c2", *HELD)})
    problems, scored = [], []
    load = partial(publication, bench.root)
    site = LiveSite(tmp_path / "live", bench.root / "mkdocs.yml", load, built=id, failed=problems.extend)
    count = Counting.count
    monkeypatch.setattr(Counting, "count", lambda self, names: scored.extend(names) or count(self, names))
    return site, problems, scored


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new, 1))


def page(site, name):
    site.prepare(name)
    return (site.folder / name).read_text()


EDITS = {
    "a truth": (lambda bench: edit(bench.truth_file("c1"), "description: ", "description: A "), ["c1"]),
    "a held truth": (lambda bench: edit(bench.truth_file("h1"), "description: ", "description: A "), ["h1"]),
    "a verdict": (lambda bench: bench.match("c2", HIT, [], judge="bob"), ["c2"]),
    "a case": (lambda bench: bench.case("c2", title="Another title"), ["c2"]),
    "a new case": (lambda bench: bench.case("c3", [BUG]), ["c3"]),
    "a row": (lambda bench: edit(bench.root / "submissions/alpha/results.jsonl", "41", "300"), ["c1"]),
    "a tool's name": (
        lambda bench: edit(bench.root / "submissions/alpha/submission.yaml", "tool: ", "tool: A"),
        [],
    ),
    "a page": (lambda bench: write(bench.root / "pages/news.md", "# Other news"), []),
    "a template": (lambda bench: write(bench.root / "templates/parts/notices.html", "Notice"), []),
    "the rules": (lambda bench: bench.settings(scan={"judges": ["bob"]}), None),
    "a new entry": (lambda bench: bench.encrypted("beta", {name: [FAR] for name in HELD}), None),
    "a deleted entry": (lambda bench: shutil.rmtree(bench.root / "submissions/alpha"), None),
    "a damaged entry": (lambda bench: write(bench.root / "submissions/alpha/held.age", "x"), None),
}


@pytest.mark.parametrize("what", EDITS)
def test_after_an_edit_it_is_what_a_build_gives(bench, live, what):
    site, problems, scored = live
    change, touched = EDITS[what]
    before = files(site.folder)
    change(bench)
    site.refresh()
    assert scored == (touched if touched is not None else ["c1", "c2", *HELD])
    asked_first = page(site, "cases/c1/index.html")
    for _ in range(30):
        site.advance()
    bench.run("build").ok()
    (bench.root / "site" / MARKER).unlink()
    assert files(site.folder) == files(bench.root / "site") != before
    assert asked_first == (bench.root / "site/cases/c1/index.html").read_text()
    assert not problems and len(list(site.folder.parent.iterdir())) == 1


def test_only_what_is_asked_for_is_written_at_once(bench, live):
    site, _, _ = live
    write(bench.root / "pages/news.md", "# Other news")
    site.refresh()
    assert "Other news" in page(site, "news/index.html")
    assert not (site.folder / "cases").exists()
    bench.case("c3", title="A new case")
    site.refresh()
    assert "A new case" in page(site, "cases/c3/index.html")


@pytest.mark.parametrize(
    ("path", "text", "cause"),
    [
        ("templates/case.html", "{{ nothing.at_all }}", "'nothing' is undefined"),
        ("templates/parts/ui.html", "", "has no attribute"),
        ("pages/method.md", "# Ours", "belongs to the generated site"),
        ("benchmark/verdicts/c2.jsonl", "{", "indented JSON"),
    ],
)
def test_a_fault_that_shows_late_leaves_the_last_good_site(bench, live, path, text, cause):
    site, problems, _ = live
    good = files(site.folder)
    write(bench.root / path, text)
    site.refresh()
    for _ in range(30):
        site.advance()
    assert [cause in problem.cause for problem in problems] == [True]
    assert files(site.folder) == good


def test_an_unexpected_error_is_reported_without_its_words_and_the_next_edit_shows(bench, live, monkeypatch):
    site, problems, _ = live
    with monkeypatch.context() as patch:
        patch.setattr(Counting, "count", lambda *_: int("held words"))
        bench.case("c1", title="Second title")
        site.refresh()
    assert [problem.cause for problem in problems] == ["an unexpected ValueError"]
    site.refresh()
    assert "Second title" in page(site, "cases/c1/index.html")


def test_reordering_the_conditions_keeps_an_entry_on_its_board(bench, live):
    site, problems, _ = live
    bench.bundle("beta", {}, track="repair", conditions={"hints": "on", "tests": "off"})
    (bench.root / "submissions/beta/results.jsonl").write_text(
        "".join(f'{{"case": "{name}"}}\n' for name in HELD)
    )
    for first, second in (("hints", "tests"), ("tests", "hints")):
        bench.settings(repair={"conditions": "ORDER"})
        edit(bench.root / "benchmark/benchmark.yaml", "ORDER", f"{{{first}: [on, off], {second}: [on, off]}}")
        site.refresh()
    assert 'boards/repair-tests-off-hints-on/"' in page(site, "entries/beta/index.html")
    assert not problems
