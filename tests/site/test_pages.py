"""What pages say."""

import gzip
import json
import random
import re
from xml.etree import ElementTree

import pytest

from support.bench import BUG, FAR, HIT, REPOSITORY, write
from support.judging import exported
from support.pages import built, text
from support.showcase import with_held_cases


@pytest.mark.parametrize(
    ("address", "said"),
    [
        ("", "40.0%, cited from A study"),
        ("", "A reader: 12.5%"),
        ("", "The top scorer stays on top whichever of the 4 repositories is left out."),
        ("", "All 25 cases."),
        ("", "provisional It is still being judged"),
        ("", "A reader human person · run by this benchmark’s maintainers"),
        ("", "2.0 · high effort"),
        ("", "5.0 s 1,234"),
        ("", "100.0% 1 of 1, 17–100%"),
        ("", "Delta provisional delta · run by its vendor 0 of 24 confirmed 1 left to judge"),
        ("", "the tools that no other beats on both: Alpha, Beta. Provisional tools are not plotted."),
        ("", "Not plotted, as their cost is unknown: Gamma, A reader."),
        ("boards/repair-hint-no", "Hint: no"),
        ("boards/repair-hint-no", "Human baseline This board has none."),
        ("boards/scan/unsolved", "c23 A token is logged."),
        ("boards/scan/alone", "Gamma c22"),
        ("cases/c05", "Disputed. It may be intended."),
        ("cases/c24", "Excluded: it counts for nobody. It does not build."),
        ("cases/c00", "Low value ada (person)"),
        ("cases/c00", "? Awaits a verdict on b1"),
        ("cases/c10", "✕ Not fixed Alpha Repair (hint: no) The bug is still there."),
        ("cases/c10", "Bug gone ✕ no verify (test) Nothing broken ✓ yes"),
        ("cases/clean", "! False alarm Gamma"),
        ("entries/alpha", "Network access No Authors could see the truth Not stated"),
        ("entries/alpha", "Cost per bug found $2.18"),
        ("entries/alpha", "Revision 2"),
        ("entries/gone", "Withdrawn. It ran on the wrong commit."),
        ("entries/person", "It found 2 bugs every time and 2 only once."),
        ("entries/beta", "0 · Missed 0 1 · Right file only 12 2 · Found 12"),
        ("entries/alpha-told", "Reached the feature 100.0%"),
        ("entries/alpha-told", "By attempt k 79.2%"),
        ("tools/alpha", "Alpha alpha-blind no 25.0%"),
        ("tools/alpha", "Alpha alpha-told yes 75.0%"),
        ("method", "Dropping the disputed cases"),
        ("method", "The shop (MIT)."),
        ("method/verifier", "c00 Repair ✓ 1 of 1 ✓ 1 of 1"),
        ("errata", "Bug reworded c23 · b1 Before The last page"),
        ("errata", "No entry’s rank or score changed."),
        ("revisions/1", "revision 2 has since replaced them"),
        ("downloads", "url = {https://example.org/team/board/revisions/2/}"),
    ],
)
def test_pages_say(site, address, said):
    assert said in text(site, address)


def test_the_feed_sitemap_badges_and_schemas(site):
    feed = ElementTree.parse(site / "errata/feed.xml")
    assert [title.text for title in feed.findall("{*}entry/{*}title")] == [
        "Revision 2 (correction): Corrected case c23.",
        "Revision 1: The first boards.",
    ]
    listed = [loc.text for loc in ElementTree.parse(site / "sitemap.xml").findall(".//{*}loc")]
    assert {"https://example.org/team/board/", "https://example.org/team/board/cases/c07/"} <= set(listed)
    badges = {path.stem: ElementTree.parse(path).findtext("{*}title") for path in site.glob("badges/*.svg")}
    assert badges["beta"] == "Example · Scan: Beta: Recall 50.0% · rank 2–3 of 4 · 1 still being judged"
    assert badges["delta"].endswith(": provisional: 0 of 24 confirmed, 1 left to judge")
    assert badges["gone"].endswith(": withdrawn")
    for path in (REPOSITORY / "schema/v1").iterdir():
        assert (site / "schema/v1" / path.name).read_text() == path.read_text()


def test_held_cases_rank_with_the_open_score_beside_them(held_site):
    assert "Alpha is clearly best" in text(held_site)
    assert "2 Beta was public beta 0.0% 0–28 0 of 12 none no reports 100.0%" in text(held_site)
    assert "The answer is held" in text(held_site, "cases/held1")
    assert "Alpha" not in text(held_site, "cases/held1")


def test_history_on_a_held_board_gives_only_the_open_score(bench):
    with_held_cases(bench)
    bench.run("rescore", "--accept", "First.").ok()
    history = text(built(bench), "entries/beta").partition("History")[2].partition("Badge")[0]
    assert re.findall(r"[\d.]+%", history) == ["100.0%"]


def test_26_of_50_against_25_is_too_close_to_call(bench):
    names = [f"c{number}" for number in range(50)]
    bench.settings(scan={"judges": ["auto"]})
    for name in names:
        bench.case(name)
    bench.bundle("first", dict.fromkeys(names[:26], (HIT,)))
    bench.bundle("second", dict.fromkeys(names[:25], (HIT,)))
    home = text(built(bench))
    assert "first scores highest, but it is too close to call" in home
    assert "second could be as good: the gap between the two scores could be chance" in home


def test_errata_show_what_a_correction_did(bench):
    bench.settings(scan={"judges": ["auto"]})
    bench.case("c1", [BUG, {"id": "b2", "description": "A token is logged."}])
    bench.bundle("alpha", {"c1": [HIT]})
    bench.run("rescore", "--accept", "First.").ok()
    bench.case("c1")
    bench.run("rescore", "--accept", "Logging it is intended.").ok()
    site = built(bench)
    assert "Bug removed c1 · b2" in text(site, "errata")
    assert "alpha 50.0% 100.0% +50.0" in text(site, "errata")
    assert "1 of 2" in text(site, "revisions/1")


def test_too_few_held_cases_rank_nobody(bench):
    with_held_cases(bench, held=3)
    home = text(built(bench))
    assert "No ranks yet" in home
    assert "Held cases do not rank here. Fewer than 5 held cases" in home


def test_previews_and_demonstrations_are_labelled_on_every_page(bench):
    with_held_cases(bench)
    bench.settings(demonstration=True, scan={"judges": ["auto"]})
    site = built(bench, "--open-only")
    for page in site.rglob("*.html"):
        assert re.findall("<b>(Demonstration|Open cases only)", page.read_text()) == [
            "Demonstration",
            "Open cases only",
        ]
    assert "Matched automatically." in text(site)
    assert "open cases only · demonstration" in (site / "badges/alpha.svg").read_text()


def test_empty_benchmarks_and_boards_look_deliberate(bench):
    assert "No entries yet" in text(built(bench))
    bench.case("c1")
    assert "This board is open, with 1 case, and ranks by recall." in text(built(bench))


def test_boards_with_no_bugs_or_no_settled_entry(bench):
    bench.case("clean", [])
    bench.bundle("a", {"clean": []})
    bench.bundle("b", {"clean": [HIT]})
    assert "This board has no bugs to score yet." in text(built(bench))
    bench.case("c1")
    bench.bundle("a", {"c1": [HIT]})
    bench.bundle("b", {"c1": [HIT]})
    assert "No tool is ranked yet" in text(built(bench))


def test_names_that_would_share_an_address_do_not(bench):
    for name, language in (("index.html", "c"), ("page-2", "c++"), ("c3", "c#")):
        bench.case(name, language=language)
        bench.bundle(name, {name: []}, tool=language)
    site = built(bench)
    assert len(list(site.glob("boards/scan/by/language/*/index.html"))) == 3
    assert len(list(site.glob("tools/*/index.html"))) == len(list(site.glob("cases/*/index.html"))) == 3


def test_marked_lines_count_as_tools_count_them(bench):
    write(bench.root / "benchmark/code/a.py", b"\xef\xbb\xbffirst = 1\r\n\x0c\r\nthird = '''a\r\nb'''\r\n")
    bench.case("c1", [BUG | {"locations": [{"file": ".\\a.py", "line": 4}]}], source="code")
    marked = re.findall('<mark data-line="(.)">(.*)', (built(bench) / "cases/c1/index.html").read_text())
    assert marked == [("4", '<i class="s">b&#x27;&#x27;&#x27;</i>')]


def test_long_lists_are_paged_and_stay_reachable(bench, read):
    draw = random.Random(1)
    for number in range(450):
        bug = {"id": "b1", "description": draw.randbytes(200).hex(" ", 4), "category": f"kind {number % 20}"}
        bench.case(f"c{number:03}", [bug], title=draw.randbytes(50).hex(" ", 4), tracks=["scan"])
    for number in range(110):
        bench.bundle(f"e{number:03}", {"c000": [{"description": f"{word} " * 700} for word in ("ab", "cd")]})
    site = built(bench)
    assert max(page.stat().st_size for page in site.rglob("*.html")) < 700_000
    assert "c449" in text(site, "cases/page~5")
    assert "e109" in text(site, "boards/scan/page~2")
    reader = read(site)
    reader.open_fully()
    assert (
        sum(len(gzip.compress((site / (name or "index.html")).read_bytes())) for name in reader.requested)
        < 200_000
    )
    page = reader.open("cases/c000/#e109")
    page.wait_for_url("**/cases/c000/page~2/#e109")
    page.locator("#e109[open]").wait_for()


def unranked_on_top(bench, **about):
    """Of 30 bugs, `high` finds 25, `middle` 20 and `low` none."""
    names = [f"c{number}" for number in range(30)]
    for name in names:
        bench.case(name, [BUG | {"category": "races", "severity": ("high", "low")[name < "c2"]}])
        bench.match(name, HIT, ["b1"])
    bench.bundle("high", dict.fromkeys(names[:25], (HIT,)), **about)
    bench.bundle("middle", dict.fromkeys(names[:20], (HIT,)))
    bench.bundle("low", {"c0": []})
    return built(bench)


def test_a_leader_is_not_called_best_past_a_higher_withdrawn_entry(bench, read):
    site = unranked_on_top(bench, withdrawn="It ran on the wrong commit.")
    home, category = text(site), text(site, "boards/scan/by/category/races")
    assert "Of the ranked tools, middle is clearly best" in home
    assert "Of the ranked tools, middle is clearly best 30 cases · top score 66.7%" in home
    assert "high scores higher, but is withdrawn." in home
    assert "high scores higher, but is withdrawn." in category
    mix = read(site).open("boards/scan/mix/?severity.low=2")
    mix.get_by_text("Of the ranked tools, middle scores highest on your mix").wait_for()


def test_a_provisional_entry_publishes_no_estimate_or_interval(bench, read):
    bench.settings(scan={"rank_by": "f1"})
    names = [f"c{number}" for number in range(7)]
    for name in names:
        bench.case(name, [BUG | {"category": "races", "severity": ("high", "low")[name < "c2"]}])
    bench.match("c0", HIT, ["b1"])
    silent = dict.fromkeys(names, ())
    bench.bundle("silent", silent)
    bench.bundle("unsure", silent | dict.fromkeys(names[:3], (HIT,)))
    preview = bench.scores("--open-only")["unsure"]
    assert (preview["found"], preview["f1"], preview["intervals"]) == (3, 0.6, {})
    bench.run("rescore", "--accept", "First.").ok()
    site = built(bench)
    # Its estimated F1 and recall, and the same of what is confirmed.
    figures = re.compile(r"(60\.0|42\.9|25\.0|14\.3|14)%|\b0\.(6\b|25\b|142)")
    published = {
        path: re.sub(r"<(svg|script)\b.*?</\1>", "", path.read_text(), flags=re.S)
        for path in site.rglob("*")
        if path.suffix in (".html", ".json", ".csv")
        and path.parts[len(site.parts)] not in ("schema", "assets")
    }
    assert [path for path, content in published.items() if figures.search(content)] == []
    assert "1 of 7 confirmed 2 left to judge" in text(site)
    assert "1 of 7 confirmed, 2 left to judge" in (site / "badges/unsure.svg").read_text()
    assert "%" not in ElementTree.parse(site / "badges/unsure.svg").findtext("{*}title")
    assert "1 of 7 2 left to judge" in text(site, "revisions/1")
    read(site).open("boards/scan/compare/").get_by_text(
        "unsure: 1 of 7 confirmed, 2 left to judge."
    ).wait_for()


def test_an_estimate_stored_in_a_revision_is_not_shown(bench):
    bench.case("c1")
    bench.bundle("unsure", {"c1": [HIT]})
    bench.run("rescore", "--accept", "First.").ok()
    path = bench.root / "benchmark/revisions/0001.json"
    revision = json.loads(path.read_text())
    entry = revision["boards"][0]["entries"][0]
    del entry["possible"]
    entry |= {"successes": 0.77, "scores": {"recall": {"value": 0.77, "low": 0.1, "high": 1}}}
    write(path, json.dumps(revision))
    assert "run `needleboard upgrade`" in bench.run("build").err
    bench.run("upgrade").ok()
    site = built(bench)
    assert "77" not in text(site, "revisions/1").partition("Cite")[0].partition("Entry")[2]
    assert "77.0%" not in text(site, "entries/unsure")


def test_a_shortlist_board_says_so_with_its_audit(bench, tmp_path):
    bench.settings(scan={"judging": "shortlist"})
    bench.case("c1")
    bench.bundle("zebra", {"c1": [FAR | {"description": f"Remark {number}."} for number in range(30)]})
    assert "Judged on a shortlist." in text(built(bench)) and "No audit has measured" in text(built(bench))
    for size, right in ((4, 1), (10, 0)):
        rows = exported(bench, "--audit", size)
        answers = [{"id": row["id"], "answer": number < right} for number, row in enumerate(rows)]
        bench.run("record", "--judge", "ada", write(tmp_path / "answers.jsonl", answers)).ok()
    # A pair that somebody chose to judge is no part of a random audit.
    bench.run(
        "record", "--judge", "ada", "--id", exported(bench, "--pairs", "all")[0]["id"], "--answer", "y"
    ).ok()
    assert "audit of 10 pairs off the shortlist, it had missed a match in 10.0%" in text(built(bench))


def test_a_bug_that_does_not_count_says_so(bench):
    bench.case("c1", [BUG | {"counts": False}])
    bench.match("c1", HIT, ["b1"])
    bench.bundle("zebra", {"c1": [HIT]})
    page = text(built(bench), "cases/c1")
    assert "✓ No false report" in page
    assert "does not count Reporting it neither helps nor hurts." in page


def test_a_held_board_names_the_columns_that_come_from_open_cases(bench):
    bench.case("clean", [])
    with_held_cases(bench)
    rows = bench.root / "submissions/alpha/results.jsonl"
    rows.write_text(rows.read_text() + '{"case": "clean", "findings": []}\n')
    site = built(bench)
    assert "False alarms, open cases" in text(site)
    assert "False alarms secret 0.0%" in text(site, "entries/alpha")


def test_an_erratum_says_who_lost_a_rank(bench):
    bench.case("c1")
    bench.match("c1", HIT, ["b1"])
    bench.bundle("alpha", {"c1": [HIT]})
    bench.run("rescore", "--accept", "First.").ok()
    bench.case("c1", [BUG | {"description": "The final page is lost."}], truth={"disputed": "Intended?"})
    bench.run("rescore", "--accept", "Reworded.", "--allow-pending").ok()
    errata = text(built(bench), "errata")
    assert "Case disputed c1 Why Intended?" in errata
    assert "1 → no rank Entries that lost their rank awaited new verdicts" in errata


def test_an_erratum_keeps_earlier_scores_on_a_board_without_ranks(bench):
    bench.settings(scan={"judges": ["auto"]})
    bench.case("c1")
    bench.case("c2")
    bench.case("too-few", held=True)
    bench.bundle("alpha", {"c1": [HIT], "too-few": []})
    bench.run("rescore", "--accept", "First.").ok()
    bench.case("c2", truth={"excluded": "Unsound."})
    bench.run("rescore", "--accept", "Excluded.").ok()
    assert "alpha 50.0% 100.0% +50.0" in text(built(bench), "errata")


def test_the_404_page_needs_nothing_where_the_address_is_unknown(bench, read):
    page = read(built(bench)).open("404.html")
    assert page.inner_text("h1") == "There is no such page"


def test_an_erratum_shows_no_moves_on_a_track_that_it_opens(bench):
    bench.settings(tracks={"scan": {"task": "find"}})
    bench.case("c1", tracks=["scan"])
    bench.run("rescore", "--accept", "First.").ok()
    bench.settings(tracks={"scan": {"task": "find"}, "review": {"task": "find", "judges": ["auto"]}})
    bench.case("c2", tracks=["review"])
    bench.bundle("alpha", {"c2": [HIT]}, track="review")
    bench.run("rescore", "--accept", "A new track.").ok()
    site = built(bench)
    assert "alpha run by its vendor 100.0%" in text(site, "revisions/2")
    assert "no rank →" not in text(site, "revisions/2") + text(site, "errata")
