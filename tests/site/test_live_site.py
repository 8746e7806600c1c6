"""What `serve` shows after an edit is what a cold build gives."""

import shutil

import pytest

from needleboard.public import view
from needleboard.site.live import LiveSite
from support.bench import HIT, write
from support.sites import files, mkdocs_yml

HELD = [f"h{number}" for number in range(5)]


@pytest.fixture
def live(bench, tmp_path):
    mkdocs_yml(bench.root)
    write(bench.root / "pages/news.md", "# News")
    for name in ("c1", "c2", *HELD):
        bench.case(name, held=name in HELD)
        bench.match(name, HIT, ["b1"])
    bench.make_key()
    bench.encrypted("alpha", {name: [HIT] for name in ("c1", "c2", *HELD)})
    return LiveSite(tmp_path / "live", bench.root / "mkdocs.yml", on_built=id, on_failed=id)


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new, 1))


DATA_EDITS = {
    "a held truth": lambda bench: edit(bench.truth_file("h1"), "description: ", "description: A "),
    "a verdict": lambda bench: bench.match("c2", HIT, [], judge="bob"),
    "a deleted entry": lambda bench: shutil.rmtree(bench.root / "submissions/alpha"),
}
DESIGN_EDITS = {
    "a page": lambda bench: write(bench.root / "pages/news.md", "# Other news"),
    "a template": lambda bench: write(bench.root / "templates/parts/notices.html", "Notice"),
    "the settings": lambda bench: mkdocs_yml(bench.root, site_name="Renamed"),
}


@pytest.mark.parametrize("what", DATA_EDITS | DESIGN_EDITS)
def test_after_an_edit_it_is_what_a_build_gives_and_only_data_is_scored_again(bench, live, what, monkeypatch):
    before, scored, score = files(live.folder), [], view.Scoring._scored
    monkeypatch.setattr(view.Scoring, "_scored", lambda self: scored.append(1) or score(self))
    assert not live.is_stale()
    (DATA_EDITS | DESIGN_EDITS)[what](bench)
    assert live.is_stale()
    live.rebuild()
    assert not (live.errors or live.is_stale()) and bool(scored) == (what in DATA_EDITS)
    bench.run("build").ok()
    assert files(live.folder) == files(bench.root / "site") != before


@pytest.mark.parametrize(
    ("path", "text", "cause"),
    [
        ("templates/case.html", "{{ nothing.at_all }}", "'nothing' is undefined"),
        ("pages/method.md", "# Ours", "belongs to the generated site"),
        ("benchmark/verdicts/c2.jsonl", "{", "indented JSON"),
    ],
)
def test_a_fault_leaves_the_last_good_site_until_it_is_corrected(bench, live, path, text, cause):
    good = files(live.folder)
    write(bench.root / path, text)
    live.rebuild()
    assert [cause in problem.cause for problem in live.errors] == [True]
    assert files(live.folder) == good and not live.is_stale()
    (bench.root / path).unlink()
    live.rebuild()
    assert not live.errors


def test_an_unexpected_error_is_reported_without_its_words(bench, live, monkeypatch):
    monkeypatch.setattr("needleboard.site.live.build_site", lambda *_: int("held words"))
    live.rebuild()
    assert [problem.cause for problem in live.errors] == ["an unexpected ValueError"]
