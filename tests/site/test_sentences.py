"""On small boards of every kind, what a page says agrees with the numbers that it prints."""

import re
from html import unescape

import numpy as np
import pytest
from playwright.sync_api import expect

from support.bench import BUG, FAR, HIT, Bench

INTERVAL = re.compile(r"([+−]?\d+\.\d) to ([+−]?\d+\.\d)")


def first(count, cases):
    return np.arange(cases) < count


def drawn(seed):
    rng = np.random.default_rng(seed)
    shape = rng.integers(2, 6), rng.choice([4, 9, 10, 14, 30])
    chances = rng.choice([0, 0.1, 0.5, 0.9, 1], (shape[0], 1))
    return {
        "found": rng.random(shape) < chances,
        "false": rng.random(shape) < rng.choice([0, 0.6], chances.shape),
        "buggy": rng.random(shape[1]) < rng.choice([0.6, 1]),
        "metric": ["recall", "f1", "precision"][seed % 3],
    }


BOARDS = {
    "five-cases": {"found": [first(5, 5), first(1, 5)]},
    "above-zero-only-alone": {"found": [first(count, 30) for count in (20, 15, 15, 15, 15)]},
    "the-third-could-be-first": {"found": [first(26, 40), first(18, 40), first(17, 40)[::-1]]},
    "a-clear-lead": {"found": [first(12, 12), first(2, 12)]},
    "few-bugs-among-many-cases": {
        "found": [first(9, 30), first(1, 30)],
        "false": [first(0, 30), first(30, 30)],
        "buggy": first(9, 30),
        "metric": "f1",
    },
    "many-bugs-in-few-cases": {"found": [first(5, 12), first(0, 12)], "buggy": first(5, 12), "more": 2},
    "an-entry-with-no-rate": {"found": [first(6, 12), first(0, 12)], "metric": "precision"},
    "no-findings": {"found": [first(0, 12)] * 2, "metric": "precision"},
    **{f"seed-{seed}": drawn(seed) for seed in range(9)},
}


def add_board(bench, track, found, false=None, buggy=None, more=0):
    """`found` and `false` are by entry and case. A case with a bug has `more` that nobody finds."""
    found = np.array(found)
    false = np.zeros_like(found) if false is None else false
    buggy = np.ones(found.shape[1], bool) if buggy is None else buggy
    bugs = [BUG, *({"id": f"x{n}", "description": f"Token {n} is logged."} for n in range(more))]
    for case, has_bug in enumerate(buggy):
        bench.case(f"{track}-{case}", bugs if has_bug else [], tracks=[track])
    for entry, (hits, misses) in enumerate(zip(found & buggy, false, strict=True)):
        rows = {f"{track}-{n}": [HIT] * int(hit) + [FAR] * int(misses[n]) for n, hit in enumerate(hits)}
        bench.bundle(f"{track}-e{entry}", rows, track=track)


@pytest.fixture(scope="module")
def small_site(tmp_path_factory):
    """Each board is a track, so that one build serves all."""
    bench, tracks = Bench(tmp_path_factory.mktemp("small")), {}
    for track, board in BOARDS.items():
        tracks[track] = {"task": "find", "judges": ["auto"], "rank_by": board.get("metric", "recall")}
        add_board(bench, track, **{key: value for key, value in board.items() if key != "metric"})
    bench.settings(tracks=tracks)
    bench.run("build").ok()
    return bench.root / "site"


def words(html):
    return " ".join(unescape(re.sub(r"<[^>]+>", " ", html)).split())


def parts(site, address, pattern):
    return re.findall(pattern, (site / address / "index.html").read_text(), re.DOTALL)


def ranges(site, address):
    """As printed in a page's table, from the top."""
    cells = (re.findall(r"\d+", cell) for cell in parts(site, address, r'<td class="rank"[^>]*>(.*?)</td>'))
    return [(int(ends[0]), int(ends[-1])) for ends in cells if ends]


def assert_agrees_with_its_interval(text):
    said = text.lower()
    if not (interval := INTERVAL.search(text)):
        return
    above_zero, below_zero = interval[1].startswith("+"), interval[2].startswith("−")
    if re.search("clearly ahead", said):
        assert above_zero or below_zero, text


def assert_agrees_with_the_ranks(text, ranks):
    could_be_first = sum(best == 1 for best, _ in ranks)
    if re.search(r"clearly best|too large to put down to chance", text):
        assert (ranks[0], could_be_first) == ((1, 1), 1), text
    if "No tool is ranked" in text:
        assert not ranks, text
    if "too close" in text:
        assert could_be_first > 1, text
    if "too few" in text.lower():
        assert set(ranks) <= {(1, len(ranks))}, text
    if counted := re.search(r"(\d+) tools could be the best|between the two", text):
        assert could_be_first == int(counted[1] or 2), text


def headline(site, board):
    [summary] = parts(site, f"boards/{board}", r'<section class="lead answer".*?</div>')
    return words(summary)


@pytest.mark.parametrize("board", BOARDS)
def test_the_headline(small_site, board):
    assert_agrees_with_the_ranks(headline(small_site, board), ranges(small_site, f"boards/{board}"))


@pytest.mark.parametrize("board", BOARDS)
def test_the_category_cards_and_their_pages(small_site, board):
    cards = parts(small_site, f"boards/{board}", r'<li><h3><a href="([^"]+/by/[^"]+)">(.*?)</li>')
    assert cards
    for link, card in cards:
        address = f"boards/{board}/{link}"
        [summary] = parts(small_site, address, r'<section class="lead small">.*?</section>')
        for text in (words(card), words(summary)):
            assert_agrees_with_the_ranks(text, ranges(small_site, address))


@pytest.mark.parametrize("board", BOARDS)
def test_the_table_of_gaps(small_site, board):
    for row in parts(small_site, f"boards/{board}/compare", r"<tr>.*?</tr>"):
        assert_agrees_with_its_interval(words(row))


def test_the_compare_script_agrees_with_its_numbers_and_with_the_table(read, small_site):
    reader = read(small_site)
    for board in BOARDS:
        page = reader.open(f"boards/{board}/compare/")
        pairs = r'\?a=([\w-]+)&amp;b=([\w-]+)">([^<]+)</a>'
        for higher, lower, answer in parts(small_site, f"boards/{board}/compare", pairs):
            page.locator("[name=a]").select_option(higher)
            page.locator("[name=b]").select_option(lower)
            expect(page.locator(".lead")).to_contain_text(re.compile(f"{higher} scores .* and {lower}"))
            assert words(answer).lower() in page.locator(".lead h2").inner_text().lower()
            said = page.locator(".lead").inner_text()
            surely_ahead = bool(re.search(r"be (?!0\.0 )[\d.]+ to [\d.]+ percentage points ahead", said))
            if "Too few" not in said:
                assert surely_ahead == ("clearly ahead" in said or "by luck" in said), said


@pytest.mark.parametrize(
    ("board", "sentence"),
    [
        ("five-cases", "It takes 10 cases that count towards the score"),
        ("above-zero-only-alone", "Any of 5 tools could be the best"),
        ("the-third-could-be-first", "e2 could be as good: the gap between the two scores could be chance"),
    ],
)
def test_the_headline_says_why_nobody_wins(small_site, board, sentence):
    assert sentence in headline(small_site, board)
