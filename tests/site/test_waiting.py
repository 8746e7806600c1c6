"""No entry is called a leader while a waiting one could pass it."""

import re
from html import unescape

import pytest
from playwright.sync_api import expect

from support.bench import BUG, FAR, HIT, Bench, write

# By track: its metric, whether its cases are held, and the cases of 24 on which `new` awaits a verdict.
TRACKS = {
    "could-pass": ("recall", False, 22),
    "could-tie": ("recall", False, 20),
    "cannot": ("recall", False, 4),
    "by-f1": ("f1", False, 16),
    "held": ("recall", True, 4),
    "withdrawn": ("recall", False, 22),
}


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """`top` finds 20 bugs, and by F1 has a false finding on each case. `low` finds none."""
    bench = Bench(tmp_path_factory.mktemp("waiting"))
    bench.settings(tracks={name: {"task": "find", "rank_by": TRACKS[name][0]} for name in TRACKS})
    unjudged = HIT | {"description": "A page goes missing"}
    for track, (_, held, pending) in TRACKS.items():
        cases = [f"{track}-{number}" for number in range(24)]
        for number, case in enumerate(cases):
            bench.case(case, [BUG | {"category": "ab"[number % 2]}], tracks=[track], held=held)
            bench.match(case, HIT, ["b1"], track)
            bench.match(case, FAR, [], track)
        for tool, count, finding in (("top", 20, HIT), ("low", 0, HIT), ("new", pending, unjudged)):
            rows = {case: [finding] * (n < count) + [FAR] * (tool == "top") for n, case in enumerate(cases)}
            folder = bench.bundle(f"{track}-{tool}", rows, track=track, tool=tool)
    write(folder / "submission.yaml", (folder / "submission.yaml").read_text() + "withdrawn: Sorry.\n")
    bench.run("rescore", "--accept", "First").ok()
    bench.run("build", "--check-links").ok()
    return bench.root / "site"


def text(site, address):
    html = (site / "boards" / address / "index.html").read_text()
    return " ".join(unescape(re.sub(r"<[^>]+>", "", html)).split())


@pytest.mark.parametrize("board", ["could-pass", "could-tie", "by-f1", "held"])
def test_nobody_leads_while_a_waiting_entry_could_come_first(site, board):
    page = text(site, board)
    assert "No leader yet: new is still being judged new has 0 of 24 confirmed" in page
    assert "clearly best" not in page.partition("Best for each")[0]


@pytest.mark.parametrize("board", ["could-pass", "held"])
def test_nor_is_anybody_best_in_a_category(site, board):
    for address in (board, f"{board}/by/category/a"):
        assert "No leader yet" in text(site, address) and "clearly best" not in text(site, address)
    assert "★ 83%" not in text(site, f"{board}/by/category")


def test_an_entry_that_cannot_come_first_is_named_beside_the_leader(site):
    page = text(site, "cannot")
    assert "Of the ranked tools, top is clearly best" in page
    assert "Still being judged, but unable to reach the top score: new." in page
    assert "★ 83%" in text(site, "cannot/by/category")


def test_a_withdrawn_entry_keeps_nobody_waiting(site):
    assert "top is clearly best" in text(site, "withdrawn")
    assert "being judged" not in text(site, "withdrawn")


@pytest.mark.parametrize(
    ("board", "verdict"),
    [("could-tie", "No leader yet"), ("cannot", "top is clearly best")],
)
def test_the_bug_mix_waits_too(read, site, board, verdict):
    expect(read(site).open(f"boards/{board}/mix/?category.b=0").locator(".lead h3")).to_contain_text(verdict)
