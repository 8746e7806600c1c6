"""What a vendor learns from its entry, and when the site says that the entry came."""

import json
import re
import subprocess
from html import unescape
from xml.etree import ElementTree

import pytest
from playwright.sync_api import expect

from needleboard.public import wording
from needleboard.site.pages import entry_lists
from needleboard.site.parts.filters import shorten_code, with_code
from support.bench import BUG, FAR, HIT, write
from support.pages import built, text
from support.programs import require
from support.showcase import HOSTILE, with_held_cases


def linked(site, address):
    """The cases of a list, over all of its pages."""
    pages = sorted((site / address).rglob("index.html"))
    return [
        case
        for page in pages
        for case in re.findall(r'<(?:li|h2)><a href="[./]+cases/([^/]+)/#', page.read_text())
    ]


def test_see_them_all_lists_that_entry_s_misses(site):
    assert 'entries/beta/missed/">See them all' in (site / "entries/beta/index.html").read_text()
    assert sorted(linked(site, "entries/beta/missed")) == [f"c{number}" for number in range(12, 24)]
    assert linked(site, "entries/gamma/alone") == ["c22"]


def test_false_findings_are_those_that_the_figures_count(site):
    assert "≈0.88 per case 22 of its 44 reports" in text(site, "entries/alpha")
    listed = text(site, "entries/alpha/false")
    assert "22 findings on 22 cases match no known bug" in listed
    assert listed.count(FAR["description"]) == 22
    assert HIT["description"] not in listed
    assert (listed.count("Low value"), listed.count("No verdict")) == (1, 21)
    assert linked(site, "entries/gamma/false")[-1] == "clean"
    # Two trials sent the same finding on two of its four cases.
    assert "4 findings on 4 cases" in text(site, "entries/person/false")
    # Its only finding awaits a verdict.
    assert not (site / "entries/delta/false").exists()


def test_the_lists_tell_nothing_of_held_cases(bench):
    with_held_cases(bench)
    secret = {f"held{number}": [FAR | {"description": "A secret remark."}] for number in range(12)}
    rows = {"open0": [FAR], **secret}
    for case, [finding] in rows.items():
        bench.match(case, finding, [])
    bench.bundle("noisy", rows)
    site = built(bench)
    assert linked(site, "entries/noisy/false") == ["open0"]
    assert linked(site, "entries/noisy/missed") == ["open0", "open1", "open2"]
    assert not [page for page in site.rglob("*.html") if "secret remark" in page.read_text()]


def test_false_findings_are_whole_until_they_flood_the_list(bench, monkeypatch):
    monkeypatch.setattr(entry_lists, "_BOARD_WEIGHT", 800_000)
    cases = [f"c{number:02}" for number in range(40)]
    flood = [{"file": "f" * 200, "description": f"Remark {number} {'x ' * 500}End."} for number in range(20)]
    for case in cases:
        bench.case(case, [])
    bench.bundle("noisy", dict.fromkeys(cases, flood))
    bench.bundle("usual", dict.fromkeys(cases[:11], flood))
    site = built(bench)
    assert text(site, "entries/usual/false").count("x End.") == 220
    listed = text(site, "entries/noisy/false")
    assert "800 findings on 40 cases" in listed and "And 7 more" in listed and "too long to repeat" in listed
    assert linked(site, "entries/noisy/false") == cases
    assert (site / "entries/noisy/false/index.html").stat().st_size < 500_000


def test_the_lists_lead_to_the_trial_that_is_meant(bench):
    bench.case("c1")
    bench.match("c1", HIT, ["b1"])
    bench.match("c1", FAR, [])
    trials = enumerate(([], [HIT], [FAR]), 1)
    bench.bundle("a", [{"case": "c1", "trial": trial, "findings": said} for trial, said in trials])
    bench.run("build", "--check-links").ok()
    site = bench.root / "site"

    def fragments(kind):
        return set(re.findall(r'cases/c1/#([^"]+)', (site / f"entries/a/{kind}/index.html").read_text()))

    assert (fragments("alone"), fragments("false"), fragments("missed")) == ({"a~2"}, {"a~3"}, {"a", "a~3"})
    assert "cases/c1/#a~2" in (site / "boards/scan/alone/index.html").read_text()
    assert "It found 0.3 of 1 bug, on average over 3 trials" in text(site, "entries/a")
    assert "✕ Missed a trial 1" in text(site, "cases/c1") and "✓ Found a trial 2" in text(site, "cases/c1")


@pytest.mark.parametrize(
    ("fixture", "entry", "description", "base"),
    [
        ("site", "beta", "Beta on Example", "https://example.org/team/board"),
        ("hostile_site", "one", None, "https://example.org/a%27b%7Bc%7D"),
    ],
)
def test_github_renders_the_badge_as_one_linked_image(request, fixture, entry, description, base):
    page = (request.getfixturevalue(fixture) / f"entries/{entry}/index.html").read_text()
    markdown, html = (
        unescape(re.sub("<[^>]*>", "", pre)) for pre in re.findall("<pre>(.*?)</pre>", page)[:2]
    )
    extensions = ["-e", "autolink", "-e", "strikethrough", "-e", "table"]
    command = [require("cmark-gfm"), *extensions]
    rendered = subprocess.run(command, input=markdown, text=True, capture_output=True, check=True).stdout
    for paragraph in (rendered, f"<p>{html.replace('></a>', '/></a>')}</p>"):
        _, link, image = ElementTree.fromstring(paragraph).iter()
        assert link.attrib == {"href": f"{base}/entries/{entry}/"}
        assert image.get("src") == f"{base}/badges/{entry}.svg"
        shown = wording.shorten(HOSTILE, 100)
        assert image.get("alt") == (description or f"{shown} on {shown}")


@pytest.mark.parametrize(
    ("written", "shown"),
    [
        ("Call `a<b>` & `c`", "Call <code>a&lt;b&gt;</code> &amp; <code>c</code>"),
        ("``a ` b`` **c** [d](e)", "<code>a ` b</code> **c** [d](e)"),
        ("One ` <i>\nand ` another", "One ` &lt;i&gt;\nand ` another"),
        ("Try:\r\n```py\r\n`a` < 1\r\n```\r\nDone", 'Try:\r\n<code class="block">`a` &lt; 1\r\n</code>Done'),
    ],
)
def test_backticks_mark_code_and_nothing_else_is_markup(written, shown):
    assert with_code(written) == shown


@pytest.mark.parametrize(
    ("length", "shown"),
    [
        (5, "Call…"),
        (6, "Call…"),
        (7, "Call `…`"),
        (9, "Call `ab…`"),
        (11, "Call `abcd…`"),
        (12, "Call `abcd`…"),
    ],
)
def test_shortening_leaves_no_backtick_open(length, shown):
    assert shorten_code("Call `abcd` twice", length) == shown


def test_a_half_is_rounded_up():
    shares = (17 / 80, 1 / 16, 1 / 2000, 0.21249)
    assert list(map(wording.percent, shares)) == ["21.3%", "6.3%", "0.1%", "21.2%"]
    assert (wording.points(-17 / 80), wording.points(-0.0004)) == ("−21.3", "0.0")


def test_costs_are_in_cents_unless_that_would_say_free():
    amounts = (0.0593, 0.43, 1234.5, 0.0042, 0.00003, 0)
    assert " ".join(map(wording.dollars, amounts)) == "$0.06 $0.43 $1,234.50 $0.004 $0.00003 $0.00"


def test_among_tied_tools_the_summary_offers_the_quietest_and_the_cheapest(bench):
    noun = {"one": "patch", "many": "patches"}
    bench.settings(scan={"judges": ["auto"], "case_noun": noun})
    cases = [f"c{number}" for number in range(30)]
    for case in cases:
        bench.case(case)
    # `behind` is quieter and cheaper still, but could not be first.
    tools = {"top": (21, 30, 2), "quiet": (20, 3, 2), "cheap": (19, 30, 1), "behind": (1, 0, 0.01)}
    for name, (found, false, cost) in tools.items():
        said = [[HIT] * (number < found) + [FAR] * (number < false) for number in range(30)]
        rows = zip(cases, said, strict=True)
        bench.bundle(name, [{"case": case, "findings": own, "cost_usd": cost} for case, own in rows])
    assert (
        "top Top score Found 21 of 30 bugs, at $2.86 per bug found. "
        "About 2 reports per patch, of which 6 in 10 match no known bug. "
        "quiet Least noise of the 3 Found 20 of 30 bugs, at $3.00 per bug found. "
        "23 reports in all, of which 3 match no known bug. "
        "cheap Lowest cost of the 3 Found 19 of 30 bugs, at $1.58 per bug found. "
        "About 2 reports per patch, of which 6 in 10 match no known bug. Tested on 30 patches"
    ) in text(built(bench))


def test_a_tool_s_newest_entry_is_filtered_and_unknown_dates_sort_last(bench, read):
    bench.case("c1")
    for name, date in (("undated", None), ("old", "2025-01-01"), ("new", "2026-01-01")):
        bench.bundle(name, {"c1": []}, tool="Acme", version=name, date=date)
    bench.bundle("gone", {"c1": []}, tool="Acme", version="gone", date="2026-02-01", withdrawn="Sorry.")
    bench.bundle("other", {"c1": []})
    write(bench.root / "benchmark/entries.yaml", {"entries": {"undated": {"run_by": "source"}}})
    reader, shown = read(built(bench)), "tbody tr:not([hidden]) th a"
    expect(reader.open("?versions=newest").locator(shown)).to_have_text(["Acme (new)", "other"])
    expect(reader.open("?run-by=source").locator(shown)).to_have_text(["Acme (undated)"])
    by_date = [f"Acme ({name})" for name in ("gone", "new", "old", "undated")]
    expect(reader.open("tools/acme/?sort=Date.down").locator(shown)).to_have_text(by_date)


def test_the_grid_starts_where_tools_differ(bench):
    for case in ("by-both", "by-none", "by-one"):
        bench.case(case)
        bench.match(case, HIT, ["b1"])
    bench.bundle("alpha", {"by-both": [HIT], "by-one": [HIT]})
    bench.bundle("beta", {"by-both": [HIT]})
    assert re.findall(r"by-\w+", text(built(bench), "boards/scan/grid")) == ["by-one", "by-both", "by-none"]


def test_a_board_offers_only_tabs_that_have_something_to_show(bench, site):
    def tabs(built_site):
        [bar] = re.findall('<nav class="tabs".*?</nav>', (built_site / "index.html").read_text(), re.S)
        return re.findall(">([^<>]+)</a>", bar)

    assert tabs(site) == ["Ranking", "By category", "Compare two", "Your bug mix", "Who found what"]
    plain = [{"id": "b1", "description": "A token is logged."}]
    bench.case("c1", plain, language="go")
    bench.bundle("alpha", {"c1": []})
    assert tabs(built(bench)) == ["Ranking", "Who found what"]
    bench.case("c2", plain, language="rust")
    assert tabs(built(bench)) == ["Ranking", "By language", "Your bug mix", "Who found what"]


def test_the_best_score_over_time_trusts_the_record_and_not_the_vendor(bench):
    cases = [f"c{number}" for number in range(5)]

    def enter(name, found, date="2001-01-01"):
        bench.bundle(name, dict.fromkeys(cases[:found], (HIT,)), date=date)

    def record(date):
        bench.run("rescore", "--accept", "Recorded.").ok()
        last = max(bench.root.glob("benchmark/revisions/*.json"))
        write(last, json.dumps(json.loads(last.read_text()) | {"date": date}))

    bench.settings(scan={"judges": ["auto"]})
    for case in cases:
        bench.case(case)
    write(bench.root / "benchmark/entries.yaml", {"entries": {"ours": {"run_by": "maintainers"}}})
    enter("ours", 1, "2025-06-01")
    for name in ("early", "replaced", "replaced-since"):
        enter(name, 2 if name == "early" else 1)
    record("2026-01-10")
    enter("replaced", 3)
    record("2026-03-10")
    bench.case("c4", [BUG], truth={"excluded": "Unsound."})
    record("2026-05-10")
    enter("replaced-since", 4)
    enter("unrecorded", 2)
    home = text(built(bench))
    assert "replaced (75.0%, 2026-03-10), early (50.0%, 2026-01-10), ours (25.0%, 2025-06-01)." in home
    assert "their date is not on record: replaced-since, unrecorded." in home
