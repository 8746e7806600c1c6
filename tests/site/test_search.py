"""The header's search and the case index."""

import json
import re

import pytest
from playwright.sync_api import expect

from support.bench import BUG, HIT, Bench, write
from support.browser import served
from support.engines import in_firefox
from support.showcase import FIX

CASES = 10_000
DESCRIPTION = "Padding. " * 200 + (
    "It calls `time.sleep` in getUserByID, and fails with ETIMEDOUT in __init__ of Vec::with_capacity. "
    "The café is off by one. 配列の範囲外アクセス. Ошибка, unlike in C++ code."
)
LONG_PATH = "src/main/java/org/example/application/services/billing/{}.java"


@pytest.fixture(scope="module")
def large(tmp_path_factory):
    """Case 9876 has the rare words."""
    bench = Bench(tmp_path_factory.mktemp("large"))
    bench.settings(scan={"prompt": "Scrutinise this."})
    for number in range(CASES):
        bug = {"id": "b1", "description": f"The buffer word{number * 7919 % CASES}x overflows."}
        bug["locations"] = [{"file": LONG_PATH.format(f"File{number}")}]
        # JSON is YAML too, and far quicker to write.
        case = {"repo": "acme/shop", "language": "python", "tracks": ["scan"]}
        write(bench.root / f"benchmark/cases/c{number:04}.yaml", json.dumps(case))
        write(bench.root / f"benchmark/truth/c{number:04}.yaml", json.dumps({"bugs": [bug]}))
    bug = BUG | {"description": DESCRIPTION, "issue": "A reporter saw a kumquat."}
    bug["excerpt"] = {"file": "shop/paging.py", "code": "retry_budget = 3"}
    bench.case("c9876", [bug], title="Zebra crossing", prompt="Mind the gazebo.", scope=["lib/quux"])
    bench.case("h1", [BUG | {"description": "The xyzzy leaks."}], held=True, title="Armadillo")
    bench.run("build").ok()
    return bench.root / "site"


def in_header(page):
    return page.get_by_role("list", name="Matching cases").locator("b")


def in_index(page):
    return page.locator("table.cases tbody th a")


def test_any_word_finds_its_case_through_both(read, large):
    rare = "ETIMEDOUT time.sleep sleep time.sleep() getuserbyid UserBy __init__ Vec::with_capacity"
    rare += " capacity cafe CAFÉ"
    rare += (
        " 範囲外 ошибка kumquat retry_budget gazebo zebr lib/quux shop/paging.py paging.py c9876 off-by-one"
    )
    wanted = dict.fromkeys(rare.split(), "c9876") | {"crossing  zebra": "c9876", "armadillo": "h1"}
    wanted |= {LONG_PATH.format("File9999"): "c9999", "File0.java": "c0000", "scrutinise word7919x": "c0001"}
    page = read(large).open("cases/")
    for field, found in (
        (page.get_by_label("Filter", exact=True), in_index),
        (page.get_by_placeholder("Search"), in_header),
    ):
        for words, case in wanted.items():
            field.fill("xyzzy")
            expect(found(page)).to_have_count(0)
            field.fill(words)
            expect(found(page), words).to_have_text([case])
    assert not [path for path in large.glob("search/*/*") if b"xyzzy" in path.read_bytes()]


@pytest.mark.parametrize(
    ("words", "marked", "around"),
    [
        ("etimedout", ["ETIMEDOUT"], "and fails with ETIMEDOUT in"),
        ("kumq reporter", ["reporter", "kumq"], "A reporter saw a kumquat."),
        ("CAFE", ["café"], "The café is off"),
        ("userby", ["UserBy"], "It calls time.sleep in getUserByID"),
        ("shop/paging.py:19–21", ["shop/paging.py"], "shop/paging.py"),
        ("c++", ["C++"], "unlike in C++ code"),
    ],
)
def test_a_result_shows_what_matched(read, large, words, marked, around):
    page = read(large).open("cases/")
    for field, shown in (
        (page.get_by_label("Filter", exact=True), page.locator("table.cases tbody th small")),
        (page.get_by_placeholder("Search"), page.get_by_role("list", name="Matching cases").locator("small")),
    ):
        field.fill(words)
        expect(shown).to_have_count(1)
        expect(shown.locator("mark")).to_have_text(marked)
        expect(shown).to_contain_text(around)


def test_a_search_loads_only_a_few_pieces(read, large):
    reader = read(large)
    page = reader.open_fully()
    assert not [name for name in reader.requested if name.startswith("search/")]
    page.get_by_placeholder("Search").fill("etimedout")
    expect(in_header(page)).to_have_text(["c9876"])
    loaded = sum((large / name).stat().st_size for name in reader.requested if name.startswith("search/"))
    assert loaded < 100_000 < sum(path.stat().st_size for path in large.glob("search/*/*")) / 20


def test_a_common_word_finds_every_case_and_leads_to_the_index(read, large):
    page = read(large).open()
    page.get_by_placeholder("Search").fill("src")
    page.get_by_role("button", name="More cases").click()
    expect(in_header(page)).to_have_count(20)
    page.get_by_role("link", name="Filter and sort them").click()
    page.wait_for_url("**/cases/?words=src")
    expect(page.locator("#_count")).to_have_text("9,999 of 10,001 cases")


def test_back_restores_the_filter_the_sort_the_list_and_the_place(read, large):
    page = read(large).open("cases/")
    page.get_by_label("Filter", exact=True).fill("buffer")
    for _ in range(2):
        page.get_by_role("button", name=re.compile("^Case")).click()
    expect(in_index(page).first).to_have_text("c9999")
    page.get_by_role("button", name="Show more").click()
    link = page.get_by_role("link", name="c9820")
    link.click()
    expect(page.locator("h1")).to_have_text("c9820")
    page.go_back()
    expect(in_index(page)).to_have_count(200)
    expect(page.locator("th[aria-sort=descending]")).to_contain_text("Case")
    expect(page.get_by_label("Filter", exact=True)).to_have_value("buffer")
    expect(link).to_be_in_viewport()


def test_the_search_works_by_keyboard(read, site):
    page = read(site).open("tools/")
    page.keyboard.press("/")
    page.keyboard.type("paging")
    expect(in_header(page)).to_have_count(10)
    page.keyboard.press("ArrowDown")
    expect(page.locator(".results li a").first).to_be_focused()
    page.keyboard.press("Escape")
    expect(page.locator(".results")).to_be_hidden()
    page.get_by_placeholder("Search").fill("zebra")
    page.keyboard.press("Enter")
    expect(page.locator("h1")).to_have_text("Zebra crossing")


def test_a_failed_load_says_so_and_the_next_try_works(read, site):
    reader = read(site)
    page = reader.open("cases/")
    page.route("**/search/**", lambda route: route.abort())
    page.get_by_label("Filter", exact=True).fill("zebr")
    expect(page.locator("#_count")).to_contain_text("could not be loaded")
    expect(in_index(page)).to_have_count(0)
    page.get_by_placeholder("Search").fill("zebr")
    expect(page.locator(".results")).to_contain_text("could not be loaded")
    page.unroute("**/search/**")
    page.get_by_placeholder("Search").fill("zebra")
    expect(in_header(page)).to_have_text(["c07"])
    reader.faults.clear()


def test_solved_by_counts_one_board_and_no_reference_entry(read, bench):
    for name in ("c1", "c2"):
        bench.case(name)
        bench.match(name, HIT, ["b1"])
    bench.bundle("alpha", {"c1": [HIT]})
    bench.bundle("beta", {"c1": []})
    bench.bundle("gone", {"c1": [HIT], "c2": [HIT]}, withdrawn="It ran on the wrong commit.")
    for entry, fixed in (("fixer", ["c2"]), ("reference", ["c1", "c2"])):
        rows = [{"case": name, "patch": "p.diff"} for name in fixed]
        write(bench.bundle(entry, rows, track="repair", truth_access=entry == "reference") / "p.diff", FIX)
        for name in fixed:
            bench.verdict(name, question="outcome", submission=entry, check="fixed", answer=True)
    bench.run("build").ok()
    page = read(bench.root / "site").open("cases/")
    solved = page.locator("table.cases td.number")
    expect(solved).to_have_text(["1 of 2", "0 of 2"])
    page.get_by_role("button", name=re.compile("^Solved by")).click()
    page.locator("[name=board]").select_option("repair")
    expect(solved).to_have_text(["1 of 1", "0 of 1"])
    page.locator("[name=mark]").select_option("unsolved")
    expect(in_index(page)).to_have_text(["c1"])
    page.locator("[name=board]").select_option("")
    expect(in_index(page)).to_have_text(["c2"])


def test_on_a_phone_a_case_and_its_result_need_no_scrolling_sideways(read, site):
    page = read(site, width=375).open("cases/")
    row = page.locator("table.cases tbody tr").first
    row.scroll_into_view_if_needed()
    for cell in (row.locator("th a"), row.locator("td.number")):
        expect(cell).to_be_in_viewport(ratio=1)
    page.get_by_placeholder("Search").fill("zebra")
    expect(page.locator(".results")).to_be_in_viewport(ratio=1)


def test_firefox_searches_filters_and_comes_back(large):
    def enter(field, words):
        event = "new Event('input', { bubbles: true })"
        tab.value(f"{field}.focus(), {field}.value = {words!r}, {field}.dispatchEvent({event})")

    with in_firefox() as tab, served(large) as url:
        tab.open(f"{url}cases/")
        enter("one('.search input')", "範囲外 time.sleep")
        tab.shows("texts('.results li b')", ["c9876"])
        enter("one('[name=words]')", "File999")
        tab.shows("text('#_count')", "11 of 10,001 cases")
        tab.click("table.cases tbody a")
        tab.shows("text('h1')", "c0999")
        tab.back()
        tab.shows("text('#_count')", "11 of 10,001 cases")
    assert tab.errors == []
